package kafkaops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// Verdict is how a check turned out.
type Verdict string

// The verdicts.
const (
	CheckPassed  Verdict = "ok"
	CheckWarning Verdict = "warning"
	CheckFailed  Verdict = "failed"
	CheckSkipped Verdict = "skipped"
)

// Check is one step of Doctor.
type Check struct {
	Step    string  `json:"step"`
	Subject string  `json:"subject,omitempty"` // an address or a topic
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail,omitempty"`
	Advice  string  `json:"advice,omitempty"`
}

// ErrUnhealthy means that at least one of Doctor's checks failed.
var ErrUnhealthy = errors.New("a check failed")

const (
	stepBroker   = "broker"
	stepTopic    = "topic"
	stepRegistry = "registry"
)

// Doctor checks, in turn, each step of connecting, every advertised broker, the
// rights on the given topics, and the registry. It reports each check as it
// ends, and changes nothing.
func (c *Cluster) Doctor(ctx context.Context, topics []string, report func(Check)) error {
	config := c.options.Broker
	config.Attempts = 1
	d := &doctor{config: config}
	d.report = func(check Check) {
		if ctx.Err() == nil {
			d.failed = d.failed || check.Verdict == CheckFailed
			report(check)
		}
	}
	if client := d.checkBootstrap(ctx); client != nil {
		defer client.Close()
		d.checkBrokers(ctx, client)
		d.checkTopics(ctx, client, topics)
	}
	if c.registry == nil {
		d.report(Check{Step: stepRegistry, Verdict: CheckSkipped, Detail: "none is set; --registry names one"})
	} else {
		d.report(outcome(stepRegistry, c.options.Registry.URL, "it answers", c.registry.Ping(ctx)))
	}
	if ctx.Err() == nil && d.failed {
		return ErrUnhealthy
	}
	return ctx.Err()
}

type doctor struct {
	config broker.Config
	report func(Check)
	failed bool
}

// outcome words a failure as ordinary commands do.
func outcome(step, subject, success string, err error) Check {
	check := Check{Step: step, Subject: subject, Verdict: CheckPassed, Detail: success}
	if failure, ok := errors.AsType[*broker.ConnectError](err); ok {
		check.Subject, check.Verdict, check.Detail, check.Advice = failure.Address, CheckFailed, failure.Problem, failure.Advice
	} else if err != nil {
		check.Verdict, check.Detail = CheckFailed, err.Error()
	}
	return check
}

// atOnce starts every probe together, so that silent brokers cost one timeout in all.
func atOnce[In, Out any](inputs []In, probe func(In) Out) []chan Out {
	results := make([]chan Out, len(inputs))
	for i, input := range inputs {
		results[i] = make(chan Out, 1)
		go func() { results[i] <- probe(input) }()
	}
	return results
}

func (d *doctor) checkBrokers(ctx context.Context, client *broker.Client) {
	nodes := client.Nodes()
	for _, result := range atOnce(slices.Sorted(maps.Keys(nodes)), func(id int32) Check {
		_, err := broker.Call[*kmsg.ApiVersionsResponse](ctx, client, id, kmsg.NewPtrApiVersionsRequest(), 0)
		return outcome(fmt.Sprint(stepBroker, " ", id), nodes[id], "reachable as advertised", err)
	}) {
		d.report(<-result)
	}
}

func (d *doctor) checkVisibility(ctx context.Context, client *broker.Client) {
	topics, err := client.Topics(ctx, nil)
	check := outcome(stepTopic, "", "topics visible: "+units.FormatCount(int64(len(topics)))+"; name one to check the right to read it", err)
	if err == nil && len(topics) == 0 {
		check.Verdict, check.Detail = CheckWarning, "no topic is visible"
		check.Advice = "The cluster has none, or this user lacks the Describe right on them."
	}
	d.report(check)
}

func (d *doctor) checkTopics(ctx context.Context, client *broker.Client, patterns []string) {
	if len(patterns) == 0 {
		d.checkVisibility(ctx, client)
	}
	for _, pattern := range patterns {
		topics, err := (&Cluster{client: client}).resolve(ctx, []string{pattern})
		if err != nil {
			d.report(outcome(stepTopic, "", "", err))
		}
		for _, topic := range topics {
			d.report(outcome(stepTopic, topic.Name, "allowed to describe and read it", tryReading(ctx, client, topic)))
		}
	}
}

// tryReading fetches from the end of a topic, which needs the Read right but returns next to nothing.
func tryReading(ctx context.Context, client *broker.Client, topic broker.Topic) error {
	partitions := partitionsOf([]broker.Topic{topic})
	ends := client.Bounds(ctx, partitions)
	if bad := slices.IndexFunc(ends, func(b broker.Bounds) bool { return b.Err != nil }); bad >= 0 {
		return fmt.Errorf("partition %d: %w", bad, ends[bad].Err)
	}
	if len(ends) == 0 {
		return errors.New("it has no partitions yet")
	}
	want := broker.Want{Partition: ends[0].Partition, Offset: ends[0].End, MaxBytes: 1}
	reply, err := client.Fetch(ctx, client.Leader(want.Partition), broker.FetchRequest{Wants: []broker.Want{want}, MaxBytes: 1})
	if err != nil {
		return err
	}
	return reply.Partitions[0].Err
}
