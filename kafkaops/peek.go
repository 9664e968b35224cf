package kafkaops

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// NextMessage returns a partition's first message at or after an offset, or
// with backward, its last at or before it. It is nil if there is none.
func (c *Cluster) NextMessage(ctx context.Context, topic string, partition int32, offset int64, backward bool, options decode.Options) (*decode.Message, error) {
	span := OffsetRange{Partition: partition, From: max(offset, 0), To: Unbounded}
	if backward {
		if span.From, span.To = 0, offset; offset < 0 {
			return nil, nil
		}
	}
	var found *decode.Message
	request := SearchRequest{Query: Query{Topics: []string{topic}, Offsets: []OffsetRange{span}, Decode: options}, Limit: 1, OldestFirst: !backward}
	request.Deliver = func(delivery Delivery) error {
		found = delivery.Messages[0]
		return nil
	}
	if _, err := c.Search(ctx, request); found == nil {
		return nil, err
	}
	return found, nil // a message that could not be decoded says so itself
}

// place is an offset in a partition.
type place struct {
	broker.Partition
	offset int64
}

// firstTimestamps adds the timestamp of each range's first record, under the
// range's start. It leaves out the topics that the user may not read.
func (c *Cluster) firstTimestamps(ctx context.Context, ranges []scan.Range, into map[place]int64) error {
	err := c.sipTimestamps(ctx, ranges, into)
	if !errors.Is(err, kerr.TopicAuthorizationFailed) {
		return err
	}
	// One refusal ends a whole scan, so each topic gets its own.
	byTopic := map[string][]scan.Range{}
	for _, span := range ranges {
		byTopic[span.Topic] = append(byTopic[span.Topic], span)
	}
	for _, spans := range byTopic {
		if err := c.sipTimestamps(ctx, spans, into); err != nil && !errors.Is(err, kerr.TopicAuthorizationFailed) {
			return err
		}
	}
	return nil
}

func (c *Cluster) sipTimestamps(ctx context.Context, ranges []scan.Range, into map[place]int64) error {
	scanner := scan.Start(c.client, scan.Plan{Ranges: ranges, Sip: true}, func(context.Context) scan.Worker[*int64] { return &firstTimestamp{} })
	defer scanner.Close()
	for {
		chunk, err := scanner.Next(ctx)
		switch {
		case errors.Is(err, scan.ErrEnd):
			return nil
		case err != nil:
			return err
		case chunk.Result != nil:
			into[place{ranges[chunk.Lane].Partition, ranges[chunk.Lane].From}] = *chunk.Result
			scanner.Stop(chunk.Lane)
		}
	}
}

type firstTimestamp struct{ found *int64 }

func (f *firstTimestamp) Visit(_ []byte, records []record.Record) {
	if f.found == nil {
		f.found = new(records[0].Timestamp)
	}
}

func (f *firstTimestamp) Finish() (found *int64) {
	found, f.found = f.found, nil
	return found
}
