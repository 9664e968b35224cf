package decode

import (
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// oneField is a binary value of which only one top-level field was built.
type oneField struct {
	name    string
	payload Payload
}

// ValueWith returns a value that has the named top-level field as Value has it, and
// perhaps no others. Asked for a second field, it builds the whole after all.
func (v *View) ValueWith(name string) *Payload {
	p, kept := &v.value, &v.oneField
	switch v.classify(p); {
	case p.built || p.binding == nil || p.binding.needs == nil || p.fieldBuilt && kept.name != name:
		return v.Value()
	case p.fieldBuilt:
		return &kept.payload
	}
	json, err := p.binding.transcoder.AppendJSON(kept.payload.Data[:0], p.body, p.binding.needsFor(name))
	if err != nil {
		return v.Value() // which tells why
	}
	p.fieldBuilt, kept.name, kept.payload.Kind, kept.payload.Data = true, name, JSON, json
	return &kept.payload
}

func (b *binding) needsFor(name string) []jsontext.Need {
	needs := b.fieldNeeds[name]
	if needs == nil {
		needs = make([]jsontext.Need, len(b.needs))
		if at := slices.Index(b.transcoder.FieldNames(), name); at >= 0 {
			needs[at] = jsontext.Build
		}
		b.fieldNeeds[name] = needs
	}
	return needs
}
