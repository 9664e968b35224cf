package kafkaops

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/kafkaops/group"
	"github.com/ktrawl/ktrawl/kafkaops/scan"
)

// GroupsRequest chooses consumer groups.
type GroupsRequest struct {
	Names []string // none is all
	Topic string   // only groups that read it, and only their lag on it
}

// Group is a consumer group and how far behind it is.
type Group struct {
	Name       string
	State      string
	Members    int
	Lag        int64
	TimeLag    time.Duration // the worst of its partitions
	Partitions []GroupPartition
	Problem    string // why the figures are partial
}

// unknown stands for a figure that could not be had.
const unknown = -1

// GroupPartition is a group's place in one partition. Committed is -1 where a member has
// not committed yet, LogStart and End where the log is out of reach, and Lag in both cases.
// A share group has a Lag and never commits.
type GroupPartition struct {
	Topic                    string
	Partition                int32
	Committed, LogStart, End int64
	Lag                      int64         // offsets still to read
	TimeLag                  time.Duration // the age of the first record still to read
	Member                   string
}

// Waiting reports whether there is a known record that the group has yet to read.
func (p GroupPartition) Waiting() bool { return p.Lag > 0 && p.Committed != unknown }

// Groups describes consumer groups, by name. It never joins or moves one.
func (c *Cluster) Groups(ctx context.Context, request GroupsRequest) ([]Group, error) {
	described, surveyErr := c.describeGroups(ctx, request)
	if surveyErr != nil && len(described) == 0 {
		return nil, surveyErr
	}
	all := group.Offsets{}
	for _, d := range described {
		for _, partition := range slices.AppendSeq(slices.Collect(maps.Keys(d.Owners)), maps.Keys(d.Lags)) {
			if _, has := d.Offsets[partition]; !has {
				d.Offsets[partition] = unknown
			}
		}
		maps.DeleteFunc(d.Offsets, func(p broker.Partition, _ int64) bool { return request.Topic != "" && p.Topic != request.Topic })
		maps.Copy(all, d.Offsets)
	}
	if _, err := c.client.Topics(ctx, broker.TopicsOf(all.Partitions())); err != nil {
		return nil, err
	}
	logs := map[broker.Partition]broker.Bounds{}
	for _, bounds := range c.client.Bounds(ctx, all.Partitions()) {
		logs[bounds.Partition] = bounds
	}
	var groups []Group
	for _, d := range described {
		if request.Topic == "" || len(d.Offsets) > 0 {
			groups = append(groups, measureLag(d, logs))
		}
	}
	if err := c.measureTimeLag(ctx, groups, logs); err != nil {
		return nil, err
	}
	if surveyErr != nil {
		return groups, incomplete("some groups may be missing: " + surveyErr.Error())
	}
	return groups, nil
}

func (c *Cluster) describeGroups(ctx context.Context, request GroupsRequest) ([]group.Description, error) {
	if _, err := c.client.Topics(ctx, []string{}); err != nil {
		return nil, err
	}
	if request.Topic != "" {
		if _, err := c.resolve(ctx, []string{request.Topic}); err != nil {
			return nil, err
		}
	}
	if len(request.Names) == 0 {
		return group.Survey(ctx, c.client)
	}
	var described []group.Description
	for _, name := range request.Names {
		named := group.New(c.client, name)
		d, err := named.Describe(ctx)
		if err == nil && d.Offsets == nil {
			d.Offsets, err = named.Offsets(ctx)
		}
		if err != nil {
			return nil, err
		}
		if d.State == group.Dead && len(d.Offsets) == 0 {
			return nil, c.unknownGroup(ctx, name)
		}
		described = append(described, d)
	}
	return described, nil
}

func (c *Cluster) unknownGroup(ctx context.Context, name string) error {
	described, _ := group.Survey(ctx, c.client) // without a list there are just no suggestions
	names := make([]string, len(described))
	for i, d := range described {
		names[i] = d.Name
	}
	if near := closest(name, names); len(near) > 0 {
		return fmt.Errorf("there is no group %q: did you mean %s?", name, strings.Join(near, " or "))
	}
	return fmt.Errorf("there is no group %q: `ktrawl groups` lists them", name)
}

func measureLag(d group.Description, logs map[broker.Partition]broker.Bounds) Group {
	measured := Group{Name: d.Name, State: d.State, Members: d.Members}
	if d.Err != nil {
		measured.Problem = d.Err.Error()
	}
	for _, partition := range d.Offsets.Partitions() {
		log, committed := logs[partition], d.Offsets[partition]
		if log.Err != nil {
			measured.Problem, log.Start, log.End = partitionError(partition, log.Err).Error(), unknown, unknown
		}
		lag, given := d.Lags[partition]
		switch {
		case given:
		case log.Err == nil && committed != unknown:
			lag = max(0, log.End-max(committed, log.Start))
		default:
			lag = unknown
		}
		measured.Lag += max(lag, 0)
		measured.Partitions = append(measured.Partitions, GroupPartition{Topic: partition.Topic, Partition: partition.ID,
			Committed: committed, LogStart: log.Start, End: log.End, Lag: lag, Member: d.Owners[partition]})
	}
	return measured
}

// measureTimeLag reads the timestamp of the record that each lagging partition is at.
func (c *Cluster) measureTimeLag(ctx context.Context, groups []Group, logs map[broker.Partition]broker.Bounds) error {
	placeOf := func(p GroupPartition) place {
		return place{broker.Partition{Topic: p.Topic, ID: p.Partition}, max(p.Committed, p.LogStart)}
	}
	wanted := map[broker.Partition][]int64{}
	for _, g := range groups {
		for _, p := range g.Partitions {
			if at := placeOf(p); p.Waiting() && !slices.Contains(wanted[at.Partition], at.offset) {
				wanted[at.Partition] = append(wanted[at.Partition], at.offset)
			}
		}
	}
	// A fetch can name a partition only once, so each pass takes one offset of each.
	timestamps := map[place]int64{}
	for len(wanted) > 0 {
		var ranges []scan.Range
		for partition, offsets := range wanted {
			ranges = append(ranges, scan.Range{Bounds: logs[partition], From: offsets[0], To: logs[partition].End})
			if wanted[partition] = offsets[1:]; len(offsets) == 1 {
				delete(wanted, partition)
			}
		}
		if err := c.firstTimestamps(ctx, ranges, timestamps); err != nil {
			return err
		}
	}
	now := time.Now()
	for i := range groups {
		for j, p := range groups[i].Partitions {
			if timestamp := timestamps[placeOf(p)]; timestamp > 0 && p.Waiting() {
				groups[i].Partitions[j].TimeLag = max(0, now.Sub(time.UnixMilli(timestamp)))
				groups[i].TimeLag = max(groups[i].TimeLag, groups[i].Partitions[j].TimeLag)
			}
		}
	}
	return nil
}
