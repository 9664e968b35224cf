package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/report"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

type batchOptions struct {
	request kafkaops.BatchRequest
	output  outputOptions
	command child
}

func (o batchOptions) commits() bool { return moves(o.request.Group) }

func newBatchCommand(s *session) *cobra.Command {
	o := batchOptions{request: kafkaops.BatchRequest{Size: 10, Timeout: time.Minute,
		Group: kafkaops.GroupOptions{SessionTimeout: kafkaops.DefaultSessionTimeout, HeartbeatInterval: kafkaops.DefaultHeartbeatInterval}}}
	cmd := &cobra.Command{
		Use:   "batch TOPIC [-- COMMAND ARGS]",
		Short: "Collect exactly N messages, or fewer at the deadline",
		Long: `Collect exactly N messages, or fewer at the deadline, which is still a success.

With --group, offsets are committed only for what was written, after it was written.
With COMMAND, the batch goes to its stdin, and is committed only if it exits 0.`,
		Example: `  ktrawl batch sensor-data --demo -n 5
  ktrawl batch orders -n 1000 --from-beginning -o csv > sample.csv
  ktrawl batch orders -n 500 --timeout 10s --group loader -- ./load.sh`,
		Args:              topicAndCommand,
		ValidArgsFunction: s.completeTopic,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.request.Topics, o.command = splitAtDash(cmd, args)
			return runBatch(cmd.Context(), s, o)
		},
	}
	section(cmd, ownSection, func(flags *pflag.FlagSet) {
		flags.FuncP("size", "n", "collect `N` messages (default 10)", parsed(&o.request.Size, between(1, math.MaxInt)))
		durationFlag(flags, &o.request.Timeout, "timeout", "stop collecting after `DURATION`; 0 is never")
		addMaxWaitFlag(flags, &o.request.MaxWait)
		o.output.addFlags(flags, format.JSONL)
	})
	section(cmd, groupSection, func(flags *pflag.FlagSet) {
		addGroupFlags(flags, &o.request.Group, "join the group `NAME`, read from its offsets and move them")
		durationFlag(flags, &o.request.Group.SessionTimeout, "session-timeout", "the group drops a member that is silent for `DURATION`")
		durationFlag(flags, &o.request.Group.HeartbeatInterval, "heartbeat-interval", "send a heartbeat every `DURATION`")
	})
	addQueryFlags(s, cmd, &o.request.Query)
	return cmd
}

func runBatch(ctx context.Context, s *session, o batchOptions) error {
	if err := errors.Join(checkGroup(o.request.Group), o.command.check()); err != nil {
		return err
	}
	if o.commits() && len(o.command) == 0 && s.outWasClosed() {
		return errCommitUnseen
	}
	conn, err := s.open(ctx, o.request.Query, &o.output)
	if err != nil {
		return err
	}
	defer conn.Close()

	printer, input := s.printer(o.output), &heldInput{limit: cmp.Or(o.request.MaxMemory, kafkaops.DefaultMaxMemory)}
	if len(o.command) > 0 {
		printer = s.printerTo(o.output, input, 0)
	}
	out := newSink(printer, o.request.Query)
	batch, readErr := conn.Batch(ctx, s.watchedBatch(o.request, out))
	s.status.stopProgress()
	if batch != nil {
		defer batch.Close()
	}
	if err = out.close(batch != nil); batch == nil {
		return cmp.Or(undelivered(err), readErr)
	}
	if err == nil && len(o.command) > 0 && batch.Count > 0 {
		err = o.command.run(ctx, &input.pieces, s.Out, s.Err)
		if err == nil && len(input.pieces) > 0 {
			s.status.note(o.command[0] + " exited 0 without reading all of the batch, which counts as handled.")
		}
	}
	if err != nil && o.commits() {
		return fmt.Errorf("%w; nothing was committed", undelivered(err))
	}
	if err == nil && o.commits() {
		err = batch.Commit(ctx)
	}
	if err != nil {
		return err
	}
	return s.summarizeBatch(batch, o, readErr)
}

func (s *session) watchedBatch(r kafkaops.BatchRequest, out *sink) kafkaops.BatchRequest {
	clock := &countdown{status: s.status, timeout: r.Timeout, wanted: int64(r.Size)}
	r.Output = out.output()
	r.Deliver = func(d kafkaops.Delivery) error {
		clock.done.Add(int64(d.Count))
		return out.deliver(d)
	}
	r.Ready = func() {
		s.status.say(table.Faint, fmt.Sprintf("collecting up to %d from %s", r.Size, r.Topics[0]))
		clock.start()
	}
	return r
}

func (s *session) summarizeBatch(batch *kafkaops.Batch, o batchOptions, err error) error {
	outcome := fmt.Sprintf("%d of %d messages", batch.Count, o.request.Size)
	if batch.Rebalanced {
		outcome += ", ended by a rebalance"
	}
	if o.commits() && batch.Count > 0 {
		outcome += ", committed to " + o.request.Group.Name
	}
	if err != nil {
		return s.summarize(outcome, o.request.Query, &batch.Coverage, err)
	}
	s.status.note(batch.Coverage.Notes...)
	s.status.say(table.Plain, outcome+separator+strings.Join(report.Reading(o.request.Query, &batch.Coverage, s.Now()), separator))
	return nil
}

// heldInput keeps a batch until its command starts.
type heldInput struct {
	pieces      net.Buffers
	size, limit int64
}

func (h *heldInput) Write(data []byte) (int, error) {
	if h.size += int64(len(data)); h.size > h.limit {
		return 0, fmt.Errorf("the batch is larger than %s, which is all that is held for a command: lower -n or raise --max-memory", units.FormatSize(h.limit))
	}
	h.pieces = append(h.pieces, bytes.Clone(data))
	return len(data), nil
}
