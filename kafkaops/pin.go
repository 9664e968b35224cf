package kafkaops

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// manyPartitions is more than one fetch may cover, so it pays to know which were written last.
const manyPartitions = 16

// pin turns the query's range into offsets, once.
func (r *reading) pin(ctx context.Context, from Start) error {
	chosen, err := r.choosePartitions()
	if err != nil {
		return err
	}
	partitions, findBounds := partitionsOf(r.topics), r.cluster.client.Bounds
	if !r.following && len(partitions) > manyPartitions {
		findBounds = r.cluster.client.DatedBounds
	}
	all := findBounds(ctx, partitions)
	r.awaitLeaders(ctx, all, chosen)
	for _, bounds := range all {
		if span := r.rangeIn(bounds, from); chosen(bounds.Partition) {
			r.ranges = append(r.ranges, span)
		} else {
			r.unchosen = append(r.unchosen, span)
		}
	}
	if len(r.ranges) > 0 && !slices.ContainsFunc(r.ranges, func(span scan.Range) bool { return span.Err == nil }) {
		return partitionError(r.ranges[0].Partition, r.ranges[0].Err)
	}
	if !r.query.Since.IsZero() {
		r.seekSince(ctx)
	}
	if !r.query.Until.IsZero() {
		if err := r.seekUntil(ctx); err != nil {
			return err
		}
	}
	r.noteOpenTransactions(r.heldBackAtStart())
	return context.Cause(ctx)
}

func partitionError(partition broker.Partition, err error) error {
	return fmt.Errorf("%s partition %d: %w", partition.Topic, partition.ID, err)
}

// choosePartitions applies --partitions, --offset and --partitioner.
func (r *reading) choosePartitions() (func(broker.Partition) bool, error) {
	var withOffsets []int32
	for _, span := range r.query.Offsets {
		if span.Topic != "" && r.decoders[span.Topic] == nil {
			return nil, fmt.Errorf("--offset names the topic %s, which is not being read", span.Topic)
		}
		withOffsets = append(withOffsets, span.Partition)
	}
	widest := slices.MaxFunc(r.topics, func(a, b broker.Topic) int { return cmp.Compare(a.Partitions, b.Partitions) })
	for _, id := range slices.Concat(r.query.Partitions, withOffsets) {
		if int(id) >= widest.Partitions {
			return nil, fmt.Errorf("%s has no partition %d: it has 0 to %d", widest.Name, id, widest.Partitions-1)
		}
	}
	keyed := r.keyPartitions()
	return func(partition broker.Partition) bool {
		id, hashed := keyed[partition.Topic]
		_, hasOffsets := r.offsetsFor(partition)
		return (!hashed || id == partition.ID) &&
			(len(r.query.Partitions) == 0 || slices.Contains(r.query.Partitions, partition.ID)) &&
			(len(withOffsets) == 0 || hasOffsets)
	}, nil
}

// keyPartitions gives the key's partition in each topic that has a partitioner.
func (r *reading) keyPartitions() map[string]int32 {
	keyed := map[string]int32{}
	for _, topic := range r.topics {
		settings := r.cluster.settings(topic.Name, r.query)
		balancer := partitioners(settings.Partitioner)
		// The producer hashed the stored bytes, which a key with a format or a schema does not give us.
		format := strings.ToLower(cmp.Or(settings.Decode.KeyFormat, "auto"))
		asTyped := format == "string" || format == "auto" && r.cluster.registry == nil
		switch key := r.query.Filter.Key; {
		case key == nil || *key == "" || balancer == nil:
		case !asTyped:
			r.notef("Read every partition of %s, as its keys may not be stored as typed. If they are plain text, add --key-format string.", topic.Name)
		default:
			keyed[topic.Name] = keyPartitioner(balancer, topic.Partitions)([]byte(*key))
			r.notef("Read only partition %d of %s, where %s puts this key.", keyed[topic.Name], topic.Name, settings.Partitioner)
		}
	}
	return keyed
}

func (r *reading) rangeIn(bounds broker.Bounds, from Start) scan.Range {
	span := scan.Range{Bounds: bounds, From: bounds.Start, To: r.readableEnd(bounds)}
	if r.following {
		span.To = scan.Endless
	}
	offsets, given := r.offsetsFor(bounds.Partition)
	switch {
	case given:
		span.From = max(offsets.From, bounds.Start)
		if offsets.To != Unbounded && offsets.To < span.To {
			span.To = offsets.To + 1
		}
		if offsets.From > 0 && offsets.From < bounds.Start {
			r.noteLost(bounds, offsets.From)
		}
		if offsets.From > bounds.End && bounds.Err == nil && offsets.Partition != AllPartitions {
			r.notef("%s partition %d has not reached offset %d: its next is %d.", bounds.Topic, bounds.ID, offsets.From, bounds.End)
		}
	case from == Latest && r.query.Since.IsZero():
		span.From = bounds.End
	}
	span.From = min(span.From, span.To)
	return span
}

func (r *reading) readableEnd(bounds broker.Bounds) int64 {
	if r.query.Uncommitted {
		return bounds.End
	}
	return bounds.Stable
}

// offsetsFor prefers a partition's own range to one for all partitions, and then a topic's own to one for all topics.
func (r *reading) offsetsFor(partition broker.Partition) (OffsetRange, bool) {
	for _, id := range []int32{partition.ID, AllPartitions} {
		for _, topic := range []string{partition.Topic, ""} {
			if at := slices.IndexFunc(r.query.Offsets, func(span OffsetRange) bool { return span.Partition == id && span.Topic == topic }); at >= 0 {
				return r.query.Offsets[at], true
			}
		}
	}
	return OffsetRange{}, false
}

func (r *reading) noteLost(bounds broker.Bounds, from int64) {
	r.notef("Offsets %d to %d of %s partition %d were deleted before they could be read.", from, bounds.Start-1, bounds.Topic, bounds.ID)
}

// floors asks, for each range that has records, where a time falls in it.
func (r *reading) floors(ctx context.Context, timestamp int64, apply func(span *scan.Range, floor int64)) {
	var seeks []broker.Seek
	var spans []*scan.Range
	for i := range r.ranges {
		if span := &r.ranges[i]; span.Err == nil && span.From < min(span.To, span.End) {
			seeks, spans = append(seeks, broker.Seek{Bounds: span.Bounds, Timestamp: timestamp}), append(spans, span)
		}
	}
	for i, floor := range r.cluster.client.Floors(ctx, seeks) {
		apply(spans[i], min(max(floor, spans[i].From), spans[i].To))
	}
}

func (r *reading) seekSince(ctx context.Context) {
	r.floors(ctx, r.since, func(span *scan.Range, floor int64) { span.From = floor })
}
