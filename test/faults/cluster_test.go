//go:build unix

package faults_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/test/faultproxy"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

const nodes = 3

// cluster is Apache Kafka. The test's own clients reach it directly, and ktrawl through proxies.
type cluster struct {
	*kafkatest.Cluster
	dir     string
	proxies []*faultproxy.Proxy
	flags   config.Flags
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{dir: t.TempDir()}
	t.Cleanup(func() {
		for node := range nodes {
			_ = c.launch("kill-node", node) // fails only for a node that was never made
		}
	})
	start := kafkatest.Launcher("start", c.dir, "--nodes", strconv.Itoa(nodes), "--heap", "256m", "--set", "min.insync.replicas=2")
	var output strings.Builder
	start.Stdout, start.Stderr = &output, &output
	if err := start.Start(); err != nil {
		t.Fatal(err)
	}
	kafkatest.Binary(t)
	if err := start.Wait(); err != nil {
		t.Fatalf("starting Kafka: %v\n%s", err, &output)
	}
	for node := range nodes {
		text, err := os.ReadFile(filepath.Join(c.dir, fmt.Sprintf("node-%d", node+1), "PLAINTEXT.address"))
		if err != nil {
			t.Fatal(err)
		}
		address := strings.TrimSpace(string(text))
		proxy := faultproxy.Start(t, address)
		c.proxies, c.flags.Brokers = append(c.proxies, proxy), append(c.flags.Brokers, address)
		c.flags.BrokerMap = append(c.flags.BrokerMap, address+"="+proxy.Address())
	}
	c.Cluster = kafkatest.Attach(t, c.flags.Brokers, kgo.MetadataMaxAge(time.Second))
	return c
}

// args are the flags that reach the cluster through the proxies.
func (c *cluster) args() []string {
	args := []string{"--brokers", c.Address()}
	for _, entry := range c.flags.BrokerMap {
		args = append(args, "--broker-map", entry)
	}
	return args
}

func (c *cluster) launch(action string, node int) error {
	if output, err := kafkatest.Launcher(action, c.dir, strconv.Itoa(node+1)).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %d: %w\n%s", action, node+1, err, output)
	}
	return nil
}

// inSync reports whether every partition has all its replicas.
func (c *cluster) inSync(ctx context.Context) bool {
	topics, err := c.Admin.ListTopicsWithInternal(ctx)
	whole := err == nil
	topics.EachPartition(func(p kadm.PartitionDetail) { whole = whole && len(p.ISR) == nodes })
	return whole
}

// moveLeaders gives each partition of the topic to its next replica, and reports whether any moved.
func (c *cluster) moveLeaders(ctx context.Context, topic string) (moved bool) {
	metadata, err := c.Admin.Metadata(ctx, topic)
	if err != nil {
		return false
	}
	var order kadm.AlterPartitionAssignmentsReq
	for id, partition := range metadata.Topics[topic].Partitions {
		next := max(partition.Leader, 0)
		order.Assign(topic, id, []int32{next%nodes + 1, (next+1)%nodes + 1, (next+2)%nodes + 1})
	}
	if _, err := c.Admin.AlterPartitionAssignments(ctx, order); err != nil {
		return false
	}
	elected, _ := c.Admin.ElectLeaders(ctx, kadm.ElectPreferredReplica, metadata.Topics.TopicsSet()) // none on failure
	for _, result := range elected[topic] {
		moved = moved || result.Err == nil
	}
	return moved
}
