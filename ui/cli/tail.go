package cli

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

type tailOptions struct {
	request kafkaops.TailRequest
	output  outputOptions
}

func newTailCommand(s *session) *cobra.Command {
	var o tailOptions
	cmd := &cobra.Command{
		Use:        "tail TOPIC...",
		SuggestFor: []string{"consume", "follow", "watch"},
		Short:      "Print matching messages as they arrive",
		Example: `  ktrawl tail sensor-data --demo
  ktrawl tail orders -n 20 --types order.paid
  ktrawl tail 'orders.*' --header trace=ab12 --timeout 5m`,
		Args:              someTopics,
		ValidArgsFunction: s.completeTopics,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.request.Topics = args
			return runTail(cmd.Context(), s, o)
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		flags.FuncP("last", "n", "start with the last `N` matches", parsed(&o.request.Last, between(0, math.MaxInt)))
		flags.BoolP("follow", "f", true, "accepted out of habit")
		_ = flags.MarkHidden("follow")
		durationFlag(flags, &o.request.Timeout, "timeout", "stop after `DURATION`, with exit code 0")
		addMaxWaitFlag(flags, &o.request.MaxWait)
		o.output.addFlags(flags, format.JSONL)
	})
	addQueryFlags(s, cmd, &o.request.Query)
	return cmd
}

func runTail(ctx context.Context, s *session, o tailOptions) error {
	conn, err := s.open(ctx, o.request.Query, &o.output)
	if err != nil {
		return err
	}
	defer conn.Close()
	o.request.Ready = func() { s.status.say(table.Faint, followingLine(o.request.Query, s.Now())) }
	return follow(ctx, s, conn, o.request, newSink(s.printer(o.output), o.request.Query))
}

// followingLine says when a range will end, since --until alone does not end it.
func followingLine(q kafkaops.Query, now time.Time) string {
	line := "following " + strings.Join(q.Topics, ", ")
	end := q.Until.Add(*cmp.Or(q.Lateness, new(kafkaops.DefaultLateness)))
	if end.After(now) && end.After(q.Until) {
		line += " until " + format.Moment(end, now) + ", which is --until plus --lateness"
	}
	return line
}

// follow prints live messages until the request ends.
func follow(ctx context.Context, s *session, conn *app.Connection, r kafkaops.TailRequest, out *sink) error {
	before := out.count
	r.Output, r.Note = out.output(), func(text string) { s.status.note(text) }
	r.Stalled = func(_ bool, text string) { s.status.say(table.Warning, text) } // A note is said once, but outages recur.
	coverage, err := conn.Tail(ctx, r)
	if err := out.close(coverage != nil); err != nil {
		return err
	}
	if coverage == nil {
		return err
	}
	return s.summarize(format.Count(out.count-before, "message"), r.Query, coverage, err)
}
