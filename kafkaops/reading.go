package kafkaops

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// reading is a query made ready: compiled, and pinned to offsets.
type reading struct {
	cluster  *Cluster
	query    Query
	started  time.Time
	filter   *filter.Filter
	decoders map[string]*decode.Decoder
	// since and until bound the timestamps that match.
	since, until int64

	topics    []broker.Topic
	ranges    []scan.Range
	unchosen  []scan.Range // the partitions that the query leaves out, at their default start
	following bool
	earlier   tally // what was looked at before the scan, such as for a tail's last messages
	// earlierProblem says why that was cut short, if it was.
	earlierProblem string
	notes          []string
}

// prepare compiles a query and pins its ranges. With following, they have no
// end unless the query gives one.
func (c *Cluster) prepare(ctx context.Context, q Query, from Start, following bool) (*reading, error) {
	r := &reading{cluster: c, query: q, started: time.Now(), following: following,
		decoders: map[string]*decode.Decoder{}, since: math.MinInt64, until: math.MaxInt64}
	var err error
	if r.filter, err = q.compile(); err != nil {
		return nil, err
	}
	if !q.Until.IsZero() {
		r.since, r.until = 0, q.Until.UnixMilli() // a record with no timestamp is in no range
	}
	if !q.Since.IsZero() {
		r.since = max(0, q.Since.UnixMilli())
	}
	if r.topics, err = c.resolve(ctx, q.Topics); err != nil {
		return nil, err
	}
	if following && r.topics[0].ID == [16]byte{} {
		// A client's first answer has no topic ids, and they reveal a recreated topic.
		if r.topics, err = c.resolve(ctx, q.Topics); err != nil {
			return nil, err
		}
	}
	for _, topic := range r.topics {
		options := c.settings(topic.Name, q).Decode
		if topic.Internal {
			// Kafka's own records start with a version number, which looks like a registry's frame.
			options.KeyFormat, options.ValueFormat = cmp.Or(options.KeyFormat, "string"), cmp.Or(options.ValueFormat, "string")
		}
		if r.decoders[topic.Name], err = decode.New(options, c.registry); err != nil {
			return nil, &RequestError{fmt.Errorf("the settings for topic %s: %w", topic.Name, err)}
		}
	}
	return r, r.pin(ctx, cmp.Or(q.From, from))
}

func (r *reading) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

// plan is a forward scan of the ranges.
func (r *reading) plan() scan.Plan {
	return scan.Plan{
		Ranges:    r.ranges,
		Committed: !r.query.Uncommitted,
		MaxBytes:  cmp.Or(r.query.MaxBytes, r.cluster.options.MaxBytes),
	}
}

// backwardPlan is a backward scan that expects to want about so many records.
func (r *reading) backwardPlan(wanted int) scan.Plan {
	plan := r.plan()
	plan.Backward, plan.FirstWindow = true, int64(min(max(8*wanted/max(1, len(r.ranges)), 32), 2048))
	return plan
}

// followPlan is a scan of ranges that may be endless. Its polls shorten as the
// deadline nears, so that silence then means a broker that stopped answering.
func (r *reading) followPlan(maxWait time.Duration, limit *deadline) scan.Plan {
	plan := r.plan()
	plan.MaxWait = func() time.Duration {
		return min(cmp.Or(maxWait, DefaultMaxWait), max(limit.remaining()/4, 10*time.Millisecond))
	}
	if slices.ContainsFunc(r.ranges, func(span scan.Range) bool { return span.To == scan.Endless }) {
		plan.Topics, plan.Discover = r.topics, len(r.unchosen) == 0 && len(r.query.Partitions) == 0
	}
	return plan
}

// blameRegistry replaces the outcome of a deadline that passed while messages
// were still waiting for their schema.
func (r *reading) blameRegistry(outcome error) error {
	for _, decoder := range r.decoders {
		if err := decoder.Stalled(); err != nil {
			return incomplete(err.Error())
		}
	}
	return outcome
}

// registryTrouble is non-nil once messages could not be looked into.
func (r *reading) registryTrouble() error {
	for _, decoder := range r.decoders {
		if err := decoder.Trouble(); err != nil {
			return err
		}
	}
	return nil
}
