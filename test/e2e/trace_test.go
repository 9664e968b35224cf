//go:build unix

package e2e_test

import (
	"slices"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// It is not parallel, since it watches every group on the cluster.
func TestReadingLeavesNoGroupBehind(t *testing.T) {
	s := sceneOn(t, kafkatest.Start(t), 1)
	s.put(0, "a")
	groups := func() []string {
		listed, err := s.Admin.ListGroups(t.Context())
		s.must(err)
		return listed.Groups()
	}
	before := groups()
	for _, line := range []string{"history", "search", "types", "topics", "tail -n 1 --timeout 2", "groups --topic", "wait --from-beginning",
		"batch -n 1 --from-beginning", "batch -n 1 --from-beginning --no-commit", "batch -n 1 --from-beginning --group GROUP --no-commit"} {
		s.start(line + " TOPIC").exits(0)
	}
	for _, name := range groups() {
		if !slices.Contains(before, name) {
			t.Errorf("group %s appeared", name)
		}
	}
}
