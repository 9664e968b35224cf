package uitest

import (
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
)

// Committed is a group's offset in a topic's one partition, or -1.
func (c *Cluster) Committed(group, topic string) int64 {
	c.t.Helper()
	offsets, _ := kadm.NewClient(c.Client).FetchOffsets(c.t.Context(), group) // an unknown group has none
	if offset, found := offsets.Lookup(topic, 0); found {
		return offset.At
	}
	return -1
}

// Commit moves a group as another application would.
func (c *Cluster) Commit(group, topic string, offset int64) {
	c.t.Helper()
	var offsets kadm.Offsets
	offsets.AddOffset(topic, 0, offset, -1)
	if err := kadm.NewClient(c.Client).CommitAllOffsets(c.t.Context(), group, offsets); err != nil {
		c.t.Fatal(err)
	}
}

// Members counts a group's members.
func (c *Cluster) Members(group string) int {
	c.t.Helper()
	described, err := kadm.NewClient(c.Client).DescribeGroups(c.t.Context(), group)
	if err != nil {
		c.t.Fatal(err)
	}
	return len(described[group].Members)
}

// Profile is a Setup that opens a topic through a profile called test, with more YAML lines of its own.
func (c *Cluster) Profile(topic string, settings ...string) Setup {
	text := "version: 1\nprofiles:\n  test:\n    brokers: [\"" + c.ListenAddrs()[0] + "\"]\n    " + strings.Join(settings, "\n    ") + "\n"
	setup := Setup{Topic: topic, Files: map[string]string{"config.yaml": text}}
	setup.Flags.Profile = "test"
	return setup
}
