package decode

import (
	"context"
	"errors"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// Digest returns the Schema.Digest of the schema at ref.
func (r *Registry) Digest(ctx context.Context, ref SchemaRef) (string, error) {
	c, err := r.codec(ctx, ref)
	if err != nil {
		return "", err
	}
	return c.schema.Digest, nil
}

// Find searches every subject, the topic's own first, for the schema with a digest.
func (r *Registry) Find(ctx context.Context, digest, topic string) (SchemaRef, error) {
	ids, err := r.client.Search(ctx, topic+"-", digest)
	switch {
	case err != nil:
		return SchemaRef{}, err
	case len(ids) == 0:
		return SchemaRef{}, errors.New("no subject of this registry has the same schema: register it first")
	case len(ids) > 1:
		return SchemaRef{}, fmt.Errorf("the ids %v of this registry all have the same schema, and differ in metadata or rules", ids)
	}
	return SchemaRef{ID: ids[0]}, nil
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
