package group

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

const (
	// rebalanceTimeout is how long the group waits for a member that is still delivering.
	rebalanceTimeout = 5 * time.Minute
	leaveTimeout     = 2 * time.Second
	protocolType     = "consumer"
)

// ErrRebalancing is why a generation's context ends.
var ErrRebalancing = errors.New("the group is rebalancing")

// Timing is how a member proves that it is alive.
type Timing struct{ Session, Heartbeat time.Duration }

// Join enters the group, or its next generation. It returns this member's
// partitions, and a child of ctx that ends when the group rebalances.
// Heartbeats go on, through a rebalance too, until the next Join or Leave.
// Call Leave even if Join fails.
func (g *Group) Join(ctx context.Context, topic string, timing Timing) ([]broker.Partition, context.Context, error) {
	g.stopHeartbeats()
	for {
		assigned, err := g.joinOnce(ctx, topic, timing)
		switch {
		case err == nil:
			generation, rebalance := context.WithCancelCause(ctx)
			g.startHeartbeats(timing.Heartbeat, rebalance)
			return assigned, generation, nil
		case errors.Is(err, kerr.InconsistentGroupProtocol):
			return nil, nil, &ForeignError{Group: g.name}
		case errors.Is(err, kerr.UnknownMemberID):
			g.setIdentity("", -1)
		case ctx.Err() != nil:
			return nil, nil, context.Cause(ctx)
		case !displaced(err) && !errors.Is(err, kerr.MemberIDRequired):
			return nil, nil, fmt.Errorf("joining group %q: %w", g.name, err)
		}
	}
}

func (g *Group) joinOnce(ctx context.Context, topic string, timing Timing) ([]broker.Partition, error) {
	subscription := kmsg.ConsumerMemberMetadata{Topics: []string{topic}}
	join := &kmsg.JoinGroupRequest{
		Group: g.name, ProtocolType: protocolType,
		SessionTimeoutMillis: int32(timing.Session.Milliseconds()), RebalanceTimeoutMillis: int32(rebalanceTimeout.Milliseconds()),
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: mark, Metadata: subscription.AppendTo(nil)}},
	}
	join.MemberID, _ = g.identity()
	joined, err := call(ctx, g, join, rebalanceTimeout, func(reply *kmsg.JoinGroupResponse) int16 { return reply.ErrorCode })
	if errors.Is(err, kerr.MemberIDRequired) {
		// Knowing the id before the long wait is what lets an interrupted join leave.
		g.setIdentity(joined.MemberID, -1)
	}
	if err != nil {
		return nil, err
	}
	g.setIdentity(joined.MemberID, joined.Generation)
	sync := &kmsg.SyncGroupRequest{Group: g.name, MemberID: joined.MemberID, Generation: joined.Generation,
		ProtocolType: new(protocolType), Protocol: new(mark)}
	if joined.LeaderID == joined.MemberID {
		if sync.GroupAssignment, err = g.assign(ctx, joined.Members); err != nil {
			return nil, err
		}
	}
	synced, err := call(ctx, g, sync, rebalanceTimeout, func(reply *kmsg.SyncGroupResponse) int16 { return reply.ErrorCode })
	if err != nil {
		return nil, err
	}
	return readAssignment(synced.MemberAssignment), nil
}

func (g *Group) startHeartbeats(interval time.Duration, rebalance context.CancelCauseFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.stopBeating = func() {
		cancel()
		<-stopped
		rebalance(nil)
	}
	beat := kmsg.HeartbeatRequest{Group: g.name, MemberID: g.memberID, Generation: g.generation}
	go func() {
		defer close(stopped)
		for broker.Sleep(ctx, interval) == nil {
			_, err := call(ctx, g, new(beat), 0, func(reply *kmsg.HeartbeatResponse) int16 { return reply.ErrorCode })
			if err != nil && ctx.Err() == nil {
				rebalance(ErrRebalancing) // with no coordinator, the partitions may be another's by now too
			}
		}
	}()
}

func (g *Group) stopHeartbeats() {
	g.mutex.Lock()
	stop := g.stopBeating
	g.stopBeating = nil
	g.mutex.Unlock()
	if stop != nil {
		stop()
	}
}

// Leave gives up membership at once. If that fails, the session times out instead.
func (g *Group) Leave() {
	g.stopHeartbeats()
	memberID, _ := g.identity()
	if memberID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
	defer cancel()
	request := &kmsg.LeaveGroupRequest{Group: g.name, MemberID: memberID, Members: []kmsg.LeaveGroupRequestMember{{MemberID: memberID}}}
	_, _ = call(ctx, g, request, 0, func(reply *kmsg.LeaveGroupResponse) int16 { return reply.ErrorCode })
}
