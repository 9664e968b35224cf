package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/produce"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// sending shows how far a send has come. Only a file that was checked has a total.
func (s *status) sending(so kafkaops.SendResult) {
	if so.Sent == 0 {
		s.progress(so.Elapsed, 0, 0, "checked "+format.Count(so.Checked, "message"))
		return
	}
	s.progress(so.Elapsed, so.Sent, so.Checked, "sent "+format.Count(so.Sent, "message"), units.FormatSize(so.Bytes))
}

func (s *session) summarizeSend(o *sendOptions, destination string, result *kafkaops.SendResult, err error) error {
	for _, note := range result.Notes {
		s.status.note(note)
	}
	switch {
	case errors.Is(err, context.Canceled):
		s.status.line("interrupted\n" + sendFates(o.lines, result))
		return err
	case err != nil:
		return fmt.Errorf("%w\n%s", err, sendFates(o.lines, result))
	case o.request.DryRun:
		s.status.say(table.Plain, "would send "+format.Count(result.Checked, "message")+" to "+destination+separator+"nothing was written")
	default:
		s.status.say(table.Plain, "sent "+format.Count(result.Sent, "message")+" to "+destination+separator+units.FormatSize(result.Bytes))
	}
	return nil
}

// sendFates says what became of each of the chosen lines, in the form that --lines takes.
func sendFates(chosen produce.Lines, result *kafkaops.SendResult) string {
	if result.Sent == 0 && result.Unsure == 0 {
		return "nothing was written"
	}
	var report []string
	add := func(label string, lines produce.Lines, remark string) {
		if chosen != nil {
			lines = lines.Within(chosen)
		}
		if len(lines) > 0 {
			report = append(report, label+": lines "+lines.String()+" ("+remark+")")
		}
	}
	add("written", result.Written, format.Count(result.Sent, "message"))
	add("unknown", result.Unknown, format.Count(result.Unsure, "message")+" sent but not acknowledged: look in the topic before sending again")
	add("not written", result.NotWritten, "give the same input and this list to --lines to send them")
	return strings.Join(report, "\n")
}
