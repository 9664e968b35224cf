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

// Send delivers messages that are already whole.
func (o Output) Send(messages []*decode.Message) error {
	if o.Encode == nil && len(messages) > 0 {
		return o.Deliver(Delivery{Messages: messages, Count: len(messages)})
	}
	out := outbox{Output: o}
	for _, message := range messages {
		out.pending.Encoded = o.Encode(out.pending.Encoded, message)
		if err := out.added(); err != nil {
			return err
		}
	}
	return out.flush()
}

// deliverySize is about the most encoded bytes that wait in an outbox.
const deliverySize = 256 << 10

// outbox gathers single messages into deliveries.
type outbox struct {
	Output
	pending Delivery
}

// add takes one of a piece's hits.
func (o *outbox) add(found *hits, at int) error {
	if o.Encode == nil {
		o.pending.Messages = append(o.pending.Messages, found.messages[at])
	} else {
		o.pending.Encoded = append(o.pending.Encoded, found.encoded[found.start(at):found.ends[at]]...)
	}
	return o.added()
}

func (o *outbox) added() error {
	if o.pending.Count++; len(o.pending.Encoded) < deliverySize {
		return nil
	}
	return o.flush()
}

func (o *outbox) flush() error {
	due := o.pending
	if o.pending = (Delivery{Encoded: due.Encoded[:0]}); due.Count == 0 {
		return nil
	}
	return o.Deliver(due)
}

// hits is the matches in one piece of a scan, as messages or as encoded bytes.
type hits struct {
	offsets    []int64
	timestamps []int64
	messages   []*decode.Message
	encoded    []byte
	ends       []int // where each message's bytes end
}

func (h *hits) start(at int) int {
	if at == 0 {
		return 0
	}
	return h.ends[at-1]
}

func (h *hits) footprint() (bytes int64) {
	for _, message := range h.messages {
		bytes += message.Footprint()
	}
	return bytes + int64(cap(h.encoded))
}

var spareHits = sync.Pool{New: func() any { return new(hits) }}

func (h *hits) release() {
	*h = hits{offsets: h.offsets[:0], timestamps: h.timestamps[:0], encoded: h.encoded[:0], ends: h.ends[:0]}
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
	found.offsets, found.timestamps = append(found.offsets, view.Record().Offset), append(found.timestamps, view.Record().Timestamp)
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
