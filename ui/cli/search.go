package cli

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/format"
)

const defaultSearchLimit = 100

type searchOptions struct {
	request kafkaops.SearchRequest
	output  outputOptions
}

func newSearchCommand(s *session) *cobra.Command {
	var o searchOptions
	cmd := &cobra.Command{
		Use:        "search TOPIC...",
		SuggestFor: []string{"grep", "find", "export"},
		Short:      "Find matching messages, newest first",
		Long: `Find matching messages, newest first, in one topic, several, or a glob.

It exits 3 when it has read everything and found nothing.`,
		Example: `  ktrawl search sensor-data --demo --where '$.reading.value > 90'
  ktrawl search 'orders*' payments --grep o-17              # one order, across topics
  ktrawl search orders --since 14:00 --until 14:10 --oldest-first -o csv > orders.csv`,
		Args:              someTopics,
		ValidArgsFunction: s.completeTopics,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.request.Topics = args; !cmd.Flags().Changed("limit") && !o.request.OldestFirst {
				o.request.Limit = defaultSearchLimit
			}
			return runSearch(cmd.Context(), s, o)
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		flags.FuncP("limit", "n", "stop at `N` matches; 0 is all (default 100, or all with --oldest-first)", parsed(&o.request.Limit, between(0, math.MaxInt)))
		flags.BoolVar(&o.request.OldestFirst, "oldest-first", false, "export in log order, in constant memory")
		durationFlag(flags, &o.request.Timeout, "timeout", "stop after `DURATION` and exit 124")
		o.output.addFlags(flags, format.JSONL)
	})
	addQueryFlags(s, cmd, &o.request.Query)
	return cmd
}

func runSearch(ctx context.Context, s *session, o searchOptions) error {
	conn, err := s.open(ctx, o.request.Query, &o.output)
	if err != nil {
		return err
	}
	defer conn.Close()
	out := newSink(s.printer(o.output), o.request.Query)
	o.request.Output, o.request.Progress = out.output(), s.status.scanning
	result, err := conn.Search(ctx, o.request)
	if err := out.close(result != nil); err != nil {
		return err
	}
	if result == nil {
		return adviseOnTerm(err, o.request.Topics)
	}
	outcome := format.Count(result.Found, "message")
	if result.Found > 0 && result.Found == int64(o.request.Limit) {
		outcome += " (the limit; -n 0 finds all)"
	}
	if err == nil && result.Found == 0 {
		outcome, err = "no message matched", explainedError{errNothingFound}
		if o.request.From == kafkaops.Latest && result.Coverage.Examined == 0 {
			s.status.note("--from latest leaves nothing to search: use --since for recent messages, or 'ktrawl tail' for new ones")
		}
	}
	return s.summarize(outcome, o.request.Query, &result.Coverage, err)
}

// adviseOnTerm helps someone who wrote what to look for after the topic, as grep takes it.
func adviseOnTerm(err error, topics []string) error {
	if unknown, ok := errors.AsType[*kafkaops.UnknownTopicError](err); ok && len(unknown.Closest) == 0 && unknown.Name != topics[0] {
		return fmt.Errorf("%w\nWhat to look for goes after --grep or --key", err)
	}
	return err
}
