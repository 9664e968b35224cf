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
	SchemaByID(ctx context.Context, id int) (sr.Schema, error)
	SchemaByGUID(ctx context.Context, guid string) (sr.SubjectSchema, error)
	SchemaByVersion(ctx context.Context, subject string, version int) (sr.SubjectSchema, error)
	Subjects(ctx context.Context) ([]string, error)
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
	api      api
	address  string // without any login
	attempts int
	log      *slog.Logger
}

// New checks the address. It does not use the network.
func New(config Config) (*Client, error) {
	var urls, shown []string
	for text := range strings.SplitSeq(config.URL, ",") {
		if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
			text = "http://" + text
		}
		parsed, err := url.Parse(text)
		if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			// The text is not quoted, as it may hold a password.
			return nil, errors.New("--registry: want an address such as https://registry.example.com:8081")
		}
		urls = append(urls, parsed.String())
		parsed.User = nil
		shown = append(shown, parsed.String())
	}
	client, err := sr.NewClient(sr.URLs(urls...), sr.HTTPClient(cmp.Or(config.HTTP, &http.Client{})), sr.UserAgent("ktrawl"))
	return &Client{
		api: client, address: strings.Join(shown, ","), attempts: cmp.Or(max(config.Attempts, 0), defaultAttempts),
		log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
	}, err
}

// Ping checks that the registry answers and accepts the login.
func (c *Client) Ping(ctx context.Context) error {
	return c.retry(ctx, "subjects", c.listSubjects)
}

func (c *Client) listSubjects(ctx context.Context) error {
	_, err := c.api.Subjects(sr.WithParams(ctx, sr.Limit(1)))
	return err
}

// lookUp runs a request for one thing, which may not exist.
func (c *Client) lookUp(ctx context.Context, what string, request func(context.Context) error) error {
	err := c.retry(ctx, what, request)
	response, answered := errors.AsType[*sr.ResponseError](err)
	if !answered || response.StatusCode != http.StatusNotFound {
		return err
	}
	// Without one of the API's own codes, the address itself may be wrong.
	if response.ErrorCode/100 != http.StatusNotFound {
		if err := c.Ping(ctx); err != nil {
			return err
		}
	}
	return &NotFoundError{What: what}
}

func (c *Client) retry(ctx context.Context, what string, request func(context.Context) error) error {
	var failure *UnavailableError
	for attempt := 1; ; attempt++ {
		started := time.Now()
		limited, cancel := context.WithTimeout(ctx, requestTimeout*time.Duration(1+strings.Count(c.address, ",")))
		err := request(limited)
		cancel()
		if err == nil {
			c.log.Debug("registry", "get", what, "took", time.Since(started))
			return nil
		}
		if ctx.Err() != nil {
			break
		}
		failure = c.explain(err)
		c.log.Debug("registry", "get", what, "attempt", attempt, "error", failure.Error())
		if attempt >= c.attempts || !failure.transient || broker.Sleep(ctx, broker.Backoff(attempt)) != nil {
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
