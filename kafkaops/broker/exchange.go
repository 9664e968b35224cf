package broker

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// largestReply is above any reply that a request of ours can cause.
const largestReply = 1 << 30

// exchange is requests to one broker, written together so that they cost one
// round trip. The Transport supplies the connection, the login and the
// versions; kmsg encodes, because it leaves record batches as they came.
// A request whose version is already set keeps it.
type exchange struct {
	requests []kmsg.Request
	hold     time.Duration         // how long the broker may hold an answer back
	buffer   func(size int) []byte // nil allocates

	ctx        context.Context
	node       int32
	formatter  *kmsg.RequestFormatter
	connecting *time.Timer
	connected  atomic.Bool
	responses  []kmsg.Response
}

// lostError is a connection that broke or went silent after it was ready.
type lostError struct {
	address string
	err     error
}

func (e *lostError) Error() string {
	return fmt.Sprintf("lost the connection to %s: %s", e.address, rootCause(e.err))
}

func (e *lostError) Unwrap() error { return e.err }

// Call sends one request to a node, once. hold is how long the broker may
// take on purpose, as it does for a join.
func Call[R kmsg.Response](ctx context.Context, c *Client, node int32, request kmsg.Request, hold time.Duration) (R, error) {
	responses, err := c.run(ctx, node, &exchange{requests: []kmsg.Request{request}, hold: hold})
	if err != nil {
		var none R
		return none, err
	}
	return responses[0].(R), nil
}

// CallEach sends many small requests to a node, once, in few round trips.
func CallEach[R kmsg.Response](ctx context.Context, c *Client, node int32, requests []kmsg.Request) ([]R, error) {
	var replies []R
	// So many fit the socket's buffers, which matters as nothing is read until all are written.
	for some := range slices.Chunk(requests, 200) {
		responses, err := c.run(ctx, node, &exchange{requests: some})
		if err != nil {
			return nil, err
		}
		for _, response := range responses {
			replies = append(replies, response.(R))
		}
	}
	return replies, nil
}

func (c *Client) run(ctx context.Context, node int32, e *exchange) ([]kmsg.Response, error) {
	current, err := c.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer c.release(current)
	limited, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	e.ctx, e.node, e.formatter = ctx, current.route(node), c.formatter
	e.connecting = time.AfterFunc(silenceLimit, func() { cancel(errSilent) })
	defer e.connecting.Stop()

	started := time.Now()
	_, err = current.transport.RoundTrip(limited, current.bootstrap, e)
	c.config.Log.Debug("request", "api", kmsg.NameForKey(e.requests[0].Key()), "broker", current.address(node), "took", time.Since(started), "error", err)
	switch {
	case err == nil:
		c.clock(time.Since(started))
		return e.responses, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case e.connected.Load() || errors.Is(err, kafka.BrokerNotAvailable):
		c.retire(current) // its other connections are likely as stale
		return nil, &lostError{current.address(node), err}
	case limited.Err() != nil:
		err = errSilent
	}
	if e.node == AnyNode {
		c.retire(current)
	}
	return nil, c.diagnose(ctx, current.address(node), err)
}

func (e *exchange) ApiKey() protocol.ApiKey { return protocol.ApiKey(e.requests[0].Key()) } //nolint:revive // kafka-go's name

func (e *exchange) Broker(protocol.Cluster) (protocol.Broker, error) {
	return protocol.Broker{ID: e.node}, nil
}

// Required runs once the connection is ready, with its negotiated versions.
func (e *exchange) Required(versions map[protocol.ApiKey]int16) bool {
	e.connecting.Stop()
	e.connected.Store(true)
	e.responses = make([]kmsg.Response, len(e.requests))
	for i, request := range e.requests {
		if request.GetVersion() == 0 {
			request.SetVersion(versions[protocol.ApiKey(request.Key())])
		}
		e.responses[i] = request.ResponseKind()
	}
	return true
}

func (e *exchange) RawExchange(stream io.ReadWriter) (protocol.Message, error) {
	conn := stream.(net.Conn)
	// Closing is the only way to interrupt a read.
	stop := context.AfterFunc(e.ctx, func() { _ = conn.Close() })
	err := e.converse(conn)
	if !stop() {
		return nil, net.ErrClosed
	}
	return e, errors.Join(err, conn.SetDeadline(time.Time{}))
}

func (e *exchange) converse(conn net.Conn) error {
	var frames net.Buffers
	for i, request := range e.requests {
		frames = append(frames, e.formatter.AppendRequest(nil, request, int32(i)))
	}
	if err := conn.SetWriteDeadline(time.Now().Add(silenceLimit + e.hold)); err != nil {
		return err
	}
	if _, err := frames.WriteTo(conn); err != nil {
		return err
	}
	for i, response := range e.responses {
		if err := e.read(patientReader{conn, silenceLimit + e.hold}, int32(i), response); err != nil {
			return err
		}
	}
	return nil
}

func (e *exchange) read(from io.Reader, correlation int32, response kmsg.Response) error {
	var head [8]byte
	if _, err := io.ReadFull(from, head[:]); err != nil {
		return err
	}
	size := int(binary.BigEndian.Uint32(head[:])) - 4
	if size < 0 || size > largestReply || int32(binary.BigEndian.Uint32(head[4:])) != correlation {
		return errors.New("the reply does not answer the request")
	}
	var body []byte
	if e.buffer != nil {
		body = e.buffer(size)
	} else {
		body = make([]byte, size)
	}
	if _, err := io.ReadFull(from, body); err != nil {
		return err
	}
	reader := kbin.Reader{Src: body}
	if response.IsFlexible() && response.Key() != kmsg.ApiVersions.Int16() {
		kmsg.SkipTags(&reader)
	}
	return response.ReadFrom(reader.Src)
}

// patientReader times out on silence, not on a long reply over a slow link.
type patientReader struct {
	conn  net.Conn
	limit time.Duration
}

func (r patientReader) Read(into []byte) (int, error) {
	if err := r.conn.SetReadDeadline(time.Now().Add(r.limit)); err != nil {
		return 0, err
	}
	return r.conn.Read(into)
}
