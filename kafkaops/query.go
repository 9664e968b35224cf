package kafkaops

import (
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
)

// Defaults that the command line and the screens share.
const (
	DefaultLateness  = 5 * time.Minute
	DefaultMaxMemory = 512 << 20
	DefaultMaxWait   = 5 * time.Second
)

// Start is the end of the log at which reading begins.
type Start string

// The places to start. The empty Start is the operation's own default.
const (
	Earliest Start = "earliest"
	Latest   Start = "latest"
)

// AllPartitions is the Partition of an OffsetRange that applies to each one.
const AllPartitions = -1

// Unbounded is the To of an OffsetRange with no upper limit.
const Unbounded = -1

// OffsetRange restricts reading to the offsets From through To, inclusive.
// Ranges that all name a partition restrict reading to those partitions too.
type OffsetRange struct {
	Partition int32
	From, To  int64
	Topic     string // empty for each of the query's topics
}

// Query says where to read and what matches. Every reading operation takes one.
type Query struct {
	Topics []string // names or globs; History, Wait, Batch and Types take exactly one
	From   Start
	// Since and Until bound record timestamps, inclusively. The zero time is no bound.
	Since, Until time.Time
	// Lateness is how far out of order timestamps may be around Until.
	// Nil means DefaultLateness.
	Lateness    *time.Duration
	Partitions  []int32
	Offsets     []OffsetRange
	Partitioner string // murmur2, crc32 or fnv1a: with Filter.Key, read only the key's partition
	Uncommitted bool   // include aborted and open transactions
	MaxBytes    int64  // stop after fetching this much; 0 is the cluster's setting
	MaxMemory   int64  // the limit on results kept; 0 is DefaultMaxMemory
	Filter      filter.Spec
	Decode      decode.Options // what is set here beats the topic's settings
}
