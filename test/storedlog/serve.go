package storedlog

import (
	"slices"
	"sort"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Server is a kfake cluster whose fetches and offset lookups are answered from Logs.
type Server struct {
	*kfake.Cluster
	mutex   sync.Mutex
	topics  map[string][]*Log
	fetches int
	// ReplyLimit, if set, makes replies smaller than asked for, as a broker may.
	ReplyLimit int
	// BeforeFetch, if set, may change the logs. It is given the count of earlier fetches.
	BeforeFetch func(fetches int)
}

// Serve starts a cluster of two brokers that ends with the test.
func Serve(t testing.TB) *Server {
	t.Helper()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(2))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	s := &Server{Cluster: cluster, topics: map[string][]*Log{}}
	cluster.Control(func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		s.mutex.Lock()
		defer s.mutex.Unlock()
		switch request := request.(type) {
		case *kmsg.FetchRequest:
			return s.fetch(request), nil, true
		case *kmsg.ListOffsetsRequest:
			return s.listOffsets(request), nil, true
		}
		return nil, nil, false
	})
	return s
}

// Add creates a topic with a partition for each log.
func (s *Server) Add(topic string, logs ...*Log) error {
	s.Change(func() { s.topics[topic] = logs })
	return s.CreateTopic(topic, int32(len(logs)), nil)
}

// Change runs edit while no request is being answered.
func (s *Server) Change(edit func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	edit()
}

// Fetches counts the fetch requests so far.
func (s *Server) Fetches() (count int) {
	s.Change(func() { count = s.fetches })
	return count
}

func (s *Server) fetch(request *kmsg.FetchRequest) kmsg.Response {
	if s.BeforeFetch != nil {
		s.BeforeFetch(s.fetches)
	}
	s.fetches++
	response := request.ResponseKind().(*kmsg.FetchResponse)
	left, first := int(request.MaxBytes), true
	if s.ReplyLimit > 0 {
		left = min(left, s.ReplyLimit)
	}
	for _, topic := range request.Topics {
		answer := kmsg.FetchResponseTopic{Topic: topic.Topic}
		for _, asked := range topic.Partitions {
			part := s.topics[topic.Topic][asked.Partition].Read(asked.FetchOffset, min(left, int(asked.PartitionMaxBytes)), first, request.IsolationLevel == 1)
			part.Partition = asked.Partition
			left, first = max(0, left-len(part.RecordBatches)), first && len(part.RecordBatches) == 0
			answer.Partitions = append(answer.Partitions, part)
		}
		response.Topics = append(response.Topics, answer)
	}
	return response
}

// Read answers a fetch as Kafka does: cut off at the limit, which only the
// first batch of a reply's first partition with data may pass.
func (l *Log) Read(offset int64, limit int, first, committed bool) kmsg.FetchResponseTopicPartition {
	part := kmsg.NewFetchResponseTopicPartition()
	part.HighWatermark, part.LastStableOffset, part.LogStartOffset = l.End, l.Stable(), l.Start
	if offset < l.Start || offset > l.End {
		part.ErrorCode = kerr.OffsetOutOfRange.Code
		return part
	}
	end, reached := l.End, offset
	if committed {
		end = l.Stable()
	}
	for _, batch := range l.batches[sort.Search(len(l.batches), func(i int) bool { return l.batches[i].Last >= offset }):] {
		if len(part.RecordBatches) == 0 && first {
			limit = max(limit, len(batch.stored))
		}
		if batch.First >= end || offset >= end || len(part.RecordBatches) >= limit || len(part.RecordBatches) == 0 && len(batch.stored) > limit {
			break
		}
		part.RecordBatches, reached = append(part.RecordBatches, batch.stored...), batch.Last
	}
	part.RecordBatches = part.RecordBatches[:min(len(part.RecordBatches), limit)]
	for _, aborted := range slices.Backward(l.aborts) {
		if committed && aborted.last >= offset && aborted.first <= reached {
			part.AbortedTransactions = append(part.AbortedTransactions, kmsg.FetchResponseTopicPartitionAbortedTransaction{ProducerID: aborted.producer, FirstOffset: aborted.first})
		}
	}
	return part
}

func (s *Server) listOffsets(request *kmsg.ListOffsetsRequest) kmsg.Response {
	response := request.ResponseKind().(*kmsg.ListOffsetsResponse)
	for _, topic := range request.Topics {
		answer := kmsg.ListOffsetsResponseTopic{Topic: topic.Topic}
		for _, asked := range topic.Partitions {
			log, part := s.topics[topic.Topic][asked.Partition], kmsg.NewListOffsetsResponseTopicPartition()
			switch part.Partition = asked.Partition; {
			case asked.Timestamp == -1 && request.IsolationLevel == 1:
				part.Offset = log.Stable()
			case asked.Timestamp == -1:
				part.Offset = log.End
			case asked.Timestamp == -2:
				part.Offset = log.Start
			case asked.Timestamp == -3:
				log.eachTime(func(_ int, offset, timestamp int64) {
					if timestamp > part.Timestamp {
						part.Offset, part.Timestamp = offset, timestamp
					}
				})
			default:
				part.Offset = log.offsetAt(asked.Timestamp)
			}
			answer.Partitions = append(answer.Partitions, part)
		}
		response.Topics = append(response.Topics, answer)
	}
	return response
}

// batchesInSegment is how the log is imagined to be split into files.
const batchesInSegment = 4

// offsetAt searches only the first segment with so late a timestamp, as Kafka
// does. It finds nothing if that one's late records were trimmed.
func (l *Log) offsetAt(wanted int64) int64 {
	searched, found := -1, int64(-1)
	l.eachTime(func(segment int, offset, timestamp int64) {
		if timestamp >= wanted && searched < 0 {
			searched = segment
		}
		if timestamp >= wanted && segment == searched && offset >= l.Start && found < 0 {
			found = offset
		}
	})
	return found
}

func (l *Log) eachTime(visit func(segment int, offset, timestamp int64)) {
	for i, batch := range l.batches {
		for _, r := range batch.Records {
			if batch.AppendTime > 0 {
				r.Timestamp = batch.AppendTime
			}
			visit(i/batchesInSegment, r.Offset, r.Timestamp)
		}
	}
}
