package group

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// ErrHasMembers is the refusal of a commit from outside a group that has members.
var ErrHasMembers = errors.New("the group has members, and only they can move it")

// Offsets are the next offsets to read.
type Offsets map[broker.Partition]int64

// Partitions lists the partitions in order.
func (o Offsets) Partitions() []broker.Partition {
	return slices.SortedFunc(maps.Keys(o), func(a, b broker.Partition) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.ID, b.ID))
	})
}

func (o Offsets) String() string {
	var parts []string
	for _, partition := range o.Partitions() {
		parts = append(parts, fmt.Sprintf("%s %d:%d", partition.Topic, partition.ID, o[partition]))
	}
	return strings.Join(parts, ", ")
}

// Offsets returns what the group has committed, on every topic.
func (g *Group) Offsets(ctx context.Context) (Offsets, error) {
	offsets, _, err := g.fetchOffsets(ctx)
	return offsets, err
}

// fetchOffsets also names a topic on which another program committed, if there is one.
func (g *Group) fetchOffsets(ctx context.Context) (offsets Offsets, foreignTopic string, err error) {
	reply, err := call(ctx, g, &kmsg.OffsetFetchRequest{Group: g.name}, 0, offsetFetchCode)
	if errors.Is(err, kerr.GroupIDNotFound) { // how some brokers say that a new group has no offsets
		return Offsets{}, "", nil
	}
	if err != nil {
		return nil, "", err
	}
	offsets, foreignTopic = readOffsets(reply)
	return offsets, foreignTopic, nil
}

func offsetFetchCode(reply *kmsg.OffsetFetchResponse) int16 {
	code := reply.ErrorCode
	for _, topic := range reply.Topics {
		for _, partition := range topic.Partitions {
			code = cmp.Or(code, partition.ErrorCode)
		}
	}
	return code
}

func readOffsets(reply *kmsg.OffsetFetchResponse) (offsets Offsets, foreignTopic string) {
	offsets = Offsets{}
	for _, topic := range reply.Topics {
		for _, partition := range topic.Partitions {
			if partition.Offset < 0 {
				continue
			}
			offsets[broker.Partition{Topic: topic.Topic, ID: partition.Partition}] = partition.Offset
			if partition.Metadata == nil || *partition.Metadata != mark {
				foreignTopic = topic.Topic
			}
		}
	}
	return offsets, foreignTopic
}

// Commit moves the group, as a member if it has joined. A failure names the offsets.
func (g *Group) Commit(ctx context.Context, offsets Offsets) error {
	if len(offsets) == 0 {
		return nil
	}
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group = g.name
	request.MemberID, request.Generation = g.identity()
	for _, partition := range offsets.Partitions() {
		if len(request.Topics) == 0 || request.Topics[len(request.Topics)-1].Topic != partition.Topic {
			request.Topics = append(request.Topics, kmsg.OffsetCommitRequestTopic{Topic: partition.Topic})
		}
		commit := kmsg.NewOffsetCommitRequestTopicPartition()
		commit.Partition, commit.Offset, commit.Metadata = partition.ID, offsets[partition], new(mark)
		topic := &request.Topics[len(request.Topics)-1]
		topic.Partitions = append(topic.Partitions, commit)
	}
	_, err := call(ctx, g, request, 0, func(reply *kmsg.OffsetCommitResponse) (code int16) {
		for _, topic := range reply.Topics {
			for _, partition := range topic.Partitions {
				code = cmp.Or(code, partition.ErrorCode)
			}
		}
		return code
	})
	switch {
	case err == nil:
		return nil
	case displaced(err) && request.MemberID == "":
		err = ErrHasMembers
	case displaced(err):
		err = fmt.Errorf("the group went on without this member, so these messages will come again (%w)", err)
	}
	return fmt.Errorf("could not commit %s to group %q: %w", offsets, g.name, err)
}

// displaced reports whether the group no longer is as this member knew it.
func displaced(err error) bool {
	return errors.Is(err, kerr.UnknownMemberID) || errors.Is(err, kerr.IllegalGeneration) || errors.Is(err, kerr.RebalanceInProgress)
}
