package group

import (
	"cmp"
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

const (
	shareProtocol = "share"
	// shareVersion is the first at which brokers describe a share group, and give its lag.
	shareVersion = 1
)

// newerProtocol describes a kind of group that came with Kafka 4, and that DescribeGroups calls dead.
type newerProtocol func(ctx context.Context, client *broker.Client, node int32, names []string) ([]Description, error)

func newerProtocols(client *broker.Client) (offered []newerProtocol) {
	if client.Supports(kmsg.ConsumerGroupDescribe, 0) {
		offered = append(offered, describeConsumers)
	}
	if client.Supports(kmsg.StreamsGroupDescribe, 0) {
		offered = append(offered, describeStreams)
	}
	if client.Supports(kmsg.ShareGroupDescribe, shareVersion) {
		offered = append(offered, describeShares)
	}
	return offered
}

func describeConsumers(ctx context.Context, client *broker.Client, node int32, names []string) (described []Description, err error) {
	reply, err := broker.Call[*kmsg.ConsumerGroupDescribeResponse](ctx, client, node, &kmsg.ConsumerGroupDescribeRequest{Groups: names}, 0)
	if err != nil {
		return nil, err
	}
	for _, group := range reply.Groups {
		d := newDescription(group.Group, group.State, "consumer", len(group.Members), group.ErrorCode)
		for _, member := range group.Members {
			for _, topic := range member.Assignment.TopicPartitions {
				d.assign(member.ClientID, member.ClientHost, topic.Topic, topic.Partitions...)
			}
		}
		described = append(described, d)
	}
	return described, nil
}

// describeStreams leaves the owners out: its members are given tasks, not partitions.
func describeStreams(ctx context.Context, client *broker.Client, node int32, names []string) (described []Description, err error) {
	reply, err := broker.Call[*kmsg.StreamsGroupDescribeResponse](ctx, client, node, &kmsg.StreamsGroupDescribeRequest{Groups: names}, 0)
	if err != nil {
		return nil, err
	}
	for _, group := range reply.Groups {
		described = append(described, newDescription(group.Group, group.State, "streams", len(group.Members), group.ErrorCode))
	}
	return described, nil
}

func describeShares(ctx context.Context, client *broker.Client, node int32, names []string) (described []Description, err error) {
	request := &kmsg.ShareGroupDescribeRequest{Version: shareVersion, GroupIDs: names}
	reply, err := broker.Call[*kmsg.ShareGroupDescribeResponse](ctx, client, node, request, 0)
	if err != nil {
		return nil, err
	}
	for _, group := range reply.Groups {
		d := newDescription(group.GroupID, group.GroupState, shareProtocol, len(group.Members), group.ErrorCode)
		for _, member := range group.Members {
			for _, topic := range member.Assignment.TopicPartitions {
				d.assign(member.ClientID, member.ClientHost, topic.Topic, topic.Partitions...)
			}
		}
		if d.Offsets, d.Lags = (Offsets{}), map[broker.Partition]int64{}; d.Err == nil {
			d.Err = d.readShareLags(ctx, client, node)
		}
		described = append(described, d)
	}
	return described, nil
}

// readShareLags leaves out the start offsets in the same reply, which trail far behind what the group has done.
func (d *Description) readShareLags(ctx context.Context, client *broker.Client, node int32) error {
	if !client.Supports(kmsg.DescribeShareGroupOffsets, shareVersion) {
		return errors.New("a share group's lag is not known before Kafka 4.2")
	}
	request := &kmsg.DescribeShareGroupOffsetsRequest{Version: shareVersion, Groups: []kmsg.DescribeShareGroupOffsetsRequestGroup{{GroupID: d.Name}}}
	reply, err := broker.Call[*kmsg.DescribeShareGroupOffsetsResponse](ctx, client, node, request, 0)
	if err != nil {
		return err
	}
	var code int16
	for _, group := range reply.Groups {
		code = cmp.Or(code, group.ErrorCode)
		for _, topic := range group.Topics {
			for _, partition := range topic.Partitions {
				if code = cmp.Or(code, partition.ErrorCode); partition.ErrorCode == 0 && partition.Lag >= 0 {
					d.Lags[broker.Partition{Topic: topic.Topic, ID: partition.Partition}] = partition.Lag
				}
			}
		}
	}
	return broker.Refusal(d.Name, code)
}
