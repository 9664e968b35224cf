package kafkaops

import (
	"sync"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// Output is where an operation streams its messages.
type Output struct {
	// Encode, if set, appends a message's printed form. It runs on all cores,
	// on a borrowed message, and Deliver then gets bytes and no messages.
	Encode  func(dst []byte, m *decode.Message) []byte
	Deliver func(Delivery) error
}

// Delivery is the next messages, in order.
type Delivery struct {
	Messages []*decode.Message
	Encoded  []byte // valid only during the call
	Count    int
}

// deliverySize is about the most bytes that deliver encodes before it sends them.
const deliverySize = 256 << 10

// deliver sends messages that are already whole.
func (o Output) deliver(messages []*decode.Message) error {
	switch {
	case len(messages) == 0:
		return nil
	case o.Encode == nil:
		return o.Deliver(Delivery{Messages: messages, Count: len(messages)})
	}
	found := spareHits.Get().(*hits)
	defer found.release()
	sent := 0
	for i, message := range messages {
		if found.encoded = o.Encode(found.encoded, message); len(found.encoded) < deliverySize && i < len(messages)-1 {
			continue
		}
		if err := o.Deliver(Delivery{Encoded: found.encoded, Count: i + 1 - sent}); err != nil {
			return err
		}
		sent, found.encoded = i+1, found.encoded[:0]
	}
	return nil
}

// hits is the matches in one piece of a scan, as messages or as encoded bytes.
type hits struct {
	offsets  []int64
	messages []*decode.Message
	encoded  []byte
	ends     []int // where each message's bytes end
}

var spareHits = sync.Pool{New: func() any { return new(hits) }}

func (h *hits) release() {
	*h = hits{offsets: h.offsets[:0], encoded: h.encoded[:0], ends: h.ends[:0]}
	spareHits.Put(h)
}

// deliverHits sends up to limit of the hits, which may be nil, and releases
// them. It returns how many it sent, and the offset of the last.
func (o Output) deliverHits(found *hits, limit int) (count int, last int64, err error) {
	if found == nil {
		return 0, 0, nil
	}
	defer found.release()
	delivery := Delivery{Count: min(len(found.offsets), limit)}
	if o.Encode == nil {
		delivery.Messages = found.messages[:delivery.Count]
	} else {
		delivery.Encoded = found.encoded[:found.ends[delivery.Count-1]]
	}
	if err := o.Deliver(delivery); err != nil {
		return 0, 0, err
	}
	return delivery.Count, found.offsets[delivery.Count-1], nil
}

// collectors makes the collectors that feed the output. No piece keeps more than limit hits, unless it is 0.
func (o Output) collectors(limit int) func() collector[*hits] {
	return func() collector[*hits] { return &hitCollector{encode: o.Encode, limit: limit} }
}

type hitCollector struct {
	encode func(dst []byte, m *decode.Message) []byte
	limit  int
	found  *hits
}

func (c *hitCollector) add(view *decode.View) {
	if c.found == nil {
		c.found = spareHits.Get().(*hits)
	}
	found := c.found
	if c.limit > 0 && len(found.offsets) == c.limit {
		return
	}
	found.offsets = append(found.offsets, view.Record().Offset)
	if c.encode == nil {
		found.messages = append(found.messages, view.Keep())
		return
	}
	found.encoded = c.encode(found.encoded, view.Borrow())
	found.ends = append(found.ends, len(found.encoded))
}

func (c *hitCollector) finish() (found *hits) {
	found, c.found = c.found, nil
	return found
}
