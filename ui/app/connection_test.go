package app_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
	"github.com/ktrawl/ktrawl/ui/app"
)

func dialWithProfile(t *testing.T, flags config.Flags) app.Dial {
	variables := map[string]string{"KTRAWL_CONFIG": pki.File(t, `version: 1
default: prod
profiles:
  prod: {brokers: "never-dialled:9092", read_only: true, color: red, max_bytes: 1GiB, topics: {orders: {redact: $.card}}}
`)}
	return app.Dial{Flags: flags, Env: config.Environment{Getenv: func(name string) string { return variables[name] }}}
}

func TestConnectAppliesTheProfile(t *testing.T) {
	conn, err := app.Connect(t.Context(), dialWithProfile(t, config.Flags{}))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if conn.Name() != "prod" || !conn.ReadOnly() || conn.Color != "red" || !conn.Redacts(kafkaops.Query{Topics: []string{"orders"}}) {
		t.Errorf("got %s, read-only %v, colour %q", conn.Name(), conn.ReadOnly(), conn.Color)
	}
}

func TestConnectStartsTheDemo(t *testing.T) {
	conn, err := app.Connect(t.Context(), dialWithProfile(t, config.Flags{Demo: true}))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	topics, err := conn.TopicNames(t.Context())
	if conn.ReadOnly() || !slices.ContainsFunc(topics, func(t kafkaops.Topic) bool { return t.Name == "sensor-data" }) {
		t.Errorf("read-only %v, topics %v, error %v", conn.ReadOnly(), topics, err)
	}
}

func TestWrongConnectionFlagsAreARequestError(t *testing.T) {
	_, err := app.Connect(t.Context(), dialWithProfile(t, config.Flags{Brokers: []string{"a:b"}}))
	if _, ok := errors.AsType[*kafkaops.RequestError](err); !ok {
		t.Errorf("got %v", err)
	}
}
