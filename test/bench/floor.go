package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// floor fetches, decompresses and walks a topic, and prints its count of
// records. No reader that looks at every message can be faster on this read path.
func floor(args []string) error {
	var given config.Flags
	flags := pflag.NewFlagSet("floor", pflag.ExitOnError)
	flags.StringSliceVarP(&given.Brokers, "brokers", "b", nil, "")
	flags.StringVar(&given.TLSCA, "tls-ca", "", "")
	flags.StringVar(&given.SASLMechanism, "sasl-mechanism", "", "")
	flags.StringVar(&given.Username, "username", "", "")
	flags.String("registry", "", "")
	ctx := context.Background()
	if err := flags.Parse(args); err != nil {
		return err
	}
	connection, err := config.Resolve(ctx, given, config.Environment{Getenv: os.Getenv})
	if err != nil {
		return err
	}
	client := broker.New(broker.Config{Brokers: connection.Brokers, TLS: connection.TLS, SASL: connection.SASL})
	topics, err := client.Topics(ctx, flags.Args())
	if err != nil {
		return err
	}
	plan := scan.Plan{Committed: true}
	partitions := make([]broker.Partition, topics[0].Partitions)
	for i := range partitions {
		partitions[i] = broker.Partition{Topic: topics[0].Name, ID: int32(i)}
	}
	for _, bounds := range client.Bounds(ctx, partitions) {
		plan.Ranges = append(plan.Ranges, scan.Range{Bounds: bounds, From: bounds.Start, To: bounds.Stable})
	}
	scanner := scan.Start(client, plan, func(context.Context) scan.Worker[int] { return new(counter) })
	for total := 0; ; {
		chunk, err := scanner.Next(ctx)
		if errors.Is(err, scan.ErrEnd) {
			fmt.Println(total)
			return nil
		}
		if err != nil {
			return err
		}
		total += chunk.Result
	}
}

type counter struct{ records int }

func (c *counter) Visit(_ []byte, records []record.Record) { c.records += len(records) }

func (c *counter) Finish() (records int) {
	records, c.records = c.records, 0
	return records
}
