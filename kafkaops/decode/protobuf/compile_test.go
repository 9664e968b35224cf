package protobuf

import (
	"io/fs"
	"strings"
	"testing"
)

func TestOptionsAndImportsThatARegistryLeavesUnchecked(t *testing.T) {
	for _, c := range []struct{ text, wire, json string }{
		// As Kafka Connect registers a table with a SMALLINT and a DECIMAL.
		{`syntax = "proto3"; import "confluent/type/decimal.proto"; message M {
			int32 age = 1 [(confluent.field_meta) = {params: [{key: "connect.type", value: "int16"}]}];
			confluent.type.Decimal price = 2;
		}`, varint(1, 7) + sized(2, sized(1, "\x7b")+varint(3, 2)), `{"age":7,"price":1.23}`},
		{`syntax = "proto3"; import "validate/validate.proto"; option php_generic_services = true;
		message M { map<string, int32> n = 1 [(validate.rules).map.min_pairs = 1]; optional int32 o = 2; }`,
			sized(1, sized(1, "a")+varint(2, 1)), `{"n":{"a":1},"o":null}`},
		{`syntax = "proto3"; message M { option (mine) = 1; repeated NEntry n = 1;
			message NEntry { option map_entry = true; string key = 1; int32 value = 2; } }`,
			sized(1, sized(1, "a")+varint(2, 1)), `{"n":{"a":1}}`},
		{`message M { optional int32 a = 1 [(default) = 4, default = 3]; }`, "", `{"a":3}`},
		{`edition = "2023"; option (mine) = 1; option features.field_presence = IMPLICIT; message M { int32 a = 1; }`, "", `{"a":0}`},
	} {
		plan := mustFind(t, c.text, "M")
		if json, err := plan.AppendJSON(nil, []byte(c.wire), nil); err != nil || string(json) != c.json {
			t.Errorf("%s: read %s, %v", c.text, json, err)
		}
	}
	packed := mustFind(t, `message M { repeated int32 b = 2 [(mine) = 1, packed = true]; }`, "M")
	if wire, err := packed.AppendWire(nil, []byte(`{"b":[1,2]}`)); err != nil || string(wire) != sized(2, "\x01\x02") {
		t.Errorf("wrote %q, %v", wire, err)
	}
}

func TestUncheckedOptionsLeaveMessageIndexesAlone(t *testing.T) {
	schema := mustCompile(t, `syntax = "proto3"; message M { option (mine) = 1; map<string, int32> n = 1; message A {} message B {} }`)
	if plan, err := schema.Select([]byte{0, 2}); err != nil || plan.Name() != "M.B" {
		t.Errorf("%v, %v", plan, err)
	}
}

func TestFaultsThatMatterAreStillRefused(t *testing.T) {
	for text, want := range map[string]string{
		`syntax = "proto3"; import "gone.proto"; message M { Gone a = 1; }`:       "main.proto:1:27",
		`syntax = "proto3"; message M { int32 a = 1 [(mine) = 1]; int32 b = 1; }`: "same tag",
	} {
		_, err := Compile("main.proto", func(name string) ([]byte, error) {
			if name != "main.proto" {
				return nil, fs.ErrNotExist
			}
			return []byte(text), nil
		})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
