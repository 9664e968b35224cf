package decode

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"

	"github.com/ktrawl/ktrawl/kafkaops/decode/registry"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// Decoder holds what the workers of one operation share for one topic.
type Decoder struct {
	registry *Registry
	rule     typeRule
	masks    masks
	validate bool

	keyFormat, valueFormat format
	// masksType says that a mask may cover the field that the type comes from.
	masksType bool

	trouble       atomic.Pointer[registry.UnavailableError]
	needsRegistry atomic.Bool
	waiting       atomic.Int32 // Views inside a lookup
	guesses       atomic.Int32 // fruitless lookups of what only looked like an id
}

// New checks the options and reads any schema files that they name. It does
// not use the network. The registry may be nil.
func New(opts Options, registry *Registry) (*Decoder, error) {
	d := &Decoder{registry: registry, validate: opts.Validate}
	var err error
	if d.rule, err = parseTypeRule(opts.TypeFrom); err != nil {
		return nil, err
	}
	if d.masks, err = compileMasks(opts.Redact); err != nil {
		return nil, err
	}
	if d.keyFormat, err = parseFormat(opts.KeyFormat); err != nil {
		return nil, fmt.Errorf("--key-format: %w", err)
	}
	if d.valueFormat, err = parseFormat(opts.ValueFormat); err != nil {
		return nil, fmt.Errorf("--value-format: %w", err)
	}
	d.masksType = d.masks.mayCover(d.rule)
	return d, nil
}

// NewView returns a View for one goroutine. ctx bounds its registry calls.
func (d *Decoder) NewView(ctx context.Context) *View {
	v := &View{decoder: d, ctx: ctx, codecs: map[schemaName]*codec{}, bindings: map[bindingKey]*binding{}, names: map[string]string{}}
	v.key.isKey, v.key.format, v.value.format = true, &d.keyFormat, &d.valueFormat
	return v
}

// Trouble is non-nil once a message could not be decoded because the registry
// was down or refused the login.
func (d *Decoder) Trouble() error {
	if err := d.trouble.Load(); err != nil {
		return err
	}
	return nil
}

// Stalled is non-nil while a View waits for the registry. At a deadline it tells
// a silent registry from a slow scan.
func (d *Decoder) Stalled() error {
	if d.waiting.Load() > 0 && d.registry.fetching.Load() > 0 {
		return d.registry.client.Late()
	}
	return nil
}

// NeedsRegistry reports whether framed messages were met with no registry set.
func (d *Decoder) NeedsRegistry() bool { return d.needsRegistry.Load() }

// AsStored reports whether the record's key, value and type come straight from
// its bytes, so that a search of those bytes can rule it out.
func (d *Decoder) AsStored(r *record.Record) bool {
	return !d.masksType && d.keyFormat.kind <= formatString && d.valueFormat.kind <= formatString &&
		prefixID(r.Value) == 0 && prefixID(r.Key) == 0 &&
		!bytes.Contains(r.Headers, []byte(schemaHeaderSuffix)) && d.rule.literalFor(r)
}
