package kafkaops_test

import (
	"fmt"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/test/storedlog"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func openCluster(t testing.TB, brokers []string) *kafkaops.Cluster {
	t.Helper()
	cluster, err := kafkaops.Open(kafkaops.Options{Broker: broker.Config{Brokers: brokers}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

// serveLogs serves the logs as the partitions of topic t.
func serveLogs(t testing.TB, logs ...*storedlog.Log) (*storedlog.Server, *kafkaops.Cluster) {
	t.Helper()
	server := storedlog.Serve(t)
	if err := server.Add("t", logs...); err != nil {
		t.Fatal(err)
	}
	return server, openCluster(t, server.ListenAddrs())
}

func queryOn(topic string, types ...string) kafkaops.Query {
	return kafkaops.Query{Topics: []string{topic}, Filter: filter.Spec{Types: types}}
}

func typed(kind string, timestamp int64) storedlog.Record {
	return storedlog.Record{Timestamp: timestamp, Value: fmt.Appendf(nil, `{"type":%q}`, kind)}
}

// places writes messages as "partition:offset", separated by spaces.
func places(messages []*decode.Message) string {
	parts := make([]string, len(messages))
	for i, message := range messages {
		parts[i] = fmt.Sprintf("%d:%d", message.Partition, message.Offset)
	}
	return strings.Join(parts, " ")
}

func collectInto(messages *[]*decode.Message) kafkaops.Output {
	return kafkaops.Output{Deliver: func(delivery kafkaops.Delivery) error {
		*messages = append(*messages, delivery.Messages...)
		return nil
	}}
}

func hasNote(coverage kafkaops.Coverage, text string) bool {
	return strings.Contains(strings.Join(coverage.Notes, "\n"), text)
}
