// Package resend is the dialogs that write messages back to a topic, as they
// were stored or after an edit.
package resend

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Begin starts the dialogs. Nothing is sent before the user has agreed to a
// question that names the cluster, the topic and the count.
func Begin(env *app.Env, request app.Resend) tea.Cmd {
	switch {
	case env.Conn.ReadOnly():
		env.Toast(app.Failed, app.Join("Nothing can be sent", "the profile "+env.Conn.Name()+" is read-only"))
		return nil
	case request.Edit:
		return beginEdit(env, request.Messages[0])
	}
	// In the order of sending, so that a result's line numbers count along them.
	messages := kafkaops.OldestFirst(request.Messages)
	return parcel{env: env, messages: messages, what: format.Count(len(messages), "message")}.address(homeOf(env, messages[0]))
}

// parcel is messages on their way to a topic.
type parcel struct {
	env      *app.Env
	messages []*decode.Message
	what     string
	// unsent is set for an edit, and keeps the work from being lost when the user backs out.
	unsent func()
}

func (p parcel) declined() {
	if p.unsent != nil {
		p.unsent()
	}
}

// homeOf is the topic that a dead letter says it came from, or else the message's own.
func homeOf(env *app.Env, m *decode.Message) string {
	origins := []string{"original.topic", "kafka_dlt-original-topic", "__connect.errors.topic"}
	for name, value := range m.Headers.All() {
		if slices.Contains(origins, string(name)) && slices.Contains(env.Topics, string(value)) {
			return string(value)
		}
	}
	return m.Topic
}

func (p parcel) address(topic string) tea.Cmd {
	return p.env.Ask(app.Prompt{
		Title: "Send " + p.what + " to which topic?", Hint: "it must exist already; you will be asked to confirm", Value: topic,
		Input:  widget.Input{Words: func() []string { return p.env.Topics }, Check: checkTopic},
		Submit: p.confirm, Cancel: p.declined,
	})
}

func checkTopic(name string) error {
	if name == "" || strings.ContainsAny(name, "*?[, ") {
		return errors.New("name one topic")
	}
	return nil
}

func (p parcel) confirm(topic string) tea.Cmd {
	which := ""
	if p.unsent == nil {
		which = "\n  from     " + placeList(p.messages)
	}
	detail := "Keys, values and headers go exactly as they are stored, and each partition's in their order."
	if m := p.messages[0]; p.unsent != nil {
		detail = "It has your edit as its value, with the key and headers of " + m.Topic + " " + format.Place(m) + "."
	} else if slices.ContainsFunc(p.messages, func(m *decode.Message) bool { return m.Redacted }) {
		detail += " That includes the fields that are masked here."
	}
	question := fmt.Sprintf("Send %s?\n\n  topic    %s\n  cluster  %s%s\n\n%s It cannot be undone.", p.what, topic, p.env.Conn.Name(), which, detail)
	return p.env.ConfirmOr("Write to "+topic, question, func() tea.Cmd { return p.send(topic) }, p.declined)
}

func (p parcel) send(topic string) tea.Cmd {
	p.env.Toast(app.Working, "Sending "+p.what+" to "+topic)
	return p.env.Background(func(ctx context.Context) app.Finish {
		result, err := p.env.Conn.Resend(ctx, topic, p.messages)
		return func() tea.Cmd { return p.report(topic, result, err) }
	})
}

func (p parcel) report(topic string, result *kafkaops.SendResult, err error) tea.Cmd {
	if err == nil {
		p.env.Toast(app.Done, app.Join(append([]string{"Sent " + p.what + " to " + topic + " on " + p.env.Conn.Name()}, result.Notes...)...))
		return nil
	}
	if result == nil || result.Sent == 0 && result.Unsure == 0 {
		p.env.Toast(app.Failed, "Nothing was sent")
		return p.env.ConfirmOr("Nothing was sent", err.Error()+"\n\nChoose the topic and try again?", func() tea.Cmd { return p.address(topic) }, p.declined)
	}
	return p.reportPart(topic, result, err)
}

// reportPart says what became of each message, and offers to send those that certainly were not written.
func (p parcel) reportPart(topic string, result *kafkaops.SendResult, err error) tea.Cmd {
	var unsent, unsure []*decode.Message
	for i, m := range p.messages {
		if result.Unknown.Has(i + 1) {
			unsure = append(unsure, m)
		} else if !result.Written.Has(i + 1) {
			unsent = append(unsent, m)
		}
	}
	headline := fmt.Sprintf("Sent %d of %s to %s", result.Sent, p.what, topic)
	text := app.Join(places("not sent", unsent), places("perhaps sent", unsure), err.Error())
	if p.env.Toast(app.Failed, app.Join(headline, text)); len(unsent) == 0 {
		return nil
	}
	rest := parcel{env: p.env, messages: unsent, what: format.Count(len(unsent), "message")}
	return p.env.Confirm(headline, text+"\n\nTry those that were not sent again?", func() tea.Cmd { return rest.confirm(topic) })
}

// places counts messages, and names the first few.
func places(label string, messages []*decode.Message) string {
	if len(messages) == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s (%s)", len(messages), label, placeList(messages))
}

func placeList(messages []*decode.Message) string {
	const named = 8
	var list []string
	for _, m := range messages[:min(len(messages), named)] {
		list = append(list, format.Place(m))
	}
	if len(messages) > named {
		list = append(list, "…")
	}
	return strings.Join(list, ", ")
}
