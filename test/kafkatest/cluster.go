// Package kafkatest helps end-to-end tests run on either of two clusters:
// Apache Kafka when KTRAWL_TEST_BROKERS is set, and otherwise a private kfake.
package kafkatest

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// patience bounds any wait for a condition. It is long, for loaded machines.
const patience = 90 * time.Second

// Cluster is a running cluster with a client for setting tests up.
type Cluster struct {
	Brokers []string
	Fake    *kfake.Cluster // nil on Apache Kafka
	Admin   *kadm.Client
	client  *kgo.Client
}

// Start returns Apache Kafka if there is one, and otherwise a new kfake.
func Start(t testing.TB) *Cluster {
	t.Helper()
	if brokers := os.Getenv("KTRAWL_TEST_BROKERS"); brokers != "" {
		return Attach(t, strings.Split(brokers, ","))
	}
	return StartFake(t)
}

// StartKafka returns Apache Kafka, or skips the test.
func StartKafka(t testing.TB) *Cluster {
	t.Helper()
	NeedKafka(t)
	return Start(t)
}

// StartFake returns a private kfake that, like Kafka, creates topics on demand.
func StartFake(t testing.TB, options ...kfake.Opt) *Cluster {
	t.Helper()
	fake, err := kfake.NewCluster(append([]kfake.Opt{kfake.AllowAutoTopicCreation()}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(fake.Close)
	cluster := Attach(t, fake.ListenAddrs())
	cluster.Fake = fake
	return cluster
}

// Attach returns a cluster that is already running.
func Attach(t testing.TB, brokers []string, options ...kgo.Opt) *Cluster {
	t.Helper()
	cluster := &Cluster{Brokers: brokers}
	cluster.client = cluster.Client(t, options...)
	cluster.Admin = kadm.NewClient(cluster.client)
	return cluster
}

// Address returns the brokers as the value of --brokers.
func (c *Cluster) Address() string { return strings.Join(c.Brokers, ",") }

// Client returns a new client, closed with the test, that sends each record to
// the partition that the record names.
func (c *Cluster) Client(t testing.TB, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	client, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(c.Brokers...), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0),
		kgo.MetadataMinAge(50 * time.Millisecond), kgo.ProducerBatchMaxBytes(32 << 20), kgo.DisableClientMetrics(),
	}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// Name returns a topic or group name that no other test uses.
func Name(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:10]) }

// Topic creates a uniquely named topic, with configs written as "key=value",
// and waits until each partition has a leader that answers.
func (c *Cluster) Topic(t testing.TB, partitions int, configs ...string) string {
	t.Helper()
	name, settings := Name("test"), map[string]*string{}
	for _, config := range configs {
		key, value, _ := strings.Cut(config, "=")
		settings[key] = &value
	}
	if _, err := c.Admin.CreateTopic(t.Context(), int32(partitions), -1, settings, name); err != nil {
		t.Fatalf("creating %s: %v", name, err)
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if c.Fake == nil {
			_, _ = c.Admin.DeleteTopic(ctx, name) // only to keep a shared broker small
		}
	})
	Eventually(t, "leaders of "+name, func() bool {
		ends, err := c.Admin.ListEndOffsets(t.Context(), name)
		return err == nil && ends.Error() == nil && len(ends[name]) == partitions
	})
	return name
}

// Produce writes records to a topic, each to its own Partition, and fills in their offsets.
func (c *Cluster) Produce(t testing.TB, topic string, records ...*kgo.Record) {
	t.Helper()
	for _, record := range records {
		record.Topic = topic
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	if err := c.client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		t.Fatalf("producing to %s: %v", topic, err)
	}
}

// ProduceValues writes values with no key to partition 0.
func (c *Cluster) ProduceValues(t testing.TB, topic string, values ...string) {
	t.Helper()
	records := make([]*kgo.Record, len(values))
	for i, value := range values {
		records[i] = kgo.StringRecord(value)
	}
	c.Produce(t, topic, records...)
}

// Eventually waits until condition holds.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
