package demo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// consumer is an application's group, with one real member.
type consumer struct {
	group   string
	topics  []string
	canRead func(*kgo.Record) bool
}

type partitionID struct {
	topic     string
	partition int32
}

func allConsumers() []consumer {
	return []consumer{
		{StuckGroup, []string{Orders}, func(r *kgo.Record) bool { return len(r.Value) > 0 && r.Value[0] == 0 }},
		{HealthyGroup, []string{Orders, Payments}, func(*kgo.Record) bool { return true }},
	}
}

// progress is the last record processed in each partition. A partition gets
// stuck for good at the first record that the application cannot read.
func (app consumer) progress(records []*kgo.Record, stuck map[partitionID]bool) []*kgo.Record {
	last := map[partitionID]*kgo.Record{}
	for _, r := range records {
		id := partitionID{r.Topic, r.Partition}
		if slices.Contains(app.topics, r.Topic) {
			if stuck[id] = stuck[id] || !app.canRead(r); !stuck[id] {
				last[id] = r
			}
		}
	}
	return slices.Collect(maps.Values(last))
}

// startConsumer commits the group as if it had read the backlog, and lets its member go on from there.
func (c *Cluster) startConsumer(ctx, life context.Context, app consumer, backlog []*kgo.Record) error {
	stuck := map[partitionID]bool{}
	var offsets kadm.Offsets
	for _, r := range app.progress(backlog, stuck) {
		offsets.AddOffset(r.Topic, r.Partition, r.Offset+1, -1)
	}
	if err := kadm.NewClient(c.producer).CommitAllOffsets(ctx, app.group, offsets); err != nil {
		return fmt.Errorf("committing %s: %w", app.group, err)
	}
	joined := make(chan struct{})
	announce := sync.OnceFunc(func() { close(joined) })
	member, err := kgo.NewClient(kgo.SeedBrokers(c.Brokers()...), kgo.ClientID(app.group+"-1"), kgo.DisableClientMetrics(),
		kgo.ConsumerGroup(app.group), kgo.ConsumeTopics(app.topics...), kgo.DisableAutoCommit(),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { announce() }))
	if err != nil {
		return err
	}
	c.onClose(member.Close)
	c.running.Go(func() {
		for life.Err() == nil {
			// A commit that fails is made up for by the next.
			_ = member.CommitRecords(life, app.progress(member.PollFetches(life).Records(), stuck)...)
		}
	})
	select {
	case <-joined:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
