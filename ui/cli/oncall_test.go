package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/demo"
)

type timedMessage struct {
	Topic     string
	Timestamp int64 `json:",string"`
}

func TestWhatHappenedToThisOrder(t *testing.T) {
	sh, _ := startDemo(t)
	var topics []string
	messages := printed[timedMessage](sh.run(0, "search", "orders*", demo.Payments, demo.Shipments, "--grep", demo.TracedOrder))
	for i, m := range messages {
		if topics = append(topics, m.Topic); i > 0 && m.Timestamp > messages[i-1].Timestamp {
			t.Errorf("not newest first: %v", messages)
		}
	}
	slices.Sort(topics)
	if got := fmt.Sprint(slices.Compact(topics)); got != "[orders orders.dlq payments shipments]" {
		t.Errorf("found in %s", got)
	}
}

func TestWhatWentThroughInTheseMinutes(t *testing.T) {
	sh, _ := startDemo(t)
	since := time.Now().UTC().Add(-time.Hour).Truncate(time.Minute)
	until := since.Add(10 * time.Minute)
	want := slices.DeleteFunc(printed[timedMessage](sh.run(0, "search", demo.Orders, "-n", "0")), func(m timedMessage) bool {
		return m.Timestamp < since.UnixMilli() || m.Timestamp > until.UnixMilli()
	})
	j := sh.run(0, "search", demo.Orders, "-n", "0", "--since", since.Format("15:04"), "--until", until.Format("15:04"))
	if got := printed[timedMessage](j.says("since", since.Format("15:04:05 UTC"), "until")); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %d messages, want %d", len(got), len(want))
	}
}

func TestWhichTypeChangedAndWhichStopped(t *testing.T) {
	sh, _ := startDemo(t)
	type catalogue struct {
		Types []struct {
			Name   string
			Quiet  bool
			Fields []struct {
				Path               string
				Appeared, Vanished bool
			}
		}
	}
	var findings []string
	for _, topic := range []string{demo.SensorData, demo.UserEvents} {
		for _, kind := range printed[catalogue](sh.run(0, "types", topic))[0].Types {
			if kind.Quiet {
				findings = append(findings, kind.Name+" stopped")
			}
			for _, field := range kind.Fields {
				if field.Appeared || field.Vanished {
					findings = append(findings, fmt.Sprint(kind.Name, " ", field.Path, " ", field.Appeared))
				}
			}
		}
	}
	slices.Sort(findings)
	want := []string{demo.QuietType + " stopped", demo.ChangedType + " " + demo.VanishedField + " false", demo.ChangedType + " " + demo.AppearedField + " true"}
	if !slices.Equal(findings, want) {
		t.Errorf("got %q, want %q", findings, want)
	}
	sh.terminal(80).run(0, "types", demo.SensorData).prints(demo.QuietType, "quiet")
	sh.terminal(80).run(0, "types", demo.UserEvents).prints("shape changed", demo.AppearedField, "appeared")
}

func TestDidTheEventArriveAfterMyFix(t *testing.T) {
	sh, cluster := startDemo(t)
	j := sh.start("wait", demo.Orders, "--types", "shop.OrderPaid")
	j.stderr.await(t, "waiting")
	if err := cluster.Emit(t.Context(), demo.Orders, "shop.OrderPaid"); err != nil {
		t.Fatal(err)
	}
	j.exits(0).prints(`"value":{"orderId":"ord-`, `"format":"avro","name":"shop.OrderPaid"}`)
}

func TestWhichRecordIsTheConsumerStuckOn(t *testing.T) {
	sh, _ := startDemo(t)
	sh.run(0, "groups", demo.StuckGroup).prints(`"nextMessage":{"topic":"orders"`, `"key":"`+demo.StuckOrder+`"`)
	sh.terminal(80).run(0, "groups", demo.StuckGroup).prints("NEXT MESSAGE", demo.StuckOrder, "Waiting longest", `"total": "64,98 EUR"`)
	sh.terminal(80).run(0, "groups").prints(demo.StuckGroup, demo.HealthyGroup)
}

func TestDemoCommands(t *testing.T) {
	sh := newShell(t, closedPort(t))
	sh.run(0, "demo").prints(demo.RareType, "TIME", "temperature", "P:OFFSET")
	sh.run(0, "topics", "--demo", "-o", "raw").prints(demo.Orders, demo.SensorData)

	server := sh.start("demo", "serve", "--still")
	server.stderr.await(t, "serving")
	client := newShell(t, closedPort(t))
	for line := range strings.Lines(server.stdout.String()) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		client.env[name] = value
	}
	client.run(0, "search", demo.Payments, "-n", "1").prints(`"format":"protobuf"`)
	client.run(0, "search", demo.Payments, "-n", "1", "-o", "dump").prints(`"valueSchemaSha256":"`)
	delete(client.env, "KTRAWL_REGISTRY")
	client.run(0, "search", demo.Payments, "-n", "1").says("--registry")
	server.interrupt()
	server.exits(130)
}
