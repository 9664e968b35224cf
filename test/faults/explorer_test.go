//go:build unix

package faults_test

import (
	"runtime/pprof"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

const (
	// exactlyShown is the greatest count that the explorer does not round.
	exactlyShown = 9999
	// mostConnections allows a fetch and a spare to each broker, and two for metadata.
	mostConnections = 2*nodes + 2
)

// openExplorer follows a topic in this process, where leaked goroutines can be seen.
func (r *trial) openExplorer() *uitest.Session {
	s := uitest.Start(r.T, uitest.Setup{Flags: r.cluster.flags, Topic: r.steady.topic, Width: 400, Height: 12})
	s.WaitFor("complete")
	s.Press("f")
	s.WaitFor("Live")
	return s
}

func (r *trial) finishExplorer(s *uitest.Session) {
	count := len(r.steady.acknowledged())
	s.WaitFor("Live", " "+units.FormatCount(int64(count))+" new")
	r.count("explorer: messages counted", count)
	var stacks strings.Builder
	if !within(time.Minute, func() bool {
		stacks.Reset()
		_ = pprof.Lookup("goroutine").WriteTo(&stacks, 2) // a Builder does not fail
		return strings.Count(stacks.String(), "kafka-go.(*conn).run(") <= mostConnections && strings.Count(stacks.String(), ").discover(") <= 1
	}) {
		r.Errorf("the explorer holds on to old connections:\n%s", &stacks)
	}
	s.Press("q")
	if err := s.Ended(); err != nil || !s.Restored() {
		r.Errorf("the explorer ended with %v; terminal restored: %t", err, s.Restored())
	}
}

// exitsInTurn returns a function that runs the explorer on a terminal, and leaves it in another way each time.
func (r *trial) exitsInTurn() func() {
	turn := 0
	return func() {
		way := waysOut()[turn%len(waysOut())]
		turn++
		if err := way.try(r.T, append(r.cluster.args(), r.busy.topic), 3*time.Second); err != nil {
			r.Errorf("%s: %v", way.name, err)
			return
		}
		r.count("terminal restored after "+way.name, 1)
	}
}
