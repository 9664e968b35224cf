package protobuf

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// appendSpecial reverses reader.special, mostly by respelling the value as the
// plain object.
func (p *Plan) appendSpecial(dst, json []byte) (wire []byte, handled bool, err error) {
	var plain []byte
	switch {
	case p.special == specialValue:
		// A Value's fields are null, number, string, bool, struct and list.
		index, other := map[byte]int{'n': 0, '"': 2, 't': 3, 'f': 3, '{': 4, '[': 5}[json[0]]
		if !other {
			index = 1
		}
		wire, err = p.fields[index].appendField(dst, json)
		return wire, true, err
	case p.special == specialWrapper && (json[0] != '{' || p.fields[0].isMap):
		wire, err = p.fields[0].appendField(dst, json)
		return wire, true, err
	case p.special == specialAny && json[0] == '{':
		plain, err = p.plainAny(json)
	case json[0] == '{':
	case p.special == specialTimestamp:
		plain, err = plainTimestamp(json)
	case p.special == specialDuration:
		plain, err = plainDuration(json)
	case p.special == specialDecimal:
		plain, err = plainDecimal(json)
	}
	if plain == nil || err != nil {
		return dst, err != nil, err
	}
	wire, err = p.AppendWire(dst, plain)
	return wire, true, err
}

func plainTimestamp(json []byte) ([]byte, error) {
	text, _ := jsontext.Text(json)
	moment, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil, jsontext.Mismatch("a time such as 2026-03-01T14:05:00Z", json)
	}
	return fmt.Appendf(nil, `{"seconds":%d,"nanos":%d}`, moment.Unix(), moment.Nanosecond()), nil
}

func plainDuration(json []byte) ([]byte, error) {
	text, _ := jsontext.Text(json)
	digits, hasUnit := strings.CutSuffix(text, "s")
	if number, err := jsontext.ParseDecimal([]byte(digits)); hasUnit && err == nil {
		if total, exact := number.Rescale(9); exact {
			seconds, nanos := new(big.Int).QuoRem(total.Unscaled, big.NewInt(1e9), new(big.Int))
			return fmt.Appendf(nil, `{"seconds":%d,"nanos":%d}`, seconds, nanos), nil
		}
	}
	return nil, jsontext.Mismatch("a duration such as 1.5s", json)
}

func plainDecimal(json []byte) ([]byte, error) {
	number, err := jsontext.ParseDecimal(json)
	if err != nil {
		return nil, err
	}
	value := jsontext.AppendBase64(nil, number.Bytes(0))
	return fmt.Appendf(nil, `{"value":%s,"precision":%d,"scale":%d}`, value, number.Precision(), number.Scale), nil
}

// plainAny returns nil for an object that is already plain.
func (p *Plan) plainAny(json []byte) ([]byte, error) {
	var url, value, unknown []byte
	rest, members := []byte("{"), 0
	for name, member := range jsontext.Members(json) {
		switch name {
		case "@type":
			url = member
			continue
		case "value":
			value = member
		case UnknownMember:
			unknown = member
		}
		rest, members = fmt.Appendf(rest, "%s:%s,", jsontext.Quote(name), member), members+1
	}
	if url == nil {
		return nil, nil
	}
	name, _ := jsontext.Text(url)
	var body []byte
	var err error
	switch inner := p.schema.planAt([]byte(name)); {
	case members == 0:
	case members == 1 && unknown != nil:
		body, err = jsontext.ParseBase64(unknown)
	case inner == nil:
		err = fmt.Errorf("the schema does not define or import %s", url)
	case inner.special == notSpecial:
		body, err = inner.AppendWire(nil, jsontext.Close(rest, '}'))
	case members == 1 && value != nil:
		body, err = inner.AppendWire(nil, value)
	default:
		err = errors.New(`want only "@type" and "value"`)
	}
	return fmt.Appendf(nil, `{"type_url":%s,"value":%s}`, url, jsontext.AppendBase64(nil, body)), err
}
