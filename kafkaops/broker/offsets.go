package broker

import (
	"context"
	"errors"
	"sync"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// What ListOffsets takes in place of a timestamp.
const (
	latestOffset       = -1
	earliestOffset     = -2
	newestTimestamp    = -3
	newestTimestampMin = 7 // the request version that added it
)

// Bounds are the ends of a partition's log.
type Bounds struct {
	Partition
	Start  int64
	Stable int64 // where the first open transaction begins, or End
	End    int64 // the high watermark
	Newest int64 // the greatest timestamp, from DatedBounds; 0 when not known
	Err    error
}

// question is one ListOffsets request, asked about many partitions.
type question struct {
	timestamp func(index int) int64
	committed bool
	version   int16
	optional  bool // a refusal is no failure of the partition
}

type answer struct{ offset, timestamp int64 }

func always(timestamp int64) func(int) int64 { return func(int) int64 { return timestamp } }

// Bounds finds the ends of each partition, in one round trip to each leader.
func (c *Client) Bounds(ctx context.Context, partitions []Partition) []Bounds {
	return c.bounds(ctx, partitions)
}

// DatedBounds is Bounds with Newest, for which the broker reads a batch of each partition.
func (c *Client) DatedBounds(ctx context.Context, partitions []Partition) []Bounds {
	if !c.Supports(kmsg.ListOffsets, newestTimestampMin) {
		return c.bounds(ctx, partitions)
	}
	return c.bounds(ctx, partitions, question{timestamp: always(newestTimestamp), version: newestTimestampMin, optional: true})
}

func (c *Client) bounds(ctx context.Context, partitions []Partition, dated ...question) []Bounds {
	answers, errs := c.listOffsets(ctx, partitions, append([]question{
		{timestamp: always(earliestOffset)},
		{timestamp: always(latestOffset), committed: true},
		{timestamp: always(latestOffset)}}, dated...)...)
	bounds := make([]Bounds, len(partitions))
	for i, partition := range partitions {
		bounds[i] = Bounds{Partition: partition, Err: errs[i]}
		if errs[i] == nil {
			start := answers[0][i].offset
			bounds[i].Start, bounds[i].Stable, bounds[i].End = start, max(start, answers[1][i].offset), answers[2][i].offset
		}
		if errs[i] == nil && len(dated) > 0 {
			bounds[i].Newest = max(0, answers[3][i].timestamp)
		}
	}
	return bounds
}

// Seek asks where a time falls in a partition.
type Seek struct {
	Bounds
	Timestamp int64
}

// Floors finds, for each seek, an offset below which every record is older
// than its timestamp. Where the broker cannot vouch for one, that is the
// start of the log, so a floor is always safe to stop at.
func (c *Client) Floors(ctx context.Context, seeks []Seek) []int64 {
	partitions, trimmed := make([]Partition, len(seeks)), false
	for i, seek := range seeks {
		partitions[i], trimmed = seek.Partition, trimmed || seek.Start > 0
	}
	questions := []question{{timestamp: func(i int) int64 { return max(seeks[i].Timestamp, 0) }}}
	// The broker searches one segment. If that one's only such record was
	// trimmed it answers "none", wrongly, so get the newest timestamp too.
	if trimmed && c.Supports(kmsg.ListOffsets, newestTimestampMin) {
		questions = append(questions, question{timestamp: always(newestTimestamp), version: newestTimestampMin})
	}
	answers, errs := c.listOffsets(ctx, partitions, questions...)
	floors := make([]int64, len(seeks))
	for i, seek := range seeks {
		switch {
		case errs[i] != nil || seek.Timestamp < 0:
			floors[i] = seek.Start
		case answers[0][i].offset >= 0:
			floors[i] = min(max(answers[0][i].offset, seek.Start), seek.End)
		case seek.Start == 0 || len(answers) > 1 && answers[1][i].timestamp < seek.Timestamp:
			floors[i] = seek.End
		default:
			floors[i] = seek.Start
		}
	}
	return floors
}

// listOffsets asks every leader at once, and again for the partitions that
// fail. It returns the answers by question and partition, and each partition's error.
func (c *Client) listOffsets(ctx context.Context, partitions []Partition, questions ...question) ([][]answer, []error) {
	answers, errs := make([][]answer, len(questions)), make([]error, len(partitions))
	for i := range answers {
		answers[i] = make([]answer, len(partitions))
	}
	again := false
	_ = c.Retry(ctx, func() error { // errs keeps each partition's outcome
		if again {
			_, _ = c.Refresh(ctx, TopicsOf(partitions)) // on failure the old routes are tried
		}
		byLeader := map[int32][]int{}
		for i, partition := range partitions {
			if !again || Retriable(errs[i]) {
				leader := c.Leader(partition)
				byLeader[leader] = append(byLeader[leader], i)
			}
		}
		again = true
		var leaders sync.WaitGroup
		for leader, indexes := range byLeader {
			leaders.Go(func() { c.askLeader(ctx, leader, partitions, indexes, questions, answers, errs) })
		}
		leaders.Wait()
		for _, err := range errs {
			if Retriable(err) {
				return err
			}
		}
		return nil
	})
	return answers, errs
}

func (c *Client) askLeader(ctx context.Context, leader int32, partitions []Partition, indexes []int, questions []question, answers [][]answer, errs []error) {
	var responses []kmsg.Response
	err := ErrNoLeader
	if leader != NoLeader {
		requests := make([]kmsg.Request, len(questions))
		for i, asked := range questions {
			requests[i] = asked.request(partitions, indexes)
		}
		responses, err = c.run(ctx, leader, &exchange{requests: requests})
	}
	indexOf, answered := make(map[Partition]int, len(indexes)), make(map[int]int, len(indexes))
	for _, i := range indexes {
		indexOf[partitions[i]] = i
		// An earlier failure says more than running out of time does.
		if errs[i] == nil || err == nil || ctx.Err() == nil {
			errs[i] = err
		}
	}
	for q, response := range responses {
		for _, topic := range response.(*kmsg.ListOffsetsResponse).Topics {
			for _, reply := range topic.Partitions {
				if i, asked := indexOf[Partition{topic.Topic, reply.Partition}]; asked {
					answers[q][i] = answer{reply.Offset, reply.Timestamp}
					answered[i]++
					if reply.ErrorCode != 0 && !questions[q].optional {
						errs[i] = Refusal(topic.Topic, reply.ErrorCode)
					}
				}
			}
		}
	}
	for _, i := range indexes {
		if errs[i] == nil && answered[i] != len(questions) {
			errs[i] = errors.New("the broker left the partition out of its reply")
		}
	}
}

func (q question) request(partitions []Partition, indexes []int) *kmsg.ListOffsetsRequest {
	request := kmsg.NewPtrListOffsetsRequest()
	request.Version, request.IsolationLevel = q.version, isolationLevel(q.committed)
	positions := map[string]int{}
	for _, i := range indexes {
		at, listed := positions[partitions[i].Topic]
		if !listed {
			at, positions[partitions[i].Topic] = len(request.Topics), len(request.Topics)
			request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: partitions[i].Topic})
		}
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition, asked.Timestamp = partitions[i].ID, q.timestamp(i)
		request.Topics[at].Partitions = append(request.Topics[at].Partitions, asked)
	}
	return request
}

func isolationLevel(committed bool) int8 {
	if committed {
		return 1
	}
	return 0
}
