package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// CutShort reports whether an error leaves a result that is good as far as it goes.
func CutShort(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, kafkaops.ErrDeadline) || errors.Is(err, kafkaops.ErrIncomplete)
}

// Onward is the offsets from which a new request goes on where an earlier one
// stopped, given the next offset of each partition. It is nil if the earlier one
// never learnt where a partition starts.
func Onward(read kafkaops.Coverage, next func(kafkaops.PartitionCoverage) int64) (offsets []kafkaops.OffsetRange) {
	if slices.ContainsFunc(read.Partitions, func(p kafkaops.PartitionCoverage) bool { return p.Unplaced }) {
		return nil
	}
	for _, p := range read.Partitions {
		offsets = append(offsets, kafkaops.OffsetRange{Partition: p.Partition, From: next(p), To: kafkaops.Unbounded})
	}
	return offsets
}

// Remarks are a coverage's notes, and how many messages could not be decoded.
func Remarks(coverage kafkaops.Coverage) string {
	remarks := slices.Clone(coverage.Notes)
	if coverage.Undecodable > 0 {
		remarks = append(remarks, format.Count(coverage.Undecodable, "undecodable message"))
	}
	return Join(remarks...)
}

// Spanned is the offsets that messages span, for a command that is to return just them.
func Spanned(messages []*decode.Message) *kafkaops.Coverage {
	read := &kafkaops.Coverage{Progress: kafkaops.Progress{Matched: int64(len(messages))}}
	places := map[widget.MessageID]int{}
	for _, m := range messages {
		partition := widget.MessageID{Topic: m.Topic, Partition: m.Partition}
		if _, seen := places[partition]; !seen {
			places[partition] = len(read.Partitions)
			read.Partitions = append(read.Partitions, kafkaops.PartitionCoverage{Topic: m.Topic, Partition: m.Partition, From: m.Offset})
		}
		span := &read.Partitions[places[partition]]
		span.From, span.To = min(span.From, m.Offset), max(span.To, m.Offset+1)
	}
	slices.SortFunc(read.Partitions, func(a, b kafkaops.PartitionCoverage) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	return read
}

// Reach says how far back an answer can be trusted.
func Reach(coverage kafkaops.Coverage) string {
	switch {
	case coverage.Complete:
		return "complete"
	case coverage.CompleteSince.IsZero():
		return "incomplete"
	}
	return "complete only since " + format.Moment(coverage.CompleteSince, time.Now())
}

// Scanned is how much of its range a scan has read, in words and as a fraction.
func Scanned(p kafkaops.Progress) (string, float64) {
	return fmt.Sprintf("read %s of %s", units.FormatCount(p.OffsetsRead), units.FormatCount(p.OffsetsTotal)), float64(p.OffsetsRead) / float64(max(p.OffsetsTotal, 1))
}
