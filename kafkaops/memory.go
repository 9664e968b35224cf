package kafkaops

import (
	"cmp"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// messageOverhead is about what a kept message costs beyond its bytes.
const messageOverhead = 320

func footprint(m *decode.Message) int64 {
	size := messageOverhead + m.Size()
	if m.DecodedValue.Schema != nil || m.Redacted {
		size += len(m.DecodedValue.Data)
	}
	return int64(size)
}

// checkMemory refuses to keep more than the query allows.
func (q Query) checkMemory(kept int64) error {
	if limit := cmp.Or(q.MaxMemory, DefaultMaxMemory); kept > limit {
		return incomplete(fmt.Sprintf("the results passed %s: raise --max-memory, or ask for less", units.FormatSize(limit)))
	}
	return nil
}
