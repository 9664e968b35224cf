package kafkaops

import "time"

// Coverage says what an operation read, and whether that settles its answer.
type Coverage struct {
	// Complete is false whenever more reading could have changed the answer.
	Complete bool
	Reason   string // why not
	// CompleteSince is how far back an unfinished backward read got in every
	// partition. It is zero when the answer is complete or a partition is unread.
	CompleteSince time.Time
	Notes         []string // open transactions, lost offsets and hints, as sentences
	Undecodable   int64
	Partitions    []PartitionCoverage
	Progress
}

// PartitionCoverage is the range of offsets [From, To) read in one partition.
type PartitionCoverage struct {
	Topic     string
	Partition int32
	LogStart  int64
	From, To  int64
	Problem   string // why the partition could not be read
	Unplaced  bool   // it was never reached, so From and To say nothing
}

// Progress is how far an operation has come.
type Progress struct {
	Examined     int64 // records looked at
	Matched      int64 // of those, the ones that passed the filter
	OffsetsRead  int64
	OffsetsTotal int64 // in the range; 0 while following
	BytesFetched int64
	Elapsed      time.Duration
}

// BytesLeft estimates what reading the rest of the range would fetch.
func (p Progress) BytesLeft() int64 {
	if p.OffsetsRead == 0 || p.OffsetsTotal <= p.OffsetsRead {
		return 0
	}
	return int64(float64(p.BytesFetched) / float64(p.OffsetsRead) * float64(p.OffsetsTotal-p.OffsetsRead))
}
