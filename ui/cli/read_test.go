package cli_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ktrawl/ktrawl/ui/format"
)

// produceReadings writes a message a minute from 2022-01-01 00:00 UTC to "three": n is 0 to 5, in partition n%3.
func (k *fakeKafka) produceReadings() {
	for n := range 6 {
		value := fmt.Sprintf(`{"type":"reading","site":"plant-%d","n":%d}`, n%2, n*n)
		if n == 1 {
			value = `{"type":"alert","level":"high"}`
		}
		k.produce(&kgo.Record{Topic: "three", Partition: int32(n % 3), Key: fmt.Append(nil, "k", n), Value: []byte(value),
			Timestamp: time.UnixMilli(1640995200000).Add(time.Duration(n) * time.Minute), Headers: []kgo.RecordHeader{{Key: "parity", Value: fmt.Append(nil, n%2)}}})
	}
}

// keys joins the keys of the messages that a job printed.
func keys(j *job) (list string) {
	for _, m := range printed[struct{ Key string }](j) {
		list += " " + m.Key
	}
	return strings.TrimSpace(list)
}

func (k *fakeKafka) stallFetches() {
	k.fake.ControlKey(int16(kmsg.Fetch), func(kmsg.Request) (kmsg.Response, error, bool) {
		k.fake.KeepControl()
		k.fake.SleepControl(func() { <-k.t.Context().Done() })
		return nil, nil, false
	})
}

func TestHistoryReport(t *testing.T) {
	k := startKafka(t)
	k.produceReadings()
	j := k.run(0, "history", "three", "--types", "alert, Reading").says("no Reading", "1 message of 1 type", "examined", "complete")
	j.prints(`{"historicalMessages":{"alert":[{"topic":"three","partition":1,"offset":"0","timestamp":"1640995260000","key":"k1","messageType":"alert",`+
		`"payload":{"type":"alert","level":"high"},"headers":{"parity":"1"},"isHistorical":true}],"Reading":[]},`+
		`"summary":{"totalTypes":1,"totalMessages":1,"typeDetails":{"alert":{"count":1,"latestTimestamp":1640995260000},"Reading":{"count":0,"latestTimestamp":null}}},`+
		`"request":{"topic":"three","messageTypes":["alert","Reading"],"maxMessages":10,"fromOffset":"earliest","totalProcessed":6,"duration":`,
		`"coverage":{"complete":true,`, `"undecodable":0,"partitions":[{"partition":0,"logStart":"0","from":"0","to":"2"},`)
	if len(printed[json.RawMessage](j)) != 1 {
		t.Error("the report is not one JSON value")
	}
	k.run(0, "history", "one").prints(`{"historicalMessages":{},`, `"messageTypes":[]`)
	if got := keys(k.run(0, "history", "three", "-n", "2", "-o", "jsonl")); got != "k1 k5 k4" {
		t.Errorf("got %s", got)
	}
}

func TestHistoryTables(t *testing.T) {
	k := startKafka(t)
	k.produceReadings()
	k.terminal(80).run(0, "history", "three", "-n", "3", "--types", "reading,alert,none").prints("reading  3 messages", `
TIME (UTC)               KEY  site      n  P:OFFSET
2022-01-01 00:05:00.000  k5   plant-1  25       2:1
2022-01-01 00:04:00.000  k4   plant-0  16       1:1
2022-01-01 00:03:00.000  k3   plant-1   9       0:1
`, "alert  1 message", "KEY  level  P:OFFSET", "none  no message in the range")
	k.terminal(100).run(0, "history", "three", "--type-from", "key").prints("TYPE", "k0", "site=plant-0 n=0", "k5")
	k.terminal(80).run(0, "history", "three", "--encoding", "hex").prints("value", "7b2274")
	k.env["NO_COLOR"] = ""
	k.terminal(80).run(0, "history", "three").prints("\x1b[")
	k.run(0, "history", "three", "-o", "table").hides("\x1b")
}

func TestIncompleteResultsAreMarked(t *testing.T) {
	k := startKafka(t)
	for range 8 {
		k.produceNumbers(20_000)
	}
	k.run(1, "history", "one", "--types", "rare", "--max-bytes", "1").prints(`"complete":false,"reason":"`).says("incomplete", "--max-bytes")
	k.run(1, "types", "one", "--max-bytes", "1", "-o", "markdown").prints("This catalogue is partial")
	k.run(1, "history", "one", "-n", "100000", "--max-memory", "10KiB").says("--max-memory")
	k.stallFetches()
	k.run(124, "history", "one", "--timeout", "2").prints(`"complete":false`).says("incomplete")
}

func TestSearchRangesAndFilters(t *testing.T) {
	k := startKafka(t)
	k.produceReadings()
	for flags, want := range map[string]string{
		"":                                  "k5 k4 k3 k2 k1 k0",
		"-n 2":                              "k5 k4",
		"-p 0,2-2":                          "k5 k3 k2 k0",
		"--offset 1":                        "k5 k4 k3",
		"--offset 0:1 --offset 1:0-0":       "k3 k1",
		"--oldest-first -p 1":               "k1 k4",
		"--key k2":                          "k2",
		"--header parity=1 --types reading": "k5 k3",
		"--grep plant-0 --where $.n>0 --where $.n<9":                        "k2",
		"--since 2022-01-01T00:02:00Z --until 1640995380000 --lateness 0":   "k3 k2",
		"--isolation read_uncommitted --from earliest --max-memory 1M -n 1": "k5",
	} {
		if got := keys(k.run(0, append([]string{"search", "three"}, strings.Fields(flags)...)...)); got != want {
			t.Errorf("%s: got %s, want %s", flags, got, want)
		}
	}
	k.run(3, "search", "three", "--since", "2022-02-01 14:05", "-o", "json").printsOnly("[]\n").says("no message matched", "since 2022-02-01 14:05:00 UTC", "complete")
	k.run(0, "search", "t*", "one", "--offset", "three:2:0-0").prints(`"key":"k2"`).says("1 message")
	k.run(1, "search", "three", "--offset", "other:2:0-0").says("other")
	k.terminal(100).run(0, "search", "t*", "one").prints("TOPIC", "three", "reading", "k5", "site=plant-1 n=25")
}

func TestSearchLimits(t *testing.T) {
	k := startKafka(t)
	k.produceNumbers(150)
	for flags, want := range map[string]int{"": 100, "-n 0": 150, "--oldest-first": 150, "--oldest-first -n 7": 7} {
		if got := printed[[]json.RawMessage](k.run(0, append([]string{"search", "one", "-o", "json"}, strings.Fields(flags)...)...))[0]; len(got) != want {
			t.Errorf("%s: %d messages, want %d", flags, len(got), want)
		}
	}
	k.run(0, "search", "one").says("100 messages (the limit")
}

func TestTail(t *testing.T) {
	k := startKafka(t)
	k.produceNumbers(5)
	j := k.start("tail", "one", "-n", "2", "-o", "raw")
	j.stdout.await(t, "4\n")
	k.produceValues("live")
	j.stdout.await(t, "live\n")
	j.interrupt()
	j.exits(130).printsOnly("3\n4\nlive\n").says("3 messages", "examined").hides("ktrawl:")
	k.run(0, "tail", "one", "--timeout", "2", "-o", "json").printsOnly("[]\n")
}

func TestHistoryFollow(t *testing.T) {
	k := startKafka(t)
	k.produceNumbers(3)
	j := k.start("history", "one", "-n", "2", "--follow")
	j.stdout.await(t, `"value":2`)
	k.produceValues("3")
	j.stdout.await(t, `"value":3`)
	j.interrupt()
	type line struct {
		Value        int
		IsHistorical bool
	}
	if got := fmt.Sprint(printed[line](j.exits(130))); got != "[{1 true} {2 true} {3 false}]" {
		t.Errorf("got %s", got)
	}
}

func TestTopicsAndTypes(t *testing.T) {
	k := startKafka(t)
	k.produceReadings()
	k.run(0, "topics").prints(`[{"name":"one","internal":false,"partitions":1,"replicas":1,"messages":0,`, `"lastTimestamp":null}`, `"messages":6,`, `"lastTimestamp":1640995500000}]`)
	k.run(0, "topics", "t*", "-o", "csv").prints("name,internal,", "three,false,3,1,6,", ",2022-01-01T00:05:00.000Z,").hides("one")
	k.terminal(80).run(0, "topics").prints("TOPIC", "MESSAGES", "one", "three", "ago").says("2 topics")
	k.run(0, "types", "three").prints(`{"topic":"three","types":[{"name":"reading","count":5,"share":0.83`, `"firstTimestamp":1640995200000,"lastTimestamp":1640995500000`,
		`{"path":"$.n","kinds":["number"],"count":5,"share":1,`, `"name":"alert"`, `"coverage":{"complete":true`)
	k.run(0, "types", "three", "-o", "jsonl", "--examples").prints(`"examples":["plant-`, `"example":{"topic":"three"`, "\n{\"name\":\"alert\"")
	k.run(0, "types", "three", "-o", "raw").printsOnly("reading\nalert\n")
	k.terminal(80).run(0, "types", "three").prints("reading", "83%", "alert", "17%", "FIELD", "$.site", "string", "100%")
	k.run(0, "groups").printsOnly("[]\n")
}

func TestTablesFitTheTerminal(t *testing.T) {
	sh, _ := startDemo(t)
	sh.env["NO_COLOR"] = ""
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, command := range []string{"history orders", "search * -n 50", "batch payments --from-beginning", "types user-events --examples", "topics", "groups"} {
		for _, width := range []int{30, 80} {
			for line := range strings.SplitSeq(sh.terminal(width).run(0, strings.Fields(command)...).stdout.String(), "\n") {
				if line = colour.ReplaceAllString(line, ""); format.Width(line) > width {
					t.Errorf("%s at %d: %q", command, width, line)
				}
			}
		}
	}
}
