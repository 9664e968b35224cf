package cli_test

import (
	"encoding/binary"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestAFilterDoesNotPassOverWhatItCannotReadWithoutARegistry(t *testing.T) {
	k := startKafka(t)
	k.produceValues("\x00\x00\x00\x00\x07\x02", `{"id":1}`)
	k.run(0, "search", "one").says("--registry")
	k.run(3, "search", "one", "--key", "absent")
	k.run(1, "search", "one", "--path", "$.id").prints(`"id":1`).says("incomplete", "--registry")
	k.run(1, "history", "one", "--types", "shop.Order").says("--registry")
	for _, command := range []string{"wait", "batch"} {
		k.run(1, command, "one", "--path", "$.id", "--from-beginning", "--group", "g").printsOnly("").says("--registry")
		k.checkGroup(0)
	}
	k.run(0, "wait", "one", "--path", "$.id", "--from-beginning", "--group", "g", "--value-format", "json")
	k.checkGroup(2)
}

func TestKafkasOwnRecordsAreNotTakenForFramedOnes(t *testing.T) {
	k := startKafka(t)
	internal := map[string]*string{"kfake.is_internal": new("true")}
	if _, err := kadm.NewClient(k.client).CreateTopic(t.Context(), 1, 1, internal, "__offsets"); err != nil {
		t.Fatal(err)
	}
	for _, group := range []string{"billing", "parcels"} {
		k.produce(&kgo.Record{Topic: "__offsets", Key: []byte("\x00\x00\x00\x07" + group), Value: []byte("\x00\x00\x00\x00\x07\xff")})
	}
	k.run(0, "search", "__offsets", "--grep", "billing").prints("billing").hides("parcels", "decodeError")
	k.run(1, "search", "__offsets", "--grep", "billing", "--value-format", "auto").says("--registry")
}

func TestBinaryThatOnlyLooksFramedLeavesAFilterComplete(t *testing.T) {
	k := startKafka(t)
	milliseconds := binary.BigEndian.AppendUint64(nil, 1_800_000_000_000)
	for _, user := range []string{"user-1", "user-2"} {
		k.produce(&kgo.Record{Key: []byte(user), Value: milliseconds},
			&kgo.Record{Key: append([]byte{0, 0, 0, 9}, milliseconds...), Value: []byte(`{"of":"` + user + `"}`)})
	}
	k.run(0, "search", "one", "--grep", "user-2").prints(`"of":"user-2"`, `"key":"user-2"`).hides("user-1")
	k.run(0, "batch", "one", "--grep", "user-2", "--from-beginning", "-n", "2", "--group", "g")
	k.checkGroup(4)
	k.run(1, "search", "one", "--key", "absent").says("--key-format")
}

func TestAnUnreadableMessageOutsideTheAnswerLeavesItComplete(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"type":"a"}`, "\x00\x00\x00\x00\x07\x02", `{"type":"a"}`)
	for _, command := range [][]string{{"search"}, {"search", "--oldest-first"}, {"history"}} {
		k.run(0, append(command, "one", "--types", "a", "-n", "1")...)
		k.run(1, append(command, "one", "--types", "a", "-n", "2")...).says("--registry")
	}
}

func TestAGroupGoesOnInThePartitionsThatItCanRead(t *testing.T) {
	k := startKafka(t)
	k.produce(&kgo.Record{Topic: "three", Value: []byte("\x00\x00\x00\x00\x07\x02")})
	for _, value := range []string{`{"id":1}`, `{"id":2}`, `{"id":3}`} {
		k.produce(&kgo.Record{Topic: "three", Partition: 1, Value: []byte(value)})
	}
	batch := []string{"batch", "three", "--path", "$.id", "--from-beginning", "--group", "g", "-n", "2", "-o", "raw", "--timeout", "0"}
	k.run(0, batch...).printsOnly("{\"id\":1}\n{\"id\":2}\n")
	k.run(1, batch...).printsOnly("{\"id\":3}\n").says("--registry")
}

func TestMatchesBeforeAnUnreadableMessageStand(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"id":0}`, `{"id":1}`, `{"id":2}`, "\x00\x00\x00\x00\x07\x02", `{"id":4}`)
	read := func(code int, command string, more ...string) *job {
		return k.run(code, append([]string{command, "one", "--path", "$.id", "--from-beginning", "-o", "raw"}, more...)...)
	}
	read(0, "wait", "--group", "g").printsOnly("{\"id\":0}\n")
	read(0, "batch", "--group", "g", "-n", "1").printsOnly("{\"id\":1}\n")
	read(1, "batch", "--group", "g").printsOnly("{\"id\":2}\n").says("--registry")
	k.checkGroup(3)
	read(0, "batch", "-n", "2").prints(`"id":0`, `"id":1`)
}

func TestAMaskedTypeIsFoundAndStaysMasked(t *testing.T) {
	k := startKafka(t)
	k.produceValues(`{"type":"login","user":{"id":"u-7"}}`, `{"type":"logout","user":{"id":"u-8"}}`)
	k.run(0, "search", "one", "--redact", "$.type", "--types", "login").prints(`"messageType":"[redacted]"`, "u-7").hides("login", "u-8")
	k.run(0, "search", "one", "--redact", "$.type", "--where", `type != "login"`).prints("u-8").hides("logout", "u-7")
	k.run(0, "search", "one", "--redact", "$.type", "--where", `type not contains "red"`).prints("u-8", "u-7")
	k.run(0, "search", "one", "--redact", "$.type", "--types", "[redacted]").prints("u-8", "u-7")
	byUser := []string{"history", "one", "--redact", "$.user", "--type-from", "$.user.id"}
	k.run(0, byUser...).prints(`"[redacted]":{"count":2`).hides("u-7", "u-8")
	k.run(0, append(byUser, "--types", "u-7")...).prints(`"u-7":{"count":1`).hides("u-8")

	arrivals := k.start(append(byUser, "--types", "u-7", "--from", "latest", "-n", "1")...)
	eventually(t, func() bool {
		k.produceValues(`{"user":{"id":"u-7"}}`)
		return len(arrivals.code) > 0
	}, arrivals.stderr.String)
	arrivals.exits(0).prints(`"u-7":{"count":1`)
}
