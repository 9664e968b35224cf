package registry

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/sr"
)

// serve answers each path with its JSON, and any other as a registry does.
func serve(t *testing.T, replies map[string]string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, found := replies[r.URL.Path]
		if !found {
			w.WriteHeader(http.StatusNotFound)
			body = `{"error_code":40403}`
		}
		_, _ = w.Write([]byte(body))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func connect(t *testing.T, address string) *Client {
	t.Helper()
	client, err := New(Config{URL: address, Attempts: 1})
	if err != nil {
		t.Fatal(err)
	}
	client.timeout = time.Hour
	return client
}

// broken is a server that fails every request, and counts them.
type broken struct {
	err      error
	requests int
}

func (b *broken) Do(context.Context, string, string, any, any) error {
	b.requests++
	return b.err
}

func TestTheNextAddressTakesOver(t *testing.T) {
	address := serve(t, map[string]string{"/schemas/ids/1": `{"schema":"\"int\""}`})
	for _, c := range []struct {
		err       error
		takesOver bool
	}{
		{context.DeadlineExceeded, true},
		{errors.New("connection refused"), true},
		{&sr.ResponseError{StatusCode: http.StatusServiceUnavailable}, true},
		{&sr.ResponseError{StatusCode: http.StatusUnauthorized}, false},
	} {
		client, first := connect(t, address+", "+address+"/"), &broken{err: c.err}
		client.servers[0] = first
		if _, err := client.ByID(t.Context(), 1); (err == nil) != c.takesOver {
			t.Errorf("after %#v: %v", c.err, err)
		}
		if _, err := client.ByID(t.Context(), 1); c.takesOver && (err != nil || first.requests != 1) {
			t.Errorf("after %#v: %v, with %d requests to the first address", c.err, err, first.requests)
		}
	}
}

func TestEachAttemptTriesEveryAddress(t *testing.T) {
	client := connect(t, "http://a.invalid,http://b.invalid")
	a, b := &broken{err: context.DeadlineExceeded}, &broken{err: context.DeadlineExceeded}
	client.servers, client.attempts = []api{a, b}, 2
	if err := client.Ping(t.Context()); err == nil || a.requests != 2 || b.requests != 2 {
		t.Errorf("%v after %d and %d requests", err, a.requests, b.requests)
	}
}

func TestReferencesStayInTheirContext(t *testing.T) {
	client := connect(t, serve(t, map[string]string{
		"/subjects/:.eu:top/versions/latest": `{"subject":":.eu:top","schema":"top","references":[
			{"name":"a","subject":"leaf","version":1},{"name":"b","subject":":.us:mid","version":-1}]}`,
		"/subjects/:.us:mid/versions/latest": `{"subject":":.us:mid","schema":"mid","references":[{"name":"c","subject":"leaf","version":1}]}`,
		"/subjects/leaf/versions/1":          `{"schema":"default"}`,
		"/subjects/:.eu:leaf/versions/1":     `{"schema":"eu"}`,
		"/subjects/:.us:leaf/versions/1":     `{"schema":"us"}`,
	}))
	d, err := client.BySubject(t.Context(), ":.eu:top", 0)
	if err != nil || !slices.Equal(d.References, []Reference{{"a", "eu"}, {"c", "us"}, {"b", "mid"}}) {
		t.Errorf("%+v, %v", d, err)
	}
}

func TestSearchGivesOnlyIDsOfItsOwnContext(t *testing.T) {
	const linked = `{"subject":":.eu:orders-value","version":1,"id":1,"schema":"wanted"}`
	address := serve(t, map[string]string{
		"/subjects": `[":.eu:orders-value"]`,
		"/subjects/:.eu:orders-value/versions/latest": linked,
		"/schemas/ids/1": `{"schema":"another"}`,

		"/contexts/.eu/subjects":                                   `[":.eu:orders-value"]`,
		"/contexts/.eu/subjects/:.eu:orders-value/versions/latest": linked,
		"/contexts/.eu/schemas/ids/1":                              `{"schema":"wanted"}`,
	})
	for _, path := range []string{"", "/contexts/.eu/"} {
		ids, err := connect(t, address+path).Search(t.Context(), "orders-", (&Definition{Text: "wanted"}).Digest())
		if err != nil || slices.Equal(ids, []int{1}) != strings.Contains(path, "eu") {
			t.Errorf("at %q: %v, %v", path, ids, err)
		}
	}
}
