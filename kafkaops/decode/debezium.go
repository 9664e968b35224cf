package decode

import "github.com/ktrawl/ktrawl/kafkaops/jsontext"

const operationCodes = "cudrtm"

func operationName(code byte) string {
	switch code {
	case 'c':
		return "create"
	case 'u':
		return "update"
	case 'd':
		return "delete"
	case 'r':
		return "read"
	case 't':
		return "truncate"
	case 'm':
		return "message"
	}
	return ""
}

// debeziumOperation names the change that a value describes, if it is one.
func (v *View) debeziumOperation(members *jsontext.Scanner) string {
	if members == nil {
		return ""
	}
	if v.value.binding == nil && members.Has(jsontext.Schema) && members.Has(jsontext.Payload) {
		// Kafka Connect's JSON converter wraps the event together with its schema.
		v.spare.Scan(members.Value(jsontext.Payload))
		members = &v.spare
	}
	if !members.Has(jsontext.Op) || !members.Has(jsontext.Change) {
		return ""
	}
	if code := v.scalarName(members.Value(jsontext.Op)); len(code) == 1 {
		return operationName(code[0])
	}
	return ""
}
