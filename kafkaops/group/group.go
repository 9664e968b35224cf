// Package group is ktrawl's side of a consumer group: claiming it, joining
// it, and committing to it. It marks its members and its commits, so that it
// never disturbs another application's group.
package group

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// mark is both the name of our assignment protocol and the metadata of our commits.
const mark = "ktrawl"

// patience is how long a call retries. A cluster's first group waits for the
// offsets topic to be made, and any may wait for a new coordinator.
const patience = 30 * time.Second

// Group is one consumer group.
type Group struct {
	client  *broker.Client
	name    string
	members int            // as Claim found them
	dealt   map[string]int // each topic's partition count, if this member leads its generation

	mutex       sync.Mutex
	coordinator int32
	memberID    string
	generation  int32
	stopBeating func()
}

// New names a group. It does no I/O.
func New(client *broker.Client, name string) *Group {
	return &Group{client: client, name: name, coordinator: broker.AnyNode, generation: -1}
}

// call sends a request to the coordinator, finding it again and retrying while
// the failure can pass. code extracts the reply's error code.
func call[R kmsg.Response](ctx context.Context, g *Group, request kmsg.Request, hold time.Duration, code func(R) int16) (reply R, err error) {
	giveUp := time.Now().Add(patience + hold)
	for failures := 1; ; failures++ {
		var node int32
		if node, err = g.Coordinator(ctx); err == nil {
			if reply, err = broker.Call[R](ctx, g.client, node, request, hold); err == nil {
				err = broker.Refusal(g.name, code(reply))
			}
		}
		if !broker.Retriable(err) || time.Now().After(giveUp) {
			return reply, err
		}
		g.mutex.Lock()
		g.coordinator = broker.AnyNode
		g.mutex.Unlock()
		if cause := broker.Sleep(ctx, broker.Backoff(failures)/2); cause != nil {
			return reply, fmt.Errorf("%w: %w", cause, err)
		}
		_, _ = g.client.Refresh(ctx, []string{}) // the coordinator may be a broker that just came back
	}
}

// Coordinator makes one attempt to find the broker that serves the group.
func (g *Group) Coordinator(ctx context.Context) (int32, error) {
	g.mutex.Lock()
	node := g.coordinator
	g.mutex.Unlock()
	if node != broker.AnyNode {
		return node, nil
	}
	reply, err := broker.Call[*kmsg.FindCoordinatorResponse](ctx, g.client, broker.AnyNode, &kmsg.FindCoordinatorRequest{CoordinatorKey: g.name}, 0)
	if err != nil {
		return 0, err
	}
	if err := broker.Refusal(g.name, reply.ErrorCode); err != nil {
		return 0, fmt.Errorf("finding the coordinator of group %q: %w", g.name, err)
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.coordinator = reply.NodeID
	return reply.NodeID, nil
}

// Linger returns a context that ends a while after ctx does, with its cause.
// It is for requests that would do harm if they were dropped halfway.
func Linger(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		if broker.Sleep(lingering, grace) == nil {
			cancel(context.Cause(ctx))
		}
	})
	return lingering, func() {
		stop()
		cancel(nil)
	}
}

func (g *Group) identity() (memberID string, generation int32) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.memberID, g.generation
}

func (g *Group) setIdentity(memberID string, generation int32) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.memberID, g.generation = memberID, generation
}
