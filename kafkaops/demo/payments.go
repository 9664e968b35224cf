package demo

import (
	"encoding/binary"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/encoding/protowire"
)

const paymentSchemaID = 10

const paymentSchema = `syntax = "proto3";
package payments;

import "google/protobuf/timestamp.proto";

message PaymentAuthorized {
  string order_id = 1;
  string payment_id = 2;
  int64 amount_cents = 3;
  google.protobuf.Timestamp at = 4;
  Method method = 5;
  int32 attempt = 6;
}

message PaymentCaptured {
  string order_id = 1;
  string payment_id = 2;
  int64 amount_cents = 3;
  google.protobuf.Timestamp at = 4;
  int64 fee_cents = 5;
}

message PaymentDeclined {
  string order_id = 1;
  string payment_id = 2;
  int64 amount_cents = 3;
  google.protobuf.Timestamp at = 4;
  string reason = 5;
  bool retryable = 6;
}

enum Method {
  CARD = 0;
  WALLET = 1;
  TRANSFER = 2;
}
`

// The position of each message in paymentSchema.
const (
	authorizedIndex = iota
	capturedIndex
	declinedIndex
)

func paymentTopic() topic {
	return topic{Payments, 3, map[string]maker{
		"payments.PaymentAuthorized": ofNewPurchase((*purchase).authorized),
		"payments.PaymentCaptured":   ofNewPurchase((*purchase).captured),
		"payments.PaymentDeclined":   ofNewPurchase((*purchase).declined),
	}}
}

// protoMessage is written field by field, which spares the demo's start the
// compiling of its schema.
type protoMessage []byte

func (m protoMessage) text(field protowire.Number, text string) protoMessage {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), text)
}

func (m protoMessage) number(field protowire.Number, n int64) protoMessage {
	if n == 0 {
		return m
	}
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(n))
}

// payment starts a message with its framing and the fields that all three share.
func (p *purchase) payment(index int64) protoMessage {
	frame := framePrefix(paymentSchemaID)
	if index > 0 { // a lone 0 stands for the first message
		frame = binary.AppendVarint(frame, 1)
	}
	at := protoMessage{}.number(1, p.now.Unix()).number(2, p.now.UnixMilli()%1000*1e6)
	return protoMessage(binary.AppendVarint(frame, index)).text(1, p.id).text(2, p.paymentID).number(3, p.cents).text(4, string(at))
}

func (p *purchase) authorized() *kgo.Record {
	return p.traced(Payments, p.payment(authorizedIndex).number(5, int64(p.skewed(3))).number(6, int64(p.attempts+1)))
}

func (p *purchase) captured() *kgo.Record {
	return p.traced(Payments, p.payment(capturedIndex).number(5, 25+p.cents*14/1000))
}

func (p *purchase) declined() *kgo.Record {
	p.attempts++
	reason := p.pick("insufficient_funds", "issuer_unavailable", "card_expired")
	message := p.payment(declinedIndex).text(5, reason)
	if reason != "card_expired" {
		message = message.number(6, 1)
	}
	return p.traced(Payments, message)
}
