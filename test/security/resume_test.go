package security_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// runningWait is `ktrawl wait --debug` in the background.
type runningWait struct {
	ended  context.Context // its cause is context.Canceled after exit 0
	stdout bytes.Buffer

	mutex  sync.Mutex
	stderr strings.Builder
}

func (c client) startWait(t *testing.T, topic string, flags ...string) *runningWait {
	command := kafkatest.Command(t, append(append([]string{"wait", topic, "--timeout", "80s", "--debug"}, flags...), c.flags...)...)
	ended, end := context.WithCancelCause(context.Background())
	w := &runningWait{ended: ended}
	command.Stdout, command.Stderr = &w.stdout, w
	go func() { end(command.Run()) }()
	w.untilLogged(t, "waiting", 1)
	return w
}

func (w *runningWait) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.stderr.Write(data)
}

func (w *runningWait) untilLogged(t *testing.T, text string, times int) {
	t.Helper()
	kafkatest.Eventually(t, "wait to log "+text, func() bool {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		return w.ended.Err() != nil || strings.Count(w.stderr.String(), text) >= times
	})
}

func (w *runningWait) findsTheEventOnce(t *testing.T) {
	t.Helper()
	<-w.ended.Done()
	if err := context.Cause(w.ended); !errors.Is(err, context.Canceled) || strings.Count(w.stdout.String(), "it-arrived") != 1 {
		t.Errorf("%v\n%s%s", err, &w.stdout, &w.stderr)
	}
}

func TestWaitResumesWhenTheMatchComesDuringAFault(t *testing.T) {
	for _, fault := range []string{"cut", "leader moved"} {
		t.Run(fault, func(t *testing.T) {
			cluster, topic := startFake(t, `{"type":"old"}`, nil)
			// Every fetch is cut until the match is in the log.
			produced := make(chan struct{})
			cluster.Fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
				select {
				case <-produced:
					return nil, nil, false
				default:
					cluster.Fake.KeepControl()
					return nil, errors.New("cut"), true
				}
			})
			wait := with("-b", cluster.Address()).startWait(t, topic)
			wait.untilLogged(t, "api=Fetch", 1)
			if fault == "leader moved" {
				check(t, cluster.Fake.MoveTopicPartition(topic, 0, (cluster.Fake.LeaderFor(topic, 0)+1)%3))
			}
			cluster.ProduceValues(t, topic, event)
			close(produced)
			wait.findsTheEventOnce(t)
		})
	}
}

func TestMistypedTopicIsNotCreated(t *testing.T) {
	cluster, name := kafkatest.Start(t), kafkatest.Name("mistyped")
	for _, args := range [][]string{{"history"}, {"wait"}, {"batch", "--group", name}, {"doctor"}} {
		expect(t, cluster.Ktrawl(t, append(args, name)...), 1, "no topic")
	}
	topics, err := cluster.Admin.ListTopics(t.Context())
	if check(t, err); topics.Has(name) {
		t.Error("the topic was created")
	}
}
