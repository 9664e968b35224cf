package protobuf

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// everything has each kind of field as singular, repeated, a map's value and in a
// oneof. With unpacked, it reads the same lists but writes them the other way.
func everything(unpacked bool) string {
	var fields, oneof strings.Builder
	kinds := strings.Fields("double float int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool E string bytes All")
	for i, kind := range kinds {
		option := ""
		if unpacked && i < 14 {
			option = "[packed=false]"
		}
		fmt.Fprintf(&fields, "%[1]s one_%[2]d = %[3]d; repeated %[1]s many_%[2]d = %[4]d %[5]s;", kind, i, i+1, i+21, option)
		fmt.Fprintf(&fields, "map<%s, %s> map_%d = %d;", []string{"string", "sint32", "bool", "uint64"}[i%4], kind, i, i+1001)
		fmt.Fprintf(&oneof, "%s choice_%d = %d;", kind, i, i+41)
	}
	return `syntax = "proto3"; enum E { A = 0; B = 1; C = -1; } message All {` + fields.String() + "oneof choice {" + oneof.String() + "} }"
}

func randomValue(random *rand.Rand, d protoreflect.FieldDescriptor, depth int) protoreflect.Value {
	wide := int64(random.Uint64()) >> random.IntN(64)
	text := strings.Repeat([]string{"a", "é\"", "\x1b\n"}[random.IntN(3)], random.IntN(5))
	if d.Message() != nil {
		return protoreflect.ValueOf(randomMessage(random, d.Message(), depth-1))
	}
	for _, value := range []any{
		wide&1 == 0, int32(wide), wide, uint32(wide), uint64(wide), float32(wide) / 8, float64(wide) / 8, text, []byte(text),
		protoreflect.EnumNumber(random.IntN(4) - 1),
	} {
		if reflect.TypeOf(value) == zeroType(d) {
			return protoreflect.ValueOf(value)
		}
	}
	panic(d.Kind())
}

// zeroType is the Go type of a field's values, taken from its singular twin.
func zeroType(d protoreflect.FieldDescriptor) reflect.Type {
	if d.IsList() {
		d = d.ContainingMessage().Fields().ByNumber(d.Number() - 20)
	}
	return reflect.TypeOf(d.Default().Interface())
}

func randomMessage(random *rand.Rand, d protoreflect.MessageDescriptor, depth int) protoreflect.Message {
	message := dynamicpb.NewMessage(d)
	for range max(depth, 0) * 12 {
		switch f := d.Fields().Get(random.IntN(d.Fields().Len())); {
		case f.IsMap():
			message.Mutable(f).Map().Set(randomValue(random, f.MapKey(), 0).MapKey(), randomValue(random, f.MapValue(), depth))
		case f.IsList():
			message.Mutable(f).List().Append(randomValue(random, f, depth))
		default:
			message.Set(f, randomValue(random, f, depth))
		}
	}
	return message
}

// tree spells numbers one way, since the library quotes 64-bit integers.
func tree(text []byte) (root any) {
	var spell func(value any) any
	spell = func(value any) any {
		switch value := value.(type) {
		case map[string]any:
			for name, member := range value {
				value[name] = spell(member)
			}
		case []any:
			for i, element := range value {
				value[i] = spell(element)
			}
		case json.Number:
			if number, _ := value.Float64(); strings.ContainsAny(string(value), ".e") {
				return strconv.FormatFloat(number, 'f', -1, 64)
			}
			return string(value)
		}
		return value
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&root)
	return spell(root)
}

// Joining encoded messages merges them, which covers repeats, split messages,
// oneofs that change and lists both packed and not.
func TestAgreesWithTheLibrary(t *testing.T) {
	plan, unpacked := mustFind(t, everything(false), ""), mustFind(t, everything(true), "")
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		var wire []byte
		for range random.IntN(4) {
			writer := []*Plan{plan, unpacked}[random.IntN(2)]
			wire, _ = proto.MarshalOptions{}.MarshalAppend(wire, randomMessage(random, writer.descriptor, 3).Interface())
		}
		want, again := dynamicpb.NewMessage(plan.descriptor), dynamicpb.NewMessage(plan.descriptor)
		if err := proto.Unmarshal(wire, want); err != nil {
			t.Fatal(err)
		}
		wantJSON, _ := protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(want)
		got, err := plan.AppendJSON(nil, wire, nil)
		if err != nil || !json.Valid(got) || !reflect.DeepEqual(tree(got), tree(wantJSON)) {
			t.Fatalf("seed %d: %v\n got %s\nwant %s", seed, err, got, wantJSON)
		}
		if wire, err = plan.AppendWire(nil, got); err != nil || proto.Unmarshal(wire, again) != nil || !proto.Equal(again, want) {
			t.Fatalf("seed %d: %s did not encode back: %v", seed, got, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	plans := []*Plan{mustFind(f, everything(false), ""), mustFind(f, shop, "Known"), mustFind(f, legacy, "")}
	seed, _ := proto.Marshal(randomMessage(rand.New(rand.NewPCG(1, 1)), plans[0].descriptor, 1).Interface())
	f.Add(seed)
	f.Add([]byte(sized(3, sized(1, "x/shop.Known")+sized(2, sized(4, sized(6, sized(1, varint(4, 1))))))))
	f.Add([]byte(sized(6, sized(1, "\x01")+varint(3, 1<<30)) + "\x23\x08\x01\x24"))
	f.Fuzz(func(t *testing.T, wire []byte) {
		for _, plan := range plans {
			needs := make([]jsontext.Need, len(plan.fields))
			needs[0], needs[1] = jsontext.Build, jsontext.Mention
			whole, err := plan.AppendJSON(nil, wire, nil)
			part, partErr := plan.AppendJSON(nil, wire, needs)
			if fmt.Sprint(err) != fmt.Sprint(partErr) || err != nil && plan.Validate(wire) == nil {
				t.Fatalf("%s: whole: %v; in part: %v", plan.Name(), err, partErr)
			}
			var scanner jsontext.Scanner
			if err == nil && (!scanner.Scan(whole) || !scanner.Scan(part)) {
				t.Fatalf("%s: wrote %.200s and %.200s", plan.Name(), whole, part)
			}
			if plan.Validate(wire) != nil {
				continue
			}
			again, err := plan.AppendWire(nil, whole)
			if back, _ := plan.AppendJSON(nil, again, nil); err != nil || !bytes.Equal(back, whole) {
				t.Fatalf("%s came back as %s, %v", whole, back, err)
			}
		}
	})
}
