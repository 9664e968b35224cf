package format_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
	"github.com/ktrawl/ktrawl/ui/format"
)

func decoded(t testing.TB, r record.Record, options decode.Options) *decode.Message {
	t.Helper()
	decoder, err := decode.New(options, nil)
	if err != nil {
		t.Fatal(err)
	}
	view := decoder.NewView(t.Context())
	view.Reset(&r)
	return view.Keep()
}

func valued(t testing.TB, value string) *decode.Message {
	t.Helper()
	return decoded(t, record.Record{Topic: "t", Value: []byte(value)}, decode.Options{})
}

func exported(t *testing.T, kind string, o format.Options, messages ...*decode.Message) string {
	t.Helper()
	var out bytes.Buffer
	if err := format.Export(&out, kind, messages, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func checkSafe(t *testing.T, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, jsontext.Control) {
		t.Fatalf("not safe on a terminal: %q", text)
	}
}

func order(t testing.TB) *decode.Message {
	return decoded(t, record.Record{Topic: "orders", Offset: 12345, Timestamp: 1640995200000, Key: []byte("o-17"),
		Value: []byte(`{"type":"order.paid","id":9007199254740993}`), Headers: record.Headers{}.Append("trace", []byte("ab12"))}, decode.Options{})
}

func TestMessageJSON(t *testing.T) {
	const want = `{"topic":"orders","partition":0,"offset":"12345","timestamp":"1640995200000","key":"o-17",` +
		`"messageType":"order.paid","value":{"type":"order.paid","id":9007199254740993},"headers":{"trace":"ab12"}}`
	m, buffer := order(t), make([]byte, 0, 1024)
	if allocations := testing.AllocsPerRun(10, func() { buffer = format.Options{}.AppendJSON(buffer[:0], m) }); allocations > 0 {
		t.Errorf("%v allocations for one message", allocations)
	}
	if string(buffer) != want {
		t.Errorf("got  %s\nwant %s", buffer, want)
	}
}

func TestValuesUnderEachOption(t *testing.T) {
	avro := &decode.Message{Record: record.Record{Value: []byte{0, 0, 0, 0, 7, 2}},
		DecodedValue: decode.Payload{Kind: decode.JSON, Data: []byte(`{"n":1}`), Violation: "odd", Schema: &decode.Schema{ID: 7, Format: "avro", Name: "shop.Order"}}}
	spaced := valued(t, "{ \"é\":\n1 }")
	for _, c := range []struct {
		m         *decode.Message
		o         format.Options
		json, raw string
	}{
		{spaced, format.Options{}, `"value":{"é":1},`, `{"é":1}`},
		{valued(t, `{ "a": 1 }`), format.Options{}, `"value":{"a":1},`, `{ "a": 1 }`},
		{spaced, format.Options{NoParseJSON: true}, `"value":"{ \"é\":\n1 }",`, "{ \"é\":\n1 }"},
		{spaced, format.Options{Encoding: format.ASCII}, `"value":"{ \"\\xc3\\xa9\":\n1 }","valueEncoding":"ascii"`, "{ \"\\xc3\\xa9\":\n1 }"},
		{valued(t, " 1"), format.Options{Encoding: format.Hex}, `"value":"2031","valueEncoding":"hex"`, "2031"},
		{valued(t, " 1"), format.Options{Encoding: format.Base64}, `"value":"IDE=","valueEncoding":"base64"`, "IDE="},
		{valued(t, "a\xff\x1b"), format.Options{}, `"value":"Yf8b","valueEncoding":"base64"`, "a\xff\x1b"},
		{valued(t, "a\xff\x1b"), format.Options{Terminal: true}, `"value":"Yf8b"`, `a\xff\u001b`},
		{valued(t, "[\"\u009b\u202e\x7f\"]"), format.Options{Terminal: true}, `"value":["\u009b\u202e\u007f"]`, `["\u009b\u202e\u007f"]`},
		{avro, format.Options{}, `"value":{"n":1},"schema":{"id":7,"format":"avro","name":"shop.Order"},"validationError":"odd"`, `{"n":1}`},
		{avro, format.Options{NoParseJSON: true}, `"value":"{\"n\":1}"`, `{"n":1}`},
		{avro, format.Options{Encoding: format.Hex}, `"value":"000000000702"`, "000000000702"},
		{&decode.Message{}, format.Options{Encoding: format.Hex}, `"value":null,"tombstone":true,`, ""},
	} {
		if got := exported(t, format.JSONL, c.o, c.m); !strings.Contains(got, c.json) {
			t.Errorf("%+v: %s lacks %s", c.o, got, c.json)
		}
		if got := exported(t, format.Raw, c.o, c.m); got != c.raw+"\n" {
			t.Errorf("%+v: raw is %q, want %q", c.o, got, c.raw)
		}
	}
}

func TestNoFormatShowsWhatWasRedacted(t *testing.T) {
	m := decoded(t, record.Record{Value: []byte(`{"card":"4242424242"}`)}, decode.Options{Redact: []string{"$.card"}})
	masked := valued(t, string(m.DecodedValue.Data))
	for _, encoding := range format.Encodings() {
		for _, noParse := range []bool{false, true} {
			o := format.Options{Encoding: encoding, NoParseJSON: noParse}
			if got, want := exported(t, format.Raw, o, m), exported(t, format.Raw, o, masked); got != want || o.ValueCell(m) != o.ValueCell(masked) {
				t.Errorf("%+v: got %s, want %s", o, got, want)
			}
			secret := strings.TrimSpace(exported(t, format.Raw, o, valued(t, string(m.Value))))
			if got := exported(t, format.JSON, o, m) + exported(t, format.CSV, o, m); strings.Contains(got, "4242") || strings.Contains(got, secret) {
				t.Errorf("%+v: %s", o, got)
			}
		}
	}
	var out bytes.Buffer
	if err := format.Export(&out, format.Dump, []*decode.Message{m}, format.Options{}); !errors.Is(err, format.ErrRedactedDump) || out.Len() > 0 {
		t.Errorf("dumped %q, %v", &out, err)
	}
}

func TestHeadersKeepTheirOrder(t *testing.T) {
	headers := record.Headers{}.Append("z", []byte("1")).Append("null", nil).Append("z", []byte("2")).Append("\xff", []byte{0, 42})
	want := `"headers":{"z":["1","2"],"null":null,"\\xff":{"base64":"ACo="}`
	for i := 40; i > 0; i-- {
		m := decoded(t, record.Record{Headers: headers}, decode.Options{})
		if got := exported(t, format.JSONL, format.Options{}, m); !strings.HasSuffix(got, want+"}}\n") {
			t.Fatalf("%s does not end in %s", got, want)
		}
		headers, want = headers.Append(fmt.Sprint(i), []byte{}), fmt.Sprintf(`%s,"%d":""`, want, i)
	}
}

func TestCSVStaysText(t *testing.T) {
	for value, want := range map[string]string{
		"=1+1": "'=1+1", "  @SUM(A1)": "'  @SUM(A1)", "+1": "'+1", "-2+3": "'-2+3", "-2.5": "-2.5", "\t=1": `\t=1`,
		`a,"b"`: `a,"b"`, "a\r\nb": `a\r\nb`, `{"a":"=1"}`: `{"a":"=1"}`,
	} {
		m := decoded(t, record.Record{Timestamp: 1640995200000, Key: []byte(value), Value: []byte(value)}, decode.Options{})
		rows, err := csv.NewReader(strings.NewReader(exported(t, format.CSV, format.Options{}, m))).ReadAll()
		if err != nil || len(rows) != 2 || rows[1][3] != "2022-01-01T00:00:00.000Z" || rows[1][4] != want || rows[1][7] != want {
			t.Errorf("%q: got %q, %v; want %q", value, rows, err, want)
		}
	}
}

func TestExportFrames(t *testing.T) {
	for count := range 3 {
		messages := []*decode.Message{order(t), order(t)}[:count]
		var list []json.RawMessage
		if err := json.Unmarshal([]byte(exported(t, format.JSON, format.Options{}, messages...)), &list); err != nil || len(list) != count {
			t.Errorf("%d messages read back as %d, %v", count, len(list), err)
		}
		if lines := strings.Count(exported(t, format.CSV, format.Options{}, messages...), "\n"); lines != count+1 {
			t.Errorf("%d messages made %d lines of CSV", count, lines)
		}
	}
	if err := format.Export(nil, "xml", nil, format.Options{}); err == nil {
		t.Error("an unknown format was accepted")
	}
}

func TestDumpNamesItsSource(t *testing.T) {
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	m := order(t)
	m.DecodedValue.Schema, m.DecodedKey.Schema = &decode.Schema{ID: 7, Text: "abc", Digest: abc}, &decode.Schema{Text: "a local file"}
	line, err := record.ParseDumped([]byte(exported(t, format.Dump, format.Options{ClusterID: "c1", Encoding: format.Hex}, m)))
	if err != nil || line.Cluster != "c1" || line.ValueSchema != abc || line.KeySchema != "" || !bytes.Equal(line.Value, m.Value) {
		t.Errorf("got %+v, %v", line, err)
	}
}

func FuzzOutputIsValidAndSafe(f *testing.F) {
	for _, seed := range []string{"", "a\xff\xfe\x00", `{"t":NaN}`, "\ufeff{\"type\":\"\\u001b[2J\"}", "{\"\u009b\":\"\u202e\x7f\"}", "\x1b[2J\r\"\\", "0123456789abcdef\xc2"} {
		f.Add([]byte(seed), uint8(len(seed)))
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		m := decoded(t, record.Record{Topic: "t", Key: data, Value: data, Headers: record.Headers{}.Append(string(data), data)}, decode.Options{})
		o := format.Options{Encoding: format.Encodings()[choice%4], NoParseJSON: choice&4 != 0, Terminal: true}
		line := o.AppendJSON(nil, m)
		var back struct{ Key, KeyEncoding string }
		if err := json.Unmarshal(line, &back); err != nil || back.KeyEncoding == "" && back.Key != string(data) {
			t.Fatalf("%s: key %q, %v", line, back.Key, err)
		}
		checkSafe(t, string(line)+string(o.AppendRaw(nil, m))+o.ValueCell(m)+format.KeyCell(m))
		rows, err := csv.NewReader(strings.NewReader(exported(t, format.CSV, o, m))).ReadAll()
		if err != nil || len(rows) != 2 {
			t.Fatalf("CSV: %q, %v", rows, err)
		}
		checkSafe(t, strings.Join(rows[1], ""))
		for _, column := range format.Columns([]*decode.Message{m}) {
			checkSafe(t, column.Title+column.Cell(m))
		}
		if width := int(choice % 20); format.Width(format.Fit(string(data), width)) > width {
			t.Fatalf("%q does not fit in %d", format.Fit(string(data), width), width)
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	m := order(b)
	m.Value = []byte(`{"type":"order.paid","fields":{` + strings.Repeat(`"name":"some text",`, 12) + `"last":1}}`)
	m = decoded(b, m.Record, decode.Options{})
	for _, kind := range []string{format.JSONL, format.CSV, format.Raw, format.Dump} {
		b.Run(kind, func(b *testing.B) {
			stream, _ := format.NewStream(nil, kind, format.Options{})
			var buffer []byte
			b.ReportAllocs()
			for b.Loop() {
				buffer = stream.Encode(buffer[:0], m)
			}
		})
	}
}

func TestAShareIsNeverRoundedToAllOrNothing(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 0.001: "<1%", 0.414: "41%", 0.999: ">99%", 1: "100%"} {
		if got := format.Percent(share); got != want {
			t.Errorf("%v is %s, want %s", share, got, want)
		}
	}
}
