package kafkaops_test

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

func TestAQuotaSlowsAReadAndLosesNothing(t *testing.T) {
	kafka := kafkatest.StartKafka(t)
	topic, clientID := kafka.Topic(t, 2), kafkatest.Name("throttled")
	// Kafka lets 10 s of the rate through at once, and the topic holds half as much again.
	const rate, size, count = 100_000, 10_000, 150
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Partition: int32(i % 2), Value: []byte(strings.Repeat("x", size))}
	}
	producer := kafka.Client(t, kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(32<<10), kgo.DefaultProduceTopic(topic))
	if err := producer.ProduceSync(t.Context(), records...).FirstErr(); err != nil {
		t.Fatal(err)
	}
	altered, err := kafka.Admin.AlterClientQuotas(t.Context(), []kadm.AlterClientQuotaEntry{{
		Entity: kadm.ClientQuotaEntity{{Type: "client-id", Name: &clientID}},
		Ops:    []kadm.AlterClientQuotaOp{{Key: "consumer_byte_rate", Value: rate}}}})
	if err != nil || altered[0].Err != nil {
		t.Fatal(altered, err)
	}
	cluster, err := kafkaops.Open(kafkaops.Options{Broker: broker.Config{Brokers: kafka.Brokers, ClientID: clientID}})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	history, err := cluster.History(t.Context(), kafkaops.HistoryRequest{Query: queryOn(topic), Max: 2 * count, Timeout: 2 * time.Minute})
	if err != nil || len(history.Types[0].Messages) != count {
		t.Fatalf("%+v, %v", history, err)
	}
	t.Logf("read %d bytes in %s", history.Coverage.BytesFetched, history.Coverage.Elapsed)
}

func TestAnInternalTopicCanBeRead(t *testing.T) {
	kafka := kafkatest.StartKafka(t)
	group := kafkatest.Name("group")
	var offsets kadm.Offsets
	offsets.AddOffset(kafka.Topic(t, 1), 0, 0, -1)
	kafkatest.Eventually(t, "a commit", func() bool { return kafka.Admin.CommitAllOffsets(t.Context(), group, offsets) == nil })
	var messages []*decode.Message
	request := kafkaops.SearchRequest{Query: queryOn("__consumer_offsets"), Output: collectInto(&messages)}
	request.Filter.Grep = group
	if _, err := openCluster(t, kafka.Brokers).Search(t.Context(), request); err != nil || len(messages) == 0 {
		t.Errorf("found %d commits of the group: %v", len(messages), err)
	}
}
