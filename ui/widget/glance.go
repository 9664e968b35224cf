package widget

import (
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/format"
)

// glanceColumn stands in for field columns in a list of several types: each
// row's own fields, less those that the other columns show already.
func (l *MessageList) glanceColumn() messageColumn {
	return messageColumn{Title: "VALUE", Min: 16, Grow: true, Spare: 4, Draw: func(m *decode.Message, width int) string {
		line := ""
		if m.DecodedValue.Kind == decode.JSON && len(m.DecodedValue.Data) <= previewBytes {
			for _, field := range format.Glance(m) {
				if Width(line) > width {
					break
				}
				line += l.theme.Muted.Paint(format.Fit(field.Title, width)+"=") + format.Fit(field.Text, width) + "  "
			}
		}
		if line == "" {
			return format.Fit(l.Format.ValueCell(m), width)
		}
		return line[:len(line)-2]
	}}
}
