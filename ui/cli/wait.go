package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/report"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

type waitOptions struct {
	request kafkaops.WaitRequest
	output  outputOptions
	command child
}

func newWaitCommand(s *session) *cobra.Command {
	o := waitOptions{request: kafkaops.WaitRequest{Timeout: 30 * time.Second}}
	cmd := &cobra.Command{
		Use:   "wait TOPIC [-- COMMAND ARGS]",
		Short: "Block until one matching message arrives",
		Long: `Block until one matching message arrives, and print it. Exit 124 means that it did not come.

Nothing produced after the line "waiting" on stderr is missed. COMMAND runs at that moment,
with its output on stderr, and the deadline counts from its end.`,
		Example: `  ktrawl wait sensor-data --demo --types motion
  ktrawl wait orders --path '$.id' --equals o-17 -- ./place-order.sh o-17
  ktrawl wait deploys --key api --since 5m --timeout 2m    # it may have come already`,
		Args:              topicAndCommand,
		ValidArgsFunction: s.completeTopic,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.request.Topics, o.command = splitAtDash(cmd, args)
			return runWait(cmd.Context(), s, o)
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		durationFlag(flags, &o.request.Timeout, "timeout", "exit 124 after `DURATION`; 0 is never")
		addGroupFlags(flags, &o.request.Group, "keep a bookmark in the group `NAME`, so that each wait gets the next match")
		addMaxWaitFlag(flags, &o.request.MaxWait)
		o.output.addFlags(flags, format.JSONL)
	})
	addQueryFlags(s, cmd, &o.request.Query)
	return cmd
}

func runWait(ctx context.Context, s *session, o waitOptions) error {
	if err := errors.Join(checkGroup(o.request.Group), o.command.check()); err != nil {
		return err
	}
	if moves(o.request.Group) && s.outWasClosed() {
		return errCommitUnseen
	}
	conn, err := s.open(ctx, o.request.Query, &o.output)
	if err != nil {
		return err
	}
	defer conn.Close()
	r, clock := o.request, &countdown{status: s.status, timeout: o.request.Timeout}
	r.Ready = func(context.Context) error {
		if s.status.line(waitingLine(r)); len(o.command) == 0 {
			clock.start()
		}
		return nil
	}
	if len(o.command) > 0 {
		r.Trigger = func(ctx context.Context) error {
			defer clock.start()
			return o.command.run(ctx, s.In, s.Err, s.Err)
		}
	}
	r.Watch = func(sofar *kafkaops.WaitResult) { clock.done.Store(sofar.Coverage.Examined) }
	r.Deliver = func(m *decode.Message) error { return undelivered(s.printer(o.output).Message(m)) }
	result, err := conn.Wait(ctx, r)
	s.status.stopProgress()
	if result == nil {
		return err
	}
	return s.summarizeWait(result, r, err)
}

func waitingLine(r kafkaops.WaitRequest) string {
	line := "waiting for a match in " + format.Safe(r.Topics[0])
	if r.Timeout > 0 {
		line += ", for up to " + units.FormatDuration(r.Timeout)
	}
	return line
}

func (s *session) summarizeWait(result *kafkaops.WaitResult, r kafkaops.WaitRequest, err error) error {
	s.status.note(result.Coverage.Notes...)
	reading := strings.Join(report.Reading(r.Query, &result.Coverage, s.Now()), separator)
	if result.Match != nil || !errors.Is(err, kafkaops.ErrDeadline) && !errors.Is(err, kafkaops.ErrIncomplete) {
		if err == nil {
			s.status.say(table.Faint, "matched"+separator+reading)
		}
		return err
	}
	for _, miss := range result.NearMisses {
		s.status.say(table.Faint, fmt.Sprintf("near miss: %s, failed %s", report.Brief(miss.Message), miss.Failed))
	}
	if errors.Is(err, kafkaops.ErrIncomplete) {
		return s.summarize("cannot tell whether it came", r.Query, &result.Coverage, err)
	}
	s.status.say(table.Warning, "timed out with no match"+separator+reading)
	return explainedError{err}
}
