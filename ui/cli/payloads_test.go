package cli_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

func (k *fakeKafka) export(more ...string) *job {
	k.t.Helper()
	return k.run(0, append([]string{"search", "one", "--oldest-first"}, more...)...)
}

func TestNullAndEmptyDiffer(t *testing.T) {
	k := startKafka(t)
	k.produce(&kgo.Record{}, &kgo.Record{Key: []byte{}, Value: []byte{}}, &kgo.Record{Value: []byte("null")})
	k.export().prints(`"key":null,"messageType":"tombstone","value":null,"tombstone":true,"headers":{}}`,
		`"key":"","messageType":"unknown","value":"","headers":{}}`, `"key":null,"messageType":"unknown","value":null,"headers":{}}`)
	k.export("-o", "csv").prints(",,null,tombstone,,null,{}\n", ",,,unknown,,,{}\n", ",,null,unknown,null,,{}\n")
	k.export("-o", "table").prints("-", "(tombstone)\n", `""`, `""`+"\n", "-", "null\n")
}

func TestHeadersAndDumpLoseNothing(t *testing.T) {
	k := startKafka(t)
	sent := &kgo.Record{Key: []byte{0xff}, Value: []byte("{ \"a\":\n1 }"), Headers: []kgo.RecordHeader{{Key: "retry", Value: []byte("1")},
		{Key: "retry", Value: []byte("2")}, {Key: "gone"}, {Key: "n", Value: []byte{0, 0, 0, 0, 0, 0, 0, 42}}}}
	k.produce(sent)
	k.export("--key-base64", "/w==").prints(`"key":"/w==","keyEncoding":"base64"`, `"headers":{"retry":["1","2"],"gone":null,"n":{"base64":"AAAAAAAAACo="}}}`)
	var headers record.Headers
	for _, header := range sent.Headers {
		headers = headers.Append(header.Key, header.Value)
	}
	for _, j := range []*job{k.export("-o", "dump"), k.run(0, "history", "one", "-o", "dump"), k.run(0, "wait", "one", "--from-beginning", "-o", "dump")} {
		got, err := record.ParseDumped([]byte(j.stdout.String()))
		if err != nil || got.Cluster == "" || !bytes.Equal(got.Key, sent.Key) || !bytes.Equal(got.Value, sent.Value) || !bytes.Equal(got.Headers, headers) {
			t.Errorf("%q: got %+v, %v", j.args, got, err)
		}
	}
}

func TestNumbersAreExact(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"id":9007199254740993}`, `{"n":42}`, `{"ok":true}`)
	k.run(3, "search", "one", "--path", "$.id", "--equals", "9007199254740992").printsOnly("")
	k.export("--path", "$.id", "--equals", "9007199254740993").prints(`"value":{"id":9007199254740993}`)
	k.export("--path", "$.n", "--equals", "42", "-o", "raw").printsOnly(`{"n":42}` + "\n")
	k.export("--path", "$.ok", "--equals", "true", "-o", "raw").printsOnly(`{"ok":true}` + "\n")
	k.run(0, "history", "one", "-o", "table").prints("9007199254740993")
}

func TestOddValuesGiveValidJSON(t *testing.T) {
	k := startKafka(t)
	deep := strings.Repeat("[", 1001) + strings.Repeat("]", 1001)
	k.produceValues("a\xff\xfe\x00", `{"t":NaN}`, "{\n  \"a\": 1\r\n}", "\ufeff"+`{"type":"marked"}`, deep)
	j := k.export().prints(`"value":"Yf/+AA==","valueEncoding":"base64"`, `"value":"{\"t\":NaN}"`, `"value":{"a":1}`,
		`"messageType":"marked","value":{"type":"marked"}`, `"value":"[[[`)
	if values, lines := len(printed[json.RawMessage](j)), strings.Count(j.stdout.String(), "\n"); values != 5 || lines != 5 {
		t.Errorf("%d values on %d lines, want 5", values, lines)
	}
	k.export("--offset", "0-0", "-o", "raw").printsOnly("a\xff\xfe\x00\n")
	k.export("--types", "marked", "--encoding", "hex").prints(`"value":"efbbbf7b`, `"valueEncoding":"hex"`)
	k.export("--path", "$.a", "--no-parse-json").prints(`"value":"{\n  \"a\": 1\r\n}"`)
}

func TestControlCharactersAreShownEscaped(t *testing.T) {
	k := startKafka(t)
	const raw, escaped = "\x1b[2J\r\u009b\u202e", `\u001b[2J\r` + "\u009b\u202e"
	k.produce(&kgo.Record{Key: []byte(raw), Value: []byte(`{"type":"` + escaped + `","` + escaped + `":"x` + escaped + `"}`), Headers: []kgo.RecordHeader{{Key: raw, Value: []byte(raw)}}},
		&kgo.Record{Value: []byte(raw)})
	dangerous := []string{"\x1b", "\r", "\u009b", "\u202e"}
	for _, command := range []string{"history one", "search one", "wait one --from-beginning", "batch one --from-beginning -n 2", "types one --examples"} {
		for _, kind := range []string{"table", "json", "jsonl", "csv", "raw"} {
			k.terminal(200).run(0, append(strings.Fields(command), "-o", kind)...).prints(`\u001b[2J\r\u009b\u202e`).hides(dangerous...)
		}
	}
	k.run(0, "types", "one", "--examples", "-o", "markdown").hides(dangerous...)
	k.run(124, "wait", "one", "--from-beginning", "--key", "other"+raw, "--timeout", "2").says("near miss").hides(dangerous...)
	k.run(1, "groups", raw).hides(dangerous...)
}

func TestTextStaysTextInCSVAndMarkdown(t *testing.T) {
	k := startKafka(t)
	k.produceValues("=1+1", `{"type":"=<b>|x","a`+"`"+`|[l](u)":"private"}`)
	k.export("-o", "csv").prints(`,"'=1+1",`, `,"'=<b>|x",`)
	k.run(0, "types", "one", "-o", "csv").prints(`"'=<b>|x",1,0.5,`)
	k.run(0, "types", "one", "-o", "markdown").prints("| `=<b>\\|x` | 1 | 50% |", "## `=<b>|x`", "| `` $['a`\\|[l](u)'] `` | string | 100% |").hides("private")
	k.run(0, "types", "one").hides("private")
	k.run(0, "types", "one", "-o", "markdown", "--examples").prints("`\"private\"`", "Example:\n\n    {\n")
}

func TestAFieldThatFillsUpHasNotVanished(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"user":null,"tags":[],"in":{"a":1}}`, `{"user":{"id":1},"tags":["x"],"in":{"a":1}}`)
	j := k.run(0, "types", "one")
	for _, field := range []string{`"$.user","kinds":["object","null"],"count":2`, `"$.tags","kinds":["array"],"count":2`, `"$.user.id","kinds":["number"],"count":1`} {
		j.prints(field)
	}
	j.hides(`"$.in"`, `"$"`)
}

func TestRedactionHoldsInEveryFormat(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"type":"paid","card":"4242-4242"}`)
	for _, command := range []string{"history one", "search one", "search one --no-parse-json", "search one --encoding hex", "wait one --from-beginning", "types one --examples"} {
		for _, kind := range []string{"table", "json", "csv", "raw"} {
			k.run(0, append(strings.Fields(command), "-o", kind, "--redact", "$.card")...).hides("4242-", "343234322d")
		}
	}
}
