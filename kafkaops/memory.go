package kafkaops

import (
	"cmp"
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// checkMemory refuses to keep more than the query allows.
func (q Query) checkMemory(kept int64) error {
	if limit := cmp.Or(q.MaxMemory, DefaultMaxMemory); kept > limit {
		return incomplete(fmt.Sprintf("the results passed %s: raise --max-memory, or ask for less", units.FormatSize(limit)))
	}
	return nil
}
