package cli_test

import "testing"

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
