package broker

import (
	"context"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/sync/errgroup"
)

// Sizes gives the bytes on disk of each partition's leader. It returns nil
// when the cluster will not say: that needs the Describe right on the cluster.
func (c *Client) Sizes(ctx context.Context, partitions []Partition) map[Partition]int64 {
	if !c.Supports(kmsg.DescribeLogDirs, sizesVersion) {
		return nil
	}
	byLeader := map[int32]map[string][]int32{}
	for _, partition := range partitions {
		leader := c.Leader(partition)
		if byLeader[leader] == nil {
			byLeader[leader] = map[string][]int32{}
		}
		byLeader[leader][partition.Topic] = append(byLeader[leader][partition.Topic], partition.ID)
	}
	delete(byLeader, NoLeader)
	var (
		leaders errgroup.Group
		mutex   sync.Mutex
		sizes   = map[Partition]int64{}
	)
	for leader, topics := range byLeader {
		leaders.Go(func() error {
			request := &kmsg.DescribeLogDirsRequest{Version: sizesVersion}
			for topic, ids := range topics {
				request.Topics = append(request.Topics, kmsg.DescribeLogDirsRequestTopic{Topic: topic, Partitions: ids})
			}
			reply, err := Call[*kmsg.DescribeLogDirsResponse](ctx, c, leader, request, 0)
			if err != nil {
				return err
			}
			mutex.Lock()
			defer mutex.Unlock()
			addSizes(sizes, reply)
			return nil
		})
	}
	if leaders.Wait() != nil {
		return nil
	}
	return sizes
}

// sizesVersion is the oldest DescribeLogDirs that Kafka 4 still speaks.
const sizesVersion = 1

func addSizes(sizes map[Partition]int64, reply *kmsg.DescribeLogDirsResponse) {
	for _, dir := range reply.Dirs {
		for _, topic := range dir.Topics {
			for _, partition := range topic.Partitions {
				if !partition.IsFuture {
					sizes[Partition{topic.Topic, partition.Partition}] = partition.Size
				}
			}
		}
	}
}
