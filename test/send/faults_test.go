package send_test

import (
	"context"
	"io"
	"net"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/kafkaops/produce"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// manyLines fills several rounds.
const manyLines = 40_000

func only(key kmsg.Key) []kmsg.Key { return []kmsg.Key{key} }

func sendKeyed(topic string, more ...string) []string {
	return append([]string{"send", topic, "--key-separator", ":"}, more...)
}

// after matches every request but the first few.
func after(skipped int32) func(kmsg.Request) bool {
	var seen atomic.Int32
	return func(kmsg.Request) bool { return seen.Add(1) > skipped }
}

// onProduce calls do with the number of each produce request, before the broker takes it.
func (s *shell) onProduce(do func(number int)) {
	number := 0
	s.Fake.ControlKey(kmsg.Produce.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		number++
		do(number)
		return nil, nil, false
	})
}

// cutter closes a connection in place of its next reply.
type cutter struct {
	net.Listener
	armed atomic.Bool
}

type cutConn struct {
	net.Conn
	by *cutter
}

func (c *cutter) Accept() (net.Conn, error) {
	conn, err := c.Listener.Accept()
	return cutConn{conn, c}, err
}

func (c cutConn) Write(reply []byte) (int, error) {
	if c.by.armed.Swap(false) {
		c.Close()
	}
	return c.Conn.Write(reply)
}

func startWithCutter(t *testing.T) (*shell, *cutter) {
	cut := new(cutter)
	return newShell(t, kafkatest.StartFake(t, kfake.NumBrokers(1), kfake.ListenFn(func(network, address string) (_ net.Listener, err error) {
		cut.Listener, err = net.Listen(network, address)
		return cut, err
	}))), cut
}

// checkFates holds a failure's report against the topic, and returns its lists.
func (s *shell) checkFates(topic string, failed result, total int) map[string]produce.Lines {
	s.t.Helper()
	fates, stored := map[string]produce.Lines{}, s.storedLines(topic)
	for _, found := range regexp.MustCompile(`(?m)^([a-z ]+): lines (\S+)`).FindAllStringSubmatch(failed.Stderr, -1) {
		var err error
		if fates[found[1]], err = produce.ParseLines(found[2]); err != nil {
			s.t.Fatal(err)
		}
	}
	for line := 1; line <= total; line++ {
		var said []string
		for fate, lines := range fates {
			if lines.Has(line) {
				said = append(said, fate)
			}
		}
		if len(said) != 1 || said[0] != "unknown" && (said[0] == "written") != stored[line] {
			s.t.Fatalf("line %d is reported as %q; in the topic: %v\n%.500s", line, said, stored[line], failed)
		}
	}
	return fates
}

func TestLostRepliesCauseNoDuplicates(t *testing.T) {
	s, cut := startWithCutter(t)
	topic := s.Topic(t, 4)
	s.onProduce(func(number int) { cut.armed.Store(number == 1 || number == 3) })
	s.pipe(numbered(manyLines, 5), sendKeyed(topic)...).want(0)
	s.holdsLines(topic, manyLines)
}

func TestPassingFaultsAreRiddenOut(t *testing.T) {
	for _, code := range []*kerr.Error{kerr.RequestTimedOut, kerr.NotEnoughReplicasAfterAppend, kerr.NotEnoughReplicas, kerr.NotLeaderForPartition, kerr.UnknownProducerID} {
		t.Run(code.Message, func(t *testing.T) {
			s := newShell(t, kafkatest.StartFake(t))
			topic := s.Topic(t, 4)
			s.Fake.Fault(kfake.Fault{Keys: only(kmsg.InitProducerID), Err: kerr.CoordinatorLoadInProgress, TopLevel: true})
			fault := s.Fake.Fault(kfake.Fault{Keys: only(kmsg.Produce), Partitions: []int32{1}, Err: code, Count: 2})
			s.pipe(numbered(manyLines, 5), sendKeyed(topic)...).want(0)
			if s.holdsLines(topic, manyLines); fault.Hits() != 2 {
				t.Errorf("the fault was met %d times", fault.Hits())
			}
		})
	}
}

// readerFunc runs when the input gets that far.
type readerFunc func()

func (f readerFunc) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}

func TestLeadersMoveHalfway(t *testing.T) {
	s := newShell(t, kafkatest.StartFake(t, kfake.NumBrokers(3)))
	topic, text := s.Topic(t, 4), numbered(2*manyLines, 5)
	move := readerFunc(func() {
		for partition := range int32(4) {
			if err := s.Fake.MoveTopicPartition(topic, partition, (s.Fake.LeaderFor(topic, partition)+1)%3); err != nil {
				t.Error(err)
			}
		}
	})
	s.runContext(t.Context(), io.MultiReader(strings.NewReader(text[:len(text)/2]), move, strings.NewReader(text[len(text)/2:])), sendKeyed(topic)...).want(0)
	newShell(t, kafkatest.Attach(t, s.Brokers)).holdsLines(topic, 2*manyLines)
}

func TestFailureHalfwayCanBeResumed(t *testing.T) {
	for code, says := range map[*kerr.Error]string{kerr.TopicAuthorizationFailed: "Write right", kerr.NotEnoughReplicas: "min.insync.replicas"} {
		s := newShell(t, kafkatest.StartFake(t, kfake.NumBrokers(1)))
		topic := s.Topic(t, 4)
		send := sendKeyed(topic, "--file", s.file(numbered(manyLines, 5)), "--timeout", "200ms")
		fault := s.Fake.Fault(kfake.Fault{Keys: only(kmsg.Produce), Partitions: []int32{1}, Err: code, Count: -1, When: after(1)})
		fates := s.checkFates(topic, s.run(send...).want(1, "partition 1", says), manyLines)
		if len(fates["written"]) == 0 || len(fates["unknown"]) > 0 {
			t.Fatalf("%s left the fates %.300v", code.Message, fates)
		}
		fault.Remove()
		s.run(append(send, "--lines", fates["not written"].String())...).want(0)
		s.holdsLines(topic, manyLines)
	}
}

func TestUnacknowledgedLinesAreUnknown(t *testing.T) {
	s := newShell(t, kafkatest.StartFake(t, kfake.NumBrokers(1)))
	topic := s.Topic(t, 4)
	s.Fake.Fault(kfake.Fault{Keys: only(kmsg.Produce), Partitions: []int32{2}, Err: kerr.RequestTimedOut, Count: -1, When: after(1)})
	s.checkFates(topic, s.pipe(numbered(manyLines, 5), sendKeyed(topic, "--timeout", "200ms")...).want(1, "\nunknown: lines"), manyLines)
}

func TestWithoutProducerIDNothingIsRepeated(t *testing.T) {
	s, cut := startWithCutter(t)
	s.Fake.Fault(kfake.Fault{Keys: only(kmsg.InitProducerID), Err: kerr.ClusterAuthorizationFailed, TopLevel: true, Count: -1})
	smooth, broken := s.Topic(t, 2), s.Topic(t, 2)
	s.pipe(numbered(manyLines, 5), sendKeyed(smooth)...).want(0, "no producer id")
	s.holdsLines(smooth, manyLines)
	s.onProduce(func(number int) { cut.armed.Store(number == 2) })
	s.checkFates(broken, s.pipe(numbered(manyLines, 5), sendKeyed(broken)...).want(1, "lost the connection", "\nunknown: lines"), manyLines)
}

func TestBatchesSplitToAHiddenLimit(t *testing.T) {
	s := newShell(t, kafkatest.StartFake(t))
	topic := s.Topic(t, 1, "max.message.bytes=20000")
	s.Fake.Fault(kfake.Fault{Keys: only(kmsg.DescribeConfigs), Err: kerr.TopicAuthorizationFailed, Count: -1})
	text := numbered(2000, 100) + "k:2001 " + strings.Repeat("x", 30000) + "\nk:2002\n"
	s.checkFates(topic, s.pipe(text, sendKeyed(topic)...).want(1, "line 2001: the message is larger", "written: lines 1-2000 "), 2002)
}

func TestInterruptSaysWhatWasWritten(t *testing.T) {
	s := newShell(t, kafkatest.StartFake(t, kfake.NumBrokers(1)))
	topic := s.Topic(t, 4)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s.onProduce(func(number int) {
		if number == 2 {
			interrupt()
		}
	})
	stuck, _ := io.Pipe()
	defer stuck.Close()
	stdin := io.MultiReader(strings.NewReader(numbered(manyLines, 5)), stuck)
	s.checkFates(topic, s.runContext(ctx, stdin, sendKeyed(topic)...).want(130, "interrupted", "not written: lines"), manyLines)
}
