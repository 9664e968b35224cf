package demo

import (
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// purchase is one order on its way through the order topics, under one key.
type purchase struct {
	*world
	id, trace, paymentID string
	carrier, tracking    string
	customer             user
	items                []item
	cents                int64
	attempts             int
}

type item struct {
	sku             string
	quantity, cents int64
}

func (w *world) newPurchase() *purchase {
	catalogue := [...]item{
		{"BEANS-ETH-250", 1, 1190}, {"BEANS-COL-1K", 1, 3249}, {"FILTER-02", 1, 475}, {"MUG-STONE", 1, 1680},
		{"KETTLE-GN", 1, 6995}, {"GRINDER-C40", 1, 22900}, {"ESPRESSO-DUO", 1, 114_950},
	}
	p := &purchase{
		world: w, id: w.nextOrderID(), trace: w.hexID(), paymentID: "pay-" + w.hexID()[:8], customer: w.someUser(),
		carrier: w.pick("DHL", "DPD", "GLS", "UPS"), tracking: fmt.Sprintf("JJD%010d", w.Int64N(1e10)),
	}
	first := w.skewed(len(catalogue))
	for i := range 1 + w.skewed(3) {
		line := catalogue[(first+3*i)%len(catalogue)]
		line.quantity += int64(w.skewed(3))
		p.items, p.cents = append(p.items, line), p.cents+line.quantity*line.cents
	}
	return p
}

// nextOrderID steps by a prime, so an id comes round again only after days.
func (w *world) nextOrderID() string {
	for {
		w.purchases++
		if id := fmt.Sprintf("ord-%d", 10_000+w.purchases%90_000*7919%90_000); id != TracedOrder && id != StuckOrder {
			return id
		}
	}
}

// ofNewPurchase makes one step's message without the steps around it.
func ofNewPurchase(step func(*purchase) *kgo.Record) maker {
	return func(w *world) *kgo.Record { return step(w.newPurchase()) }
}

func (p *purchase) traced(topic string, value []byte, headers ...string) *kgo.Record {
	return withHeaders(p.record(topic, p.id, value, TraceHeader, p.trace), headers...)
}

func (w *world) planPurchases() {
	w.repeat(rhythm{gap: 5 * time.Second, period: 71 * time.Minute, swell: 0.45, earlier: 0.2}, func() {
		w.newPurchase().place(w.chance(0.03), w.chance(0.11))
	})
	w.at(w.ago(tracedOrderAge), func() {
		p := w.newPurchase()
		p.id = TracedOrder
		p.place(true, true)
	})
	w.at(w.ago(stuckOrderAge), func() {
		w.publish(w.malformedOrder())
		w.after(time.Second, func() { w.publish(w.malformedDeadLetter()) })
	})
}

func (p *purchase) place(deadLettered, declined bool) {
	placed := p.placed()
	p.publish(placed)
	if deadLettered {
		p.after(8*time.Second, func() { p.publish(p.deadLetter(placed, p.someFailure())) })
	}
	if declined {
		p.after(2*time.Second, p.decline)
	} else {
		p.after(2*time.Second, p.pay)
	}
}

func (p *purchase) decline() {
	p.publish(p.declined())
	if p.id == TracedOrder || p.chance(0.55) {
		p.after(80*time.Second, p.pay)
	} else {
		p.after(2*time.Minute, func() { p.publish(p.cancelled()) })
	}
}

func (p *purchase) pay() {
	p.publish(p.authorized())
	p.after(3*time.Second, func() {
		p.publish(p.captured())
		p.after(400*time.Millisecond, p.fulfil)
	})
}

func (p *purchase) fulfil() {
	paid := p.paid()
	p.publish(paid)
	if p.chance(0.012) {
		p.after(8*time.Second, func() { p.publish(p.deadLetter(paid, p.someFailure())) })
	}
	p.after(2*time.Minute, func() {
		p.publish(p.labelled())
		p.after(4*time.Minute, func() {
			p.publish(p.dispatched())
			p.after(time.Second, func() { p.publish(p.shipped()) })
		})
	})
}
