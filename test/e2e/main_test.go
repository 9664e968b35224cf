//go:build unix

// Package e2e_test runs the ktrawl binary against a cluster: Apache Kafka when
// KTRAWL_TEST_BROKERS is set, and otherwise kfake.
package e2e_test

import (
	"flag"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

var (
	rounds = flag.Int("rounds", 100, "rounds of wait with a command that produces its match")
	seed   = flag.Uint64("seed", 1, "seed for the choice of which runs to kill, and when")
)

func TestMain(m *testing.M) {
	// These tests mostly wait for the group coordinator, so more can run than there are cores.
	if err := flag.Set("test.parallel", "12"); err != nil {
		panic(err)
	}
	kafkatest.Main(m)
}
