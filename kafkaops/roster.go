package kafkaops

import (
	"hash/maphash"
	"sync"
)

// roster gives each type name one entry, whichever core meets it first. Cores
// read an entry's hints, to skip copying messages that would not be kept.
type roster[T any] struct {
	create func(name string) *T
	seed   maphash.Seed
	shards [32]struct {
		sync.Mutex
		entries map[string]*T
	}
}

func newRoster[T any](create func(name string) *T) *roster[T] {
	r := &roster[T]{create: create, seed: maphash.MakeSeed()}
	for i := range r.shards {
		r.shards[i].entries = map[string]*T{}
	}
	return r
}

func (r *roster[T]) entry(name []byte) *T {
	shard := &r.shards[maphash.Bytes(r.seed, name)%uint64(len(r.shards))]
	shard.Lock()
	defer shard.Unlock()
	entry := shard.entries[string(name)]
	if entry == nil {
		owned := string(name)
		entry = r.create(owned)
		shard.entries[owned] = entry
	}
	return entry
}
