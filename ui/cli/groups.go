package cli

import (
	"context"
	"fmt"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/report"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

type groupsOptions struct {
	listOptions
	topic  string
	decode decode.Options
}

func newGroupsCommand(s *session) *cobra.Command {
	var o groupsOptions
	cmd := &cobra.Command{
		Use:        "groups [GROUP...]",
		SuggestFor: []string{"lag", "consumers"},
		Short:      "List consumer groups with their lag, in messages and in time",
		Long: `List consumer groups with their lag, in messages and in time.

For a group that is named, it also shows each partition and the message that the group will
read next there: the one that a stuck consumer is stuck on.`,
		Example: `  ktrawl groups --demo
  ktrawl groups --topic orders
  ktrawl groups billing`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.names = args
			return o.withinTimeout(cmd.Context(), func(ctx context.Context) error { return runGroups(ctx, s, o) })
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		flags.Func("topic", "only groups that read `TOPIC`", parsed(&o.topic, nonEmpty))
		o.addFlags(flags)
	})
	section(cmd, "Decoding", func(flags *pflag.FlagSet) { addDecodeFlags(flags, &o.decode) })
	return cmd
}

func runGroups(ctx context.Context, s *session, o groupsOptions) error {
	if _, err := decode.New(o.decode, nil); err != nil {
		return usageError{err}
	}
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	groups, err := conn.Groups(ctx, kafkaops.GroupsRequest{Names: o.names, Topic: o.topic})
	if groups == nil && err != nil {
		return err
	}
	var next report.NextMessages
	if len(o.names) > 0 && err == nil {
		next, err = nextMessages(ctx, conn, groups, o.decode)
	}
	if err := s.printer(o.output).Groups(groups, next); err != nil {
		return err
	}
	s.status.say(table.Faint, format.Count(len(groups), "group"))
	for _, g := range groups {
		err = firstProblem(err, g.Name, g.Problem)
	}
	return err
}

// nextMessages reads the message at each committed offset that lags. With an error, it returns the others.
func nextMessages(ctx context.Context, conn *app.Connection, groups []kafkaops.Group, options decode.Options) (report.NextMessages, error) {
	const readsAtOnce = 8
	next := report.NextMessages{}
	var mu sync.Mutex
	var reads errgroup.Group
	reads.SetLimit(readsAtOnce)
	for _, g := range groups {
		for i := range g.Partitions {
			part := &g.Partitions[i]
			if !part.Waiting() {
				continue
			}
			reads.Go(func() error {
				m, err := conn.NextMessage(ctx, part.Topic, part.Partition, part.Committed, false, options)
				if err != nil {
					return fmt.Errorf("cannot read the next message in %s partition %d: %w", part.Topic, part.Partition, err)
				}
				mu.Lock()
				defer mu.Unlock()
				next[part] = m
				return nil
			})
		}
	}
	return next, reads.Wait()
}
