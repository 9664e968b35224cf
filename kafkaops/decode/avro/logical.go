package avro

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/twmb/avro"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// form is how a value is shown, when that differs from its base type.
type form uint8

const (
	formPlain form = iota
	formDate
	formClock
	formInstant
	formLocalInstant
	formDecimal
	formUUID
	formDuration
)

type logical struct {
	form             form
	perSecond        int64 // of a clock or an instant
	precision, scale int
}

// logicalOf ignores a logical type that is unknown or on the wrong base type,
// as the specification asks.
func logicalOf(base kind, source *avro.SchemaNode) logical {
	type usage struct {
		name string
		base kind
	}
	decimal := logical{form: formDecimal, precision: source.Precision, scale: source.Scale}
	found := map[usage]logical{
		{"date", kindInt}:                    {form: formDate},
		{"time-millis", kindInt}:             {form: formClock, perSecond: 1e3},
		{"time-micros", kindLong}:            {form: formClock, perSecond: 1e6},
		{"timestamp-millis", kindLong}:       {form: formInstant, perSecond: 1e3},
		{"timestamp-micros", kindLong}:       {form: formInstant, perSecond: 1e6},
		{"timestamp-nanos", kindLong}:        {form: formInstant, perSecond: 1e9},
		{"local-timestamp-millis", kindLong}: {form: formLocalInstant, perSecond: 1e3},
		{"local-timestamp-micros", kindLong}: {form: formLocalInstant, perSecond: 1e6},
		{"local-timestamp-nanos", kindLong}:  {form: formLocalInstant, perSecond: 1e9},
		{"decimal", kindBytes}:               decimal,
		{"decimal", kindFixed}:               decimal,
		{"uuid", kindString}:                 {form: formUUID},
		{"uuid", kindFixed}:                  {form: formUUID},
		{"duration", kindFixed}:              {form: formDuration},
	}[usage{source.LogicalType, base}]
	if base == kindFixed && (found.form == formUUID && source.Size != 16 || found.form == formDuration && source.Size != 12) {
		return logical{}
	}
	return found
}

func (l logical) withinDay(value int64) bool {
	return value >= 0 && value < jsontext.SecondsPerDay*l.perSecond
}

// appendTemporal keeps the number when a calendar cannot show it; producers use
// the largest long for "never".
func (l logical) appendTemporal(dst []byte, value int64) []byte {
	seconds, nanos := value*jsontext.SecondsPerDay, 0
	if l.form != formDate {
		seconds, nanos = value/l.perSecond, int(value%l.perSecond*(1e9/l.perSecond))
		if nanos < 0 {
			seconds, nanos = seconds-1, nanos+1e9
		}
	}
	switch {
	case !jsontext.Printable(seconds) || l.form == formClock && !l.withinDay(value):
		return strconv.AppendInt(dst, value, 10)
	case l.form == formDate:
		return append(jsontext.AppendDate(append(dst, '"'), seconds), '"')
	case l.form == formClock:
		return append(jsontext.AppendClock(append(dst, '"'), seconds, nanos), '"')
	case l.form == formLocalInstant:
		return jsontext.AppendTime(dst, seconds, nanos, "")
	}
	return jsontext.AppendTime(dst, seconds, nanos, "Z")
}

func (l logical) parseTemporal(json []byte) (int64, error) {
	layout, example := time.RFC3339, "a time such as 2026-03-01T14:05:00Z"
	switch l.form {
	case formDate:
		layout, example = time.DateOnly, "a date such as 2026-03-01"
	case formClock:
		layout, example = time.TimeOnly, "a time of day such as 14:05:00"
	case formLocalInstant:
		layout, example = "2006-01-02T15:04:05", "a local time such as 2026-03-01T14:05:00"
	}
	text, _ := jsontext.Text(json)
	moment, err := time.Parse(layout, text)
	if err != nil {
		return 0, jsontext.Mismatch(example, json)
	}
	seconds := moment.Unix()
	switch l.form {
	case formDate:
		return seconds / jsontext.SecondsPerDay, nil
	case formClock:
		seconds = int64(moment.Hour()*3600 + moment.Minute()*60 + moment.Second())
	}
	nanos, tick := int64(moment.Nanosecond()), 1e9/l.perSecond
	value := big.NewInt(seconds)
	value.Mul(value, big.NewInt(l.perSecond)).Add(value, big.NewInt(nanos/tick))
	if nanos%tick != 0 || !value.IsInt64() {
		return 0, jsontext.Mismatch(fmt.Sprintf("a time that fits a long in steps of %v", time.Duration(tick)), json)
	}
	return value.Int64(), nil
}

func (l logical) appendBinary(dst, data []byte) []byte {
	switch l.form {
	case formDecimal:
		return jsontext.AppendDecimal(dst, data, l.scale)
	case formUUID:
		return jsontext.AppendUUID(dst, data)
	case formDuration:
		part := binary.LittleEndian.Uint32
		return fmt.Appendf(dst, `{"months":%d,"days":%d,"milliseconds":%d}`, part(data), part(data[4:]), part(data[8:]))
	}
	return jsontext.AppendBase64(dst, data)
}

// parseBinary reverses appendBinary. size is that of a fixed type, or 0.
func (l logical) parseBinary(json []byte, size int) ([]byte, error) {
	switch l.form {
	case formDecimal:
		return l.parseDecimal(json, size)
	case formUUID:
		text, _ := jsontext.Text(json)
		if id, ok := jsontext.ParseUUID(text); ok {
			return id, nil
		}
		return nil, jsontext.Mismatch("a UUID", json)
	case formDuration:
		return parseDuration(json)
	}
	return jsontext.ParseBase64(json)
}

func (l logical) parseDecimal(json []byte, size int) ([]byte, error) {
	number, err := jsontext.ParseDecimal(json)
	if err != nil {
		return nil, err
	}
	number, exact := number.Rescale(l.scale)
	if !exact {
		return nil, jsontext.Mismatch(fmt.Sprintf("at most %d decimal places", l.scale), json)
	}
	return number.Bytes(size), l.checkPrecision(number)
}

func (l logical) checkPrecision(number jsontext.Decimal) error {
	if digits := number.Precision(); l.precision > 0 && digits > l.precision {
		return fmt.Errorf("a decimal has %d digits, and the schema allows %d", digits, l.precision)
	}
	return nil
}

func parseDuration(json []byte) ([]byte, error) {
	mismatch := jsontext.Mismatch("an object with months, days and milliseconds", json)
	if json[0] != '{' {
		return nil, mismatch
	}
	data := make([]byte, 12)
	for name, member := range jsontext.Members(json) {
		at, known := map[string]int{"months": 0, "days": 4, "milliseconds": 8}[name]
		part, err := jsontext.ParseUint(member, 32)
		if !known || err != nil {
			return nil, mismatch
		}
		binary.LittleEndian.PutUint32(data[at:], uint32(part))
	}
	return data, nil
}
