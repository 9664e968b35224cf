package decode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// Encoder frames canonical JSON by one registry schema. It is safe for concurrent use.
type Encoder struct {
	prefix []byte
	encode func(dst, json []byte) ([]byte, error)
}

// Encoder fetches a version of a subject; version 0 is the latest. message picks
// a Protobuf message other than the first, or a record in a top-level Avro union.
// Nothing is ever registered.
func (r *Registry) Encoder(ctx context.Context, subject string, version int, message string) (*Encoder, error) {
	definition, err := r.client.BySubject(ctx, subject, version)
	if err != nil {
		return nil, err
	}
	if definition.Encrypts {
		return nil, fmt.Errorf("subject %q has a rule that encrypts data, which ktrawl cannot run: the data would be written in the clear", subject)
	}
	c, err := compile(SchemaRef{ID: definition.ID}, definition)
	if err != nil {
		return nil, err
	}
	e, err := c.encoder(message)
	if err != nil {
		return nil, fmt.Errorf("subject %q: %w", subject, err)
	}
	return e, nil
}

func (c *codec) encoder(message string) (*Encoder, error) {
	prefix := appendPrefix(nil, c.schema.ID)
	switch {
	case c.avro != nil:
		encode, err := c.avro.Encoder(message)
		return &Encoder{prefix, encode}, err
	case c.protobuf != nil:
		plan, err := c.protobuf.Message(message)
		if err != nil {
			return nil, err
		}
		indexes, err := plan.Indexes()
		return &Encoder{append(prefix, indexes...), plan.AppendWire}, err
	case message != "" && message != c.schema.Name:
		return nil, fmt.Errorf("a JSON Schema has no message %q to choose", message)
	}
	schema, err := c.json()
	return &Encoder{prefix, func(dst, json []byte) ([]byte, error) { return append(dst, json...), schema.Validate(json) }}, err
}

// Append appends one framed message. On an error it returns dst as it was.
func (e *Encoder) Append(dst, json []byte) ([]byte, error) {
	var scanner jsontext.Scanner
	if json = trimByteOrderMark(json); !scanner.Scan(json) {
		return dst, whyNotJSON(json)
	}
	if !scanner.Compact() {
		json = jsontext.AppendCompact(nil, json)
	}
	framed, err := e.encode(append(dst, e.prefix...), json)
	if err != nil {
		return dst, err
	}
	return framed, nil
}

func whyNotJSON(data []byte) error {
	if syntax, is := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); is {
		return fmt.Errorf("not JSON: %w, at byte %d", syntax, syntax.Offset)
	}
	return fmt.Errorf("not JSON: it is not UTF-8, or is nested more than %d deep", jsontext.MaxDepth)
}
