package app

import (
	"context"
	"encoding/base64"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
)

// largestCopy is about the most that terminals accept; they drop more in silence.
const largestCopy = 512 << 10

// Copyable is a row of the copy menu.
type Copyable struct {
	Key, Label string
	Sample     string
	Text       func() string // called off the interface's goroutine, since it may be large
}

// CopyText is a Copyable for a short text.
func CopyText(key, label, text string) Copyable {
	return Copyable{key, label, text, func() string { return text }}
}

// CopyCommand is the Copyable for a view as a command line.
func CopyCommand(command string) Copyable { return CopyText("c", "this view as a command", command) }

// CopyMessage is the Copyables of a message: its value, its key, and all of it as JSON.
func CopyMessage(m *decode.Message, options format.Options) []Copyable {
	items := []Copyable{{"v", "value", options.ValueCell(m), func() string {
		if options.Decoded() {
			return payloadText(m.DecodedValue)
		}
		return string(options.AppendRaw(nil, m))
	}}}
	if m.DecodedKey.Kind != decode.Null {
		items = append(items, Copyable{"k", "key", format.KeyCell(m), func() string { return payloadText(m.DecodedKey) }})
	}
	return append(items, Copyable{"m", "whole message as JSON", m.Topic + " " + format.Place(m), func() string { return string(options.AppendJSON(nil, m)) }})
}

func payloadText(p decode.Payload) string {
	if p.Kind == decode.Binary {
		return base64.StdEncoding.EncodeToString(p.Data)
	}
	return string(p.Data)
}

// Copy shows the copy menu. The choice reaches the clipboard by OSC 52, so it works over SSH.
func (e *Env) Copy(items ...Copyable) tea.Cmd {
	choices := make([]Choice, len(items))
	for i, item := range items {
		choices[i] = Choice{Key: item.Key, Label: item.Label, Detail: item.Sample, Pick: func() tea.Cmd { return e.copy(item) }}
	}
	return e.Choose(Menu{Title: "Copy", Choices: choices})
}

func (e *Env) copy(item Copyable) tea.Cmd {
	return e.Background(func(context.Context) Finish {
		text := item.Text()
		size := units.FormatSize(int64(len(text)))
		return func() tea.Cmd {
			if len(text) > largestCopy {
				e.Toast(Failed, size+" is more than a terminal's clipboard takes. Press e to export it.")
				return nil
			}
			e.Toast(Done, fmt.Sprintf("Copied %s (%s)", item.Label, size))
			return tea.SetClipboard(text)
		}
	})
}
