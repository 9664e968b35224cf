package decode

import (
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode/registry"
)

const (
	// missLifetime lets a long tail find a schema that was registered late.
	missLifetime = time.Minute
	maxMisses    = 10_000
	// After an outage the registry is left alone for minPause, or for several
	// times as long as the failure took, so that a scan is not spent waiting.
	minPause    = 2 * time.Second
	pauseFactor = 4
)

// RegistryConfig says how to reach a schema registry.
type RegistryConfig = registry.Config

// Registry fetches and compiles each schema once, for every Decoder of a cluster.
type Registry struct {
	client   *registry.Client
	now      func() time.Time
	fetching atomic.Int32

	mutex   sync.Mutex
	lookups map[SchemaRef]*lookup
	outage  lookup
}

// lookup is a fetch that is under way, or its outcome.
type lookup struct {
	pending chan struct{} // nil once there is an outcome
	codec   *codec
	err     error
	expires time.Time // of err
}

// NewRegistry checks the settings. It does not use the network.
func NewRegistry(config RegistryConfig) (*Registry, error) {
	client, err := registry.New(config)
	if err != nil {
		return nil, err
	}
	return &Registry{client: client, now: time.Now, lookups: map[SchemaRef]*lookup{}}, nil
}

// Ping checks that the registry answers and accepts the login.
func (r *Registry) Ping(ctx context.Context) error { return r.client.Ping(ctx) }

// IsNotFound reports whether err says that a working registry lacks a schema.
func IsNotFound(err error) bool {
	_, is := errors.AsType[*registry.NotFoundError](err)
	return is
}

// codec returns a compiled schema.
func (r *Registry) codec(ctx context.Context, ref SchemaRef) (*codec, error) {
	return r.codecIf(ctx, ref, func() bool { return true })
}

// codecIf is codec, with mayAsk consulted before each new fetch.
func (r *Registry) codecIf(ctx context.Context, ref SchemaRef, mayAsk func() bool) (*codec, error) {
	for {
		known, claimed := r.claim(ref, mayAsk)
		switch {
		case claimed:
			return r.fetch(ctx, ref)
		case known.pending == nil:
			return known.codec, known.err
		}
		select {
		case <-known.pending:
		case <-ctx.Done():
			return nil, r.client.Interrupted(ctx)
		}
	}
}

// claim returns what is known of a schema, or gives the caller the job of fetching it.
func (r *Registry) claim(ref SchemaRef, mayAsk func() bool) (known lookup, claimed bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	now := r.now()
	switch l := r.lookups[ref]; {
	case l != nil && (l.err == nil || now.Before(l.expires)):
		return *l, false
	case now.Before(r.outage.expires):
		return r.outage, false
	case !mayAsk():
		return lookup{err: &registry.NotFoundError{What: "schema with id " + ref.String()}}, false
	}
	if len(r.lookups)%maxMisses == maxMisses-1 {
		maps.DeleteFunc(r.lookups, func(_ SchemaRef, l *lookup) bool { return l.err != nil })
	}
	r.lookups[ref] = &lookup{pending: make(chan struct{})}
	return lookup{}, true
}

func (r *Registry) fetch(ctx context.Context, ref SchemaRef) (*codec, error) {
	started := r.now()
	r.fetching.Add(1)
	c, err := r.download(ctx, ref)
	r.fetching.Add(-1)

	r.mutex.Lock()
	defer r.mutex.Unlock()
	close(r.lookups[ref].pending)
	now := r.now()
	outcome := lookup{codec: c, err: err, expires: now.Add(missLifetime)}
	if err != nil && ctx.Err() != nil {
		outcome.expires = now // another caller may have more time
	} else if down, is := errors.AsType[*registry.UnavailableError](err); is {
		outcome.expires = now.Add(max(minPause, pauseFactor*now.Sub(started)))
		if !down.Forbidden {
			r.outage = outcome
		}
	}
	r.lookups[ref] = &outcome
	return c, err
}

func (r *Registry) download(ctx context.Context, ref SchemaRef) (_ *codec, err error) {
	var definition *registry.Definition
	if ref.GUID != "" {
		definition, err = r.client.ByGUID(ctx, ref.GUID)
	} else {
		definition, err = r.client.ByID(ctx, ref.ID)
	}
	if err != nil {
		return nil, err
	}
	return compile(ref, definition)
}
