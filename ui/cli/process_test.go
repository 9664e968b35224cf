//go:build unix

package cli_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/uitest"
)

// TestProcess covers what only a real process has: signals, descriptors and a shell in front.
func TestProcess(t *testing.T) {
	bin := t.TempDir()
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags", "-X main.version=v9.8.7", "-o", filepath.Join(bin, "ktrawl"), "../..")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, test := range map[string]func(*testing.T, *fakeKafka){
		"version": testVersion, "closed stdout": testClosedStdout, "interrupt": testInterrupt, "copied commands": testCopiedCommands,
		"copied from History": testCopiedFromHistory,
	} {
		t.Run(name, func(t *testing.T) {
			k := startKafka(t)
			k.env["PATH"] = bin + string(os.PathListSeparator) + os.Getenv("PATH")
			test(t, k)
		})
	}
}

// sh prepares one simple command.
func (s *shell) sh(line string) (*exec.Cmd, *job) {
	cmd, j := exec.CommandContext(s.t.Context(), "sh", "-c", "exec "+line), &job{t: s.t, args: []string{line}, code: make(chan int, 1)}
	for name, value := range s.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Stdout, cmd.Stderr = &j.stdout, &j.stderr
	return cmd, j
}

func launch(cmd *exec.Cmd, j *job) *job {
	j.t.Helper()
	if err := cmd.Start(); err != nil {
		j.t.Fatal(err)
	}
	go func() {
		_ = cmd.Wait()
		j.code <- cmd.ProcessState.ExitCode()
	}()
	return j
}

func testVersion(_ *testing.T, k *fakeKafka) {
	launch(k.sh("ktrawl --version")).exits(0).printsOnly("ktrawl v9.8.7\n")
}

func testClosedStdout(t *testing.T, k *fakeKafka) {
	k.produceNumbers(50_000)
	intoPipe := func(line string, read func(*os.File)) *job {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer writer.Close()
		cmd, j := k.sh(line)
		cmd.Stdout = writer
		if read == nil {
			reader.Close()
			return launch(cmd, j)
		}
		defer reader.Close()
		defer read(reader)
		return launch(cmd, j)
	}
	const next = "ktrawl batch one -n 1 --group g --from-beginning"
	launch(k.sh(next + " >/dev/null")).exits(0)
	intoPipe(next, nil).exits(1).says("stdout was closed", "nothing was committed")
	intoPipe("ktrawl wait one --group g", nil).exits(1).says("stdout was closed")
	launch(k.sh(next + " >&-")).exits(1).says("stdout is closed")
	launch(k.sh("ktrawl wait one --group g >&-")).exits(1).says("stdout is closed")
	k.checkGroup(1)
	head := func(pipe *os.File) { _, _ = bufio.NewReader(pipe).ReadString('\n') }
	intoPipe("ktrawl search one --oldest-first", head).exits(0).hides("ktrawl:")
}

func testInterrupt(t *testing.T, k *fakeKafka) {
	for i, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		k.produceValues("first", "last")
		cmd, j := k.sh("ktrawl batch one --group g --from-beginning -o raw")
		launch(cmd, j).stdout.await(t, "last")
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		j.exits(130).printsOnly("first\nlast\n").says("2 of 10")
		k.checkGroup(int64(2*i + 2))
	}
}

func testCopiedCommands(t *testing.T, k *fakeKafka) {
	ctx := t.Context()
	getenv := func(name string) string { return k.env[name] }
	conn, err := app.Connect(ctx, app.Dial{Flags: config.Flags{Brokers: k.fake.ListenAddrs()}, Env: config.Environment{Getenv: getenv}})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	k.env["KTRAWL_BROKERS"] = closedPort(t) // The command has to say where to connect.
	quoted, binary := `it's "$(echo x)" ;*`, "\x00\x1b\xff"
	traffic := func() {
		for partition := range int32(3) {
			k.produce(&kgo.Record{Topic: "three", Partition: partition, Key: []byte(quoted), Value: []byte(`{"type":"a,b","card":"1"}`)},
				&kgo.Record{Topic: "three", Partition: partition, Key: []byte(binary), Value: []byte("\x1b[2J")}, &kgo.Record{Key: []byte(quoted)})
		}
	}
	options := format.Options{NoParseJSON: true}
	var rows []*decode.Message
	output := kafkaops.Output{Deliver: func(d kafkaops.Delivery) error { rows = append(rows, d.Messages...); return nil }}
	paste := func(command string, err error) {
		t.Helper()
		var want strings.Builder
		if err != nil || len(rows) == 0 || format.Safe(command) != command || format.Export(&want, format.JSONL, rows, options) != nil {
			t.Fatalf("%q: %d rows, %v", command, len(rows), err)
		}
		traffic()
		launch(k.sh(command + " -o jsonl")).exits(0).printsOnly(want.String())
		rows = nil
	}
	traffic()
	three := []string{"three"}
	for _, q := range []kafkaops.Query{
		{Topics: three, Filter: filter.Spec{Key: &quoted, Types: []string{"a,b"}, Where: "offset >= 0"}, Decode: decode.Options{Redact: []string{"$.card"}}},
		{Topics: three, Filter: filter.Spec{Key: &binary, Grep: "\x1b["}, Since: time.Now().Add(-time.Hour), Partitions: []int32{0, 2}},
		{Topics: three, Filter: filter.Spec{Where: `timestamp < "1h"`, Now: time.Now().Add(2 * time.Hour)}},
		{Topics: []string{"one", "t*"}, Filter: filter.Spec{Key: &quoted}},
	} {
		search := kafkaops.SearchRequest{Query: q, Output: output, Limit: 5}
		found, err := conn.Search(ctx, search)
		paste(app.SearchCommand(conn, search, &found.Coverage, options), err)
	}

	request := kafkaops.HistoryRequest{Query: kafkaops.Query{Topics: three}, Max: 2}
	history, err := conn.History(ctx, request)
	for _, kind := range history.Types {
		rows = append(rows, kind.Messages...)
	}
	paste(app.HistoryCommand(conn, request, &history.Coverage, options), err)
	rows = history.Types[0].Messages[:1]
	paste(app.MessageCommand(conn, rows[0], request.Query, options), nil)

	one := kafkaops.Query{Topics: []string{"one"}, From: kafkaops.Earliest}
	wait := kafkaops.WaitRequest{Query: one, Timeout: patience, Group: kafkaops.GroupOptions{Name: "g"}}
	waited, err := conn.Wait(ctx, wait)
	rows = []*decode.Message{waited.Match}
	paste(app.WaitCommand(conn, wait, &waited.Coverage, options), err)
	collect := kafkaops.BatchRequest{Query: one, Output: output, Size: 3, Timeout: patience, Group: wait.Group}
	batch, err := conn.Batch(ctx, collect)
	batch.Close()
	paste(app.BatchCommand(conn, collect, &batch.Coverage, options), err)
	k.checkGroup(1)

	launch(k.sh(app.GroupsCommand(conn, kafkaops.GroupsRequest{Topic: "one"}) + " -o raw")).exits(0).printsOnly("g\n")
	launch(k.sh(app.TypesCommand(conn, kafkaops.TypesRequest{Query: request.Query}, &history.Coverage, options) + " -o raw")).exits(0).prints("a,b\n")
}

func testCopiedFromHistory(t *testing.T, k *fakeKafka) {
	const odd, plain = `{"type":"it's $(odd), *","n":`, `{"type":"plain","n":`
	k.produceValues(odd+"0}", plain+"1}", odd+"2}", odd+"3}")
	s := uitest.Start(t, uitest.Setup{Flags: config.Flags{Brokers: k.fake.ListenAddrs()}, Topic: "one"})
	k.env["KTRAWL_BROKERS"] = closedPort(t)
	s.WaitFor("Found 2/2")
	s.Press("/")
	s.Type("$.n > 0\r")
	s.WaitFor("(3 msgs)")
	s.Press("f")
	k.produceValues(odd + "4}")
	s.WaitFor("1 new")
	s.Press("f", "y", "c")
	everyType := s.Copied()
	s.Press("enter", "y", "c")
	oneType := s.Copied()
	k.produceValues(odd+"5}", `{"type":"later","n":6}`)
	shown := odd + "4}\n" + odd + "3}\n" + odd + "2}\n"
	launch(k.sh(everyType + " -o raw")).exits(0).printsOnly(shown + plain + "1}\n")
	launch(k.sh(oneType + " -o raw")).exits(0).printsOnly(shown)
}
