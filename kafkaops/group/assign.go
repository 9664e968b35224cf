package group

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// assign deals each topic's partitions in turn to the members that read it.
func (g *Group) assign(ctx context.Context, members []kmsg.JoinGroupResponseMember) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	readers := map[string][]int{}
	for i, member := range members {
		var subscription kmsg.ConsumerMemberMetadata
		if err := subscription.ReadFrom(member.ProtocolMetadata); err != nil {
			return nil, err
		}
		for _, topic := range subscription.Topics {
			readers[topic] = append(readers[topic], i)
		}
	}
	topics, err := g.client.Topics(ctx, slices.Collect(maps.Keys(readers)))
	if err != nil {
		return nil, err
	}
	shares := make([]kmsg.ConsumerMemberAssignment, len(members))
	for _, topic := range topics {
		for turn, member := range readers[topic.Name] {
			share := kmsg.ConsumerMemberAssignmentTopic{Topic: topic.Name}
			for id := turn; id < topic.Partitions; id += len(readers[topic.Name]) {
				share.Partitions = append(share.Partitions, int32(id))
			}
			shares[member].Topics = append(shares[member].Topics, share)
		}
	}
	assignments := make([]kmsg.SyncGroupRequestGroupAssignment, len(members))
	for i, member := range members {
		assignments[i] = kmsg.SyncGroupRequestGroupAssignment{MemberID: member.MemberID, MemberAssignment: shares[i].AppendTo(nil)}
	}
	return assignments, nil
}

// readAssignment lists a member's partitions: none if it has none yet, or is not a consumer.
func readAssignment(encoded []byte) []broker.Partition {
	var assignment kmsg.ConsumerMemberAssignment
	if assignment.ReadFrom(encoded) != nil {
		return nil
	}
	var partitions []broker.Partition
	for _, topic := range assignment.Topics {
		for _, id := range topic.Partitions {
			partitions = append(partitions, broker.Partition{Topic: topic.Topic, ID: id})
		}
	}
	return partitions
}
