//go:build unix

package e2e_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// shortSession is the least that brokers allow by default.
const shortSession = " --session-timeout 6s --heartbeat-interval 300ms"

// scene is a parallel test's own topic and group name.
type scene struct {
	*kafkatest.Cluster
	t            *testing.T
	topic, group string
}

func newScene(t *testing.T, partitions int, configs ...string) *scene {
	t.Helper()
	t.Parallel()
	return sceneOn(t, kafkatest.Start(t), partitions, configs...)
}

func sceneOn(t *testing.T, cluster *kafkatest.Cluster, partitions int, configs ...string) *scene {
	t.Helper()
	kafkatest.Binary(t)
	return &scene{cluster, t, cluster.Topic(t, partitions, configs...), kafkatest.Name("group")}
}

// command splits a line at spaces, puts in the names for TOPIC and GROUP, and adds more as it is.
func (s *scene) command(line string, more ...string) *exec.Cmd {
	args := strings.Fields(strings.NewReplacer("TOPIC", s.topic, "GROUP", s.group).Replace(line))
	command := kafkatest.Command(s.t, append(args, more...)...)
	command.Env = append(command.Env, "KTRAWL_BROKERS="+s.Address())
	return command
}

func (s *scene) start(line string, more ...string) *run {
	s.t.Helper()
	return launch(s.t, s.command(line, more...))
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// put writes the words of a line to a partition.
func (s *scene) put(partition int32, values string) {
	s.t.Helper()
	var records []*kgo.Record
	for value := range strings.FieldsSeq(values) {
		records = append(records, &kgo.Record{Partition: partition, Value: []byte(value)})
	}
	s.Produce(s.t, s.topic, records...)
}

// numbers is the line "from from+1 ... to-1".
func numbers(from, to int) string {
	var words []string
	for n := from; n < to; n++ {
		words = append(words, strconv.Itoa(n))
	}
	return strings.Join(words, " ")
}

// trim deletes partition 0's records below an offset, as retention would.
func (s *scene) trim(offset int64) {
	s.t.Helper()
	deleted, err := s.Admin.DeleteRecords(s.t.Context(), s.offsets(offset))
	s.must(err)
	s.must(deleted.Error())
}

// addPartition adds the partition with this id, and writes a value to it.
func (s *scene) addPartition(id int32, value string) {
	s.t.Helper()
	_, err := s.Admin.UpdatePartitions(s.t.Context(), int(id)+1, s.topic)
	s.must(err)
	kafkatest.Eventually(s.t, "the new partition takes a record", func() bool {
		return s.Client(s.t).ProduceSync(s.t.Context(), &kgo.Record{Topic: s.topic, Partition: id, Value: []byte(value)}).FirstErr() == nil
	})
}

func (s *scene) offsets(byPartition ...int64) (offsets kadm.Offsets) {
	for id, at := range byPartition {
		offsets.Add(kadm.Offset{Topic: s.topic, Partition: int32(id), At: at, LeaderEpoch: -1})
	}
	return offsets
}

// commitAsApplication leaves offsets in the group as another program would.
func (s *scene) commitAsApplication(byPartition ...int64) {
	s.t.Helper()
	kafkatest.Eventually(s.t, "the commit", func() bool {
		return s.Admin.CommitAllOffsets(s.t.Context(), s.group, s.offsets(byPartition...)) == nil
	})
}

// committed lists the group's offsets by partition.
func (s *scene) committed() (byPartition []int64) {
	fetched, _ := s.Admin.FetchOffsets(s.t.Context(), s.group) // a group that does not exist has none
	for _, offset := range fetched.Sorted() {
		byPartition = append(byPartition, offset.At)
	}
	return byPartition
}

func (s *scene) expectCommitted(want ...int64) {
	s.t.Helper()
	if got := s.committed(); !slices.Equal(got, want) {
		s.t.Errorf("the group is at %v, want %v", got, want)
	}
}

// witnessCommitted is expectCommitted, confirmed on Apache Kafka by its own tool.
func (s *scene) witnessCommitted(want ...int64) {
	s.t.Helper()
	if s.expectCommitted(want...); s.Fake != nil {
		return
	}
	rows := s.toolRows()
	for id, offset := range want {
		if !strings.HasPrefix(rows[id], fmt.Sprintf("%d ", offset)) {
			s.t.Errorf("Kafka's tool shows %q for partition %d, want offset %d", rows[id], id, offset)
		}
	}
}

// toolRows is "CURRENT-OFFSET LOG-END-OFFSET LAG" for each partition, from Kafka's consumer-groups tool.
func (s *scene) toolRows() map[int]string {
	s.t.Helper()
	rows := map[int]string{}
	for line := range strings.Lines(s.tool("", kafkatest.ConsumerGroups, "--describe", "--group", s.group, "--timeout", "60000")) {
		if cells := strings.Fields(line); len(cells) >= 6 && cells[1] == s.topic {
			id, err := strconv.Atoi(cells[2])
			s.must(err)
			rows[id] = strings.Join(cells[3:6], " ")
		}
	}
	return rows
}

// javaSlots keeps starting JVMs from starving the tests that have deadlines.
var javaSlots = make(chan struct{}, 2)

func (s *scene) tool(stdin, class string, args ...string) string {
	s.t.Helper()
	javaSlots <- struct{}{}
	defer func() { <-javaSlots }()
	return s.Tool(s.t, stdin, class, args...)
}

// membership is the group's state and member count, such as "Stable 2".
func (s *scene) membership() string {
	described, _ := s.Admin.DescribeGroups(s.t.Context(), s.group) // a group that does not exist has no state
	return fmt.Sprintf("%s %d", described[s.group].State, len(described[s.group].Members))
}

func (s *scene) awaitMembership(want string) {
	s.t.Helper()
	kafkatest.Eventually(s.t, "a group that is "+want, func() bool { return s.membership() == want })
}

func (s *scene) expectMembership(want string) {
	s.t.Helper()
	if got := s.membership(); got != want {
		s.t.Errorf("the group is %q, want %q", got, want)
	}
}

// transaction writes the words of a line to partition 0, and returns what ends the transaction.
func (s *scene) transaction(values string) func(kgo.TransactionEndTry) {
	s.t.Helper()
	producer := s.Client(s.t, kgo.TransactionalID(kafkatest.Name("producer")), kgo.TransactionTimeout(5*time.Minute))
	s.must(producer.BeginTransaction())
	for value := range strings.FieldsSeq(values) {
		s.must(producer.ProduceSync(s.t.Context(), &kgo.Record{Topic: s.topic, Value: []byte(value)}).FirstErr())
	}
	return func(how kgo.TransactionEndTry) {
		s.t.Helper()
		s.must(producer.EndTransaction(s.t.Context(), how))
		kafkatest.Eventually(s.t, "the transaction's marker", func() bool {
			stable, err := s.Admin.ListCommittedOffsets(s.t.Context(), s.topic)
			ends, _ := s.Admin.ListEndOffsets(s.t.Context(), s.topic)
			return err == nil && stable[s.topic][0].Offset == ends[s.topic][0].Offset
		})
	}
}
