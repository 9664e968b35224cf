package record_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

func dumpFixture(t testing.TB) [][]byte {
	t.Helper()
	data, err := os.ReadFile("testdata/dump-v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Split(bytes.TrimSpace(data), []byte("\n"))
}

func TestDumpVersion1(t *testing.T) {
	headers := record.Headers{}.Append("retry", []byte("1")).Append("trace", nil).Append("retry", []byte{}).
		Append("\xff", []byte{0, 0, 0, 0, 0, 0, 0, 42})
	want := []record.Dumped{
		{Cluster: "c1", Record: record.Record{Topic: "orders", Partition: 2, Offset: 9007199254740993, Timestamp: 1640995200000,
			Key: []byte("o-17"), Value: []byte("{ \"id\": 1 }\n"), Headers: headers}},
		{Record: record.Record{Topic: "t", Timestamp: record.NoTimestamp}},
		{Cluster: "c1", Record: record.Record{Topic: "t", Offset: 1, Key: []byte{}, Value: []byte{},
			Headers: record.Headers{}.Append("", []byte("é\x1b\u009b\u202e"))}},
		{Cluster: "c1", ValueSchema: strings.Repeat("a", 64), Record: record.Record{Topic: "t", Offset: 2, Timestamp: 5,
			Key: []byte("a\xff\xfe\x00"), Value: []byte{0, 0, 0, 0, 7, 2}}},
	}
	lines := dumpFixture(t)
	if len(lines) != len(want) {
		t.Fatalf("%d lines, want %d", len(lines), len(want))
	}
	for i, line := range lines {
		if written := want[i].Append(nil); !bytes.Equal(written, line) {
			t.Errorf("wrote %s\nwant  %s", written, line)
		}
		for _, saved := range []string{string(line), "\ufeff " + string(line) + "\r\n"} {
			if got, err := record.ParseDumped([]byte(saved)); err != nil || !reflect.DeepEqual(got, want[i]) {
				t.Errorf("read %q as %+v, %v", saved, got, err)
			}
		}
	}
}

func TestDumpKeepsEveryByte(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", `"`, `\`, `\u`, "\x00", "\n", "\x7f", "\xff", "\xc2", "é", "\u0085", "\u202e", "\ufffd", "😀"}
	part := func() []byte {
		if random.IntN(6) == 0 {
			return nil
		}
		data := []byte{}
		for range random.IntN(5) {
			data = append(data, pieces[random.IntN(len(pieces))]...)
		}
		return data
	}
	for range 5000 {
		want := record.Dumped{Record: record.Record{Topic: "t", Partition: random.Int32(), Offset: random.Int64(),
			Timestamp: random.Int64N(5) - 1, Key: part(), Value: part()}}
		for range random.IntN(3) {
			want.Headers = want.Headers.Append(string(part()), part())
		}
		line := want.Append(nil)
		if got, err := record.ParseDumped(line); err != nil || !json.Valid(line) || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s read as %+v, %v; want %+v", line, got, err, want)
		}
	}
}

func TestDumpRefusals(t *testing.T) {
	const good = `{"dump":1,"topic":"t","partition":0,"offset":"0","timestamp":null,"key":null,"value":"v","headers":[]}`
	for _, c := range []struct{ old, replacement, want string }{
		{good, "", "not a JSON object"},
		{good, "[1]", "not a JSON object"},
		{`[]}`, `[]`, "not a JSON object"},
		{`"v"`, "\"\xff\"", "UTF-8"},
		{`"dump":1,`, ``, "-o dump"},
		{`"dump":1`, `"later":true,"dump":2`, "version 2 is unknown"},
		{`"key":null,`, ``, `"key" is missing`},
		{`"key":null`, `"key":null,"key":"k"`, "twice"},
		{`"key":null`, `"key":null,"kye":"k"`, `"kye": not a member`},
		{`"topic":"t"`, `"topic":1`, "want a string"},
		{`"partition":0`, `"partition":-1`, "partition number"},
		{`"offset":"0"`, `"offset":0`, "in quotes"},
		{`"v"`, `{"id":1}`, "want null, a string or"},
		{`"v"`, `{"base64":"YQ==","more":1}`, "want null, a string or"},
		{`"v"`, `{"base64":"YQ"}`, "base64"},
		{`"v"`, `"\ud83d"`, "surrogate"},
		{`"v"`, `"\ud83d\ude00\\\ude00"`, "surrogate"},
		{`[]`, `{}`, "pairs"},
		{`[]`, `[["a"]]`, "pairs"},
		{`[]`, `[[null,"a"]]`, "pairs"},
		{`[]`, `[[1,"a"]]`, "want null"},
		{`[]`, `[["a",1]]`, "want null"},
		{`[]`, `[],"keySchemaSha256":"ab"`, "64 hex digits"},
	} {
		line := strings.Replace(good, c.old, c.replacement, 1)
		if _, err := record.ParseDumped([]byte(line)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", line, err, c.want)
		}
	}
	escaped := strings.Replace(good, `"v"`, `"\ud83d\ude00\ufffd\\ud83d"`, 1)
	if got, err := record.ParseDumped([]byte(escaped)); err != nil || string(got.Value) != "😀\ufffd\\ud83d" {
		t.Errorf("got %q, %v", got.Value, err)
	}
}

func FuzzParseDumped(f *testing.F) {
	for _, line := range dumpFixture(f) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		first, err := record.ParseDumped(line)
		if err != nil {
			return
		}
		if second, err := record.ParseDumped(first.Append(nil)); err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v came back as %+v, %v", first, second, err)
		}
	})
}
