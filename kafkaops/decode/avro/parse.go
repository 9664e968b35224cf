package avro

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/twmb/avro"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// anyPrecision is more digits than the largest decimal that is read can have.
const anyPrecision = 3 * jsontext.MaxDecimalBytes

// attributes are the members of one JSON object in a schema.
type attributes map[string][]byte

// parse is as lenient as registries have been: they hold schemas with odd names,
// impossible decimals and defaults of the wrong type.
func parse(cache *avro.SchemaCache, text string) (*avro.Schema, error) {
	parsed, err := cache.Parse(text, avro.WithLaxNames(nil))
	if err == nil {
		return parsed, nil
	}
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(text)) != nil {
		return nil, fmt.Errorf("an Avro schema is JSON, and this is empty or malformed (%w)", err)
	}
	mended := compact.Bytes()
	for _, mend := range []func(attributes){mendDecimal, dropDefault} {
		mended = appendMended(nil, mended, mend)
		if parsed, retryErr := cache.Parse(string(mended), avro.WithLaxNames(nil)); retryErr == nil {
			return parsed, nil
		}
	}
	return nil, err
}

func dropDefault(a attributes) { delete(a, "default") }

// mendDecimal keeps the scale where it can: Kafka Connect gives an Oracle NUMBER
// a scale of 127 and a precision of 64. Other faults leave the base type.
func mendDecimal(a attributes) {
	if string(a["logicalType"]) != `"decimal"` {
		return
	}
	number := func(name string) int {
		n, _ := strconv.Atoi(string(bytes.Trim(a[name], `"`)))
		return n
	}
	precision, scale, fixed := number("precision"), number("scale"), string(a["type"]) == `"fixed"`
	fits := !fixed || float64(precision) <= float64(8*number("size")-1)*math.Log10(2)
	switch {
	case precision > 0 && 0 <= scale && scale <= precision && fits:
	case !fixed && 0 <= scale && scale <= anyPrecision:
		a["precision"] = []byte(strconv.Itoa(anyPrecision))
	default:
		delete(a, "logicalType")
	}
}

// appendMended copies compact JSON, letting mend change each object.
func appendMended(dst, value []byte, mend func(attributes)) []byte {
	switch value[0] {
	case '{':
		members := attributes(maps.Collect(jsontext.Members(value)))
		mend(members)
		dst = append(dst, '{')
		for _, name := range slices.Sorted(maps.Keys(members)) {
			dst = append(appendMended(append(dst, jsontext.Quote(name)+":"...), members[name], mend), ',')
		}
		return jsontext.Close(dst, '}')
	case '[':
		dst = append(dst, '[')
		for element := range jsontext.Elements(value) {
			dst = append(appendMended(dst, element, mend), ',')
		}
		return jsontext.Close(dst, ']')
	}
	return append(dst, value...)
}
