package message_test

import (
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

func orders(t *testing.T) *uitest.Cluster {
	cluster := uitest.NewCluster(t, "orders")
	cluster.ProduceRecords(
		&kgo.Record{Topic: "orders", Value: []byte(`{"type":"order","id":1,"card":"4111-secret","buyer":{"name":"Ann","vip":true},"gone":0}`)},
		&kgo.Record{Topic: "orders", Value: []byte("a\xff\xfe\x00")},
		&kgo.Record{Topic: "orders", Key: []byte("o-2"), Headers: []kgo.RecordHeader{{Key: "retry", Value: []byte("1")}, {Key: "retry"}, {Key: "n", Value: []byte{0, 42}}},
			Value: []byte(`{"type":"order","id":9007199254740993,"card":"4111-secret","buyer":{"name":"Bob","vip":true},"note":"ask Bob"}`)})
	return cluster
}

func viewer(s *uitest.Session) *uitest.Session {
	s.WaitFor("Found 2/2")
	s.Press("enter", "enter")
	s.WaitFor("Message 1 of 2")
	return s
}

func TestFoldFindAndCopy(t *testing.T) {
	s := viewer(orders(t).Open("orders"))
	s.WaitFor(`"id": 9007199254740993,`, `"buyer": {  `)
	s.Press("-")
	s.WaitFor(`"buyer": {"name": "Bob", "vip": true},`)
	s.Press("/")
	s.Type("bob\r")
	s.WaitFor("match 1 of 2", `"buyer": {  `)
	s.Press("n")
	s.WaitFor("match 2 of 2")
	s.Press("N", "esc")
	s.WaitFor("$.buyer.name")
	for key, want := range map[string]string{"p": "$.buyer.name", "f": "Bob", "k": "o-2"} {
		s.Press("y", key)
		if got := s.Copied(); got != want {
			t.Errorf("y %s copied %q, want %q", key, got, want)
		}
	}
	s.Press("h")
	s.WaitFor(`▸   "buyer": {"name"`)
	s.Press("G", "k", "k", "l")
	s.WaitFor(`▾   "buyer": {  `)
}

func TestEverySideOfAMessage(t *testing.T) {
	s := viewer(orders(t).Open("orders"))
	s.Click("Headers  Raw")
	s.WaitFor(`"retry": "1",`, `"retry": null,`, `"n": "0x002a"`)
	s.Press("r")
	s.WaitFor(`{"type":"order","id":9007199254740993`)
	s.Press("x")
	s.WaitFor("00000000  7b 22 74 79")
	s.Press("x", "<")
	s.WaitFor("Partition 0, offset 1", "61 ff fe 00", "binary")
	s.Press(">")
	s.WaitFor("Partition 0, offset 2")
	s.Press(">")
	s.WaitFor("the last message in its partition")
}

func TestDiffOfTwoMarkedMessages(t *testing.T) {
	s := orders(t).Open("orders")
	s.WaitFor("Found 2/2")
	s.Press("enter", "j", "space", "k", "space", "d")
	s.WaitFor("2 changed, 5 added, 1 removed")
	s.WaitMatch(`~ +\$\.buyer\.name +"Ann" +"Bob"`)
	s.WaitMatch(`- +\$\.gone +0`)
}

func TestSteppingMovesTheListsCursor(t *testing.T) {
	s := viewer(orders(t).Open("orders"))
	s.Press("m", "]")
	s.WaitFor("Message 2 of 2", `"Ann"`)
	s.Press("d")
	s.WaitFor("2 changed, 1 added, 5 removed")
	s.Press("esc")
	s.WaitMatch(`▸.*Ann`)
}

func TestRedactedBytesAreNowhere(t *testing.T) {
	profile := "version: 1\nprofiles:\n  p:\n    brokers: " + orders(t).ListenAddrs()[0] + "\n    redact: $.card\n"
	s := viewer(uitest.Start(t, uitest.Setup{Flags: config.Flags{Profile: "p"}, Topic: "orders", Files: map[string]string{"config.yaml": profile}}))
	var seen strings.Builder
	seen.WriteString(s.WaitFor("redacted"))
	for _, key := range []string{"r", "x", "tab", "tab", "tab", "tab", "m", "]", "d"} {
		s.Press(key, "y", "v")
		seen.WriteString(s.Copied())
		s.Press("y", "m")
		seen.WriteString(s.Copied() + s.WaitGone("whole message as JSON  "))
	}
	s.Press("esc", "s", "up", "up", "left", "enter")
	seen.WriteString(s.WaitFor("VALUE", "7b2274"))
	s.Press("enter", "y", "v")
	if seen.WriteString(s.Copied()); strings.Contains(seen.String(), "34313131") || strings.Contains(seen.String(), "4111") || strings.Contains(seen.String(), "34 31 31 31") || strings.Contains(seen.String(), "Hex") {
		t.Errorf("the card number shows:\n%s", seen.String())
	}
}

func TestSchemasInTheDemo(t *testing.T) {
	for topic, want := range map[string][]string{"orders": {"Avro", `"fields": [`}, "payments": {"Protobuf", "message "}} {
		s := uitest.Start(t, uitest.Setup{Flags: config.Flags{Demo: true}, Topic: topic})
		s.WaitFor("Live")
		s.Press("enter", "enter", "s")
		s.WaitFor(want...)
	}
}

func TestNullEmptyAndTheTextNullLookDifferent(t *testing.T) {
	cluster := uitest.NewCluster(t, "t")
	cluster.ProduceRecords(&kgo.Record{Topic: "t", Key: []byte("k")}, &kgo.Record{Topic: "t", Value: []byte{}}, &kgo.Record{Topic: "t", Value: []byte("null")})
	s := cluster.Open("t")
	s.WaitFor("Found 2/2")
	s.Press("enter", "enter")
	s.WaitFor("▌  null", "JSON · 4 B")
	s.Press("<")
	s.WaitFor("not the same as null")
	s.Press("<")
	s.WaitFor("A tombstone")
}

func TestFilteringOnAMaskedFieldAsksOnlyThatItBeThere(t *testing.T) {
	cluster := uitest.NewCluster(t, "orders")
	cluster.Produce("orders", `{"card":"4111"}`)
	s := uitest.Start(t, cluster.Profile("orders", "redact: $.card"))
	s.WaitFor("Found 1/1")
	s.Press("enter", "enter")
	s.WaitFor("Message 1 of 1")
	s.Press("j", "f")
	s.WaitFor("/ $.card ", "Found 1 ")
}
