package send_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/test/kafkatest"
)

func TestFlagsMakeTheMessage(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	topic := s.Topic(t, 3)
	s.run("send", topic, "-p", "2", "--key", "k", "--header", "a=1=2", "--header", "a=", "--value", "two\nlines", "--value", "").
		want(0, "sending to "+topic+" on "+s.Brokers[0], "sent 2 messages")
	s.run("send", topic, "-p", "2", "--key", "", "--tombstone").want(0)
	s.pipe("\xff\xfe\n\n", "send", topic, "-p", "2", "--whole").want(0)
	s.pipe("a::b::c\n", "send", topic, "-p", "2", "--key-separator", "::").want(0)

	headers := []kgo.RecordHeader{{Key: "a", Value: []byte("1=2")}, {Key: "a", Value: []byte{}}}
	want := []*kgo.Record{
		{Key: []byte("k"), Value: []byte("two\nlines"), Headers: headers}, {Key: []byte("k"), Value: []byte{}, Headers: headers},
		{Key: []byte{}}, {Value: []byte("\xff\xfe\n\n")}, {Key: []byte("a"), Value: []byte("b::c")},
	}
	got := s.stored(topic)
	if len(got) != len(want) {
		t.Fatalf("%d records, want %d", len(got), len(want))
	}
	for i, r := range got {
		if content(r) != content(want[i]) || r.Partition != 2 {
			t.Errorf("partition %d has %s, want %s", r.Partition, content(r), content(want[i]))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	for name, text := range map[string]string{
		"no last newline": "a\né b",
		"CRLF and a mark": "\ufeffa\r\né b\r\n",
		"CR":              "a\ré b\r",
		"blank lines":     "\n \t\na\n\r\n\né b\n\n",
		"UTF-16":          "\xff\xfea\x00\r\x00\n\x00\xe9\x00 \x00b\x00",
	} {
		topic := s.Topic(t, 1)
		t.Log(name)
		s.run("send", topic, "--file", s.file(text)).want(0)
		s.runContext(t.Context(), iotest.OneByteReader(strings.NewReader(text)), "send", topic).want(0)
		s.holds(topic, "a", "é b", "a", "é b")
	}
}

func TestBadInputNamesItsLine(t *testing.T) {
	const text = "a:1\r\n\r\nb:2\r\nno key\r\nc:3\r\n"
	s := newShell(t, kafkatest.Start(t))
	topic := s.Topic(t, 1)
	send := []string{"send", topic, "--key-separator", ":"}
	s.run(append(send, "--file", s.file(text))...).want(1, `line 4: no ":"`, "nothing was written")
	redirected, err := os.Open(s.file(text))
	if err != nil {
		t.Fatal(err)
	}
	defer redirected.Close()
	s.runContext(t.Context(), redirected, send...).want(1, "line 4", "nothing was written")
	s.pipe(text, append(send, "--dry-run")...).want(1, "line 4", "nothing was written")
	s.pipe("{\n  \"a\": 1\n}\n", "send", topic).want(1, "line 1", "jq -c")
	s.run("send", topic, "--file", t.TempDir()).want(1, "nothing was written")
	s.pipe(strings.Repeat("x", 64<<20+10), "send", topic).want(1, "line 1", "64 MiB")
	s.holds(topic)

	s.pipe(text, send...).want(1, "line 4", "\nwritten: lines 1-3 (2 messages)", "not written: lines 4- ")
	s.pipe(text, append(send, "--lines", "5-")...).want(0)
	s.runContext(t.Context(), io.MultiReader(strings.NewReader("4\ncut sh"), iotest.ErrReader(io.ErrUnexpectedEOF)), "send", topic).want(1, "line 2")
	s.holds(topic, "1", "2", "3", "4")
}

func TestRefusalsLeaveNoTrace(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	topic, compacted := s.Topic(t, 2), s.Topic(t, 1, "cleanup.policy=compact")
	s.pipe("a\nb\n", "send", topic, "--dry-run").want(0, "would send 2 messages")
	s.run("send", topic+"x", "--value", "a").want(1, "there is no topic", "Did you mean "+topic)
	s.run("send", topic, "--value", "a", "-p", "2").want(1, "no partition 2")
	s.run("send", compacted, "--value", "a").want(1, "needs a key")
	s.run("send", topic, "--file", s.file("a\n"+strings.Repeat("x", 2<<20))).want(1, "line 2", "max.message.bytes", "nothing was written")
	for _, wrong := range []string{"--dump --key k", "--tombstone", "--any-order", "--header x", "--key a --key b", "--lines 3-1",
		"--message M", "--subject s", "--key-subject s", "--value a --file b", "--compression brotli"} {
		s.pipe("a\n", append([]string{"send", topic}, strings.Fields(wrong)...)...).want(2)
	}
	s.run("send", "test-*", "--value", "a").want(2)
	s.env["KTRAWL_CONFIG"] = s.file(fmt.Sprintf("version: 1\nprofiles:\n  prod:\n    brokers: %s\n    read_only: true\n", s.Brokers[0]))
	s.run("send", topic, "--profile", "prod", "--value", "a").want(1, "cannot send to prod", "read-only")

	s.holds(topic)
	if topics, err := s.Admin.ListTopics(t.Context()); err != nil || topics.Has(topic+"x") {
		t.Errorf("the mistyped topic was created (%v)", err)
	}
}

func TestEachCodecAndSize(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	for number, codec := range []string{"none", "gzip", "snappy", "lz4", "zstd"} {
		topic := s.Topic(t, 3)
		s.pipe(numbered(3000, 1600), "send", topic, "--key-separator", ":", "--compression", codec).want(0)
		s.holdsLines(topic, 3000)
		if got := s.stored(topic)[0].Attrs.CompressionType(); int(got) != number {
			t.Errorf("%s was stored with codec %d", codec, got)
		}
	}
	topic, large := s.Topic(t, 1, "max.message.bytes=6000000"), strings.Repeat("x", 5<<20)
	s.pipe("a\n"+large+"\nb\n", "send", topic).want(0)
	s.holds(topic, "a", large, "b")
}

func TestKeylessMessagesSpread(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	for lines, want := range map[int]int{20: 1, 1000: 4} {
		topic, used := s.Topic(t, 4), map[int32]bool{}
		s.pipe(numbered(lines, 500), "send", topic).want(0)
		for _, r := range s.stored(topic) {
			used[r.Partition] = true
		}
		if len(used) != want {
			t.Errorf("%d lines went to %d partitions, want %d", lines, len(used), want)
		}
	}
}

func TestSlowInputIsSentAsItComes(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	topic, done := s.Topic(t, 1), make(chan result, 1)
	stdin, keyboard := io.Pipe()
	go func() { done <- s.runContext(t.Context(), stdin, "send", topic) }()
	for i := range 3 {
		fmt.Fprintln(keyboard, i)
		kafkatest.Eventually(t, "the line", func() bool { return len(s.stored(topic)) == i+1 })
	}
	keyboard.Close()
	(<-done).want(0, "sent 3 messages")
}

func manyKeys() string {
	var text strings.Builder
	text.WriteString("|the empty key\n")
	for i := range 500 {
		fmt.Fprintf(&text, "%sé%d|v\n", strings.Repeat("k", i%9), i)
	}
	return text.String()
}

func TestKeysLandAsWithFranzGo(t *testing.T) {
	s := newShell(t, kafkatest.Start(t))
	topic, witness := s.Topic(t, 7), kgo.StickyKeyPartitioner(nil).ForTopic("")
	s.pipe(manyKeys(), "send", topic, "--key-separator", "|").want(0, "sent 501 ")
	for _, r := range s.stored(topic) {
		if want := witness.Partition(r, 7); int(r.Partition) != want {
			t.Errorf("key %q is in partition %d, want %d", r.Key, r.Partition, want)
		}
	}
	s.run("send", topic, "--key", "by crc", "--value", "v", "--partitioner", "crc32").want(0)
	s.run("search", topic, "--key", "by crc", "--partitioner", "crc32").want(0)
}

func TestKeysLandAsWithJava(t *testing.T) {
	s := newShell(t, kafkatest.StartKafka(t))
	topic := s.Topic(t, 7)
	s.Tool(t, manyKeys(), kafkatest.ConsoleProducer, "--topic", topic, "--property", "parse.key=true", "--property", "key.separator=|")
	java := map[string]int32{}
	for _, r := range s.stored(topic) {
		java[string(r.Key)] = r.Partition
	}
	s.pipe(manyKeys(), "send", topic, "--key-separator", "|").want(0)
	both := s.stored(topic)
	for _, r := range both {
		if want, known := java[string(r.Key)]; !known || r.Partition != want {
			t.Errorf("key %q is in partition %d, and Java put it in %d", r.Key, r.Partition, want)
		}
	}
	if len(both) != 2*501 {
		t.Errorf("the topic holds %d records", len(both))
	}
}
