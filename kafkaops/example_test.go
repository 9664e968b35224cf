package kafkaops_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/demo"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
)

// startDemo stands in for your own cluster.
func startDemo() (*demo.Cluster, *kafkaops.Cluster) {
	embedded, err := demo.Start(context.Background(), demo.Options{Still: true})
	if err != nil {
		log.Fatal(err)
	}
	cluster, err := kafkaops.Open(kafkaops.Options{Broker: broker.Config{Brokers: embedded.Brokers()}})
	if err != nil {
		log.Fatal(err)
	}
	return embedded, cluster
}

// A test waits for the event that its action should cause. Trigger runs once
// the start offsets are fixed, so the event cannot be missed.
func ExampleCluster_Wait() {
	embedded, cluster := startDemo()
	defer embedded.Close()
	defer cluster.Close()

	result, err := cluster.Wait(context.Background(), kafkaops.WaitRequest{
		Query:   kafkaops.Query{Topics: []string{"sensor-data"}, Filter: filter.Spec{Where: `type == "alert"`}},
		Timeout: 30 * time.Second,
		Trigger: func(ctx context.Context) error { return embedded.Emit(ctx, "sensor-data", "alert") },
	})
	if err != nil {
		fmt.Println(err) // kafkaops.ErrDeadline if it did not come
		return
	}
	fmt.Println("got an", result.Match.Type)
	// Output: got an alert
}

func ExampleCluster_History() {
	embedded, cluster := startDemo()
	defer embedded.Close()
	defer cluster.Close()

	history, err := cluster.History(context.Background(), kafkaops.HistoryRequest{Query: kafkaops.Query{Topics: []string{"sensor-data"}}, Max: 3})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, entry := range history.Types {
		fmt.Println(entry.Name, len(entry.Messages), "quiet:", entry.Quiet(time.Now()))
	}
	// Output:
	// alert 3 quiet: false
	// heartbeat 3 quiet: true
	// humidity 3 quiet: false
	// motion 3 quiet: false
	// temperature 3 quiet: false
}

// The group moves only on Commit, so a crash while handling loses nothing.
func ExampleCluster_Batch() {
	embedded, cluster := startDemo()
	defer embedded.Close()
	defer cluster.Close()

	batch, err := cluster.Batch(context.Background(), kafkaops.BatchRequest{
		Query: kafkaops.Query{Topics: []string{"user-events"}, From: kafkaops.Earliest},
		Size:  100,
		Group: kafkaops.GroupOptions{Name: "my-importer"},
		Output: kafkaops.Output{Deliver: func(kafkaops.Delivery) error {
			return nil // handle the delivery's Messages here
		}},
	})
	if batch != nil {
		defer batch.Close()
	}
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(batch.Count, "messages; commit:", batch.Commit(context.Background()))
	// Output: 100 messages; commit: <nil>
}
