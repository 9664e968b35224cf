package kafkaops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go/compress"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/produce"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// stickyBytes is how much of the records with no key goes to one partition before the next.
const stickyBytes = 64 << 10

// sendPlan is a request with what the cluster and the registry say about it.
type sendPlan struct {
	SendRequest
	cluster      *Cluster
	compression  compress.Compression
	partitions   int32
	byKey        func(key []byte) int32
	rules        broker.WriteRules
	keys, values *decode.Encoder
	expired      atomic.Bool // a kept timestamp is past the topic's retention
}

func (c *Cluster) planSend(ctx context.Context, r SendRequest) (_ *sendPlan, err error) {
	p := &sendPlan{SendRequest: r, cluster: c}
	if p.compression, err = r.check(c.registry != nil); err != nil {
		return nil, err
	}
	name := cmp.Or(c.settings(r.Topic, Query{Partitioner: r.Partitioner}).Partitioner, "murmur2")
	balancer := partitioners(name)
	if balancer == nil {
		return nil, fmt.Errorf("the profile's partitioner is murmur2, crc32 or fnv1a, not %q", name)
	}
	topics, err := c.resolve(ctx, []string{r.Topic})
	if err != nil {
		return nil, err
	}
	p.partitions, p.byKey = int32(topics[0].Partitions), keyPartitioner(balancer, topics[0].Partitions)
	if r.Partition != nil {
		err = p.checkPartition(*r.Partition)
	}
	if err == nil && r.Subject != "" {
		p.values, err = c.registry.Encoder(ctx, r.Subject, r.Version, r.Message)
	}
	if err == nil && r.KeySubject != "" {
		p.keys, err = c.registry.Encoder(ctx, r.KeySubject, 0, "")
	}
	if err != nil {
		return nil, err
	}
	p.rules = c.client.WriteRules(ctx, r.Topic)
	return p, nil
}

func (p *sendPlan) checkPartition(partition int32) error {
	if partition < 0 || partition >= p.partitions {
		return fmt.Errorf("topic %s has no partition %d: its last is %d", p.Topic, partition, p.partitions-1)
	}
	return nil
}

func (p *sendPlan) notes() []string {
	if !p.expired.Load() {
		return nil
	}
	retention := units.FormatDuration(time.Duration(p.rules.RetentionMs) * time.Millisecond)
	return []string{fmt.Sprintf("some timestamps are older than the topic's retention of %s, so those messages may be deleted at any moment", retention)}
}

// input is one reading of the request's records, made ready to be written.
func (p *sendPlan) input(ctx context.Context) produce.Input {
	return func(add func(int, *record.Record) bool) error {
		pass := &sendPass{sendPlan: p, sticky: rand.N(p.partitions), offsets: map[replaySource]int64{}, guard: p.cluster.newSchemaGuard(&p.SendRequest)}
		line, current := 0, new(Outgoing)
		for outgoing, err := range p.Records {
			if err != nil {
				return err
			}
			line, *current = max(outgoing.Line, line+1), outgoing
			if err := pass.prepare(ctx, current); err != nil {
				return &produce.LineError{Line: line, Err: err}
			}
			if !add(line, &current.Record) {
				break
			}
		}
		return nil
	}
}

// sendPass is what one reading remembers from record to record.
type sendPass struct {
	*sendPlan
	guard      *schemaGuard
	offsets    map[replaySource]int64
	sticky     int32
	stuck      int // bytes that went to sticky
	key, value []byte
	now        int64
	sinceClock int // records prepared since now was read
}

type replaySource struct {
	cluster, topic string
	partition      int32
}

func (p *sendPass) prepare(ctx context.Context, o *Outgoing) (err error) {
	r := &o.Record
	if o.Replayed {
		if err := p.prepareReplay(ctx, o); err != nil {
			return err
		}
	}
	if p.keys != nil && r.Key != nil {
		if p.key, err = p.keys.Append(p.key[:0], r.Key); err != nil {
			return fmt.Errorf("the key: %w", err)
		}
		r.Key = p.key
	}
	if p.values != nil && r.Value != nil {
		if p.value, err = p.values.Append(p.value[:0], r.Value); err != nil {
			return err
		}
		r.Value = p.value
	}
	if now := p.clock(); !o.Replayed || !p.KeepTimestamps || r.Timestamp < 0 {
		r.Timestamp = now
	} else if p.rules.RetentionMs > 0 && now-r.Timestamp > p.rules.RetentionMs {
		p.expired.Store(true)
	}
	r.Partition = p.partition(o)
	return p.checkRules(r)
}

// clock is the present time. Input that can be read twice never keeps a reader
// waiting, so a few of its records share one look at the clock.
func (p *sendPass) clock() int64 {
	const recordsPerLook = 64
	if p.sinceClock%recordsPerLook == 0 || !p.CheckFirst {
		p.now = time.Now().UnixMilli()
	}
	p.sinceClock++
	return p.now
}

func (p *sendPass) prepareReplay(ctx context.Context, o *Outgoing) error {
	source := replaySource{topic: o.Record.Topic, partition: o.Record.Partition}
	if o.Origin != nil {
		source.cluster = o.Origin.Cluster
	}
	if previous, met := p.offsets[source]; met && o.Record.Offset < previous && !p.AnyOrder {
		return &produce.TaintedError{Err: fmt.Errorf("offset %d of %s partition %d comes after offset %d, so older messages would follow newer ones: "+
			"dump with --oldest-first, or allow it with --any-order", o.Record.Offset, source.topic, source.partition, previous)}
	}
	p.offsets[source] = o.Record.Offset
	if p.KeepPartitions {
		if err := p.checkPartition(o.Record.Partition); err != nil {
			return err
		}
	}
	return p.guard.admit(ctx, o)
}

func (p *sendPass) partition(o *Outgoing) int32 {
	switch r := &o.Record; {
	case p.Partition != nil:
		return *p.Partition
	case o.Replayed && (r.Key == nil || p.KeepPartitions):
		return r.Partition % p.partitions
	case r.Key != nil:
		return p.byKey(r.Key)
	case p.stuck >= stickyBytes:
		p.sticky, p.stuck = (p.sticky+1)%p.partitions, 0
	}
	p.stuck += o.Record.Size() + 1 // empty records move on too
	return p.sticky
}

// checkRules refuses what the broker would, while nothing of a file has been sent.
func (p *sendPass) checkRules(r *record.Record) error {
	if p.rules.NeedsKeys && r.Key == nil {
		return errors.New("the topic is compacted, so every message needs a key")
	}
	var alone record.Builder
	if limit := p.rules.MaxBatchBytes; limit > 0 && p.compression == compress.None && !alone.Fits(r, limit) {
		return fmt.Errorf("the message takes %s bytes, and the topic's max.message.bytes is %s: try --compression zstd",
			units.FormatCount(int64(alone.SizeWith(r))), units.FormatCount(int64(limit)))
	}
	return nil
}
