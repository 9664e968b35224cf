package decode

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/ktrawl/ktrawl/kafkaops/decode/avro"
	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonschema"
	"github.com/ktrawl/ktrawl/kafkaops/decode/protobuf"
	"github.com/ktrawl/ktrawl/kafkaops/decode/registry"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// transcoder turns one type of binary message into canonical JSON.
type transcoder interface {
	// Name is the record's full name, if it is a record.
	Name() string
	// FieldNames lists the top-level fields, if they are fixed.
	FieldNames() []string
	// AppendJSON builds everything when needs is nil. Whether it fails does not
	// depend on needs.
	AppendJSON(dst, wire []byte, needs []jsontext.Need) ([]byte, error)
	Validate(wire []byte) error
}

// codec is a compiled schema in one of the three formats.
type codec struct {
	schema Schema // a Name only for JSON; other formats have one for each message

	avro     *avro.Schema
	protobuf *protobuf.Schema
	// json is compiled on first use, since only validation needs it.
	json func() (*jsonschema.Schema, error)
}

func compile(ref SchemaRef, d *registry.Definition) (c *codec, err error) {
	c = &codec{schema: Schema{ID: ref.ID, GUID: ref.GUID, Format: d.Format, Text: d.Text, Digest: d.Digest()}}
	var ordered []string
	named := map[string]string{}
	for _, reference := range d.References {
		if !slices.Contains(ordered, reference.Text) {
			ordered = append(ordered, reference.Text)
		}
		named[reference.Name] = reference.Text
	}
	switch d.Format {
	case registry.Avro:
		c.avro, err = avro.Compile(d.Text, ordered)
	case registry.Protobuf:
		main := "schema-" + ref.String() + ".proto"
		named[main] = d.Text
		c.protobuf, err = protobuf.Compile(main, func(name string) ([]byte, error) {
			if text, found := named[name]; found {
				return []byte(text), nil
			}
			return nil, fmt.Errorf("%s is not among its references: %w", name, fs.ErrNotExist)
		})
	case registry.JSON:
		c.schema.Name = jsonschema.Title(d.Text)
		c.json = sync.OnceValues(func() (*jsonschema.Schema, error) { return jsonschema.Compile(d.Text, named) })
	default:
		err = errors.New("only Avro, Protobuf and JSON Schema are read")
	}
	if err != nil {
		return nil, fmt.Errorf("%s schema %v cannot be compiled: %w", d.Format, ref, err)
	}
	return c, nil
}

// open returns the transcoder for a framed Avro or Protobuf message, and the
// bytes for it to read. message, if not nil, overrides the message indexes.
func (c *codec) open(f *frame, message *protobuf.Plan) (transcoder, []byte, error) {
	if c.avro != nil {
		return c.avro.Select(f.body)
	}
	var indexes []byte
	var err error
	body := f.body
	if !f.inHeader {
		indexes, body, err = protobuf.CutIndexes(body)
	} else if len(f.indexes) > 0 {
		indexes, _, err = protobuf.CutIndexes(f.indexes)
	}
	if err == nil && message == nil {
		message, err = c.protobuf.Select(indexes)
	}
	return message, body, err
}

func (c *codec) validateJSON(json []byte) error {
	schema, err := c.json()
	if err != nil {
		return fmt.Errorf("cannot be checked: %w", err)
	}
	return schema.Validate(json)
}
