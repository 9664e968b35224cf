package report

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// NextMessages holds the message that a group will read next, for partitions where it is behind.
type NextMessages map[*kafkaops.GroupPartition]*decode.Message

type groupJSON struct {
	Name       string               `json:"name"`
	State      string               `json:"state"`
	Members    int                  `json:"members"`
	Lag        *int64               `json:"lag"`
	TimeLag    int64                `json:"timeLag"`
	Partitions []groupPartitionJSON `json:"partitions"`
	Problem    string               `json:"problem,omitempty"`
}

type groupPartitionJSON struct {
	Topic       string          `json:"topic"`
	Partition   int32           `json:"partition"`
	Committed   *int64          `json:"committed,string"`
	LogStart    *int64          `json:"logStart,string"`
	End         *int64          `json:"end,string"`
	Lag         *int64          `json:"lag"`
	TimeLag     int64           `json:"timeLag"`
	Member      string          `json:"member,omitempty"`
	NextMessage json.RawMessage `json:"nextMessage,omitempty"`
}

// Groups prints groups with their lag. With next, which may be empty, a table shows each partition.
func (p Printer) Groups(groups []kafkaops.Group, next NextMessages) error {
	switch {
	case p.Kind == format.Raw:
		return writeNames(p, groups, func(g kafkaops.Group) string { return g.Name })
	case p.Kind == format.CSV:
		return p.write(groupsCSV(groups))
	case p.Kind == Table && next == nil:
		return p.groupsTable(groups)
	case p.Kind == Table:
		var text []byte
		for _, g := range groups {
			text = append(p.appendGroup(text, g, next), '\n')
		}
		return p.write(text)
	}
	items := make([]groupJSON, len(groups))
	for i, g := range groups {
		items[i] = groupJSON{g.Name, g.State, g.Members, nonNegative(g.Lag), g.TimeLag.Milliseconds(), make([]groupPartitionJSON, len(g.Partitions)), g.Problem}
		for j, part := range g.Partitions {
			items[i].Partitions[j] = groupPartitionJSON{part.Topic, part.Partition, nonNegative(part.Committed), nonNegative(part.LogStart),
				nonNegative(part.End), nonNegative(part.Lag), part.TimeLag.Milliseconds(), part.Member, nil}
			if m := next[&g.Partitions[j]]; m != nil {
				items[i].Partitions[j].NextMessage = p.Options.AppendJSON(nil, m)
			}
		}
	}
	return writeList(p, items)
}

func groupsCSV(groups []kafkaops.Group) []byte {
	text := format.AppendCSVRow(nil, "group", "state", "problem", "topic", "partition", "committed", "end", "lag", "timeLag", "member")
	for _, g := range groups {
		if len(g.Partitions) == 0 {
			text = format.AppendCSVRow(text, g.Name, g.State, g.Problem, "", "", "", "", "", "", "")
		}
		for _, part := range g.Partitions {
			text = format.AppendCSVRow(text, g.Name, g.State, g.Problem, part.Topic, decimal(part.Partition), optionalDecimal(part.Committed),
				optionalDecimal(part.End), optionalDecimal(part.Lag), decimal(part.TimeLag.Milliseconds()), part.Member)
		}
	}
	return text
}

func (p Printer) groupsTable(groups []kafkaops.Group) error {
	if len(groups) == 0 {
		return nil
	}
	rows := make([][]table.Cell, len(groups))
	for i, g := range groups {
		rows[i] = []table.Cell{table.Text(g.Name), table.Text(g.State), table.Text(decimal(g.Members)),
			table.Text(grouped(g.Lag)), timeLag(g.TimeLag), table.Text(topicsOf(g)), table.Text(g.Problem)}
	}
	return p.write(p.Page.Append(nil, []table.Column{{Title: "GROUP", Style: table.Accent, Whole: true}, {Title: "STATE"}, {Title: "MEMBERS", Right: true},
		{Title: "LAG", Right: true}, {Title: "BEHIND", Right: true}, {Title: "TOPICS", Optional: 1}, problemColumn()}, rows))
}

func topicsOf(g kafkaops.Group) (list string) {
	seen := map[string]bool{}
	for _, part := range g.Partitions {
		if !seen[part.Topic] {
			if len(seen) > 0 {
				list += ", "
			}
			list, seen[part.Topic] = list+part.Topic, true
		}
	}
	return list
}

func timeLag(lag time.Duration) table.Cell {
	switch {
	case lag <= 0:
		return table.Text(format.Absent)
	case lag >= time.Minute:
		return table.Styled(table.Warning, units.FormatDuration(lag))
	}
	return table.Text(units.FormatDuration(lag))
}

// appendGroup appends a group's partitions, and then the message that has waited longest.
func (p Printer) appendGroup(dst []byte, g kafkaops.Group, next NextMessages) []byte {
	dst = p.heading(dst, g.Name, g.State+" · "+format.Count(g.Members, "member")+" · lag "+grouped(g.Lag), g.Problem)
	if len(g.Partitions) == 0 {
		return dst
	}
	var oldest *decode.Message
	rows := make([][]table.Cell, len(g.Partitions))
	for i, part := range g.Partitions {
		var waiting table.Cell
		if m := next[&g.Partitions[i]]; m != nil {
			waiting = table.Text(format.Fit(m.Type, longestName) + " " + format.KeyCell(m))
			if oldest == nil || m.Timestamp < oldest.Timestamp {
				oldest = m
			}
		}
		rows[i] = []table.Cell{table.Text(part.Topic), table.Text(decimal(part.Partition)), table.Text(cmp.Or(optionalDecimal(part.Committed), format.Absent)),
			table.Text(optionalDecimal(part.End)), table.Text(grouped(part.Lag)), timeLag(part.TimeLag), waiting, table.Text(part.Member)}
	}
	dst = p.Page.Append(dst, []table.Column{{Title: "TOPIC"}, {Title: "P", Right: true}, {Title: "COMMITTED", Right: true}, {Title: "END", Right: true},
		{Title: "LAG", Right: true}, {Title: "BEHIND", Right: true}, {Title: "NEXT MESSAGE", Sparse: true},
		{Title: "MEMBER", Style: table.Faint, Sparse: true, Optional: 1}}, rows)
	if oldest == nil {
		return dst
	}
	return p.appendCard(append(dst, "\nWaiting longest:\n"...), oldest)
}
