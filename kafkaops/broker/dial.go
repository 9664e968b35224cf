package broker

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"io"
	"net"
	"time"
)

const (
	// dialLimit leaves time to try another bootstrap address.
	dialLimit = 4 * time.Second
	// silenceLimit is how long a broker may send nothing when an answer is due.
	silenceLimit = 15 * time.Second
	// handshakeLimit is below silenceLimit, so that a silent handshake is told as one.
	handshakeLimit = 12 * time.Second
	// largestGreeting bounds the first reply, which lists the broker's API versions.
	largestGreeting = 1 << 20
)

// dial connects to a bootstrap or advertised address.
func (c *Client) dial(ctx context.Context, network, named string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialLimit}
	raw, err := dialer.DialContext(ctx, network, c.mapped(named))
	if err != nil {
		return nil, c.diagnoseDial(named, err)
	}
	opened := &socket{Conn: raw, raw: raw, client: c, named: named}
	c.mutex.Lock()
	closed := c.closed
	c.sockets[opened] = struct{}{}
	c.mutex.Unlock()
	if closed {
		_ = opened.Close()
		return nil, net.ErrClosed
	}
	if c.config.TLS == nil {
		return opened, nil
	}
	settings := c.config.TLS.Clone()
	if settings.ServerName == "" {
		settings.ServerName, _, _ = net.SplitHostPort(named)
	}
	secured := tls.Client(raw, settings)
	ctx, cancel := context.WithTimeout(ctx, handshakeLimit)
	defer cancel()
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = opened.Close()
		return nil, c.diagnoseHandshake(named, err)
	}
	opened.Conn = secured
	return opened, nil
}

// mapped applies the broker map: a whole address first, then its host.
func (c *Client) mapped(named string) string {
	host, port, _ := net.SplitHostPort(named)
	for _, key := range []string{named, host} {
		replacement, found := c.config.BrokerMap[key]
		if !found {
			continue
		}
		if _, _, err := net.SplitHostPort(replacement); err == nil {
			return replacement
		}
		return net.JoinHostPort(replacement, port)
	}
	return named
}

// socket is a connection that the client can close at any time, and that
// checks the first reply before kafka-go allocates by the sizes in it.
type socket struct {
	net.Conn
	raw     net.Conn
	client  *Client
	named   string
	greeted bool
	refusal error // kept, because kafka-go reads on after an error
}

func (s *socket) Read(into []byte) (int, error) {
	if s.greeted {
		return s.Conn.Read(into)
	}
	if s.refusal != nil {
		return 0, s.refusal
	}
	n, err := io.ReadAtLeast(s.Conn, into, 4)
	if err != nil || binary.BigEndian.Uint32(into) > largestGreeting {
		s.refusal = s.client.diagnoseGreeting(s.named, into[:n], err)
		return 0, s.refusal
	}
	s.greeted = true
	return n, nil
}

// Close skips the TLS farewell, which would wait on a stalled peer.
func (s *socket) Close() error {
	s.client.mutex.Lock()
	delete(s.client.sockets, s)
	s.client.mutex.Unlock()
	return s.raw.Close()
}
