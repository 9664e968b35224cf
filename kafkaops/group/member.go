package group

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

const (
	// rebalanceTimeout is how long the group waits for a member that is still delivering.
	rebalanceTimeout = 5 * time.Minute
	leaveTimeout     = 2 * time.Second
	// namingGrace is how long an interrupted join still waits to be given its member id.
	namingGrace = 500 * time.Millisecond
	// growthCheckEvery is how often the leader looks for partitions added since it dealt them.
	growthCheckEvery = 10 * time.Second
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
func (g *Group) Join(ctx context.Context, wanted Subscription, timing Timing) ([]broker.Partition, context.Context, error) {
	g.stopHeartbeats()
	for {
		assigned, err := g.joinOnce(ctx, wanted, timing)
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

// enter sends one JoinGroup request.
func (g *Group) enter(ctx context.Context, wanted Subscription, timing Timing) (*kmsg.JoinGroupResponse, error) {
	join := &kmsg.JoinGroupRequest{
		Group: g.name, ProtocolType: protocolType,
		SessionTimeoutMillis: int32(min(timing.Session.Milliseconds(), math.MaxInt32)), RebalanceTimeoutMillis: int32(rebalanceTimeout.Milliseconds()),
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: mark, Metadata: wanted.encode()}},
	}
	if join.MemberID, _ = g.identity(); join.MemberID == "" {
		// An id that is issued and never used or given back stalls the group for a whole session.
		var cancel context.CancelFunc
		ctx, cancel = Linger(ctx, namingGrace)
		defer cancel()
	}
	joined, err := call(ctx, g, join, rebalanceTimeout, func(reply *kmsg.JoinGroupResponse) int16 { return reply.ErrorCode })
	if errors.Is(err, kerr.MemberIDRequired) {
		// Knowing the id before the long wait is what lets an interrupted join leave.
		g.setIdentity(joined.MemberID, -1)
	}
	return joined, err
}

func (g *Group) joinOnce(ctx context.Context, wanted Subscription, timing Timing) ([]broker.Partition, error) {
	joined, err := g.enter(ctx, wanted, timing)
	if err != nil {
		return nil, err
	}
	g.setIdentity(joined.MemberID, joined.Generation)
	g.dealt = nil
	request := &kmsg.SyncGroupRequest{Group: g.name, MemberID: joined.MemberID, Generation: joined.Generation,
		ProtocolType: new(protocolType), Protocol: new(mark)}
	if joined.LeaderID == joined.MemberID {
		if request.GroupAssignment, err = g.assign(ctx, joined.Members); err != nil {
			return nil, err
		}
	}
	synced, err := call(ctx, g, request, rebalanceTimeout, func(reply *kmsg.SyncGroupResponse) int16 { return reply.ErrorCode })
	if err != nil {
		return nil, err
	}
	return readAssignment(synced.MemberAssignment), nil
}

func (g *Group) startHeartbeats(interval time.Duration, rebalance context.CancelCauseFunc) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.stopBeating = func() {
		cancel()
		running.Wait()
		rebalance(nil)
	}
	beat := kmsg.HeartbeatRequest{Group: g.name, MemberID: g.memberID, Generation: g.generation}
	if dealt := g.dealt; dealt != nil {
		running.Go(func() { g.watchGrowth(ctx, dealt, rebalance) })
	}
	running.Go(func() {
		for broker.Sleep(ctx, interval) == nil {
			_, err := call(ctx, g, new(beat), 0, func(reply *kmsg.HeartbeatResponse) int16 { return reply.ErrorCode })
			if err != nil && ctx.Err() == nil {
				rebalance(ErrRebalancing) // with no coordinator, the partitions may be another's by now too
			}
		}
	})
}

// watchGrowth ends the leader's generation when a topic gains partitions: the coordinator does not notice.
func (g *Group) watchGrowth(ctx context.Context, dealt map[string]int, rebalance context.CancelCauseFunc) {
	for broker.Sleep(ctx, growthCheckEvery) == nil {
		topics, _ := g.client.Refresh(ctx, slices.Collect(maps.Keys(dealt))) // on failure, the next check will do
		if slices.ContainsFunc(topics, func(topic broker.Topic) bool { return topic.Partitions > dealt[topic.Name] }) {
			rebalance(ErrRebalancing)
			return
		}
	}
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
