package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// listOptions are what the commands that describe the cluster share.
type listOptions struct {
	names   []string
	output  outputOptions
	timeout time.Duration
}

func (o *listOptions) addFlags(flags *pflag.FlagSet) {
	o.timeout = 30 * time.Second
	durationFlag(flags, &o.timeout, "timeout", "exit 124 after `DURATION`; 0 is never")
	o.output.addKindFlag(flags, format.JSON)
}

// withinTimeout runs a listing, and turns the end of its time into ErrDeadline.
func (o *listOptions) withinTimeout(ctx context.Context, list func(context.Context) error) error {
	if o.timeout == 0 {
		return list(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	err := list(ctx)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		return fmt.Errorf("%w after %s (--timeout): %w", kafkaops.ErrDeadline, units.FormatDuration(o.timeout), err)
	}
	return err
}

type topicsOptions struct {
	listOptions
	internal bool
}

func newTopicsCommand(s *session) *cobra.Command {
	var o topicsOptions
	cmd := &cobra.Command{
		Use:        "topics [TOPIC...]",
		SuggestFor: []string{"list", "ls"},
		Short:      "List topics with their partitions and sizes",
		Example: `  ktrawl topics --demo
  ktrawl topics 'orders.*'
  ktrawl topics -o raw    # only the names`,
		ValidArgsFunction: s.completeTopics,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.names = args
			return o.withinTimeout(cmd.Context(), func(ctx context.Context) error { return runTopics(ctx, s, o) })
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		flags.BoolVar(&o.internal, "internal", false, "include Kafka's own topics")
		o.addFlags(flags)
	})
	return cmd
}

func runTopics(ctx context.Context, s *session, o topicsOptions) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	topics, err := conn.Topics(ctx, o.names...)
	if topics == nil && err != nil {
		return err
	}
	all := len(topics)
	topics = slices.DeleteFunc(topics, func(t kafkaops.Topic) bool { return t.Internal && !o.internal && !slices.Contains(o.names, t.Name) })
	if err := s.printer(o.output).Topics(topics); err != nil {
		return err
	}
	summary := format.Count(len(topics), "topic")
	if hidden := all - len(topics); hidden > 0 {
		summary += fmt.Sprintf("%s--internal shows %d more", separator, hidden)
	}
	s.status.say(table.Faint, summary)
	for _, t := range topics {
		err = firstProblem(err, t.Name, t.Problem)
	}
	return err
}

// firstProblem makes a listing with a gap in it an incomplete result.
func firstProblem(err error, name, problem string) error {
	if err != nil || problem == "" {
		return err
	}
	return fmt.Errorf("%w: %s: %s", kafkaops.ErrIncomplete, name, problem)
}
