package broker

import (
	"context"
	"math/bits"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// clientThrottleVersion is the first Fetch version in which the client pauses
// for a quota. Before it, the broker has already held the reply back.
const clientThrottleVersion = 8

// Want asks for one partition's batches from an offset on.
type Want struct {
	Partition
	Offset   int64
	MaxBytes int
}

// FetchRequest asks one leader for many partitions. Only the first that has
// data may exceed the size limits, so their order matters.
type FetchRequest struct {
	Wants     []Want
	MaxBytes  int
	MaxWait   time.Duration // how long the broker may wait for data
	Committed bool
}

// Fetched is one partition's part of a reply.
type Fetched struct {
	Answered bool   // false when the broker left it out, as it does when throttling
	Batches  []byte // as stored; the last may be cut off
	Aborts   []record.Abort
	End      int64 // how far the log can be read now
	// Watermark is the end of what is replicated. A new leader's can be behind its reader.
	Watermark int64
	Err       error
}

// FetchReply holds what was fetched, in the order of the request's Wants.
type FetchReply struct {
	Partitions []Fetched
	Size       int
	Throttle   time.Duration // how long the broker's quota asks us to pause
	Transfer   time.Duration // from its first byte to its last
	began      time.Time
	buffer     *[]byte
}

// replyBuffers holds reply buffers by the power of two that they fit.
var replyBuffers [24]sync.Pool

// Fetch makes one attempt to fetch from a leader.
func (c *Client) Fetch(ctx context.Context, leader int32, request FetchRequest) (*FetchReply, error) {
	reply := &FetchReply{Partitions: make([]Fetched, len(request.Wants))}
	responses, err := c.run(ctx, leader, &exchange{requests: []kmsg.Request{request.encode()}, hold: request.MaxWait, buffer: reply.borrow})
	if err != nil {
		return nil, err
	}
	reply.Transfer = time.Since(reply.began)
	response := responses[0].(*kmsg.FetchResponse)
	if err := Refusal("", response.ErrorCode); err != nil {
		return nil, err
	}
	if response.Version >= clientThrottleVersion {
		reply.Throttle = time.Duration(response.ThrottleMillis) * time.Millisecond
	}
	indexOf := make(map[Partition]int, len(request.Wants))
	for i, want := range request.Wants {
		indexOf[want.Partition] = i
	}
	for _, topic := range response.Topics {
		for i := range topic.Partitions {
			part := &topic.Partitions[i]
			if at, asked := indexOf[Partition{topic.Topic, part.Partition}]; asked {
				reply.Partitions[at] = fetched(topic.Topic, part, request.Committed)
			}
		}
	}
	return reply, nil
}

func fetched(topic string, part *kmsg.FetchResponseTopicPartition, committed bool) Fetched {
	result := Fetched{Answered: true, Batches: part.RecordBatches, End: part.HighWatermark, Watermark: part.HighWatermark, Err: Refusal(topic, part.ErrorCode)}
	if !committed {
		return result
	}
	if part.LastStableOffset >= 0 {
		result.End = part.LastStableOffset
	}
	for _, aborted := range part.AbortedTransactions {
		result.Aborts = append(result.Aborts, record.Abort{ProducerID: aborted.ProducerID, FirstOffset: aborted.FirstOffset})
	}
	return result
}

// encode repeats a topic where its partitions are not adjacent, to keep their order.
func (r FetchRequest) encode() *kmsg.FetchRequest {
	request := kmsg.NewPtrFetchRequest()
	request.MinBytes, request.MaxBytes = 1, int32(min(r.MaxBytes, largestReply))
	request.MaxWaitMillis, request.IsolationLevel = int32(r.MaxWait.Milliseconds()), isolationLevel(r.Committed)
	for i, want := range r.Wants {
		if i == 0 || want.Topic != r.Wants[i-1].Topic {
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: want.Topic})
		}
		partition := kmsg.NewFetchRequestTopicPartition()
		partition.Partition, partition.FetchOffset = want.ID, want.Offset
		partition.PartitionMaxBytes = int32(min(want.MaxBytes, largestReply))
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, partition)
	}
	return request
}

func (r *FetchReply) borrow(size int) []byte {
	r.Size, r.began = size, time.Now()
	class := bits.Len(uint(size))
	if class >= len(replyBuffers) {
		return make([]byte, size)
	}
	if r.buffer, _ = replyBuffers[class].Get().(*[]byte); r.buffer == nil {
		r.buffer = new(make([]byte, 1<<class))
	}
	return (*r.buffer)[:size]
}

// Release lets a later fetch reuse the reply's memory.
func (r *FetchReply) Release() {
	if r.buffer != nil {
		replyBuffers[bits.Len(uint(r.Size))].Put(r.buffer)
		r.buffer = nil
	}
}
