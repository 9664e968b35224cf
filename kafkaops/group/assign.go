package group

import (
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// Subscription is what a member offers to read.
type Subscription struct {
	Topic string
	Only  []int32 // none is every partition
}

func (s Subscription) encode() []byte {
	metadata := kmsg.ConsumerMemberMetadata{Topics: []string{s.Topic}}
	for _, id := range s.Only {
		metadata.UserData = binary.BigEndian.AppendUint32(metadata.UserData, uint32(id))
	}
	return metadata.AppendTo(nil)
}

func readSubscription(encoded []byte) (Subscription, error) {
	var metadata kmsg.ConsumerMemberMetadata
	if metadata.ReadFrom(encoded) != nil || len(metadata.Topics) != 1 || len(metadata.UserData)%4 != 0 {
		return Subscription{}, errors.New("another member's subscription cannot be read")
	}
	subscription := Subscription{Topic: metadata.Topics[0]}
	for id := range slices.Chunk(metadata.UserData, 4) {
		subscription.Only = append(subscription.Only, int32(binary.BigEndian.Uint32(id)))
	}
	return subscription, nil
}

// assign is the leader's work: it shares out the topics that the members read.
func (g *Group) assign(ctx context.Context, members []kmsg.JoinGroupResponseMember) ([]kmsg.SyncGroupRequestGroupAssignment, error) {
	subscriptions, counts := make([]Subscription, len(members)), map[string]int{}
	for i, member := range members {
		var err error
		if subscriptions[i], err = readSubscription(member.ProtocolMetadata); err != nil {
			return nil, err
		}
		counts[subscriptions[i].Topic] = 0
	}
	topics, err := g.client.Topics(ctx, slices.Collect(maps.Keys(counts)))
	if err != nil {
		return nil, err
	}
	for _, topic := range topics {
		counts[topic.Name] = topic.Partitions
	}
	g.dealt = counts
	assignments := make([]kmsg.SyncGroupRequestGroupAssignment, len(members))
	for i, ids := range deal(counts, subscriptions) {
		share := kmsg.ConsumerMemberAssignment{Topics: []kmsg.ConsumerMemberAssignmentTopic{{Topic: subscriptions[i].Topic, Partitions: ids}}}
		assignments[i] = kmsg.SyncGroupRequestGroupAssignment{MemberID: members[i].MemberID, MemberAssignment: share.AppendTo(nil)}
	}
	return assignments, nil
}

// deal gives each partition to the member that has the fewest, of those that would read it.
func deal(counts map[string]int, members []Subscription) [][]int32 {
	shares := make([][]int32, len(members))
	for topic, count := range counts {
		for id := range int32(count) {
			taker := -1
			for i, member := range members {
				willing := member.Topic == topic && (len(member.Only) == 0 || slices.Contains(member.Only, id))
				if willing && (taker < 0 || len(shares[i]) < len(shares[taker])) {
					taker = i
				}
			}
			if taker >= 0 {
				shares[taker] = append(shares[taker], id)
			}
		}
	}
	return shares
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
