package kafkaops_test

import (
	"hash/crc32"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/test/storedlog"
)

const (
	hashedKey        = "order-17"
	hashedPartitions = 7
)

// serveKeyEverywhere puts hashedKey in every partition of topic t.
func serveKeyEverywhere(t *testing.T) (*storedlog.Server, *kafkaops.Cluster) {
	logs := make([]*storedlog.Log, hashedPartitions)
	for i := range logs {
		logs[i] = &storedlog.Log{}
		logs[i].Add(storedlog.Batch{}, storedlog.Record{Key: []byte(hashedKey), Value: []byte("v")})
	}
	return serveLogs(t, logs...)
}

func searchKey(t *testing.T, cluster *kafkaops.Cluster, partitioner, keyFormat string) (found []*decode.Message) {
	t.Helper()
	request := kafkaops.SearchRequest{Query: queryOn("t"), Output: collectInto(&found)}
	request.Filter.Key, request.Partitioner, request.Decode.KeyFormat = new(hashedKey), partitioner, keyFormat
	if _, err := cluster.Search(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestAPartitionerReadsOnlyTheKeysPartition(t *testing.T) {
	_, cluster := serveKeyEverywhere(t)
	fnv1a := func(key []byte) uint32 {
		hash := uint32(2166136261)
		for _, b := range key {
			hash = (hash ^ uint32(b)) * 16777619
		}
		return hash
	}
	for name, want := range map[string]int{
		"murmur2": kgo.StickyKeyPartitioner(nil).ForTopic("t").Partition(&kgo.Record{Key: []byte(hashedKey)}, hashedPartitions),
		"crc32":   int(crc32.ChecksumIEEE([]byte(hashedKey)) % hashedPartitions),
		"fnv1a":   kgo.SaramaCompatHasher(fnv1a)([]byte(hashedKey), hashedPartitions),
	} {
		if found := searchKey(t, cluster, name, ""); len(found) != 1 || int(found[0].Partition) != want {
			t.Errorf("%s: found %s, want partition %d alone", name, places(found), want)
		}
	}
	if found := searchKey(t, cluster, "", ""); len(found) != hashedPartitions {
		t.Errorf("with no partitioner: found %s", places(found))
	}
}

func TestAPartitionerIsNotTrustedWithKeysThatMayBeFramed(t *testing.T) {
	server, _ := serveKeyEverywhere(t)
	registry := srfake.New()
	defer registry.Close()
	cluster, err := kafkaops.Open(kafkaops.Options{Broker: broker.Config{Brokers: server.ListenAddrs()}, Registry: decode.RegistryConfig{URL: registry.URL()}})
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	for keyFormat, want := range map[string]int{"": hashedPartitions, "string": 1} {
		if found := searchKey(t, cluster, "murmur2", keyFormat); len(found) != want {
			t.Errorf("key format %q: found %s", keyFormat, places(found))
		}
	}
}
