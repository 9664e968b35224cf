package resend

import (
	"errors"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/produce"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
)

type listener struct {
	app.Host
	toast  string
	dialog app.Dialog
}

func (l *listener) Toast(_ app.State, text string) { l.toast = text }

func (l *listener) Show(dialog app.Dialog) tea.Cmd {
	l.dialog = dialog
	return nil
}

func TestAFailureHalfwaySaysWhatBecameOfEachMessage(t *testing.T) {
	host := &listener{}
	p := parcel{env: app.NewEnv(t.Context(), host, themes.Monochrome()), what: "4 messages"}
	for offset := range int64(4) {
		p.messages = append(p.messages, &decode.Message{Record: record.Record{Partition: 2, Offset: 10 + offset}})
	}
	result := produce.Result{Sent: 1, Unsure: 1, Written: produce.Lines{{From: 1, To: 1}}, Unknown: produce.Lines{{From: 3, To: 3}}}
	p.report("jobs", &kafkaops.SendResult{Result: result}, errors.New("the broker went away"))
	const want = "Sent 1 of 4 messages to jobs · 2 not sent (2:11, 2:13) · 1 perhaps sent (2:12) · the broker went away"
	if host.toast != want || host.dialog == nil {
		t.Errorf("said %q, and offered %v", host.toast, host.dialog)
	}
}
