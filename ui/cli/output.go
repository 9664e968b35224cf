package cli

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/report"
)

// outputOptions say how a command prints.
type outputOptions struct {
	kind  string // as asked, or empty
	piped string // the kind when stdout is no terminal
	format.Options
}

// addKindFlag adds -o for a command that prints a list, not messages.
func (o *outputOptions) addKindFlag(flags *pflag.FlagSet, piped string, more ...string) {
	o.piped = piped
	kinds := append([]string{report.Table, format.JSON, format.JSONL, format.CSV, format.Raw}, more...)
	choiceFlag(flags, &o.kind, "output", "o", "`FORMAT`: "+alternatives(kinds)+" (default table, or "+piped+" when piped)", kinds...)
}

// addFlags adds the flags of a command that prints messages.
func (o *outputOptions) addFlags(flags *pflag.FlagSet, piped string) {
	o.addKindFlag(flags, piped, format.Dump)
	choiceFlag(flags, &o.Encoding, "encoding", "", "show values in `ENCODING`: "+alternatives(format.Encodings()), format.Encodings()...)
	flags.BoolVar(&o.NoParseJSON, "no-parse-json", false, "show values as strings, even when they are JSON")
}

func (s *session) printer(o outputOptions) report.Printer {
	return s.printerTo(o, s.stdout(), s.OutWidth)
}

// printerTo prints to w, which is a terminal if width is not 0.
func (s *session) printerTo(o outputOptions, w io.Writer, width int) report.Printer {
	p := report.Printer{Out: w, Kind: o.kind, Page: s.page(width), Now: s.Now(), Options: o.Options}
	if p.Options.Terminal = width > 0; p.Kind == "" {
		if p.Kind = o.piped; width > 0 {
			p.Kind = report.Table
		}
	}
	return p
}

// open checks a query and connects. On success the caller closes the connection.
func (s *session) open(ctx context.Context, q kafkaops.Query, o *outputOptions) (*app.Connection, error) {
	if err := q.Check(); err != nil {
		return nil, err
	}
	conn, err := s.connect(ctx)
	if err != nil || o.kind != format.Dump {
		return conn, err
	}
	if conn.Redacts(q) {
		err = usageError{format.ErrRedactedDump}
	} else {
		o.ClusterID, err = conn.ID(ctx)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// sink prints the messages of a streaming operation.
type sink struct {
	table   *report.MessageTable
	stream  *format.Stream
	encode  func([]byte, *decode.Message) []byte
	count   int64
	failure error // the first error in printing
}

func newSink(p report.Printer, q kafkaops.Query) *sink {
	if p.Kind == report.Table {
		return &sink{table: p.MessageTable(q.ManyTopics())}
	}
	stream, err := format.NewStream(p.Out, p.Kind, p.Options)
	return &sink{stream: stream, encode: stream.Encode, failure: err}
}

func (k *sink) output() kafkaops.Output { return kafkaops.Output{Encode: k.encode, Deliver: k.deliver} }

func (k *sink) deliver(d kafkaops.Delivery) error {
	switch {
	case k.failure != nil:
	case k.table != nil:
		k.failure = k.table.Write(d.Messages)
	default:
		_, k.failure = k.stream.Write(d.Encoded)
	}
	k.count += int64(d.Count)
	return k.failure
}

// close ends the output, unless the operation gave no result and printed nothing.
func (k *sink) close(hasResult bool) error {
	if k.failure == nil && k.stream != nil && (hasResult || k.count > 0) {
		k.failure = k.stream.Close()
	}
	return k.failure
}
