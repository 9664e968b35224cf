package broker

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	defaultAttempts = 3
	firstBackoff    = 100 * time.Millisecond
	longestBackoff  = 2 * time.Second
)

// AnyNode addresses a request to whichever broker answers.
const AnyNode = -1

// Client is a pool of connections to one cluster, and what is known of its
// layout. It connects on first use and is safe for concurrent use.
type Client struct {
	config    Config
	formatter *kmsg.RequestFormatter
	opening   chan struct{} // held while a session is being opened

	mutex     sync.Mutex
	closed    bool
	session   *session
	sockets   map[*socket]struct{}
	nodes     map[int32]string // advertised addresses
	leaders   map[Partition]leadership
	versions  map[int16]int16 // the newest version of each request that a broker offered
	clusterID string
	quickest  time.Duration // of all exchanges
}

// New prepares a client. It does no I/O.
func New(config Config) *Client {
	config.ClientID = cmp.Or(config.ClientID, "ktrawl")
	config.Attempts = cmp.Or(config.Attempts, defaultAttempts)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	return &Client{
		config:    config,
		formatter: kmsg.NewRequestFormatter(kmsg.FormatterClientID(config.ClientID)),
		opening:   make(chan struct{}, 1),
		sockets:   map[*socket]struct{}{},
		leaders:   map[Partition]leadership{},
	}
}

// Close ends every connection. Requests in flight fail.
func (c *Client) Close() {
	c.mutex.Lock()
	c.closed = true
	current, sockets := c.session, c.sockets
	c.sockets = map[*socket]struct{}{}
	c.mutex.Unlock()
	for open := range sockets {
		_ = open.Close() // nothing is left to flush
	}
	if current != nil {
		c.retire(current)
	}
}

// RoundTrip is the link's own delay: the least time that any answer has taken.
func (c *Client) RoundTrip() time.Duration {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.quickest
}

func (c *Client) clock(took time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.quickest = min(cmp.Or(c.quickest, took), took)
}

// Retry calls try until it succeeds, fails for good, or has used the
// configured attempts, with exponential backoff in between. If ctx ends
// first, the error carries the last failure as well.
func (c *Client) Retry(ctx context.Context, try func() error) error {
	var last error
	for attempt := 1; ; attempt++ {
		err := try()
		if err != nil && last != nil && ctx.Err() != nil {
			return &interruptedError{last, context.Cause(ctx)}
		}
		if err == nil || attempt >= c.config.Attempts || !Retriable(err) {
			return err
		}
		last = err
		c.config.Log.Debug("retrying", "attempt", attempt, "error", err)
		if err := Sleep(ctx, Backoff(attempt)); err != nil {
			return &interruptedError{last, err}
		}
	}
}

// interruptedError is a failure that there was no time left to retry.
type interruptedError struct{ failure, cause error }

func (e *interruptedError) Error() string { return e.failure.Error() }

func (e *interruptedError) Unwrap() []error {
	if errors.Is(e.cause, context.Canceled) {
		return []error{e.failure, e.cause}
	}
	return []error{e.failure}
}

// Retriable reports whether trying again could get past err.
func Retriable(err error) bool {
	if refusal, ok := errors.AsType[*kerr.Error](err); ok {
		return refusal.Retriable
	}
	if failure, ok := errors.AsType[*ConnectError](err); ok {
		return !failure.Final
	}
	_, lost := errors.AsType[*lostError](err)
	return lost && !errors.Is(err, net.ErrClosed)
}

// Backoff is how long to wait after so many failures in a row.
func Backoff(failures int) time.Duration {
	return min(firstBackoff<<min(failures-1, 8), longestBackoff)
}

// Sleep waits for the duration, or returns the cause of ctx ending.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
