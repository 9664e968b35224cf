package uitest

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// Cluster is an empty fake cluster, for messages that the demo does not have.
type Cluster struct {
	*kfake.Cluster
	Client *kgo.Client
	t      testing.TB
}

// NewCluster starts a cluster whose topics have one partition each.
func NewCluster(t testing.TB, topics ...string) *Cluster {
	t.Helper()
	cluster := kafkatest.StartFake(t, kfake.NumBrokers(1), kfake.SeedTopics(1, topics...),
		kfake.BrokerConfigs(map[string]string{"message.max.bytes": "16777216"}))
	return &Cluster{cluster.Fake, cluster.Client(t, kgo.ProducerBatchMaxBytes(8<<20)), t}
}

// Flags reach the cluster.
func (c *Cluster) Flags() config.Flags { return config.Flags{Brokers: c.ListenAddrs()} }

// Open starts the explorer on one of the cluster's topics.
func (c *Cluster) Open(topic string) *Session {
	return Start(c.t, Setup{Flags: c.Flags(), Topic: topic})
}

// Produce writes values with no key.
func (c *Cluster) Produce(topic string, values ...string) {
	c.t.Helper()
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = &kgo.Record{Topic: topic, Value: []byte(value)}
	}
	c.ProduceRecords(records...)
}

// ProduceRecords writes records, and returns once they can be read.
func (c *Cluster) ProduceRecords(records ...*kgo.Record) {
	c.t.Helper()
	if err := c.Client.ProduceSync(c.t.Context(), records...).FirstErr(); err != nil {
		c.t.Fatal(err)
	}
}
