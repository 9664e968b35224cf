package kafkaops

import (
	"context"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// Topic describes a topic.
type Topic struct {
	Name       string
	Internal   bool
	Partitions int
	Replicas   int
	// Messages is the offsets between the log's ends. Compaction and
	// transaction markers make the true count smaller.
	Messages  int64
	Bytes     int64     // on the leaders' disks; -1 when the cluster will not say
	LastWrite time.Time // the greatest timestamp; zero when not known
	Problem   string    // why the figures are partial
}

// TopicNames lists every topic in one request, with no figures about its contents.
func (c *Cluster) TopicNames(ctx context.Context) ([]Topic, error) {
	listed, err := c.client.Topics(ctx, nil)
	return describeTopics(listed), err
}

// Topics describes the topics that the names or globs match, or all with none given.
func (c *Cluster) Topics(ctx context.Context, names ...string) ([]Topic, error) {
	var listed []broker.Topic
	var err error
	if len(names) == 0 {
		listed, err = c.client.Topics(ctx, nil)
	} else {
		listed, err = c.resolve(ctx, names)
	}
	if err != nil {
		return nil, err
	}
	topics, byName := describeTopics(listed), map[string]*Topic{}
	for i := range topics {
		byName[topics[i].Name] = &topics[i]
	}
	partitions := partitionsOf(listed)
	for _, bounds := range c.client.DatedBounds(ctx, partitions) {
		topic := byName[bounds.Topic]
		topic.Messages += bounds.End - bounds.Start
		if bounds.Err != nil {
			topic.Problem = partitionError(bounds.Partition, bounds.Err).Error()
		} else if bounds.End > bounds.Start && bounds.Newest > 0 {
			topic.LastWrite = units.Later(topic.LastWrite, time.UnixMilli(bounds.Newest))
		}
	}
	for partition, size := range c.client.Sizes(ctx, partitions) {
		if topic := byName[partition.Topic]; topic != nil {
			topic.Bytes = max(topic.Bytes, 0) + size
		}
	}
	return topics, context.Cause(ctx)
}

func describeTopics(listed []broker.Topic) []Topic {
	topics := make([]Topic, len(listed))
	for i, topic := range listed {
		topics[i] = Topic{Name: topic.Name, Internal: topic.Internal, Partitions: topic.Partitions, Replicas: topic.Replicas, Bytes: -1}
	}
	return topics
}
