package decode

import (
	"bytes"
	"encoding/base64"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// The types of messages that name none.
const (
	Unknown   = "unknown"
	Tombstone = "tombstone"
)

// Type returns the message's type, which is never empty and never reveals a
// masked field.
func (v *View) Type() []byte {
	if v.typeName == nil {
		switch name := v.findType(); {
		case len(name) > 0:
			v.typeName = name
		case v.record.Value == nil:
			v.typeName = v.madeUp(Tombstone)
		default:
			v.typeName = v.madeUp(Unknown)
		}
	}
	return v.typeName
}

// MaskedType returns the real type of a message whose Type hides it, or else nil. It is for filters, never for showing.
func (v *View) MaskedType() []byte {
	if !v.masksType() {
		return nil
	}
	v.typeName, v.unmasked = nil, true
	v.realType = append(v.realType[:0], v.Type()...)
	if v.typeName, v.unmasked = nil, false; bytes.Equal(v.Type(), v.realType) {
		return nil
	}
	return v.realType
}

func (v *View) masksType() bool { return v.decoder.masksType && !v.unmasked }

func (v *View) findType() []byte {
	switch rule := &v.decoder.rule; rule.source {
	case fromPath:
		return v.typeByPath(rule.path)
	case fromHeader:
		value, _ := v.record.Headers.Last(rule.header)
		return v.payloadName(rawPayload(value))
	case fromKey:
		key := *v.Key()
		if v.masksType() {
			v.maskKey(&key)
		}
		return v.payloadName(key)
	case fromSchema:
		return v.schemaTitle()
	}
	return v.typeByRule()
}

func (v *View) typeByPath(path *jsonpath.Path) []byte {
	json := v.typeJSON()
	if json == nil {
		return nil
	}
	found := path.First(json)
	if found == nil && v.masksType() && path.First(v.Value().Data) != nil { // the mask took a parent
		return v.madeUp(maskText)
	}
	return v.scalarName(found)
}

func (v *View) typeByRule() []byte {
	members := v.typeMembers()
	for member := jsontext.Type; members != nil && member <= jsontext.MsgType; member++ {
		if !members.Has(member) {
			continue
		}
		if value := members.Value(member); value[0] != 't' && value[0] != 'f' {
			if name := v.scalarName(value); len(name) > 0 {
				return name
			}
		}
	}
	if name := headerType(v.record.Headers); name != nil {
		return name
	}
	if name := v.debeziumOperation(members); name != "" {
		return v.madeUp(name)
	}
	return v.recordName()
}

// typeJSON returns as much of the value as the type needs, or nil.
func (v *View) typeJSON() []byte {
	value := &v.value
	if v.classify(value); value.binding != nil && !v.masksType() {
		if json, done := v.project(value); done {
			return json
		}
	}
	payload := *v.Value()
	if payload.Kind != JSON {
		return nil
	}
	if v.masksType() {
		v.maskValue(&payload)
	}
	return payload.Data
}

// typeMembers returns a scan of typeJSON, or nil.
func (v *View) typeMembers() *jsontext.Scanner {
	value := &v.value
	if v.classify(value); value.scanner.Shaping && value.binding != nil && v.Value().Kind == JSON {
		value.members() // the shape will need it anyway
	}
	if value.scanned && !v.masksType() {
		return &value.scanner
	}
	switch json := v.typeJSON(); {
	case json == nil:
		return nil
	case value.binding != nil && value.binding.needs != nil && json[0] == '{':
		v.spare.Skim(json, value.binding.typeFields)
	default:
		v.spare.Scan(json)
	}
	return &v.spare
}

// recordName is that of an Avro or Protobuf value that typeJSON could decode.
func (v *View) recordName() []byte {
	if v.value.binding == nil {
		return nil
	}
	return v.value.binding.name
}

func (v *View) schemaTitle() []byte {
	if v.typeJSON(); v.value.jsonSchema != nil {
		return v.madeUp(v.value.jsonSchema.schema.Name)
	}
	return v.recordName()
}

// headerType applies the rule's headers in order of priority.
func headerType(headers record.Headers) []byte {
	var found [4][]byte
	for name, value := range headers.All() {
		switch string(name) {
		case "ce_type":
			found[0] = value
		case "__TypeId__":
			found[1] = value
		case "type":
			found[2] = value
		case "eventType":
			found[3] = value
		}
	}
	for _, value := range found {
		if len(value) > 0 && utf8.Valid(value) {
			return value
		}
	}
	return nil
}

// scalarName is a string's text, or a number or boolean as written.
func (v *View) scalarName(json []byte) []byte {
	switch {
	case len(json) == 0 || json[0] == '{' || json[0] == '[' || json[0] == 'n':
		return nil
	case json[0] == '"':
		return jsontext.Unquote(&v.typeBuffer, json)
	}
	return json
}

func (v *View) payloadName(p Payload) []byte {
	switch {
	case p.Kind == Binary:
		v.typeBuffer = base64.StdEncoding.AppendEncode(v.typeBuffer[:0], p.Data)
		return v.typeBuffer
	case p.Kind == JSON && p.Data[0] == '"':
		return v.scalarName(p.Data)
	}
	return p.Data
}

func (v *View) madeUp(name string) []byte {
	v.typeBuffer = append(v.typeBuffer[:0], name...)
	return v.typeBuffer
}
