package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func needsShell(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("no POSIX shell")
	}
}

func TestWaitSeesWhatFollowsItsWaitingLine(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"id":7,"old":true}`)
	j := k.start("wait", "one", "--path", "$.id", "--equals", "7", "-o", "json")
	j.stderr.await(t, "waiting")
	k.produceValues("malformed {", `{"id":6}`, `{"id":7}`)
	j.exits(0).prints(`{"topic":"one","partition":0,"offset":"3"`).hides("[")
	if !strings.HasPrefix(j.stderr.String(), "waiting") {
		t.Errorf("stderr is %q", &j.stderr)
	}
	k.terminal(80).run(0, "wait", "one", "--since", "5m").prints("one 0:0", "{\n  \"id\": 7,\n  \"old\": true\n}\n")
}

func TestWaitTimesOutWithNearMisses(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"type":"paid","id":6}`)
	k.run(124, "wait", "one", "--from-beginning", "--types", "paid", "--where", "$.id == 7", "--timeout", "2").
		printsOnly("").says("near miss: 0:0 paid", "$.id == 7", "timed out", "examined 1 record")
	k.stallFetches()
	k.run(1, "wait", "one", "--from-beginning", "--timeout", "2").printsOnly("").says("cannot tell")
}

func TestWaitRunsItsCommand(t *testing.T) {
	needsShell(t)
	k := startKafka(t)
	k.produceValues("there")
	k.run(0, "wait", "one", "--from-beginning", "-o", "raw", "--", "echo", "--ran").printsOnly("there\n").says("waiting", "--ran\n")
	k.run(1, "wait", "one", "--", "sh", "-c", "exit 7").printsOnly("").says("exit status 7")
	k.run(1, "wait", "one", "--", filepath.Join(t.TempDir(), "missing")).says("cannot run").hides("waiting")
}

func TestWaitGroupIsABookmark(t *testing.T) {
	k := startKafka(t)
	k.produceNumbers(9)
	for _, want := range []string{"3\n", "5\n"} {
		k.run(0, "wait", "one", "--from-beginning", "--group", "g", "--where", "offset in [3, 5]", "-o", "raw").printsOnly(want)
	}
	k.checkGroup(6)
}

func TestBatchIsCappedAndMayBePartial(t *testing.T) {
	k := startKafka(t)
	k.produceNumbers(3)
	k.run(0, "batch", "one", "--from-beginning", "-n", "2", "-o", "raw").printsOnly("0\n1\n").says("2 of 2")
	k.run(0, "batch", "one", "--from-beginning", "--timeout", "2", "-o", "raw").printsOnly("0\n1\n2\n").says("3 of 10")
}

func TestProgressShowsOnlyOnATerminal(t *testing.T) {
	k := startKafka(t)
	k.produceNumbers(3)
	k.run(0, "batch", "one", "--from-beginning", "--timeout", "2").hides("\r", "3/10")
	k.errColumns = 80
	for want, args := range map[string][]string{"━─": {"batch", "one"}, "examined 3 records": {"wait", "one", "--key", "none"}} {
		j := k.start(append(args, "--from-beginning")...)
		j.stderr.await(t, want)
		j.interrupt()
		j.exits(130).says(want, " left", "\r\x1b[K")
	}
}

func TestBatchCommitsWhatItWrote(t *testing.T) {
	k := startKafka(t)
	k.produceNumbers(100)
	next := []string{"batch", "one", "-n", "1", "--group", "g", "--from-beginning", "-o", "raw"}
	for _, want := range []string{"0\n", "1\n", "2\n"} {
		k.run(0, next...).printsOnly(want).says("committed to g")
	}
	k.run(0, append(next, "--no-commit")...).printsOnly("3\n").hides("committed")
	k.checkGroup(3)
	k.run(0, "groups").prints(`[{"name":"g","state":"Empty","members":0,"lag":97,`, `"committed":"3","logStart":"0","end":"100","lag":97`).hides("nextMessage")
	k.run(0, "groups", "--topic", "one", "-o", "csv").prints("g,Empty,,one,0,3,100,97,")
	k.run(0, "groups", "--topic", "three", "-o", "raw").printsOnly("")
}

func TestBatchCommitsOnlyIfItsCommandSucceeds(t *testing.T) {
	needsShell(t)
	k := startKafka(t)
	k.produceNumbers(100)
	next := []string{"batch", "one", "-n", "2", "--group", "g", "--from-beginning"}
	k.run(1, append(next, "--", "sh", "-c", "cat; exit 3")...).says("exit status 3", "nothing was committed")
	k.run(1, append(next, "--max-memory", "100", "--", "cat")...).printsOnly("").says("--max-memory")
	k.checkGroup(0)
	k.terminal(80).run(0, append(next, "--", "cat")...).prints(`"value":0`, `"value":1`)
	k.checkGroup(2)

	marker := filepath.Join(t.TempDir(), "ran")
	k.run(0, "batch", "one", "--timeout", "2", "--", "touch", marker).says("0 of 10")
	if _, err := os.Stat(marker); err == nil {
		t.Error("the command ran for an empty batch")
	}
}
