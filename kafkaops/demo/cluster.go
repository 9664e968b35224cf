// Package demo is an embedded Kafka cluster and schema registry on loopback,
// with three hours of seeded messages and gentle live traffic.
package demo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// partitionBytes bounds a demo that runs for days.
const partitionBytes = 2 << 20

// Options say how to start the demo. A port of 0 is any free one.
type Options struct {
	Port, RegistryPort int
	Still              bool // no live traffic
}

// Cluster is a running demo.
type Cluster struct {
	kafka       *kfake.Cluster
	producer    *kgo.Client
	registryURL string

	mutex sync.Mutex // guards world, and keeps records in the order of their timestamps
	world *world
	still bool

	running sync.WaitGroup
	closers []func()
	closed  sync.Once
}

// Start returns once the backlog can be read and the groups have joined. ctx
// bounds only that: the cluster runs until Close.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	c := &Cluster{still: opts.Still}
	if err := c.start(ctx, opts); err != nil {
		c.Close()
		return nil, fmt.Errorf("starting the demo: %w", err)
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, opts Options) error {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer c.onClose(stop)
	schemas, err := c.serveRegistry(opts.RegistryPort)
	if err != nil {
		return err
	}
	if err := c.serveKafka(opts.Port); err != nil {
		return err
	}
	c.world = newWorld(wallClock(), schemas)
	backlog := c.world.advance(c.world.start)
	if err := c.producer.ProduceSync(ctx, backlog...).FirstErr(); err != nil {
		return fmt.Errorf("writing the backlog: %w", err)
	}
	for _, app := range allConsumers() {
		if err := c.startConsumer(ctx, life, app, backlog); err != nil {
			return err
		}
	}
	if !opts.Still {
		c.running.Go(func() { c.live(life) })
	}
	return nil
}

func (c *Cluster) serveKafka(port int) (err error) {
	c.kafka, err = kfake.NewCluster(kfake.Ports(port), kfake.ClusterID("ktrawl-demo"))
	if err != nil {
		return fmt.Errorf("the broker cannot listen: %w", err)
	}
	c.onClose(c.kafka.Close)
	// Memory is given back only a whole segment at a time.
	settings := map[string]string{"retention.ms": "-1", "retention.bytes": strconv.Itoa(partitionBytes), "segment.bytes": strconv.Itoa(partitionBytes / 4)}
	for _, t := range allTopics() {
		if err := c.kafka.CreateTopic(t.name, t.partitions, settings); err != nil {
			return err
		}
	}
	c.producer, err = kgo.NewClient(kgo.SeedBrokers(c.Brokers()...), kgo.ClientID("demo-traffic"), kgo.DisableClientMetrics(),
		kgo.ProducerBatchMaxBytes(16<<10), kgo.ProducerLinger(0), kgo.MaxBufferedRecords(1<<16))
	if err == nil {
		c.onClose(c.producer.Close)
	}
	return err
}

// wallClock has no monotonic reading, which would stand still while a laptop sleeps.
func wallClock() time.Time { return time.Now().Round(0) }

func (c *Cluster) live(ctx context.Context) {
	for ctx.Err() == nil {
		c.mutex.Lock()
		c.catchUp(ctx)
		pause := min(time.Until(c.world.nextDue()), time.Second)
		c.mutex.Unlock()
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// catchUp produces what has become due. After a long sleep it leaves a gap in
// the traffic rather than a flood.
func (c *Cluster) catchUp(ctx context.Context) {
	now := wallClock()
	for now.Sub(c.world.now) > 2*time.Minute {
		c.world.advance(c.world.now.Add(time.Minute))
	}
	// This fails only on closing, or when someone has deleted a topic.
	for _, r := range c.world.advance(now) {
		c.producer.TryProduce(ctx, r, nil)
	}
}

// Emit produces one fresh message of a type, and returns once it can be read.
func (c *Cluster) Emit(ctx context.Context, topicName, messageType string) error {
	message, err := makerOf(topicName, messageType)
	if err != nil {
		return err
	}
	written := make(chan error, 1)
	c.mutex.Lock()
	if c.still {
		c.world.now = wallClock()
	} else {
		c.catchUp(context.WithoutCancel(ctx))
	}
	c.producer.TryProduce(ctx, message(c.world), func(_ *kgo.Record, err error) { written <- err })
	c.mutex.Unlock()
	return <-written
}

func makerOf(topicName, messageType string) (maker, error) {
	var names []string
	for _, t := range allTopics() {
		if t.name != topicName {
			names = append(names, t.name)
		} else if message, ok := t.types[messageType]; ok {
			return message, nil
		} else {
			return nil, fmt.Errorf("the demo cannot make a %q in %s: it has %s", messageType, t.name, strings.Join(slices.Sorted(maps.Keys(t.types)), ", "))
		}
	}
	return nil, fmt.Errorf("the demo has no topic %q: it has %s", topicName, strings.Join(names, ", "))
}

// Brokers returns the addresses to connect to.
func (c *Cluster) Brokers() []string { return c.kafka.ListenAddrs() }

// RegistryURL returns the schema registry's address.
func (c *Cluster) RegistryURL() string { return c.registryURL }

func (c *Cluster) onClose(closer func()) { c.closers = append(c.closers, closer) }

// Close stops everything and drops the data. It can be called more than once.
func (c *Cluster) Close() {
	c.closed.Do(func() {
		for _, closer := range slices.Backward(c.closers) {
			closer()
		}
		c.running.Wait()
	})
}
