package cli

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/produce"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

type sendOptions struct {
	request   kafkaops.SendRequest
	file      string
	values    []string
	tombstone bool
	whole     bool
	dump      bool
	lines     produce.Lines // nil is all

	key          []byte
	keySeparator string
	headers      record.Headers
}

func newSendCommand(s *session) *cobra.Command {
	o := sendOptions{request: kafkaops.SendRequest{Patience: kafkaops.DefaultPatience}}
	cmd := &cobra.Command{
		Use:   "send TOPIC",
		Short: "Send messages, or replay a dump",
		Long: `Send messages, one for each line of stdin, or replay what -o dump wrote.

A file is checked whole before anything is sent. A failure says which lines were written,
and --lines sends the rest. The topic must exist; no schema is ever registered.`,
		Example: `  ktrawl send orders --key o-17 --value '{"type":"order.paid"}'
  ktrawl send payments --subject payments-value --file payments.jsonl --dry-run
  ktrawl search dlq --where 'header.retry < 3' --oldest-first -o dump | ktrawl send orders --dump`,
		Args:              oneTopic,
		ValidArgsFunction: s.completeTopic,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkSendFlags(cmd.Flags(), &o); err != nil {
				return err
			}
			o.request.Topic = args[0]
			return runSend(cmd.Context(), s, &o)
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		o.addInputFlags(flags)
		o.addMessageFlags(flags)
		o.addReplayFlags(flags)
	})
	return cmd
}

func (o *sendOptions) addInputFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.values, "value", nil, "send `TEXT` as one message (repeatable)")
	flags.Func("file", "read `FILE` instead of stdin", once(parsed(&o.file, nonEmpty)))
	flags.BoolVar(&o.whole, "whole", false, "send the whole input as one message, byte for byte")
	flags.BoolVar(&o.tombstone, "tombstone", false, "send one null value, which deletes --key from a compacted topic")
	flags.Func("lines", "send only the lines in `LIST`, such as 3,7-9,20-", once(parsed(&o.lines, produce.ParseLines)))
	flags.BoolVar(&o.request.DryRun, "dry-run", false, "check the input, the topic and the schemas, and send nothing")
}

func (o *sendOptions) addMessageFlags(flags *pflag.FlagSet) {
	r := &o.request
	flags.Func("key", "give each message the key `K`", once(func(text string) error { o.key = []byte(text); return nil }))
	flags.Func("key-separator", "each line is a key, `TEXT` and a value", parsed(&o.keySeparator, nonEmpty))
	flags.Func("header", "add the header `NAME=VALUE` (repeatable)", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return fmt.Errorf("%q is not NAME=VALUE", text)
		}
		o.headers = o.headers.Append(name, []byte(value))
		return nil
	})
	flags.FuncP("partition", "p", "send everything to partition `N`", func(text string) error {
		partition, err := between(0, math.MaxInt32)(text)
		r.Partition = new(int32(partition))
		return err
	})
	choiceFlag(flags, &r.Partitioner, "partitioner", "", "hash keys with `NAME`: murmur2 (Java's, the default), crc32 or fnv1a", "murmur2", "crc32", "fnv1a")
	flags.Func("subject", "encode each JSON value with the registry subject `NAME`", parsed(&r.Subject, nonEmpty))
	flags.Func("subject-version", "use version `N` of the subject (default the latest)", parsed(&r.Version, between(1, math.MaxInt32)))
	flags.Func("message", "use the subject's Protobuf message `NAME` (default the first)", parsed(&r.Message, nonEmpty))
	flags.Func("key-subject", "encode each JSON key with the registry subject `NAME`", parsed(&r.KeySubject, nonEmpty))
	choiceFlag(flags, &r.Compression, "compression", "", "compress with `CODEC`: none (the default), gzip, snappy, lz4 or zstd", "none", "gzip", "snappy", "lz4", "zstd")
	durationFlag(flags, &r.Patience, "timeout", "give up when retries get nothing through for `DURATION`; 0 is never")
}

func (o *sendOptions) addReplayFlags(flags *pflag.FlagSet) {
	r := &o.request
	flags.BoolVar(&o.dump, "dump", false, "the input is what -o dump wrote: replay keys, values and headers byte for byte")
	flags.BoolVar(&r.KeepPartitions, "keep-partitions", false, "with --dump, send each message to the partition that it came from")
	flags.BoolVar(&r.KeepTimestamps, "keep-timestamps", false, "with --dump, keep the timestamps instead of using the present time")
	flags.BoolVar(&r.AnyOrder, "any-order", false, "with --dump, accept messages that are not oldest first")
	choiceFlag(flags, &r.SchemaIDs, "schema-ids", "", "with a --dump of another cluster, `HOW` to treat schema ids: verify (the default), map or keep",
		kafkaops.VerifySchemaIDs, kafkaops.MapSchemaIDs, kafkaops.KeepSchemaIDs)
}

func checkSendFlags(flags *pflag.FlagSet, o *sendOptions) error {
	for _, conflict := range [][]string{
		{"dump", "value", "tombstone", "whole", "key", "key-separator", "header", "subject", "key-subject"},
		{"tombstone", "value", "file", "whole", "key-separator", "subject"},
		{"value", "file", "whole", "key-separator"},
		{"key-separator", "key", "whole"},
		{"partition", "partitioner", "keep-partitions"},
		{"partitioner", "keep-partitions"},
	} {
		for _, other := range conflict[1:] {
			if flags.Changed(conflict[0]) && flags.Changed(other) {
				return usagef("--%s cannot be used with --%s", conflict[0], other)
			}
		}
	}
	for _, name := range []string{"keep-partitions", "keep-timestamps", "any-order", "schema-ids"} {
		if flags.Changed(name) && !o.dump {
			return usagef("--%s needs --dump", name)
		}
	}
	switch {
	case o.tombstone && o.key == nil:
		return usagef("--tombstone needs --key")
	case flags.Changed("key-subject") && o.key == nil && o.keySeparator == "":
		return usagef("--key-subject needs --key or --key-separator")
	}
	return nil
}

func runSend(ctx context.Context, s *session, o *sendOptions) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if conn.ReadOnly() {
		return fmt.Errorf("cannot send to %s: %w", conn.Name(), kafkaops.ErrReadOnly)
	}
	input, err := openSendInput(s.In, o)
	if err != nil {
		return err
	}
	defer input.close()

	r := o.request
	if r.Patience == 0 {
		r.Patience = math.MaxInt64
	}
	r.Records, r.CheckFirst, r.Progress = input.records, input.rereadable, s.status.sending
	destination, verb := r.Topic+" on "+conn.Name(), "sending to "
	if r.DryRun {
		verb = "dry run for "
	}
	s.status.say(table.Faint, verb+destination)
	if s.InTerminal && o.file == "" && !input.rereadable {
		s.status.say(table.Faint, "type one message a line; ctrl+d ends")
		s.status.stopProgress()
	}
	result, err := conn.Send(ctx, r)
	if result == nil {
		return err
	}
	return s.summarizeSend(o, destination, result, err)
}
