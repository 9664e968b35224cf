package app

import (
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
)

// What Fields looks at and keeps, however much it is shown.
const (
	learntMessages = 16 // in each call
	learntBytes    = 16 << 10
	learntNames    = 500 // of each sort, for each topic
	longestName    = 200
)

// Fields remembers the names seen in each topic's messages, for completion.
// History teaches it as soon as a topic is opened.
type Fields struct{ topics map[string]*Names }

// Names is what has been seen in one topic, each list sorted.
type Names struct{ Types, Paths, Headers, Keys []string }

// Learn notes the names in a few of the messages. It is cheap enough for Update.
func (f *Fields) Learn(messages ...*decode.Message) {
	for _, m := range messages[:min(len(messages), learntMessages)] {
		names := f.Of(m.Topic)
		learn(&names.Types, m.Type)
		if m.Size() > learntBytes || len(m.DecodedValue.Data) > learntBytes {
			continue
		}
		if m.DecodedKey.Kind == decode.Text {
			learn(&names.Keys, string(m.DecodedKey.Data))
		}
		for name := range m.Headers.All() {
			learn(&names.Headers, string(name))
		}
		if m.DecodedValue.Kind == decode.JSON {
			for path := range decode.Fields(m.DecodedValue.Data) {
				learn(&names.Paths, path)
			}
		}
	}
}

func learn(names *[]string, name string) {
	if at, known := slices.BinarySearch(*names, name); !known && len(*names) < learntNames && len(name) <= longestName {
		*names = slices.Insert(*names, at, strings.Clone(name))
	}
}

// Of returns the names seen in a topic so far.
func (f *Fields) Of(topic string) *Names {
	if f.topics == nil {
		f.topics = map[string]*Names{}
	}
	if f.topics[topic] == nil {
		f.topics[topic] = &Names{}
	}
	return f.topics[topic]
}

// Words is everything that can be completed in a filter expression.
func (n *Names) Words() []string {
	words := slices.Concat(n.Paths, filter.OperandWords(), filter.OperatorWords())
	for _, name := range n.Headers {
		words = append(words, filter.Header(name))
	}
	for _, name := range slices.Concat(n.Types, n.Keys) {
		words = append(words, filter.Quote(name))
	}
	return words
}
