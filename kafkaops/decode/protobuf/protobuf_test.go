package protobuf

import (
	"encoding/base64"
	"io/fs"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
)

const shop = `syntax = "proto3"; package shop;
import "google/protobuf/any.proto"; import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
import "google/protobuf/struct.proto"; import "google/protobuf/wrappers.proto";
import "google/type/money.proto"; import "confluent/type/decimal.proto"; import "confluent/meta.proto";
message Payment {
  int64 id = 1 [(confluent.field_meta) = {doc: "unique"}]; bool paid = 2; State pay_state = 3; optional string note = 4;
  map<string, int32> counts = 5;
  message Card { string last4 = 1; }
  message Cash { Cash change = 1; }
}
enum State { NEW = 0; DONE = 1; }
message Known {
  oneof one {
    google.protobuf.Timestamp at = 1; google.protobuf.Duration took = 2; google.protobuf.Any any = 3; google.protobuf.Value value = 4;
    google.protobuf.Int64Value count = 5; confluent.type.Decimal price = 6; google.type.Money money = 7;
  }
}`

const legacy = `syntax = "proto2"; package old;
message Legacy { required int32 id = 1; optional sint32 level = 2 [default = -3]; optional string name = 3; optional group Extra = 4 { optional bool on = 1; } }`

func mustCompile(t testing.TB, text string) *Schema {
	t.Helper()
	schema, err := Compile("main.proto", func(name string) ([]byte, error) {
		if name != "main.proto" {
			return nil, fs.ErrNotExist
		}
		return []byte(text), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func mustFind(t testing.TB, text, name string) *Plan {
	t.Helper()
	plan, err := mustCompile(t, text).Message(name)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func sized(number protowire.Number, body string) string {
	return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), body))
}

func varint(number protowire.Number, value int64) string {
	return string(protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value)))
}

func TestCanonicalFormBothWays(t *testing.T) {
	payment, known, old := mustFind(t, shop, ""), mustFind(t, shop, "Known"), mustFind(t, legacy, "old.Legacy")
	packed := func(name, body string) string { return sized(3, sized(1, "x/"+name)+sized(2, body)) }
	for _, c := range []struct {
		plan       *Plan
		wire, json string
	}{
		{payment, "", `{"id":0,"paid":false,"pay_state":"NEW","note":null,"counts":{}}`},
		{payment, varint(1, 9007199254740993) + varint(3, 7) + sized(4, "") + varint(9, 1),
			`{"id":9007199254740993,"paid":false,"pay_state":7,"note":"","counts":{},"@unknown":"SAE="}`},
		{known, sized(1, varint(1, 1640995200)+varint(2, 5e6)), `{"at":"2022-01-01T00:00:00.005Z"}`},
		{known, sized(1, varint(1, 1<<60)), `{"at":{"seconds":1152921504606846976,"nanos":0}}`},
		{known, sized(2, varint(2, -5e8)), `{"took":"-0.500s"}`},
		{known, sized(2, varint(1, 1)+varint(2, -1)), `{"took":{"seconds":1,"nanos":-1}}`},
		{known, packed("shop.Payment.Card", sized(1, "4242")), `{"any":{"@type":"x/shop.Payment.Card","last4":"4242"}}`},
		{known, packed("google.protobuf.Duration", varint(1, 2)), `{"any":{"@type":"x/google.protobuf.Duration","value":"2s"}}`},
		{known, packed("other.Thing", "abc"), `{"any":{"@type":"x/other.Thing","@unknown":"YWJj"}}`},
		{known, packed("shop.Payment.Card", "\xff"), `{"any":{"@type":"x/shop.Payment.Card","@unknown":"/w=="}}`},
		{known, sized(4, varint(1, 0)), `{"value":null}`},
		{known, sized(4, sized(5, sized(1, sized(1, "k")+sized(2, sized(6, sized(1, varint(4, 0))+sized(1, sized(3, "s"))))))), `{"value":{"k":[false,"s"]}}`},
		{known, sized(5, ""), `{"count":0}`},
		{known, sized(6, sized(1, "\xfb\x2e")+varint(2, 4)+varint(3, 2)), `{"price":-12.34}`},
		{known, sized(7, sized(1, "EUR")), `{"money":{"currency_code":"EUR","units":0,"nanos":0}}`},
		{old, varint(1, 0) + varint(2, 5) + "\x23" + varint(1, 1) + "\x24", `{"id":0,"level":-3,"name":null,"extra":{"on":true}}`},
	} {
		if got, err := c.plan.AppendJSON(nil, []byte(c.wire), nil); err != nil || string(got) != c.json {
			t.Errorf("decoded %s, %v; want %s", got, err, c.json)
		}
		if got, err := c.plan.AppendWire(nil, []byte(c.json)); err != nil || string(got) != c.wire {
			t.Errorf("%s: encoded %x, %v; want %x", c.json, got, err, c.wire)
		}
	}
}

func TestMessageIndexes(t *testing.T) {
	schema := mustCompile(t, shop)
	for prefix, want := range map[string]string{
		"\x00": "shop.Payment", "\x02\x00": "shop.Payment", "\x02\x02": "shop.Known", "\x04\x00\x02": "shop.Payment.Cash",
		"\x02\x04": "index 2 is out of range", "\x02\x01": "index -1 is out of range", "\x01": "malformed", "\xfe\xff\xff\xff\x0f": "malformed",
	} {
		var plan *Plan
		indexes, rest, err := CutIndexes([]byte(prefix + "!"))
		if err == nil {
			plan, err = schema.Select(indexes)
		}
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%x: %v; want %s", prefix, err, want)
			}
			continue
		}
		back, err := plan.Indexes()
		if plan.Name() != want || string(rest) != "!" || err != nil || string(back) != prefix && prefix != "\x02\x00" {
			t.Errorf("%x: %s, rest %q, back %x, %v", prefix, plan.Name(), rest, back, err)
		}
	}
}

func TestMapEntriesInMessageIndexes(t *testing.T) {
	expanded := mustCompile(t, `syntax = "proto3"; package shop; import "confluent/meta.proto";
	message Payment {
	  repeated .shop.Payment.TagCountsEntry tag_counts = 1 [(confluent.field_meta) = {doc: "by tag"}];
	  message TagCountsEntry { option map_entry = true; string key = 1; int32 value = 2; }
	  message Card {} message Cash {}
	}`)
	json, err := expanded.top[0].AppendJSON(nil, []byte(sized(1, sized(1, "a")+varint(2, 1))), nil)
	if err != nil || string(json) != `{"tag_counts":{"a":1}}` {
		t.Errorf("%s, %v", json, err)
	}
	for schema, names := range map[*Schema]string{expanded: "Card Card Cash", mustCompile(t, shop): "Card Cash Cash"} {
		for index, want := range strings.Fields(names) {
			if plan, err := schema.Select([]byte{0, byte(2 * index)}); err != nil || plan.Name() != "shop.Payment."+want {
				t.Errorf("index %d of %s: %v", index, names, err)
			}
		}
	}
}

func TestMalformedData(t *testing.T) {
	deep := ""
	for range 600 {
		deep = sized(1, deep)
	}
	payment, cash := mustFind(t, shop, "Payment"), mustFind(t, shop, "Cash")
	for wire, want := range map[string]string{
		"\x00": "field number", "\x08": "cut short", "\x22\xff\xff\xff\xff\xff\xff\xff\xff\x7f": "cut short", "\x0c": "malformed",
		sized(4, "\xff"): "$.note: a string is not UTF-8", deep: "too deeply",
	} {
		plan := payment
		if wire == deep {
			plan = cash
		}
		if _, err := plan.AppendJSON(nil, []byte(wire), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20x: %v; want %q", wire, err, want)
		}
	}
}

func TestValidateFindsWhatDecodingLetsPass(t *testing.T) {
	payment, old := mustFind(t, shop, ""), mustFind(t, legacy, "")
	for _, c := range []struct {
		plan       *Plan
		wire, want string
	}{
		{payment, varint(3, 7), "7 is not a value of shop.State"}, {payment, varint(9, 1), "field number 9"},
		{payment, sized(1, "x"), "field number 1"}, {old, "", "$.id: a required field"}, {old, varint(1, 1) + sized(3, "\xff"), "UTF-8"},
	} {
		_, decodeErr := c.plan.AppendJSON(nil, []byte(c.wire), nil)
		if err := c.plan.Validate([]byte(c.wire)); decodeErr != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%x: decode %v, validate %v; want %q", c.wire, decodeErr, err, c.want)
		}
	}
}

func TestEncodeNamesFaults(t *testing.T) {
	payment, known := mustFind(t, shop, ""), mustFind(t, shop, "Known")
	if wire, err := payment.AppendWire(nil, []byte(`{"payState":"DONE","id":"5"}`)); err != nil || string(wire) != varint(1, 5)+varint(3, 1) {
		t.Errorf("Protobuf's own JSON: %x, %v", wire, err)
	}
	for plan, cases := range map[*Plan]map[string]string{
		payment: {`1`: "want an object", `{"nope":1}`: `no field "nope"`, `{"id":1.5}`: "$.id: want a 64-bit", `{"id":1,"id":1}`: "twice",
			`{"pay_state":"OLD"}`: "a value of shop.State", `{"counts":{"a":"b"}}`: "$.counts.a", `{"counts":[]}`: "want an object"},
		known: {`{"count":1,"took":"1s"}`: "only one of", `{"at":"noon"}`: "a time such as", `{"took":"1m"}`: "a duration",
			`{"any":{"@type":"x/Y","a":1}}`: "does not define", `{"price":"x"}`: "a number"},
		mustFind(t, legacy, ""): {`{}`: `required field "id"`},
	} {
		for json, want := range cases {
			if _, err := plan.AppendWire(nil, []byte(json)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v; want %q", json, err, want)
			}
		}
	}
}

func TestCompiledDescriptors(t *testing.T) {
	file := protodesc.ToFileDescriptorProto(mustCompile(t, shop).main)
	for _, field := range file.MessageType[0].Field {
		field.JsonName = nil // as in generated code
	}
	one, _ := proto.Marshal(file)
	set, _ := proto.Marshal(&descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{file}})
	fromSet, err := CompileSet(set)
	if err != nil {
		t.Fatal(err)
	}
	for _, schema := range []*Schema{fromSet, mustCompile(t, base64.StdEncoding.EncodeToString(one))} {
		if plan, err := schema.Message("Card"); err != nil || plan.Name() != "shop.Payment.Card" {
			t.Errorf("%v, %v", plan, err)
		}
		if _, err := schema.Message("Nope"); err == nil || !strings.Contains(err.Error(), "shop.Known") {
			t.Errorf("an unknown message gave %v", err)
		}
	}
	if _, err := CompileSet([]byte("syntax")); err == nil {
		t.Error("text was taken for a descriptor set")
	}
}

func TestEveryAssumedImportCompiles(t *testing.T) {
	text := `syntax = "proto3"; message M {}`
	_ = fs.WalkDir(assumed, "assumed", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			text += `import "` + strings.TrimPrefix(path, "assumed/") + `";`
		}
		return nil
	})
	plan := mustFind(t, text, "google.type.PostalAddress")
	if _, err := plan.Indexes(); err == nil {
		t.Error("an imported message has indexes")
	}
}
