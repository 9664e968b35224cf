//go:build unix

package e2e_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

type groupReport struct {
	Name, State  string
	Members      int
	Lag, TimeLag int64
	Partitions   []struct {
		Committed   *string
		End, Member string
		Lag         *int64
		NextMessage struct{ Offset string }
	}
}

func (s *scene) describeGroup(line string) groupReport {
	s.t.Helper()
	listed := s.start(line + " -o jsonl").exits(0)
	groups := decoded[groupReport](listed)
	if len(groups) != 1 || groups[0].Name != s.group {
		s.t.Fatalf("want only %s: %s", s.group, listed)
	}
	return groups[0]
}

func TestLagAgreesWithKafkasTool(t *testing.T) {
	s := newScene(t, 3)
	s.put(0, numbers(0, 10))
	s.Produce(t, s.topic, &kgo.Record{Partition: 1, Timestamp: time.Now().Add(-5 * time.Hour)},
		&kgo.Record{Partition: 1, Timestamp: time.Now().Add(-2 * time.Hour)}, &kgo.Record{Partition: 1})
	s.put(2, "a")
	s.commitAsApplication(3, 1, 1)
	want := map[int]string{0: "3 10 7", 1: "1 3 2", 2: "1 1 0"}
	if s.Fake == nil {
		want = s.toolRows()
	}
	for _, line := range []string{"groups --topic TOPIC", "groups GROUP"} {
		got := s.describeGroup(line)
		if hours := time.Duration(got.TimeLag) * time.Millisecond / time.Hour; got.Lag != 9 || hours != 2 || got.State != "Empty" || len(got.Partitions) != 3 {
			t.Fatalf("%s: %+v", line, got)
		}
		for id, p := range got.Partitions {
			if row := fmt.Sprint(*p.Committed, " ", p.End, " ", *p.Lag); row != want[id] {
				t.Errorf("%s: partition %d is %q, want %q", line, id, row, want[id])
			}
		}
	}
	if next := s.describeGroup("groups GROUP").Partitions[0].NextMessage; next.Offset != "3" {
		t.Errorf("the next message is %+v", next)
	}
	s.start("groups GROUP-typo").exits(1).says("there is no group", "did you mean "+s.group)
}

func TestAGroupThatHasNotCommittedYetStillReadsItsTopic(t *testing.T) {
	s := newScene(t, 1)
	s.put(0, "a")
	s.startApplication()
	got := s.describeGroup("groups --topic TOPIC")
	if p := got.Partitions[0]; got.Members != 1 || p.Committed != nil || p.Lag != nil || p.End != "1" || p.Member == "" {
		t.Errorf("%+v", got)
	}
}

func TestTopicFigures(t *testing.T) {
	type topicReport struct {
		Name                                       string
		Partitions, Messages, Bytes, LastTimestamp int64
	}
	s := newScene(t, 3)
	newest := time.Now().Add(time.Minute)
	s.put(0, numbers(0, 10))
	s.Produce(t, s.topic, &kgo.Record{Partition: 2, Timestamp: newest}, &kgo.Record{Partition: 2})
	s.trim(4)
	want := topicReport{Name: s.topic, Partitions: 3, Messages: 8, LastTimestamp: newest.UnixMilli()}
	var partitions kadm.TopicsSet
	partitions.Add(s.topic, 0, 1, 2)
	dirs, err := s.Admin.DescribeAllLogDirs(t.Context(), partitions)
	s.must(err)
	sizes := map[int32]int64{} // replicas count once
	dirs.Each(func(dir kadm.DescribedLogDir) {
		dir.Topics.Each(func(p kadm.DescribedLogDirPartition) { sizes[p.Partition] = max(sizes[p.Partition], p.Size) })
	})
	want.Bytes = sizes[0] + sizes[1] + sizes[2]
	if got := decoded[topicReport](s.start("topics TOPIC -o jsonl").exits(0)); len(got) != 1 || got[0] != want || want.Bytes == 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAMistypedTopicCreatesNothing(t *testing.T) {
	s := newScene(t, 1)
	for _, line := range []string{"history", "search", "tail", "types", "topics", "wait", "batch",
		"wait --group GROUP", "batch --group GROUP", "send --value a", "groups --topic"} {
		s.start(line+" TOPICx").exits(1).prints("").says("there is no topic", "Did you mean "+s.topic)
	}
	s.start("doctor TOPICx").exits(1)
	topics, err := s.Admin.ListTopics(t.Context())
	if s.must(err); topics.Has(s.topic + "x") {
		t.Error("the topic was created")
	}
	s.expectCommitted()
}
