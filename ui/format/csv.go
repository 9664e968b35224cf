package format

import (
	"bytes"
	"strconv"
	"time"
	"unicode"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

const csvHeader = "topic,partition,offset,timestamp,key,keyEncoding,messageType,value,valueEncoding,headers"

// appendCSV appends a message as the columns of csvHeader.
func (o Options) appendCSV(dst []byte, m *decode.Message) []byte {
	dst = append(appendCSVText(dst, m.Topic), ',')
	dst = append(strconv.AppendInt(dst, int64(m.Partition), 10), ',')
	dst = append(strconv.AppendInt(dst, m.Offset, 10), ',')
	if m.Timestamp != record.NoTimestamp {
		dst = time.UnixMilli(m.Timestamp).UTC().AppendFormat(dst, instantLayout)
	}
	dst = appendCSVPayload(append(dst, ','), m.DecodedKey.Kind, shownPayload(&m.DecodedKey))
	dst = appendCSVText(append(dst, ','), m.Type)
	dst = appendCSVPayload(append(dst, ','), m.DecodedValue.Kind, o.value(m))
	headers := func(dst []byte) []byte { return appendHeaders(dst, m.Headers) }
	return appendRewritten(append(dst, ','), headers, appendCSVCell)
}

// appendCSVPayload appends two cells: the text, and its encoding.
func appendCSVPayload(dst []byte, kind decode.Kind, s shown) []byte {
	if kind == decode.Null {
		return append(dst, ",null"...)
	}
	text := func(dst []byte) []byte {
		if s.isJSON {
			return s.appendJSON(dst)
		}
		return appendRewritten(dst, s.appendText, appendSafe[[]byte])
	}
	return append(append(appendRewritten(dst, text, appendCSVCell), ','), s.encoding...)
}

// AppendCSVRow appends cells as one line of CSV that a spreadsheet does not evaluate.
func AppendCSVRow(dst []byte, cells ...string) []byte {
	for i, cell := range cells {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendCSVText(dst, cell)
	}
	return append(dst, '\n')
}

func appendCSVText(dst []byte, text string) []byte {
	return appendRewritten(dst, func(dst []byte) []byte { return appendSafe(dst, text) }, appendCSVCell)
}

// appendCSVCell quotes text that is already safe.
func appendCSVCell(dst, text []byte) []byte {
	formula := isFormula(text)
	if !formula && !bytes.ContainsAny(text, `",;`) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	if formula {
		dst = append(dst, '\'')
	}
	for _, b := range text {
		if dst = append(dst, b); b == '"' {
			dst = append(dst, '"')
		}
	}
	return append(dst, '"')
}

func isFormula(text []byte) bool {
	text = bytes.TrimLeftFunc(text, unicode.IsSpace)
	if len(text) == 0 {
		return false
	}
	negativeNumber := text[0] == '-' && len(text) > 1 && len(bytes.Trim(text[1:], "0123456789.")) == 0
	return !negativeNumber && bytes.ContainsAny(text[:1], "=+-@")
}
