// Package kafkaops answers questions about Kafka topics: the newest messages
// of each type (History), the next match (Wait), exactly N messages (Batch),
// and Search, Tail, Types, Topics and Groups. It is the engine behind ktrawl's
// commands and screens, and is plain Go that a test can call.
//
// Open a Cluster, then call an operation with a request that embeds a Query.
// Operations may run at the same time. Their callbacks run on the calling
// goroutine, and may keep what they are given unless it says otherwise.
package kafkaops

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

// Options describe a cluster and the user's settings for it.
type Options struct {
	Name     string
	Broker   broker.Config
	Registry decode.RegistryConfig // with no URL there is no registry
	ReadOnly bool                  // refuse to send and to commit
	MaxBytes int64                 // the default for Query.MaxBytes
	Redact   []string              // JSONPaths to mask in every topic
	Topics   map[string]TopicSettings
}

// TopicSettings apply to the topics that a name or a glob matches.
type TopicSettings struct {
	Decode      decode.Options
	Partitioner string
}

// Cluster is a connection to one cluster and its registry.
type Cluster struct {
	options  Options
	client   *broker.Client
	registry *decode.Registry
}

// Open prepares a cluster. It connects on first use.
func Open(options Options) (*Cluster, error) {
	c := &Cluster{options: options, client: broker.New(options.Broker)}
	if options.Registry.URL == "" {
		return c, nil
	}
	var err error
	if c.registry, err = decode.NewRegistry(options.Registry); err != nil {
		return nil, &RequestError{err}
	}
	return c, nil
}

// Close ends every connection.
func (c *Cluster) Close() { c.client.Close() }

// Name is what the user calls the cluster, or else its first address.
func (c *Cluster) Name() string {
	if c.options.Name == "" && len(c.options.Broker.Brokers) > 0 {
		return c.options.Broker.Brokers[0]
	}
	return c.options.Name
}

// ReadOnly reports whether sends and commits are refused.
func (c *Cluster) ReadOnly() bool { return c.options.ReadOnly }

// ID is the id that the cluster gives itself.
func (c *Cluster) ID(ctx context.Context) (string, error) {
	_, err := c.client.Topics(ctx, []string{})
	return c.client.ClusterID(), err
}

// Redacts reports whether the query's messages may have masked fields.
func (c *Cluster) Redacts(q Query) bool {
	masks := len(q.Decode.Redact)+len(c.options.Redact) > 0
	for _, topic := range q.Topics {
		for pattern, saved := range c.options.Topics {
			masks = masks || len(saved.Decode.Redact) > 0 && (isGlob(topic) || matches(pattern, topic))
		}
	}
	return masks
}

// settings merges what applies to a topic: the query's, then its own name's,
// then each matching glob's, longest first. Masks add up.
func (c *Cluster) settings(topic string, q Query) TopicSettings {
	merged := TopicSettings{Decode: q.Decode, Partitioner: q.Partitioner}
	merged.Decode.Redact = slices.Concat(q.Decode.Redact, c.options.Redact)
	specificity := func(pattern string) int {
		if pattern == topic {
			return 1 << 30
		}
		return len(pattern)
	}
	patterns := slices.SortedFunc(maps.Keys(c.options.Topics), func(a, b string) int {
		return cmp.Or(cmp.Compare(specificity(b), specificity(a)), cmp.Compare(a, b))
	})
	for _, pattern := range patterns {
		if saved := c.options.Topics[pattern]; matches(pattern, topic) {
			merged.Partitioner = cmp.Or(merged.Partitioner, saved.Partitioner)
			merged.Decode.TypeFrom = cmp.Or(merged.Decode.TypeFrom, saved.Decode.TypeFrom)
			merged.Decode.KeyFormat = cmp.Or(merged.Decode.KeyFormat, saved.Decode.KeyFormat)
			merged.Decode.ValueFormat = cmp.Or(merged.Decode.ValueFormat, saved.Decode.ValueFormat)
			merged.Decode.Validate = merged.Decode.Validate || saved.Decode.Validate
			merged.Decode.Redact = append(merged.Decode.Redact, saved.Decode.Redact...)
		}
	}
	return merged
}

func matches(pattern, topic string) bool {
	matched, _ := path.Match(pattern, topic) // Query.Check reports a malformed glob
	return matched
}
