package demo

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strings"

	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/kgo"
)

// The Avro records in Orders. Each has the subject "orders-" and its name.
const (
	orderPlaced    = "shop.OrderPlaced"
	orderPaid      = "shop.OrderPaid"
	orderShipped   = "shop.OrderShipped"
	orderCancelled = "shop.OrderCancelled"
	untyped        = "unknown"
)

func orderTopic() topic {
	return topic{Orders, 3, map[string]maker{
		orderPlaced: ofNewPurchase((*purchase).placed), orderPaid: ofNewPurchase((*purchase).paid),
		orderShipped: ofNewPurchase((*purchase).shipped), orderCancelled: ofNewPurchase((*purchase).cancelled),
		untyped: (*world).malformedOrder,
	}}
}

const (
	avroMoney   = `{"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}`
	avroInstant = `{"type": "long", "logicalType": "timestamp-millis"}`
)

// orderDefinitions lists each record's name and schema, in the order of their ids.
func orderDefinitions() [][2]string {
	define := func(name, fields string) [2]string {
		return [2]string{name, `{"type": "record", "namespace": "shop", "name": "` + strings.TrimPrefix(name, "shop.") + `", "fields": [
  {"name": "orderId", "type": "string"},` + fields + "\n]}"}
	}
	return [][2]string{
		define(orderPlaced, `
  {"name": "total", "type": `+avroMoney+`},
  {"name": "currency", "type": "string"},
  {"name": "customer", "type": {"type": "record", "name": "Customer", "fields": [
    {"name": "id", "type": "string"}, {"name": "email", "type": "string"}]}},
  {"name": "channel", "type": {"type": "enum", "name": "Channel", "symbols": ["WEB", "APP", "STORE"]}},
  {"name": "coupon", "type": ["null", "string"], "default": null},
  {"name": "items", "type": {"type": "array", "items": {"type": "record", "name": "Item", "fields": [
    {"name": "sku", "type": "string"}, {"name": "quantity", "type": "int"}, {"name": "price", "type": `+avroMoney+`}]}}},
  {"name": "placedAt", "type": `+avroInstant+`}`),
		define(orderPaid, `
  {"name": "total", "type": `+avroMoney+`},
  {"name": "paymentId", "type": "string"},
  {"name": "paidAt", "type": `+avroInstant+`}`),
		define(orderShipped, `
  {"name": "carrier", "type": "string"},
  {"name": "tracking", "type": "string"},
  {"name": "expectedOn", "type": ["null", {"type": "int", "logicalType": "date"}], "default": null},
  {"name": "shippedAt", "type": `+avroInstant+`}`),
		define(orderCancelled, `
  {"name": "reason", "type": "string"},
  {"name": "fee", "type": ["null", `+avroMoney+`], "default": null},
  {"name": "cancelledAt", "type": `+avroInstant+`}`),
	}
}

// orderSchemas are the parsed definitions, by record name.
type orderSchemas map[string]registeredSchema

type registeredSchema struct {
	*avro.Schema
	id int
}

// fields is an Avro record as the encoder takes it.
type fields = map[string]any

func framePrefix(schemaID int) []byte {
	return binary.BigEndian.AppendUint32(make([]byte, 1, 160), uint32(schemaID))
}

func (p *purchase) orderEvent(name string, content fields) *kgo.Record {
	content["orderId"] = p.id
	schema := p.schemas[name]
	value, err := schema.AppendEncode(framePrefix(schema.id), content)
	if err != nil {
		panic(fmt.Sprintf("the demo's %s does not fit its own schema: %v", name, err))
	}
	return p.traced(Orders, value)
}

func money(cents int64) *big.Rat { return big.NewRat(cents, 100) }

func (p *purchase) placed() *kgo.Record {
	var items []fields
	for _, line := range p.items {
		items = append(items, fields{"sku": line.sku, "quantity": line.quantity, "price": money(line.cents)})
	}
	content := fields{
		"total": money(p.cents), "currency": "EUR", "customer": fields{"id": p.customer.id(), "email": p.customer.email()},
		"channel": p.pick("WEB", "APP", "STORE"), "items": items, "placedAt": p.now,
	}
	if p.chance(0.18) {
		content["coupon"] = p.pick("FREESHIP", "GIFTWRAP", "SAMPLER")
	}
	return p.orderEvent(orderPlaced, content)
}

func (p *purchase) paid() *kgo.Record {
	return p.orderEvent(orderPaid, fields{"total": money(p.cents), "paymentId": p.paymentID, "paidAt": p.now})
}

func (p *purchase) shipped() *kgo.Record {
	content := fields{"carrier": p.carrier, "tracking": p.tracking, "shippedAt": p.now}
	if p.chance(0.85) {
		content["expectedOn"] = p.now.AddDate(0, 0, 1+p.skewed(4))
	}
	return p.orderEvent(orderShipped, content)
}

func (p *purchase) cancelled() *kgo.Record {
	content := fields{"reason": p.pick("payment failed", "customer request", "fraud check"), "cancelledAt": p.now}
	if p.chance(0.3) {
		content["fee"] = money(p.cents / 40)
	}
	return p.orderEvent(orderCancelled, content)
}

// malformedOrder is an old till writing JSON where every reader expects Avro.
func (w *world) malformedOrder() *kgo.Record {
	value := `{"orderId":"` + StuckOrder + `","total":"64,98 EUR","customer":null,"channel":"STORE","items":"2x BEANS-COL-1K"}`
	return w.record(Orders, StuckOrder, []byte(value), "producer", "till-import/0.9.3")
}
