package groups

import (
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
)

func TestStuckMeansLateAndStandingStill(t *testing.T) {
	var rows []*groupRow
	now := time.Now()
	for i, step := range []struct {
		committed, lag int64
		age            time.Duration
		members        int
		want           health
	}{
		{5, 0, 0, 1, caughtUp},
		{5, 2, time.Second, 1, keepingUp},
		{6, 9, time.Hour, 1, behind},
		{7, 9, time.Hour, 1, behind},
		{7, 12, time.Hour, 1, stuck},
		{7, 12, time.Hour, 0, behind},
		{8, 11, time.Hour, 1, behind},
	} {
		now = now.Add(stuckAfter)
		place := kafkaops.GroupPartition{Topic: "t", Committed: step.committed, Lag: step.lag, TimeLag: step.age}
		rows = follow(rows, []kafkaops.Group{{Name: "g", Members: step.members, Lag: step.lag, Partitions: []kafkaops.GroupPartition{place}}}, now)
		if rows[0].health != step.want || len(rows[0].trend) != i+1 {
			t.Errorf("step %d: %v with the trend %v, want %v", i, rows[0].health, rows[0].trend, step.want)
		}
	}
}
