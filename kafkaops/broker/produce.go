package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

const (
	allReplicas = -1
	// replicationWait is how long a leader may wait for its replicas.
	replicationWait = 15 * time.Second
)

// NewProducer asks, once, for the stamp of a new producer's first batches. If
// the cluster will not give one, its ProducerID is negative.
func (c *Client) NewProducer(ctx context.Context) (record.Stamp, error) {
	anonymous := record.Stamp{ProducerID: -1, Epoch: -1, Sequence: -1}
	if !c.Supports(kmsg.InitProducerID, 0) {
		return anonymous, nil
	}
	reply, err := Call[*kmsg.InitProducerIDResponse](ctx, c, AnyNode, kmsg.NewPtrInitProducerIDRequest(), 0)
	if err != nil {
		return anonymous, err
	}
	switch refused := kerr.TypedErrorForCode(reply.ErrorCode); refused {
	case nil:
		return record.Stamp{ProducerID: reply.ProducerID, Epoch: reply.ProducerEpoch}, nil
	case kerr.ClusterAuthorizationFailed, kerr.UnsupportedVersion, kerr.UnsupportedForMessageFormat:
		return anonymous, nil
	default:
		return anonymous, fmt.Errorf("cannot get a producer id: %w", refused)
	}
}

// Write is one batch for one partition, and what came of it.
type Write struct {
	Partition int32
	Batch     record.Batch
	Err       error
	// InDoubt says that the batch may be in the log in spite of Err.
	InDoubt bool
}

// Produce sends batches for different partitions to their leader, once, and
// waits until every replica in sync has them.
func (c *Client) Produce(ctx context.Context, node int32, topic string, writes []Write) {
	request := &sizedProduce{ProduceRequest: kmsg.NewPtrProduceRequest()}
	request.Acks, request.TimeoutMillis = allReplicas, int32(replicationWait.Milliseconds())
	asked, byPartition := kmsg.ProduceRequestTopic{Topic: topic}, map[int32]*Write{}
	for i, write := range writes {
		asked.Partitions = append(asked.Partitions, kmsg.ProduceRequestTopicPartition{Partition: write.Partition, Records: write.Batch})
		request.size += len(write.Batch)
		byPartition[write.Partition] = &writes[i]
	}
	request.Topics = append(request.Topics, asked)
	reply, err := Call[*kmsg.ProduceResponse](ctx, c, node, request, replicationWait)
	_, neverSent := errors.AsType[*ConnectError](err)
	if err == nil {
		err = errors.New("the broker's reply leaves the partition out")
	}
	for i := range writes {
		writes[i].Err, writes[i].InDoubt = err, !neverSent
	}
	if reply == nil {
		return
	}
	for _, answered := range reply.Topics {
		for _, answer := range answered.Partitions {
			if write := byPartition[answer.Partition]; write != nil {
				write.Err = writeRefusal(topic, answer)
				write.InDoubt = write.Err != nil && !refusedOutright(answer.ErrorCode)
			}
		}
	}
}

// sizedProduce is encoded into one allocation, not into one that grows with each batch.
type sizedProduce struct {
	*kmsg.ProduceRequest
	size int
}

func (r *sizedProduce) AppendTo(dst []byte) []byte {
	const framing = 16 << 10
	return r.ProduceRequest.AppendTo(slices.Grow(dst, r.size+framing))
}

// refusedOutright reports whether a code is given only before the log is
// touched. NOT_LEADER is not: a leader can lose its role while it waits for replicas.
func refusedOutright(code int16) bool {
	switch kerr.TypedErrorForCode(code) {
	case kerr.MessageTooLarge, kerr.RecordListTooLarge, kerr.InvalidRecord, kerr.CorruptMessage, kerr.InvalidTimestamp,
		kerr.TopicAuthorizationFailed, kerr.ClusterAuthorizationFailed, kerr.InvalidTopicException, kerr.PolicyViolation,
		kerr.UnknownTopicOrPartition, kerr.LeaderNotAvailable, kerr.NotEnoughReplicas, kerr.ThrottlingQuotaExceeded,
		kerr.UnknownProducerID, kerr.OutOfOrderSequenceNumber, kerr.InvalidProducerEpoch,
		kerr.UnsupportedCompressionType, kerr.UnsupportedForMessageFormat:
		return true
	}
	return false
}

func writeRefusal(topic string, answer kmsg.ProduceResponseTopicPartition) error {
	known := kerr.TypedErrorForCode(answer.ErrorCode)
	switch known {
	case nil, kerr.DuplicateSequenceNumber: // an earlier attempt wrote it
		return nil
	case kerr.TopicAuthorizationFailed:
		return &refusal{fmt.Sprintf("not authorized for topic %q: sending needs the Write right on it", topic), known}
	case kerr.MessageTooLarge, kerr.RecordListTooLarge:
		return &refusal{"the message is larger than the topic's max.message.bytes", known}
	case kerr.NotEnoughReplicas, kerr.NotEnoughReplicasAfterAppend:
		return &refusal{"fewer replicas are in sync than the topic's min.insync.replicas", known}
	}
	if len(answer.ErrorRecords) > 0 && answer.ErrorRecords[0].ErrorMessage != nil {
		answer.ErrorMessage = answer.ErrorRecords[0].ErrorMessage
	}
	if answer.ErrorMessage != nil && *answer.ErrorMessage != "" {
		return &refusal{known.Message + ": " + *answer.ErrorMessage, known}
	}
	return Refusal(topic, answer.ErrorCode)
}

// WriteRules are the settings of a topic that decide which records it takes and keeps.
type WriteRules struct {
	MaxBatchBytes int   // 0 when unknown
	RetentionMs   int64 // not positive when unknown or endless
	NeedsKeys     bool
}

// WriteRules asks for a topic's rules. A client that may not see them gets none, and learns them from refusals.
func (c *Client) WriteRules(ctx context.Context, topic string) WriteRules {
	if !c.Supports(kmsg.DescribeConfigs, 0) {
		return WriteRules{}
	}
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic,
		ConfigNames: []string{"max.message.bytes", "retention.ms", "cleanup.policy"}}}
	reply, err := Call[*kmsg.DescribeConfigsResponse](ctx, c, AnyNode, request, 0)
	if err != nil || len(reply.Resources) == 0 {
		return WriteRules{}
	}
	values := map[string]string{}
	for _, config := range reply.Resources[0].Configs {
		if config.Value != nil {
			values[config.Name] = *config.Value
		}
	}
	rules := WriteRules{NeedsKeys: strings.Contains(values["cleanup.policy"], "compact")}
	rules.MaxBatchBytes, _ = strconv.Atoi(values["max.message.bytes"])
	if strings.Contains(values["cleanup.policy"], "delete") {
		rules.RetentionMs, _ = strconv.ParseInt(values["retention.ms"], 10, 64)
	}
	return rules
}
