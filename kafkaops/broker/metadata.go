package broker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// NoLeader is the leader of a partition that has none.
const NoLeader = -1

const (
	// topicIDVersion is the first Metadata version with topic ids.
	topicIDVersion = 10
	// oldestFetch is the first Fetch version with committed reads, from Kafka 0.11.
	oldestFetch = 4
)

// Partition names one partition of a topic.
type Partition struct {
	Topic string
	ID    int32
}

// Topic is a topic's metadata.
type Topic struct {
	Name string
	// ID changes when the topic is recreated. It is zero in a client's first
	// answer, and on brokers before Kafka 2.8.
	ID         [16]byte
	Internal   bool
	Partitions int
	Replicas   int
	Err        error
}

// leadership is who leads a partition, according to one broker.
type leadership struct {
	node, epoch int32
	topicID     [16]byte
}

// predates spots a broker that is behind. Epochs start again in a recreated
// topic, so they say nothing without its id.
func (l leadership) predates(known leadership) bool {
	return l.topicID != [16]byte{} && l.topicID == known.topicID && l.epoch >= 0 && l.epoch < known.epoch
}

// Topics asks for fresh metadata on the named topics, or on all for nil, and
// routes later requests by it. It never creates a topic.
func (c *Client) Topics(ctx context.Context, names []string) (topics []Topic, err error) {
	err = c.Retry(ctx, func() error {
		topics, err = c.Refresh(ctx, names)
		return err
	})
	return topics, err
}

// Refresh is one attempt at Topics.
func (c *Client) Refresh(ctx context.Context, names []string) ([]Topic, error) {
	return c.refreshFrom(ctx, AnyNode, names)
}

// SecondOpinion is a Refresh from a broker picked at random, for when the
// usual one may be silent, or cut off from its cluster and out of date.
func (c *Client) SecondOpinion(ctx context.Context, names []string) ([]Topic, error) {
	nodes := append(slices.Collect(maps.Keys(c.Nodes())), AnyNode)
	return c.refreshFrom(ctx, nodes[rand.IntN(len(nodes))], names)
}

func (c *Client) refreshFrom(ctx context.Context, node int32, names []string) ([]Topic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.AllowAutoTopicCreation = false
	if names != nil {
		request.Topics = make([]kmsg.MetadataRequestTopic, len(names))
	}
	for i := range names {
		request.Topics[i].Topic = &names[i]
	}
	if c.Supports(kmsg.Metadata, topicIDVersion) {
		request.SetVersion(topicIDVersion)
	}
	// The transport keeps only the versions that kafka-go knows, so ask for the rest.
	requests := []kmsg.Request{request}
	if !c.Supports(kmsg.Fetch, oldestFetch) {
		requests = append(requests, kmsg.NewPtrApiVersionsRequest())
	}
	responses, err := c.run(ctx, node, &exchange{requests: requests})
	if err != nil {
		return nil, err
	}
	if len(responses) > 1 {
		c.learnVersions(responses[1].(*kmsg.ApiVersionsResponse))
	}
	if !c.Supports(kmsg.Fetch, oldestFetch) {
		return nil, errors.New("the broker is too old: ktrawl needs Kafka 0.11 or later")
	}
	reply := responses[0].(*kmsg.MetadataResponse)
	c.learnNodes(reply)
	return c.learnTopics(reply), nil
}

func (c *Client) learnVersions(reply *kmsg.ApiVersionsResponse) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.versions = map[int16]int16{}
	for _, api := range reply.ApiKeys {
		c.versions[api.ApiKey] = api.MaxVersion
	}
}

func (c *Client) learnNodes(reply *kmsg.MetadataResponse) {
	nodes := map[int32]string{}
	for _, node := range reply.Brokers {
		nodes[node.NodeID] = address(node.Host, node.Port)
	}
	c.mutex.Lock()
	c.nodes = nodes
	if reply.ClusterID != nil {
		c.clusterID = *reply.ClusterID
	}
	current := c.session
	c.mutex.Unlock()
	if current != nil && !maps.Equal(current.nodes, nodes) {
		c.retire(current)
	}
}

func (c *Client) learnTopics(reply *kmsg.MetadataResponse) []Topic {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	topics := make([]Topic, 0, len(reply.Topics))
	for _, listed := range reply.Topics {
		if listed.Topic == nil {
			continue
		}
		topic := Topic{Name: *listed.Topic, ID: listed.TopicID, Internal: listed.IsInternal,
			Partitions: len(listed.Partitions), Err: kerr.ErrorForCode(listed.ErrorCode)}
		for _, partition := range listed.Partitions {
			topic.Replicas = max(topic.Replicas, len(partition.Replicas))
			key, told := Partition{topic.Name, partition.Partition}, leadership{partition.Leader, partition.LeaderEpoch, topic.ID}
			if !told.predates(c.leaders[key]) {
				c.leaders[key] = told
			}
		}
		topics = append(topics, topic)
	}
	slices.SortFunc(topics, func(a, b Topic) int { return cmp.Compare(a.Name, b.Name) })
	return topics
}

// Leader is the partition's leader as of the last metadata, or NoLeader.
func (c *Client) Leader(partition Partition) int32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	leader, known := c.leaders[partition]
	if _, live := c.nodes[leader.node]; !known || !live {
		return NoLeader
	}
	return leader.node
}

// Nodes returns each broker's advertised address, as of the last metadata.
func (c *Client) Nodes() map[int32]string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return maps.Clone(c.nodes)
}

// CanFailOver reports whether another broker could take a dead one's place:
// there are several, and their advertised addresses are ones that the user gave too.
func (c *Client) CanFailOver() bool {
	advertised := slices.Collect(maps.Values(c.Nodes()))
	return len(advertised) > 1 && slices.ContainsFunc(c.config.Brokers, func(given string) bool { return slices.Contains(advertised, given) })
}

// ClusterID is the cluster's id, as of the last metadata.
func (c *Client) ClusterID() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.clusterID
}

// Supports reports whether the cluster offers a request version. It is false before any metadata.
func (c *Client) Supports(key kmsg.Key, version int16) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	newest, offered := c.versions[key.Int16()]
	return offered && newest >= version
}

// TopicsOf lists the distinct topics of the partitions.
func TopicsOf(partitions []Partition) []string {
	names := make([]string, len(partitions))
	for i, partition := range partitions {
		names[i] = partition.Topic
	}
	slices.Sort(names)
	return slices.Compact(names)
}
