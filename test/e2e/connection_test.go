//go:build unix

package e2e_test

import (
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// proxy stands between ktrawl and each broker, to cut or silence its connections.
type proxy struct {
	flags  string
	silent atomic.Bool
	mutex  sync.Mutex
	open   []net.Conn
}

func (s *scene) newProxy() *proxy {
	p := &proxy{}
	s.t.Cleanup(p.cut)
	for _, address := range s.Brokers {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		s.must(err)
		s.t.Cleanup(func() { listener.Close() })
		p.flags += fmt.Sprintf(" --broker-map %s=%s", address, listener.Addr())
		go p.serve(listener, address)
	}
	return p
}

func (p *proxy) serve(listener net.Listener, address string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		broker, err := net.Dial("tcp", address)
		if err != nil {
			client.Close()
			continue
		}
		p.mutex.Lock()
		p.open = append(p.open, client, broker)
		p.mutex.Unlock()
		go p.relay(broker, client)
		go p.relay(client, broker)
	}
}

func (p *proxy) relay(to io.WriteCloser, from io.Reader) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if !p.silent.Load() {
			_, _ = to.Write(buffer[:n]) // the other direction notices a closed connection
		}
		if err != nil {
			return
		}
	}
}

// cut closes every connection, and lets new ones speak.
func (p *proxy) cut() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, conn := range p.open {
		conn.Close()
	}
	p.open = nil
	p.silent.Store(false)
}

// refusingAddress is a port that the test holds without listening, so nothing else can answer on it.
func refusingAddress(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { syscall.Close(socket) })
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	bound, err := syscall.Getsockname(socket)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("127.0.0.1:%d", bound.(*syscall.SockaddrInet4).Port)
}

func TestAMatchProducedWhileTheConnectionIsDownIsFound(t *testing.T) {
	s := newScene(t, 1)
	p := s.newProxy()
	waiting := s.start("wait TOPIC --grep hit -o raw" + p.flags).await("waiting")
	p.silent.Store(true)
	s.put(0, "miss hit")
	p.cut()
	waiting.exits(0).prints("hit").says("examined 2 records")
}

func TestAMemberOutlivesACutConnection(t *testing.T) {
	s := newScene(t, 1)
	p := s.newProxy()
	s.put(0, "m0")
	member := s.start(nextBatch + endlessSession + " -n 2 --from-beginning" + p.flags).await("m0")
	p.silent.Store(true)
	s.put(0, "m1")
	p.cut()
	member.exits(0).prints("m0 m1")
	s.expectCommitted(2)
	s.expectMembership("Empty 0")
}

func TestASilentBrokerIsNotATimeout(t *testing.T) {
	s := newScene(t, 1)
	p, trigger := s.newProxy(), newGate(t)
	waiting := s.start("wait TOPIC --timeout 4"+p.flags, trigger.command()...).await("holding")
	p.silent.Store(true)
	trigger.open(t)
	waiting.exits(1).prints("").says("cannot tell")
	for _, command := range []string{"wait", "batch"} {
		s.start(command + " TOPIC --timeout 1" + p.flags).exits(1).prints("")
	}
}

func TestConnectingIsTriedThreeTimesInsideTheDeadline(t *testing.T) {
	s, down := newScene(t, 1), refusingAddress(t)
	for _, command := range []string{"wait", "batch"} {
		failed := s.start(command + " TOPIC --debug -b " + down).exits(1).says(down)
		if retries := strings.Count(failed.stderr(), "retrying"); retries != 2 {
			t.Errorf("%d retries: %s", retries, failed)
		}
		// Without the deadline, these attempts would take longer than the test's patience.
		s.start(command + " TOPIC --retries 100 --timeout 1 -b " + down).exits(1).says(down)
	}
	s.put(0, "a")
	s.start("wait TOPIC --from-beginning -o raw -b " + down + "," + s.Address()).exits(0).prints("a")
}

func TestGroupsWorkOnOldRequestVersions(t *testing.T) {
	t.Parallel()
	versions := kversion.V1_0_0() // Fetch v6, and joins with no member id step
	s := sceneOn(t, kafkatest.StartFake(t, kfake.MaxVersions(versions)), 1)
	s.put(0, "a b c")
	s.start(nextBatch + " -n 1 --from-beginning").exits(0).prints("a")
	s.start(nextMatch).exits(0).prints("b")
	if got := s.describeGroup("groups"); got.Lag != 1 || got.Members != 0 {
		t.Errorf("%+v", got)
	}
}
