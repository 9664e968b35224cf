package kafkaops

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
)

const (
	dated        = "2006-01-02 15:04:05 MST"
	bareTimeRule = ". A time with no date is its latest past occurrence"
)

// Check finds the mistakes in a query that need no cluster to see, as a
// *RequestError. Every operation does this before it connects.
func (q Query) Check() error {
	_, err := q.compile()
	return err
}

func (q Query) compile() (*filter.Filter, error) {
	if err := q.checkRange(); err != nil {
		return nil, &RequestError{err}
	}
	if _, err := decode.New(q.Decode, nil); err != nil {
		return nil, &RequestError{err}
	}
	compiled, err := filter.Compile(q.Filter)
	if err != nil {
		return nil, &RequestError{err}
	}
	return compiled, nil
}

func (q Query) checkRange() error {
	for _, topic := range q.Topics {
		if _, err := path.Match(topic, ""); err != nil || topic == "" {
			return fmt.Errorf("%q is not a topic name or a glob", topic)
		}
	}
	if err := q.checkOffsets(); err != nil {
		return err
	}
	switch {
	case len(q.Topics) == 0:
		return errors.New("name a topic")
	case q.From != "" && q.From != Earliest && q.From != Latest:
		return fmt.Errorf("--from is earliest or latest, not %q", q.From)
	case !q.Since.IsZero() && !q.Until.IsZero() && q.Until.Before(q.Since):
		return fmt.Errorf("--until (%s) is before --since (%s)%s", q.Until.Format(dated), q.Since.Format(dated), bareTimeRule)
	case q.Partitioner != "" && partitioners(q.Partitioner) == nil:
		return fmt.Errorf("--partitioner is murmur2, crc32 or fnv1a, not %q", q.Partitioner)
	case q.Partitioner != "" && q.Filter.Key == nil:
		return errors.New("--partitioner needs --key")
	}
	return nil
}

func (q Query) checkOffsets() error {
	given := map[broker.Partition]OffsetRange{}
	for _, span := range q.Offsets {
		partition := broker.Partition{Topic: span.Topic, ID: span.Partition}
		switch earlier, repeated := given[partition]; {
		case span.From < 0 || span.To != Unbounded && span.To < span.From:
			return fmt.Errorf("the offsets %d to %d are not a range", span.From, span.To)
		case repeated && earlier != span:
			return errors.New("--offset takes one range for each partition: pick scattered offsets with --where 'offset in [5, 20, 30]'")
		case span.Partition != AllPartitions && len(q.Partitions) > 0 && !slices.Contains(q.Partitions, span.Partition):
			return fmt.Errorf("--offset names partition %d, which --partitions leaves out", span.Partition)
		}
		given[partition] = span
	}
	return nil
}

// checkStillToCome refuses to await new messages in a time range that is over.
func (q Query) checkStillToCome() error {
	if q.Until.IsZero() || q.cutoff().After(time.Now()) || q.From == Earliest || q.LooksBack() {
		return nil
	}
	return &RequestError{fmt.Errorf("--until (%s) has passed, so no new message can match: look back with --since, or give a later time%s", q.Until.Format(dated), bareTimeRule)}
}

// LooksBack reports whether the query names its own start, by time or by offset.
func (q Query) LooksBack() bool { return !q.Since.IsZero() || len(q.Offsets) > 0 }

// ManyTopics reports whether the query can cover more than one topic.
func (q Query) ManyTopics() bool { return len(q.Topics) > 1 || slices.ContainsFunc(q.Topics, isGlob) }

// checkSingle is for the operations that read one topic.
func (q Query) checkSingle() error {
	if q.ManyTopics() {
		return &RequestError{errors.New("this reads one topic: search and tail take several, or a glob")}
	}
	return nil
}
