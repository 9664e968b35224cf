// Package registry fetches schemas, with their references, from a registry
// that speaks Confluent's API.
package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

const (
	defaultAttempts = 3
	requestTimeout  = 5 * time.Second
)

// api is all that is asked of the client library.
type api interface {
	Do(ctx context.Context, method, path string, body, into any) error
}

// Config says how to reach a registry.
type Config struct {
	URL      string       // or several, separated by commas
	HTTP     *http.Client // carries the login and TLS settings; may be nil
	Attempts int
	Log      *slog.Logger
}

// Client reads from a registry, and never changes it.
type Client struct {
	servers  []api        // one for each address
	current  atomic.Int32 // the server to ask first
	timeout  time.Duration
	address  string // without any login
	attempts int
	log      *slog.Logger
}

// New checks the address. It does not use the network.
func New(config Config) (*Client, error) {
	var servers []api
	var shown []string
	for text := range strings.SplitSeq(config.URL, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "http://" + text
		}
		parsed, err := url.Parse(text)
		if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			// The text is not quoted, as it may hold a password.
			return nil, errors.New("--registry: want an address such as https://registry.example.com:8081")
		}
		// Given several addresses, the library would stay with one that is silent or failing.
		server, err := sr.NewClient(sr.URLs(parsed.String()), sr.HTTPClient(cmp.Or(config.HTTP, &http.Client{})), sr.UserAgent("ktrawl"))
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
		parsed.User = nil
		shown = append(shown, parsed.String())
	}
	return &Client{
		servers: servers, timeout: requestTimeout, address: strings.Join(shown, ","),
		attempts: cmp.Or(max(config.Attempts, 0), defaultAttempts), log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
	}, nil
}

// Ping checks that the registry answers and accepts the login.
func (c *Client) Ping(ctx context.Context) error {
	_, err := c.subjects(sr.WithParams(ctx, sr.Limit(1)))
	return err
}

func (c *Client) subjects(ctx context.Context) (subjects []string, err error) {
	err = c.retry(ctx, "subjects", func(ctx context.Context, server api) error {
		return server.Do(ctx, http.MethodGet, "/subjects", nil, &subjects)
	})
	return subjects, err
}

// lookUp asks for one schema, which may not exist.
func (c *Client) lookUp(ctx context.Context, what, path string) (found reply, _ error) {
	err := c.retry(ctx, what, func(ctx context.Context, server api) error {
		found = reply{}
		err := server.Do(ctx, http.MethodGet, path, nil, &found)
		if err == nil && found.Schema == nil {
			return errNoSchema
		}
		return err
	})
	response, answered := errors.AsType[*sr.ResponseError](err)
	if !answered || response.StatusCode != http.StatusNotFound {
		return found, err
	}
	// Without one of the API's own codes, the address itself may be wrong.
	if response.ErrorCode/100 != http.StatusNotFound {
		if err := c.Ping(ctx); err != nil {
			return reply{}, err
		}
	}
	return reply{}, &NotFoundError{What: what}
}

// retry gives each address a turn in each attempt, and remembers the one that answers.
func (c *Client) retry(ctx context.Context, what string, request func(context.Context, api) error) error {
	var failure *UnavailableError
	first := int(c.current.Load())
	for turn := 0; ; turn++ {
		attempt, at := 1+turn/len(c.servers), (first+turn)%len(c.servers)
		started := time.Now()
		limited, cancel := context.WithTimeout(ctx, c.timeout)
		err := request(limited, c.servers[at])
		cancel()
		if err == nil {
			c.current.Store(int32(at))
			c.log.Debug("registry", "get", what, "took", time.Since(started))
			return nil
		}
		if ctx.Err() != nil {
			break
		}
		failure = c.explain(err)
		c.log.Debug("registry", "get", what, "attempt", attempt, "error", failure.Error())
		if _, answered := errors.AsType[*sr.ResponseError](err); answered && !failure.transient {
			c.current.Store(int32(at))
			return failure
		}
		lastAddress := (turn+1)%len(c.servers) == 0
		if lastAddress && (attempt >= c.attempts || !failure.transient || broker.Sleep(ctx, broker.Backoff(attempt)) != nil) {
			return failure
		}
	}
	if failure != nil {
		return failure
	}
	return c.Interrupted(ctx)
}

// Interrupted is the error for a wait on the registry that ctx ended.
func (c *Client) Interrupted(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) || errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return c.Late()
	}
	return fmt.Errorf("stopped while asking the schema registry: %w", ctx.Err())
}

// Late is the error for a request that is still unanswered at a deadline.
func (c *Client) Late() error {
	return &UnavailableError{address: c.address, problem: "did not answer before the deadline"}
}
