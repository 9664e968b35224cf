package report

import (
	"strconv"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

type topicJSON struct {
	Name          string `json:"name"`
	Internal      bool   `json:"internal"`
	Partitions    int    `json:"partitions"`
	Replicas      int    `json:"replicas"`
	Messages      *int64 `json:"messages"`
	Bytes         *int64 `json:"bytes"`
	LastTimestamp *int64 `json:"lastTimestamp"`
	Problem       string `json:"problem,omitempty"`
}

func lastWrite(t kafkaops.Topic) int64 {
	if t.LastWrite.IsZero() {
		return record.NoTimestamp
	}
	return t.LastWrite.UnixMilli()
}

// Topics prints topics with their sizes.
func (p Printer) Topics(topics []kafkaops.Topic) error {
	switch p.Kind {
	case Table:
		return p.topicsTable(topics)
	case format.Raw:
		return writeNames(p, topics, func(t kafkaops.Topic) string { return t.Name })
	case format.CSV:
		text := format.AppendCSVRow(nil, "name", "internal", "partitions", "replicas", "messages", "bytes", "lastTimestamp", "problem")
		for _, t := range topics {
			text = format.AppendCSVRow(text, t.Name, strconv.FormatBool(t.Internal), decimal(t.Partitions), decimal(t.Replicas),
				optionalDecimal(t.Messages), optionalDecimal(t.Bytes), instant(lastWrite(t)), t.Problem)
		}
		return p.write(text)
	}
	items := make([]topicJSON, len(topics))
	for i, t := range topics {
		items[i] = topicJSON{t.Name, t.Internal, t.Partitions, t.Replicas, nonNegative(t.Messages), nonNegative(t.Bytes), nonNegative(lastWrite(t)), t.Problem}
	}
	return writeList(p, items)
}

func (p Printer) topicsTable(topics []kafkaops.Topic) error {
	if len(topics) == 0 {
		return nil
	}
	rows := make([][]table.Cell, len(topics))
	for i, t := range topics {
		size := format.Absent
		if t.Bytes >= 0 {
			size = units.FormatSize(t.Bytes)
		}
		rows[i] = []table.Cell{table.Text(t.Name), table.Text(decimal(t.Partitions)), table.Text(decimal(t.Replicas)),
			table.Text(grouped(t.Messages)), table.Text(size), table.Text(format.Ago(lastWrite(t), p.Now)), table.Text(t.Problem)}
	}
	return p.write(p.Page.Append(nil, []table.Column{{Title: "TOPIC", Style: table.Accent, Whole: true}, {Title: "PARTITIONS", Right: true},
		{Title: "REPLICAS", Right: true, Optional: 1}, {Title: "MESSAGES", Right: true}, {Title: "SIZE", Right: true},
		{Title: "LAST WRITE", Right: true}, problemColumn()}, rows))
}

func problemColumn() table.Column {
	return table.Column{Title: "PROBLEM", Style: table.Warning, Sparse: true}
}
