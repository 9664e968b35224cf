package main

import (
	"bytes"
	"fmt"
	"log"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

func others(b *bench) error {
	tiny, types, keys := b.mainData(), b.mainData(), b.mainData()
	tiny.messages = 100
	types.name, types.types = "types", 10_000
	keys.name, keys.valueSize, keys.keys = "keys", 100, b.messages/2
	var on [4]jobs
	for i, data := range []dataset{b.mainData(), tiny, types, keys} {
		var err error
		if on[i], err = b.jobsOn(data, b.direct()); err != nil {
			return err
		}
	}
	main, small, typed, keyed := on[0], on[1], on[2], on[3]
	t := b.table("Other commands and inputs")
	t.row("--version", job{args: []string{b.binary, "--version"}, check: hasLines(1)}, target{baseline{"15 ms", timing{wall: 15 * time.Millisecond}}, 1})
	few := t.row("kcat, 100 messages", small.kcatValues())
	t.row("history, 100 messages", small.history(10), target{few, 0})
	t.row("search, 100 messages", small.searchValue(), target{few, 0})
	t.row("types, 100 messages", small.types(), target{few, 0})
	values := t.row("kcat", main.kcatValues())
	for _, row := range []struct {
		name string
		job
	}{
		{"history, 10,000 types", typed.history(10)},
		{"types, 10,000 types", typed.types()},
		{"history --type-from key, " + count(keys.keys) + " keys", keyed.ktrawl(isHistory(keys.newest(1, keys.keyOf)), "history", "--type-from", "key", "-n", "1", "--max-memory", "1GiB")},
		{"history -n 100000", main.history(100_000)},
		{"search, a regular expression", main.search("--where", `$.id =~ "^`+wantedID[:7]+`[0-9a-f]`+wantedID[8:]+`$"`)},
		{"search, a recursive JSONPath", main.search("--path", "$..id", "--equals", wantedID)},
		{"search, a number", main.search("--where", "$.seq == "+strconv.Itoa(main.data.wantedSeq()))},
		{"search, a comparison", main.search("--where", fmt.Sprintf("$.seq >= %[1]d and $.seq <= %[1]d", main.data.wantedSeq()))},
		{"search --grep", main.search("--grep", wantedID)},
		{"export, newest first", main.ktrawl(hasLines(b.messages), "search", "-n", "0")},
		{"export as CSV", main.ktrawl(hasLines(b.messages+1), "search", "--oldest-first", "-o", "csv")},
		{"export a tenth as a table", main.ktrawl(hasLines(b.messages/10+1), "search", "--oldest-first", "-o", "table", "-n", strconv.Itoa(b.messages/10))},
		{"export as a dump", main.ktrawl(hasLines(b.messages), "search", "--oldest-first", "-o", "dump")},
	} {
		t.row(row.name, row.job, target{values, 0})
	}
	return t.err
}

// crowded uses kfake, since so many partitions would burden the broker for every other section.
func crowded(b *bench) error {
	const topics, groups = 10_000, 1000
	names := make([]string, topics)
	for i := range names {
		names[i] = fmt.Sprintf("service-%d.events-%d", i%97, i)
	}
	fake, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, names...))
	if err != nil {
		return err
	}
	defer fake.Close()
	address := fake.ListenAddrs()[0]
	if err := b.populate(address, names[:groups]); err != nil {
		return err
	}
	lists := func(want int) func([]byte) error {
		return func(output []byte) error { return expect("entries", int(gjson.GetBytes(output, "#").Int()), want) }
	}
	t := b.table("10,000 topics and 1,000 lagging groups, on kfake")
	listing := t.row("kcat -L", job{args: []string{"kcat", "-L", "-b", address}, check: func(output []byte) error {
		return expect("topics", bytes.Count(output, []byte("  topic ")), topics)
	}})
	t.row("topics", job{args: []string{b.binary, "topics", "-b", address}, check: lists(topics)}, target{listing, 0})
	t.row("groups", job{args: []string{b.binary, "groups", "-b", address}, check: lists(groups)})
	figures("The explorer with 10,000 topics")
	median, err := b.medianOf([]string{"-b", address}, func(s *screen) (time.Duration, error) { return s.await(s.started, "service-0.") })
	if err != nil {
		return err
	}
	figure("From start to the list", median, 0, " ms")
	median, err = b.medianOf([]string{"-b", address}, func(s *screen) (time.Duration, error) { return s.pick(names[groups-1], "TIME ") })
	figure("First rows after picking a topic", median, 100, " ms")
	if t.err != nil {
		return t.err
	}
	return err
}

// populate gives each topic two messages, and a group that has read one.
func (b *bench) populate(address string, topics []string) error {
	log.Print("generating groups")
	client, err := kgo.NewClient(kgo.SeedBrokers(address))
	if err != nil {
		return err
	}
	defer client.Close()
	var records []*kgo.Record
	for _, topic := range topics {
		records = append(records, &kgo.Record{Topic: topic, Value: []byte(`{"type":"a"}`)}, &kgo.Record{Topic: topic, Value: []byte(`{"type":"a"}`)})
	}
	if err := client.ProduceSync(b.ctx, records...).FirstErr(); err != nil {
		return err
	}
	for _, topic := range topics {
		var offsets kadm.Offsets
		offsets.AddOffset(topic, 0, 1, -1)
		if err := kadm.NewClient(client).CommitAllOffsets(b.ctx, "reader-of-"+topic, offsets); err != nil {
			return err
		}
	}
	return nil
}
