package broker

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/metadata"
)

// headStart is how long one bootstrap address has before the next is tried as well.
const headStart = 500 * time.Millisecond

var errNoBrokers = errors.New("no broker address was given")

// session is one kafka-go Transport. A Transport learns of brokers only when
// it polls and never logs in again, so a stale one is replaced whole.
type session struct {
	transport *kafka.Transport
	bootstrap net.Addr
	nodes     map[int32]string // the brokers that the transport can route to
	users     int
	retired   bool
}

// acquire returns the current session, opening one if need be. The caller must release it.
func (c *Client) acquire(ctx context.Context) (*session, error) {
	select {
	case c.opening <- struct{}{}:
		defer func() { <-c.opening }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	c.mutex.Lock()
	current, closed := c.session, c.closed
	if current != nil {
		current.users++
	}
	// Brokers met earlier keep the client going when the bootstrap ones are down.
	addresses := slices.AppendSeq(slices.Clone(c.config.Brokers), maps.Values(c.nodes))
	c.mutex.Unlock()
	if closed && current == nil {
		return nil, net.ErrClosed
	}
	if current != nil {
		return current, nil
	}
	slices.Sort(addresses)
	opened, err := c.openAny(ctx, slices.Compact(addresses))
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if opened.retired = c.closed; !c.closed {
		c.session, c.nodes = opened, opened.nodes
	}
	return opened, nil
}

// openAny opens a session on whichever address answers first. Each gets a
// head start on the next: left to the Transport, one broker that accepts and
// says nothing would hold up the requests to all the others.
func (c *Client) openAny(ctx context.Context, addresses []string) (*session, error) {
	type attempt struct {
		address string
		opened  *session
		err     error
	}
	rand.Shuffle(len(addresses), func(i, j int) { addresses[i], addresses[j] = addresses[j], addresses[i] })
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	attempts, decided := make(chan attempt), make(chan struct{})
	defer close(decided)
	try := func(address string) {
		opened, err := c.open(ctx, address)
		select {
		case attempts <- attempt{address, opened, err}:
		case <-decided:
			if err == nil {
				opened.transport.CloseIdleConnections()
			}
		}
	}
	failure := errNoBrokers
	for started, failed := 0, 0; failed < len(addresses); {
		if started < len(addresses) {
			go try(addresses[started])
			started++
		}
		select {
		case <-time.After(headStart):
		case a := <-attempts:
			if refused, ok := errors.AsType[*ConnectError](a.err); a.err == nil || ok && refused.Final && refused.Stage == StageLogin {
				return a.opened, a.err
			}
			if failed++; failed == 1 || a.address == c.config.Brokers[0] {
				failure = a.err
			}
		}
	}
	return nil, failure
}

func (c *Client) open(ctx context.Context, bootstrap string) (*session, error) {
	opened := &session{users: 1, bootstrap: kafka.TCP(bootstrap), nodes: map[int32]string{}}
	opened.transport = &kafka.Transport{
		Dial:           c.dial,
		DialTimeout:    silenceLimit,
		ClientID:       c.config.ClientID,
		SASL:           c.config.SASL,
		MetadataTopics: []string{}, // none: nil would poll every topic
		MetadataTTL:    time.Hour,
	}
	limited, cancel := context.WithTimeoutCause(ctx, silenceLimit, errSilent)
	defer cancel()
	started := time.Now()
	// The transport answers this from the poll that it makes on first use.
	reply, err := opened.transport.RoundTrip(limited, opened.bootstrap, &metadata.Request{})
	if err != nil {
		opened.transport.CloseIdleConnections()
		if limited.Err() != nil {
			err = context.Cause(limited)
		}
		return nil, c.diagnose(ctx, opened.bootstrap.String(), err)
	}
	for _, node := range reply.(*metadata.Response).Brokers {
		opened.nodes[node.NodeID] = address(node.Host, node.Port)
	}
	c.config.Log.Debug("connected", "bootstrap", opened.bootstrap.String(), "brokers", len(opened.nodes), "took", time.Since(started))
	return opened, nil
}

func (c *Client) release(used *session) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	used.users--
	used.closeIfUnused()
}

// retire makes later requests open a new session.
func (c *Client) retire(stale *session) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.session == stale {
		c.session = nil
	}
	stale.retired = true
	stale.closeIfUnused()
}

func (s *session) closeIfUnused() {
	if s.retired && s.users == 0 {
		s.transport.CloseIdleConnections()
	}
}

// route saves a connection and a login when the node is the bootstrap broker.
func (s *session) route(node int32) int32 {
	if s.nodes[node] == s.bootstrap.String() {
		return AnyNode
	}
	return node
}

func (s *session) address(node int32) string {
	if node == AnyNode {
		return s.bootstrap.String()
	}
	return s.nodes[node]
}

func address(host string, port int32) string {
	return net.JoinHostPort(host, strconv.Itoa(int(port)))
}
