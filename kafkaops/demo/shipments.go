package demo

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	shipmentLabelled   = "shipment.labelled"
	shipmentDispatched = "shipment.dispatched"
)

func shipmentTopic() topic {
	return topic{Shipments, 2, map[string]maker{
		shipmentLabelled: ofNewPurchase((*purchase).labelled), shipmentDispatched: ofNewPurchase((*purchase).dispatched),
	}}
}

// shipmentEvent is a CloudEvent in binary mode, so its type is in a header.
func (p *purchase) shipmentEvent(eventType string, value []byte) *kgo.Record {
	return p.traced(Shipments, value, "ce_specversion", "1.0", "ce_type", eventType, "ce_source", "/warehouse",
		"ce_id", p.hexID(), "content-type", "application/json")
}

func (p *purchase) labelled() *kgo.Record {
	city, _, country := p.customer.place()
	return p.shipmentEvent(shipmentLabelled, fmt.Appendf(nil, `{"orderId":%q,"carrier":%q,"tracking":%q,"weightKg":%.2f,"to":{"city":%q,"country":%q}}`,
		p.id, p.carrier, p.tracking, 0.2+float64(p.cents)/9000+0.3*p.Float64(), city, country))
}

func (p *purchase) dispatched() *kgo.Record {
	return p.shipmentEvent(shipmentDispatched, fmt.Appendf(nil, `{"orderId":%q,"carrier":%q,"tracking":%q,"dock":%d,"leftAt":%q}`,
		p.id, p.carrier, p.tracking, 1+p.skewed(6), isoTime(p.now)))
}
