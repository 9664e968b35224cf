//go:build unix

package faults_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// restartEvery is how many faults there are to each restart, which is slow.
	restartEvery = 25
	meanGap      = 1500 * time.Millisecond
	// longStall is beyond the silence after which ktrawl gives a connection up.
	longStall = 22 * time.Second
)

// draw is the random part of one fault.
type draw struct {
	node, partition int
	length          time.Duration
}

// fault is one kind of harm. inject reports whether it took effect.
type fault struct {
	name   string
	weight int
	inject func(context.Context, draw) bool
}

func (r *trial) cheapFaults() []fault {
	proxies := r.cluster.proxies
	stall := func(ctx context.Context, node int, length time.Duration) bool {
		defer proxies[node].Stall()()
		return pause(ctx, length)
	}
	move := func(topic string) func(context.Context, draw) bool {
		return func(ctx context.Context, _ draw) bool { return r.cluster.moveLeaders(ctx, topic) }
	}
	return []fault{
		{"cut one broker's connections", 8, func(_ context.Context, d draw) bool { return proxies[d.node].Cut() > 0 }},
		{"cut every connection", 4, func(context.Context, draw) bool { return proxies[0].Cut()+proxies[1].Cut()+proxies[2].Cut() > 0 }},
		{"stall a broker for up to 3 s", 6, func(ctx context.Context, d draw) bool { return stall(ctx, d.node, d.length) }},
		{"stall a broker for 22 s", 1, func(ctx context.Context, d draw) bool { return stall(ctx, d.node, longStall) }},
		{"move leaders", 4, move(r.busy.topic)},
		{"move leaders", 3, move(r.steady.topic)},
		{"move leaders", 2, move(r.probed.topic)},
		{"move group coordinators", 2, move("__consumer_offsets")},
		{"trim a partition", 2, func(ctx context.Context, d draw) bool { return r.busy.trim(ctx, int32(d.partition)) }},
		{"trim past stalled readers", 2, func(ctx context.Context, d draw) bool {
			for _, proxy := range proxies {
				defer proxy.Stall()()
			}
			return pause(ctx, time.Second) && r.busy.trim(ctx, int32(d.partition))
		}},
	}
}

// injectFaults returns once so many faults have taken effect and ended. They overlap.
func (r *trial) injectFaults(total int, seed uint64) {
	restarts := max(1, total/restartEvery)
	var active sync.WaitGroup
	defer active.Wait()
	active.Go(func() { r.restartBrokers(restarts, rand.New(rand.NewPCG(seed, 1))) })

	var deck []fault
	for _, kind := range r.cheapFaults() {
		for range kind.weight {
			deck = append(deck, kind)
		}
	}
	random := rand.New(rand.NewPCG(seed, 2))
	for i := range total - restarts {
		if i%len(deck) == 0 {
			random.Shuffle(len(deck), func(a, b int) { deck[a], deck[b] = deck[b], deck[a] })
		}
		kind := deck[i%len(deck)]
		d := draw{random.IntN(nodes), random.IntN(partitions), time.Duration(300+random.IntN(2700)) * time.Millisecond}
		active.Go(func() { r.inject(kind, d) })
		time.Sleep(time.Duration(random.Int64N(int64(2 * meanGap))))
	}
}

// inject tries until the fault takes effect, which it cannot while its target is down.
func (r *trial) inject(kind fault, d draw) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	for !kind.inject(ctx, d) {
		if !pause(ctx, time.Second) {
			r.Errorf("could not %s", kind.name)
			return
		}
	}
	r.count("fault: "+kind.name, 1)
}

// restartBrokers takes down one broker at a time, so that no acknowledged message is at risk.
func (r *trial) restartBrokers(times int, random *rand.Rand) {
	for i := range times {
		node, action, name := random.IntN(nodes), "kill-node", "fault: kill and restart a broker"
		if i%3 == 2 {
			action, name = "stop-node", "fault: stop and restart a broker"
		}
		time.Sleep(time.Duration(2+random.IntN(4)) * time.Second)
		if err := errors.Join(r.cluster.launch(action, node), r.cluster.launch("start-node", node)); err != nil {
			r.Error(err)
			return
		}
		r.count(name, 1)
		if !within(2*time.Minute, func() bool { return r.cluster.inSync(r.Context()) }) {
			r.Errorf("broker %d did not catch up", node+1)
			return
		}
	}
}
