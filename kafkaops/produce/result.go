package produce

// Result says what became of the input. Each line is in one of the three sets,
// and a blank line counts with the record after it.
type Result struct {
	Sent  int64 // records that every replica in sync has
	Bytes int64 // in their keys, values and headers; of whole rounds only
	// Unsure counts the records in Unknown, which were sent and never acknowledged.
	Unsure                       int64
	Written, NotWritten, Unknown Lines
	Notes                        []string

	lastLine int
}

// note accounts for the lines since the last one that was noted.
func (r *Result) note(upTo int, f fate, records int) {
	lines := Range{r.lastLine + 1, upTo}
	switch r.lastLine = upTo; f {
	case written:
		r.Written, r.Sent = r.Written.with(lines), r.Sent+int64(records)
	case unknown:
		r.Unknown, r.Unsure = r.Unknown.with(lines), r.Unsure+int64(records)
	case notWritten:
		r.NotWritten = r.NotWritten.with(lines)
	}
}
