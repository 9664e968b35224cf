package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/report"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

type historyOptions struct {
	request kafkaops.HistoryRequest
	output  outputOptions
	follow  bool
	maxWait time.Duration
}

func defaultHistoryRequest() kafkaops.HistoryRequest {
	return kafkaops.HistoryRequest{Max: 10, Timeout: 30 * time.Second}
}

func newHistoryCommand(s *session) *cobra.Command {
	o := historyOptions{request: defaultHistoryRequest()}
	cmd := &cobra.Command{
		Use:   "history TOPIC",
		Short: "Show the newest messages of each type",
		Long: `Show the newest messages of each type.

It reads backward and stops once more reading could not change the answer. It never samples:
without --types, or when a type is rare, it reads the whole range.`,
		Example: `  ktrawl history sensor-data --demo
  ktrawl history sensor-data --types alert,motion -n 3
  ktrawl history accounts --type-from key -n 1 --follow    # every key's state, then its changes`,
		Args:              oneTopic,
		ValidArgsFunction: s.completeTopic,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.request.Topics = args
			return runHistory(cmd.Context(), s, o)
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		flags.FuncP("max", "n", "`N` messages of each type, up to 100000 (default 10)", parsed(&o.request.Max, between(1, kafkaops.MaxHistory)))
		flags.BoolVarP(&o.follow, "follow", "f", false, "print the history oldest first, then new messages as they arrive")
		durationFlag(flags, &o.request.Timeout, "timeout", "print what was found after `DURATION` and exit 124; 0 is never")
		addMaxWaitFlag(flags, &o.maxWait)
		o.output.addFlags(flags, format.JSON)
	})
	addQueryFlags(s, cmd, &o.request.Query)
	return cmd
}

func runHistory(ctx context.Context, s *session, o historyOptions) error {
	conn, err := s.open(ctx, o.request.Query, &o.output)
	if err != nil {
		return err
	}
	defer conn.Close()
	// There is no history, and keeping only the newest would leave a gap.
	if o.follow && o.request.From == kafkaops.Latest && !o.request.LooksBack() {
		return followHistory(ctx, s, conn, o, nil, nil)
	}
	o.request.Progress = s.status.scanning
	history, err := conn.History(ctx, o.request)
	if history == nil {
		return err
	}
	if o.follow {
		return followHistory(ctx, s, conn, o, history, err)
	}
	if err := s.printer(o.output).History(history, o.request); err != nil {
		return err
	}
	return s.summarizeHistory(history, o.request, err)
}

func (s *session) summarizeHistory(history *kafkaops.History, r kafkaops.HistoryRequest, err error) error {
	for _, t := range history.Types {
		if len(t.Messages) == 0 {
			s.status.note(report.NoneFound(t.Name, &history.Coverage, s.Now()))
		}
	}
	types, messages := report.Totals(history)
	return s.summarize(format.Count(messages, "message")+" of "+format.Count(types, "type"), r.Query, &history.Coverage, err)
}

// followHistory prints a history as lines, if there is one, and if it is complete goes on from its end offsets.
func followHistory(ctx context.Context, s *session, conn *app.Connection, o historyOptions, history *kafkaops.History, readErr error) error {
	printer := s.printer(o.output)
	if printer.Kind == format.JSON {
		printer.Kind = format.JSONL
	}
	out := newSink(printer, o.request.Query)
	historical := history != nil
	if printer.Kind == format.JSONL {
		out.encode = func(dst []byte, m *decode.Message) []byte {
			return append(printer.Options.AppendFollowed(dst, m, historical), '\n')
		}
	}
	tail := kafkaops.TailRequest{Query: o.request.Query, MaxWait: o.maxWait,
		Ready: func() { s.status.say(table.Faint, "following "+o.request.Topics[0]) }}
	if history != nil {
		if err := out.output().Send(history.Chronological()); err != nil {
			return err
		}
		if err := s.summarizeHistory(history, o.request, readErr); err != nil {
			return err
		}
		historical, history.Types, tail.After = false, nil, &history.Coverage
	}
	return follow(ctx, s, conn, tail, out)
}
