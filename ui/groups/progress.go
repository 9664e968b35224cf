package groups

import (
	"cmp"
	"slices"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
)

const (
	// lateFrom is the age of an unread record from which a group is called behind.
	lateFrom = time.Minute
	// stuckAfter is how long a late offset must stand still to be called stuck:
	// twice the interval at which consumers commit by default.
	stuckAfter  = 10 * time.Second
	trendLength = 40
)

// health is how a group is doing, from best to worst.
type health int

const (
	caughtUp health = iota
	keepingUp
	behind
	stuck
)

type partitionID struct {
	topic     string
	partition int32
}

// partitionRow is a group's place in a partition, and what watching it has shown.
type partitionRow struct {
	kafkaops.GroupPartition
	since  time.Time // when it was first seen at this offset with something to read
	health health
}

func (p partitionRow) id() partitionID { return partitionID{p.Topic, p.Partition} }

func compareLag(a, b partitionRow) int {
	return cmp.Or(cmp.Compare(a.TimeLag, b.TimeLag), cmp.Compare(a.Lag, b.Lag))
}

type groupRow struct {
	kafkaops.Group
	partitions []partitionRow
	trend      []int64 // the lag at each survey, oldest first
	health     health
	worstLag   int64
}

// follow makes rows of a survey, in the light of the one before. Groups that
// are behind come first; the rest keep to their names, so that they stay put.
func follow(before []*groupRow, survey []kafkaops.Group, now time.Time) []*groupRow {
	known := make(map[string]*groupRow, len(before))
	for _, row := range before {
		known[row.Name] = row
	}
	rows := make([]*groupRow, len(survey))
	for i, group := range survey {
		rows[i] = cmp.Or(known[group.Name], &groupRow{}).next(group, now)
	}
	slices.SortFunc(rows, func(a, b *groupRow) int {
		if order := cmp.Compare(b.urgency(), a.urgency()); order != 0 || a.health < behind {
			return cmp.Or(order, cmp.Compare(a.Name, b.Name))
		}
		return cmp.Or(cmp.Compare(b.TimeLag, a.TimeLag), cmp.Compare(a.Name, b.Name))
	})
	return rows
}

func (g *groupRow) next(group kafkaops.Group, now time.Time) *groupRow {
	earlier := make(map[partitionID]partitionRow, len(g.partitions))
	for _, p := range g.partitions {
		earlier[p.id()] = p
	}
	row := &groupRow{Group: group, trend: append(slices.Clone(g.trend[max(len(g.trend)+1-trendLength, 0):]), group.Lag)}
	for _, place := range group.Partitions {
		p := partitionRow{GroupPartition: place, since: now}
		if was := earlier[p.id()]; was.Lag > 0 && was.Committed == p.Committed {
			p.since = was.since
		}
		switch {
		case p.Lag == 0:
		case p.Lag > 0 && !p.Waiting(): // a share group, which does not say for how long
			p.health = behind
		case p.TimeLag < lateFrom:
			p.health = keepingUp
		case group.Members == 0 || now.Sub(p.since) < stuckAfter:
			p.health = behind
		default:
			p.health = stuck
		}
		row.partitions, row.health, row.worstLag = append(row.partitions, p), max(row.health, p.health), max(row.worstLag, p.Lag)
	}
	return row
}

// urgency ranks a running group that is behind above one that nobody runs.
func (g *groupRow) urgency() int {
	if g.health < behind {
		return 0
	}
	return 1 + min(g.Members, 1)
}
