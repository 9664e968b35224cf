package format

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// The kinds of output.
const (
	JSON  = "json"
	JSONL = "jsonl"
	CSV   = "csv"
	Raw   = "raw"
	Dump  = "dump"
)

// ErrRedactedDump is the refusal to dump what has masked fields.
var ErrRedactedDump = errors.New("a dump holds every byte of a message, so it cannot be redacted: choose another format, such as jsonl")

// Stream writes messages in one format. Encode may run on many goroutines;
// what it appended goes to Write, in order.
type Stream struct {
	w       io.Writer
	kind    string
	options Options
	started bool
	refused atomic.Bool
}

// NewStream starts output of the given kind: json, jsonl, csv, raw or dump.
func NewStream(w io.Writer, kind string, o Options) (*Stream, error) {
	switch kind {
	case JSON, JSONL, CSV, Raw, Dump:
		return &Stream{w: w, kind: kind, options: o}, nil
	}
	return nil, fmt.Errorf("unknown format %q: use json, jsonl, csv, raw or dump", kind)
}

// Encode appends one message.
func (s *Stream) Encode(dst []byte, m *decode.Message) []byte {
	switch s.kind {
	case JSONL:
		dst = s.options.AppendJSON(dst, m)
	case JSON:
		return s.options.AppendJSON(append(dst, ",\n"...), m)
	case CSV:
		dst = s.options.appendCSV(dst, m)
	case Raw:
		dst = s.options.AppendRaw(dst, m)
	case Dump:
		if m.Redacted {
			s.refused.Store(true)
			return dst
		}
		line := record.Dumped{Record: m.Record, Cluster: s.options.ClusterID,
			KeySchema: digestOf(m.DecodedKey.Schema), ValueSchema: digestOf(m.DecodedValue.Schema)}
		dst = line.Append(dst)
	}
	return append(dst, '\n')
}

// Write writes messages that Encode appended.
func (s *Stream) Write(encoded []byte) (int, error) {
	if s.refused.Load() {
		return 0, ErrRedactedDump
	}
	rest := encoded
	if !s.started && len(rest) > 0 {
		if err := s.start(); err != nil {
			return 0, err
		}
		if s.kind == JSON {
			rest = rest[len(","):]
		}
	}
	if _, err := s.w.Write(rest); err != nil {
		return 0, err
	}
	return len(encoded), nil
}

func (s *Stream) start() (err error) {
	s.started = true
	switch s.kind {
	case JSON:
		_, err = io.WriteString(s.w, "[")
	case CSV:
		_, err = io.WriteString(s.w, csvHeader+"\n")
	}
	return err
}

// Close ends the output. It does not close the writer.
func (s *Stream) Close() error {
	end := "\n]\n"
	if !s.started {
		if err := s.start(); err != nil {
			return err
		}
		end = "]\n"
	}
	if s.kind != JSON {
		return nil
	}
	_, err := io.WriteString(s.w, end)
	return err
}

func digestOf(schema *decode.Schema) string {
	if schema == nil {
		return ""
	}
	return schema.Digest
}

// Export writes messages as json, jsonl, csv, raw or dump.
func Export(w io.Writer, kind string, messages []*decode.Message, o Options) error {
	stream, err := NewStream(w, kind, o)
	if err != nil {
		return err
	}
	output := kafkaops.Output{Encode: stream.Encode, Deliver: func(d kafkaops.Delivery) error {
		_, err := stream.Write(d.Encoded)
		return err
	}}
	if err := output.Send(messages); err != nil {
		return err
	}
	return stream.Close()
}
