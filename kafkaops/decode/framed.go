package decode

import (
	"context"
	"errors"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/decode/registry"
)

// maxGuesses bounds the lookups that binary keys and values can cause by
// happening to start like a frame.
const maxGuesses = 32

// detectFrame classifies a part that names a registry schema, and reports
// whether it does.
func (v *View) detectFrame(p *part) bool {
	var f frame
	found, err := f.read(v.record, p.isKey)
	if !found {
		return false
	}
	if err != nil {
		v.reject(p, nil, err)
		return true
	}
	doubtful := p.isKey && !f.inHeader && MayBePlainKey(v.record.Key) // only a clean decode proves otherwise
	unlikely := f.name.id >= likelyIDs
	if v.decoder.registry == nil {
		return !doubtful && !unlikely && v.withoutRegistry(p, &f)
	}
	if c, err := v.codecFor(p, f.name, doubtful || unlikely); err != nil {
		v.reject(p, nil, err)
	} else {
		v.open(p, c, &f)
	}
	if doubtful && (p.failed || p.binding != nil && p.binding.transcoder.Validate(p.body) != nil) {
		p.progress = progress{classified: true}
		return false
	}
	return true
}

// withoutRegistry can still read JSON, whose schema only describes it.
func (v *View) withoutRegistry(p *part, f *frame) bool {
	readable := len(f.body) > 0 && f.body[0] == '{' && p.acceptJSON(f.body)
	if !readable {
		v.reject(p, nil, fmt.Errorf("needs schema %v; set --registry", f.name.ref()))
		likelyLong := !f.inHeader && idFrameSize+len(f.body) == longSize // such as a time in ms
		p.lacksRegistry = !likelyLong
	}
	if (!readable || v.decoder.validate) && !v.decoder.NeedsRegistry() {
		v.decoder.needsRegistry.Store(true)
	}
	return true
}

func (v *View) codecFor(p *part, name schemaName, guess bool) (*codec, error) {
	if p.lastCodec != nil && p.lastName == name {
		return p.lastCodec, nil
	}
	c := v.codecs[name]
	if c == nil {
		var err error
		if c, err = v.decoder.lookUp(v.ctx, name.ref(), guess); err != nil {
			return nil, err
		}
		v.codecs[name] = c
	}
	p.lastName, p.lastCodec = name, c
	return c, nil
}

func (d *Decoder) lookUp(ctx context.Context, ref SchemaRef, guess bool) (*codec, error) {
	d.waiting.Add(1)
	defer d.waiting.Add(-1)
	guessed := false
	c, err := d.registry.codecIf(ctx, ref, func() bool {
		guessed = guess && d.guesses.Load() < maxGuesses
		return guessed || !guess
	})
	down, failed := errors.AsType[*registry.UnavailableError](err)
	// Where it checks rights, Redpanda refuses an id that it lacks.
	missing := IsNotFound(err) || guess && failed && down.Forbidden
	if failed && !missing {
		d.trouble.CompareAndSwap(nil, down)
	} else if guessed && missing {
		d.guesses.Add(1)
	}
	return c, err
}

func (v *View) open(p *part, c *codec, f *frame) {
	switch {
	case c.json == nil:
		v.openBinary(p, c, f)
	case p.acceptJSON(f.body):
		p.jsonSchema, p.payload.Schema = c, &c.schema
	default:
		v.reject(p, &c.schema, errors.New("not JSON"))
	}
}

func (v *View) openBinary(p *part, c *codec, f *frame) {
	if t, body, err := c.open(f, p.format.message); err != nil {
		v.reject(p, &c.schema, err)
	} else {
		v.bind(p, bindingKey{c, t}, body)
	}
}

// detectByFile reads with a local schema, passing over any registry framing.
func (v *View) detectByFile(p *part, data []byte) {
	c := p.format.file
	var f frame
	if found, err := f.read(v.record, p.isKey); !found || err != nil || !f.inHeader && c.readsBare(data) {
		f = frame{body: data, inHeader: true}
	}
	v.openBinary(p, c, &f)
}

// readsBare settles whether a leading zero belongs to the message. In Protobuf
// it never does.
func (c *codec) readsBare(data []byte) bool {
	if c.avro == nil {
		return false
	}
	plan, body, err := c.avro.Select(data)
	return err == nil && plan.Validate(body) == nil
}
