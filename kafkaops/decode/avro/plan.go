package avro

import (
	"encoding/binary"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	root  *node
	plans []*Plan // one, or one for each branch of a top-level union
}

// Plan reads the messages of one top-level type.
type Plan struct {
	root *node
	// bare is set for a top-level bytes schema, which is written without a length.
	bare bool
}

func newSchema(root *node) *Schema {
	s := &Schema{root: root}
	if root.kind != kindUnion {
		s.plans = []*Plan{{root: root, bare: root.kind == kindBytes}}
	}
	for _, branch := range root.branches {
		s.plans = append(s.plans, &Plan{root: branch})
	}
	return s
}

// Select returns the plan for a message, and the bytes for it to read. Topics
// with several types often have a union at the top, whose branch is the type.
func (s *Schema) Select(wire []byte) (*Plan, []byte, error) {
	if s.root.kind != kindUnion {
		return s.plans[0], wire, nil
	}
	index, size := binary.Varint(wire)
	if size <= 0 || uint64(index) >= uint64(len(s.plans)) {
		return nil, nil, errBranch
	}
	return s.plans[index], wire[size:], nil
}

// Name is the record's full name, or empty for any other type.
func (p *Plan) Name() string {
	if p.root.kind != kindRecord {
		return ""
	}
	return p.root.name
}

// FieldNames lists a record's fields in order.
func (p *Plan) FieldNames() []string {
	var names []string
	for _, f := range p.root.fields {
		names = append(names, f.name)
	}
	return names
}

// AppendJSON appends a message as canonical JSON. needs, if not nil, has an
// entry for each of FieldNames. It fails for the same messages whatever is needed.
func (p *Plan) AppendJSON(dst, wire []byte, needs []jsontext.Need) ([]byte, error) {
	r := newReader(dst, wire)
	err := p.read(&r, needs)
	return r.JSON, err
}

// Validate also checks what decoding lets pass, such as a decimal's precision.
func (p *Plan) Validate(wire []byte) error {
	r := newReader(nil, wire)
	r.Quiet, r.strict = true, true
	return p.read(&r, nil)
}

func (p *Plan) read(r *reader, needs []jsontext.Need) error {
	switch {
	case p.bare:
		r.binary(p.root, r.take(int64(len(r.wire))))
	case p.root.kind == kindRecord:
		r.record(p.root, needs)
	default:
		r.value(p.root)
	}
	if r.Err == nil && r.at < len(r.wire) {
		return fmt.Errorf("%d of %d bytes are left over", len(r.wire)-r.at, len(r.wire))
	}
	return r.Err
}
