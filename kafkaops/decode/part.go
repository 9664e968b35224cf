package decode

import (
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// part is a View's work on a key or on a value. It goes in two steps: classify
// finds out what the bytes are, and build makes the payload final.
type part struct {
	isKey  bool
	format *format

	progress
	payload Payload
	body    []byte // what binding reads
	buffer  []byte
	scanner jsontext.Scanner

	// Neighbouring records usually share a schema.
	lastName    schemaName
	lastCodec   *codec
	lastBinding *binding
}

// progress is what Reset clears.
type progress struct {
	binding    *binding // set for a binary format, unless it failed
	jsonSchema *codec   // set for JSON that a registry describes

	classified, built bool
	scanned           bool // scanner holds the payload
	fieldBuilt        bool // the View's oneField is of this value
	failed            bool
	lacksRegistry     bool // it failed for want of one
	reliedOn          bool // a key was asked for as decoded
}

// binding is what a View works out once for each type of binary message.
type binding struct {
	bindingKey
	schema *Schema
	name   []byte
	// needs picks the fields that the type depends on; nil is all of them.
	needs      []jsontext.Need
	typeFields int  // how many leading fields include all of those
	nameOnly   bool // no field can give the type
	// fieldNeeds picks each field that was asked for alone.
	fieldNeeds map[string][]jsontext.Need
}

type bindingKey struct {
	codec      *codec // nil for a format with no schema
	transcoder transcoder
}

func (v *View) classify(p *part) {
	if !p.classified {
		p.classified = true
		v.detect(p, stored(v.record, p.isKey))
	}
}

func (v *View) detect(p *part, data []byte) {
	switch kind := p.format.kind; {
	case data == nil || kind == formatString:
		p.payload = rawPayload(data)
	case kind == formatAuto:
		if (len(v.record.Headers) > 0 || prefixID(data) != 0) && v.detectFrame(p) {
			return
		}
		if p.isKey || !p.acceptJSON(data) {
			p.payload = rawPayload(data)
		}
	case kind == formatJSON:
		if prefixID(data) != 0 && p.acceptJSON(data[idFrameSize:]) || p.acceptJSON(data) {
			return
		}
		p.payload, p.failed = rawPayload(data), true
		p.payload.DecodeError = "not JSON"
	case kind == formatBytes:
		p.payload = Payload{Kind: Binary, Data: data}
	case kind == formatBuiltIn:
		v.bind(p, bindingKey{transcoder: p.format.builtIn}, data)
	default:
		v.detectByFile(p, data)
	}
}

func (p *part) acceptJSON(data []byte) bool {
	json := trimByteOrderMark(data)
	if p.scanned = p.scanner.ScanAlike(json); p.scanned {
		p.payload = Payload{Kind: JSON, Data: json}
	}
	return p.scanned
}

// members returns the scan of a payload that is JSON.
func (p *part) members() *jsontext.Scanner {
	if !p.scanned {
		p.scanned = p.scanner.ScanAlike(p.payload.Data)
	}
	return &p.scanner
}

func (v *View) bind(p *part, key bindingKey, body []byte) {
	if p.lastBinding == nil || p.lastBinding.bindingKey != key {
		if v.bindings[key] == nil {
			v.bindings[key] = newBinding(key, v.decoder.rule)
		}
		p.lastBinding = v.bindings[key]
	}
	p.binding, p.body = p.lastBinding, body
}

func newBinding(key bindingKey, rule typeRule) *binding {
	b := &binding{bindingKey: key, name: []byte(key.transcoder.Name()), fieldNeeds: map[string][]jsontext.Need{}}
	if key.codec != nil {
		schema := key.codec.schema
		schema.Name = string(b.name)
		b.schema = &schema
	}
	for _, field := range key.transcoder.FieldNames() {
		need := rule.need(field)
		if b.needs = append(b.needs, need); need != jsontext.Skip {
			b.typeFields = len(b.needs)
		}
	}
	b.nameOnly = b.needs != nil && !slices.Contains(b.needs, jsontext.Build)
	return b
}

func (v *View) build(p *part) *Payload {
	if p.built {
		return &p.payload
	}
	v.classify(p)
	p.built = true
	switch {
	case p.binding != nil:
		json, err := p.binding.transcoder.AppendJSON(p.buffer[:0], p.body, nil)
		if p.buffer = json; err != nil {
			v.reject(p, p.binding.schema, err)
		} else {
			p.payload = Payload{Kind: JSON, Data: json, Schema: p.binding.schema}
		}
	case p.scanned && !p.scanner.Compact():
		p.buffer = jsontext.AppendCompact(p.buffer[:0], p.payload.Data)
		p.payload.Data = p.buffer
	}
	if v.decoder.validate {
		p.validate()
	}
	return &p.payload
}

// project checks a binary value and builds only the fields that give its type.
// It leaves the job to Value when that is cheaper or already done.
func (v *View) project(p *part) (json []byte, done bool) {
	b := p.binding
	if p.built || b.needs == nil {
		return nil, p.built && b.nameOnly
	}
	json, err := b.transcoder.AppendJSON(v.projection[:0], p.body, b.needs)
	if v.projection = json; err != nil {
		v.reject(p, b.schema, err)
	}
	if err != nil || b.nameOnly {
		return nil, true
	}
	return json, true
}

func (p *part) validate() {
	var err error
	switch {
	case p.binding != nil:
		err = p.binding.transcoder.Validate(p.body)
	case p.jsonSchema != nil:
		err = p.jsonSchema.validateJSON(p.payload.Data)
	case p.failed && p.payload.Schema != nil:
		p.payload.Violation = p.payload.DecodeError
	}
	if err != nil {
		p.payload.Violation = err.Error()
	}
}

// reject keeps a payload raw, with the reason. schema may be nil.
func (v *View) reject(p *part, schema *Schema, reason error) {
	p.binding, p.jsonSchema, p.scanned, p.failed = nil, nil, false, true
	p.payload = Payload{Kind: Binary, Data: stored(v.record, p.isKey), Schema: schema, DecodeError: reason.Error()}
}
