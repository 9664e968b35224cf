package report

import (
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
)

type coverageJSON struct {
	Complete      bool                    `json:"complete"`
	Reason        string                  `json:"reason,omitempty"`
	CompleteSince int64                   `json:"completeSince,omitempty"`
	Notes         []string                `json:"notes,omitempty"`
	Undecodable   int64                   `json:"undecodable"`
	Partitions    []partitionCoverageJSON `json:"partitions"`
}

type partitionCoverageJSON struct {
	Partition int32  `json:"partition"`
	LogStart  int64  `json:"logStart,string"`
	From      int64  `json:"from,string"`
	To        int64  `json:"to,string"`
	Problem   string `json:"problem,omitempty"`
}

func newCoverageJSON(c *kafkaops.Coverage) coverageJSON {
	out := coverageJSON{Complete: c.Complete, Reason: c.Reason, Notes: c.Notes, Undecodable: c.Undecodable,
		Partitions: make([]partitionCoverageJSON, len(c.Partitions))}
	if !c.CompleteSince.IsZero() {
		out.CompleteSince = c.CompleteSince.UnixMilli()
	}
	for i, p := range c.Partitions {
		out.Partitions[i] = partitionCoverageJSON{p.Partition, p.LogStart, p.From, p.To, p.Problem}
	}
	return out
}

// Reading says in a few phrases what was read: the resolved range, how much, and how long it took.
func Reading(q kafkaops.Query, c *kafkaops.Coverage, now time.Time) []string {
	var parts []string
	if bounds := timeRange(q, now); bounds != "" {
		parts = append(parts, bounds)
	}
	parts = append(parts, "examined "+format.Count(c.Examined, "record")+" ("+units.FormatSize(c.BytesFetched)+") in "+units.FormatDuration(c.Elapsed))
	if c.Undecodable > 0 {
		parts = append(parts, units.FormatCount(c.Undecodable)+" undecodable")
	}
	return parts
}

func timeRange(q kafkaops.Query, now time.Time) string {
	var bounds []string
	if !q.Since.IsZero() {
		bounds = append(bounds, "since "+format.Moment(q.Since, now))
	}
	if !q.Until.IsZero() {
		bounds = append(bounds, "until "+format.Moment(q.Until, now))
	}
	return strings.Join(bounds, " ")
}

// Gap says why a result is incomplete, and how far back it does hold.
func Gap(c *kafkaops.Coverage, now time.Time) string {
	gap := "incomplete"
	if c.Reason != "" {
		gap += ": " + c.Reason
	}
	if !c.CompleteSince.IsZero() {
		gap += "; complete since " + format.Moment(c.CompleteSince, now)
	}
	return gap
}

// NoneFound says how firmly a type is known to have no message.
func NoneFound(name string, c *kafkaops.Coverage, now time.Time) string {
	switch {
	case c.Complete:
		return "no " + name + " in the range"
	case c.CompleteSince.IsZero():
		return "no " + name + " in what was read"
	}
	return "no " + name + " since " + format.Moment(c.CompleteSince, now)
}
