package cli_test

import (
	"net"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/ui/cli"
)

// closedPort is an address that this test held a moment ago.
func closedPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func TestWrongUsageIsFoundBeforeConnecting(t *testing.T) {
	sh := newShell(t, closedPort(t))
	for line, want := range map[string]string{
		"":                               "needs a terminal",
		"orders":                         "ktrawl history orders",
		"ui history":                     "needs a terminal",
		"ui a b":                         "one topic",
		"histroy":                        "did you mean history? For a topic of that name, run: ktrawl ui histroy",
		"histroy t --types a":            "did you mean history?",
		"consume t":                      "did you mean tail?",
		"frobnicate t":                   `unknown command "frobnicate"`,
		"help histroy":                   "did you mean history?",
		"help frobnicate":                "ktrawl --help",
		"topics -b http://registry:8081": "--registry",
		"search t --offset 0:5-7 --offset 0:20-22":     "one range for each partition",
		"search t -p 1 --offset 0:5-7":                 "--partitions leaves out",
		"wait t --until 1h":                            "has passed",
		"batch t --until 1h":                           "has passed",
		"tail t --until 1h":                            "latest past occurrence",
		"search t --where value.total>5":               "a field as $.total",
		"history t --follow --from latest --since 1h":  "one or the other",
		"history t --types a --from latest --since 1h": "one or the other",
		"history t --types a --from latest --until 1h": "has passed",
		"version":                                "--version",
		"history":                                "needs a topic",
		"history a b":                            "one topic",
		"history t --tpyes a":                    "unknown flag: --tpyes; did you mean --types?",
		"history t -Z":                           "unknown shorthand flag",
		"history t -n 0":                         "--max: \"0\" is not a whole number from 1 to 100000",
		"history t -n 100001":                    "from 1 to 100000",
		"history t --from latest":                "--types",
		"history t --from middle":                "is not earliest or latest",
		"history t -o markdown":                  "is not table, json, jsonl, csv, raw or dump",
		"history t --encoding latin1":            "is not utf8, ascii, base64 or hex",
		"history t --timeout soon":               "not a duration",
		"history t --type-from $.[":              "$.[",
		"search t --since yesterday-ish":         "not a time",
		"search t --since 1h --until 2h":         "--since",
		"search t --where type==":                "column",
		"search t --where=":                      "empty",
		"search t --types=,":                     "no type",
		"search t --key a --key b":               "given twice",
		"search t --key-base64 !":                "base64",
		"search t --equals 1":                    "--path",
		"search t -p 3-1":                        "write 0,3-5",
		"search t --offset x:1":                  "P:FROM-TO",
		"search t --offset 0:9-5":                "P:FROM-TO",
		"search t -n -1":                         "0 or more",
		"search t --isolation serializable":      "read_committed or read_uncommitted",
		"search t --max-bytes lots":              "not a size",
		"search t -o dump --redact $.card":       "cannot be redacted",
		"search t --broker-map nowhere":          "ADVERTISED=REACHABLE",
		"wait t --path $[":                       "$[",
		"wait t echo hi":                         "a command goes after --",
		"wait t --":                              "no command follows",
		"wait t --take-over":                     "needs --group",
		"batch t --group=":                       "empty",
		"batch t -n 0":                           "1 or more",
		"topics -o dump":                         "is not table",
		"groups g --value-format cuneiform":      "cuneiform",
		"demo sevre":                             "did you mean serve?",
		"demo orders":                            "takes no argument",
		"search t --since 2026-03-01 14:05":      "in quotes if it has a date",
		"history t --until 2026-03-01 14:05":     "in quotes if it has a date",
		"wait t --since 2026-03-01 14:05":        "in quotes if it has a date",
		"broker.invalid:1":                       "goes after -b",
		"tail -t orders":                         "as in: ktrawl tail orders",
		"batch --topic orders":                   "as in: ktrawl batch orders",
		"history t --limit 3":                    "did you mean -n?",
		"search t --max 3":                       "did you mean -n?",
		"topics --json":                          "did you mean -o json?",
		"tail t --filter x":                      "did you mean --where or --grep?",
		"completion tcsh":                        "bash, zsh, fish or powershell",
		"tail t --from-beginning=false --demo=1": "takes no value",
	} {
		t.Run(line, func(t *testing.T) {
			sh := *sh
			sh.t = t
			sh.run(2, strings.Fields(line)...).printsOnly("").says("ktrawl: ", want)
		})
	}
}

func TestUnreachableBroker(t *testing.T) {
	address := closedPort(t)
	for _, line := range []string{"history t", "search t -o json", "tail t", "wait t", "batch t", "types t", "topics", "groups", "search t -o dump"} {
		j := newShell(t, address).run(1, append(strings.Fields(line), "--retries", "1")...).printsOnly("").says("ktrawl: ", address)
		if strings.Count(j.stderr.String(), "ktrawl: ") != 1 {
			t.Errorf("%s: more than one message: %s", line, &j.stderr)
		}
	}
}

func TestUnknownTopicIsNotCreated(t *testing.T) {
	k := startKafka(t)
	for _, command := range []string{"history", "search", "tail", "wait", "batch", "types", "topics"} {
		k.run(1, command, "thre").printsOnly("").says("thre", "three")
	}
	k.run(0, "topics", "-o", "raw").printsOnly("one\nthree\n")
}

func TestHelpAndVersion(t *testing.T) {
	sh := newShell(t, closedPort(t))
	sh.run(0, "--version").printsOnly("ktrawl v1.2.3\n")
	sh.run(0, "--help").prints("Read messages", "history", "Examples", "Connecting", "--brokers")
	sh.run(0, "help", "wait").prints("wait TOPIC [flags] [-- COMMAND ARGS]", "Options", "What matches", "--where", "Where to read", "Decoding")
	for _, cmd := range allCommands(cli.Describe()) {
		sh.run(0, append(strings.Fields(cmd.CommandPath())[1:], "-h")...).prints("Usage", cmd.CommandPath())
	}
}

func TestCompletion(t *testing.T) {
	newShell(t, closedPort(t)).run(0, "__complete", "help", "").prints("doctor", "history")
	k := startKafka(t)
	for _, name := range []string{"bash", "zsh", "fish", "powershell"} {
		k.run(0, "completion", name).prints("ktrawl", "__complete")
	}
	k.run(0, "__complete", "history", "th").printsOnly("three\n:4\n")
	k.run(0, "__complete", "history", "one", "").printsOnly(":4\n")
	k.run(0, "__complete", "search", "one", "").printsOnly("one\nthree\n:4\n")
	k.run(0, "__complete", "groups", "--topic", "o").printsOnly("one\n:4\n")
	k.run(0, "__complete", "types", "one", "-o", "").prints("table\n", "markdown\n")
	newShell(t, closedPort(t)).run(0, "__complete", "history", "").printsOnly(":4\n")
}

func TestDebugLogsRequests(t *testing.T) {
	startKafka(t).run(0, "topics", "--debug").prints(`"name":"one"`).says("Metadata")
}
