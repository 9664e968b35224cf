package kafkaops

import "github.com/segmentio/kafka-go"

// partitioners returns the named way of hashing keys, or nil: Java's,
// librdkafka's or Sarama's.
func partitioners(name string) kafka.Balancer {
	switch name {
	case "murmur2":
		return kafka.Murmur2Balancer{Consistent: true}
	case "crc32":
		return kafka.CRC32Balancer{Consistent: true}
	case "fnv1a":
		return &kafka.Hash{}
	}
	return nil
}

// keyPartitioner gives the partition of a key that is not null.
func keyPartitioner(balancer kafka.Balancer, partitions int) func(key []byte) int32 {
	ids := make([]int, partitions)
	for i := range ids {
		ids[i] = i
	}
	return func(key []byte) int32 { return int32(balancer.Balance(kafka.Message{Key: key}, ids...)) }
}
