// Package security_test connects the built program to secured clusters. Most
// tests use mocks and need only Go; TestApacheKafka starts a broker of its own.
package security_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

func TestMain(m *testing.M) { kafkatest.Main(m) }

const (
	event = `{"type":"ping","marker":"it-arrived"}`
	// unresolvable has an empty label, so resolvers refuse it without asking a server.
	unresolvable = "no..such.host:9092"
)

// client is one way to connect: flags, and variables written as NAME=value.
type client struct{ flags, variables []string }

func with(flags ...string) client { return client{flags: flags} }

func (c client) and(variables ...string) client {
	return client{c.flags, append(variables, c.variables...)}
}

func (c client) run(t *testing.T, args ...string) kafkatest.Result {
	t.Helper()
	command := kafkatest.Command(t, append(append([]string{args[0]}, c.flags...), args[1:]...)...)
	command.Env = append(append(command.Env, "AWS_EC2_METADATA_DISABLED=true"), c.variables...)
	return kafkatest.Run(t, command)
}

// reads checks that history finds the event.
func (c client) reads(t *testing.T, topic string) {
	t.Helper()
	expect(t, c.run(t, "history", topic), 0, "it-arrived")
}

// isTold checks that an ordinary command and doctor give one diagnosis.
func (c client) isTold(t *testing.T, topic string, words ...string) {
	t.Helper()
	expect(t, c.run(t, "history", topic), 1, words...)
	expect(t, c.run(t, "doctor", topic), 1, words...)
}

func expect(t *testing.T, result kafkatest.Result, code int, words ...string) {
	t.Helper()
	for _, word := range append(words, "") {
		if result.Code != code || !strings.Contains(result.Stdout+result.Stderr, word) {
			t.Fatalf("want exit %d and %q, got %s", code, word, result)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// closedPort returns a loopback address that was ours a moment ago.
func closedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return listener.Addr().String()
}

func jaas(module string, options ...string) string {
	return fmt.Sprintf("sasl.jaas.config=org.apache.kafka.common.security.%s required %s;", module, strings.Join(options, " \\\n  "))
}
