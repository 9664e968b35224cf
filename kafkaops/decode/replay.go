package decode

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// SchemaMatch is a registry's own copy of the schema that a dump names by its digest.
type SchemaMatch struct {
	Ref SchemaRef
	// partial is set when the digest leaves out references, which may then differ.
	partial *codec
}

// Digest is how a dump identifies a schema: the SHA-256 of its text, in hex.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// Match reports whether the schema at ref has a dump's digest.
func (r *Registry) Match(ctx context.Context, ref SchemaRef, digest string) (_ SchemaMatch, same bool, _ error) {
	c, err := r.codec(ctx, ref)
	if err != nil {
		return SchemaMatch{}, false, err
	}
	match := SchemaMatch{Ref: ref}
	if c.hasReferences && c.json == nil {
		match.partial = c
	}
	return match, Digest(c.schema.Text) == digest, nil
}

// Find searches every subject, the topic's own first, for the schema with a dump's digest.
func (r *Registry) Find(ctx context.Context, digest, topic string) (SchemaMatch, error) {
	ids, err := r.client.Search(ctx, topic+"-", func(text string) bool { return Digest(text) == digest })
	switch {
	case err != nil:
		return SchemaMatch{}, err
	case len(ids) == 0:
		return SchemaMatch{}, errors.New("no subject of this registry has the same schema: register it first")
	case len(ids) > 1:
		return SchemaMatch{}, fmt.Errorf("the ids %v of this registry all have its text, and differ in references or rules", ids)
	}
	match, _, err := r.Match(ctx, SchemaRef{ID: ids[0]}, digest)
	return match, err
}

// Check tests what the digest cannot vouch for: that the schema's references fit a key or value.
func (m SchemaMatch) Check(r *record.Record, key bool) error {
	if m.partial == nil {
		return nil
	}
	var f frame
	_, _ = f.read(r, key) // the caller found it framed
	t, body, err := m.partial.open(&f, nil)
	if err == nil {
		err = t.Validate(body)
	}
	if err != nil {
		return fmt.Errorf("schema %v of this registry cannot read it, so their references may differ: %w", m.Ref, err)
	}
	return nil
}

// Reframe makes a framed key or value name another id. It leaves the old bytes untouched.
func Reframe(r *record.Record, key bool, id int) {
	var f frame
	_, _ = f.read(r, key) // the caller found it framed
	part, header := &r.Value, ValueSchemaHeader
	if key {
		part, header = &r.Key, KeySchemaHeader
	}
	if !f.inHeader {
		*part = append(appendPrefix(make([]byte, 0, len(*part)), id), f.body...)
		return
	}
	var headers record.Headers
	for name, value := range r.Headers.All() {
		if string(name) == header {
			value = append(appendPrefix(nil, id), f.indexes...)
		}
		headers = headers.Append(string(name), value)
	}
	r.Headers = headers
}

// Reencode encodes JSON as a framed message's value was: with the same schema, record and framing.
func (r *Registry) Reencode(ctx context.Context, original *Message, json []byte) ([]byte, error) {
	var f frame
	if _, err := f.read(&original.Record, false); err != nil {
		return nil, err
	}
	c, err := r.codec(ctx, f.name.ref())
	if err != nil {
		return nil, err
	}
	name := ""
	if schema := original.DecodedValue.Schema; schema != nil {
		name = schema.Name
	}
	e, err := c.encoder(name)
	if err != nil {
		return nil, err
	}
	if f.inHeader {
		e.prefix = nil
	}
	return e.Append([]byte{}, json)
}
