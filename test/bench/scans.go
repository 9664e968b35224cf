package main

import (
	"fmt"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/test/storedlog"
)

func count(messages int) string { return units.FormatCount(int64(messages)) }

func headline(b *bench) error {
	j, err := b.jobsOn(b.mainData(), b.direct())
	if err != nil {
		return err
	}
	half := b.messages / 2
	t := b.table(count(b.messages) + " JSON messages of 280 bytes, 6 partitions, zstd")
	values := t.row("kcat", j.kcatValues())
	jq := t.row("kcat into jq", j.kcatIntoJQ())
	whole := t.row("kcat -J", j.kcatJSON(b.messages))
	some := t.row("kcat -J, half", j.kcatJSON(half))
	t.row("the floor", j.floor(), target{values, 0})
	t.row("history, common types", j.history(10, commonTypes[:3]...), target{jq, 300})
	t.row("history, a type at the log's start", j.history(10, rareType), target{values, 2.5}, target{jq, 20})
	t.row("search, one value", j.searchValue(), target{values, 2.5}, target{jq, 20})
	t.row("history, every type", j.history(10), target{values, 2})
	t.row("types", j.types(), target{values, 2})
	t.row("export", j.export(), target{whole, 4})
	t.row("batch -n "+count(half), j.batch(half), target{some, 4})
	return t.err
}

func tenfold(b *bench) error {
	larger := b.mainData()
	larger.messages *= 10
	small, err := b.jobsOn(b.mainData(), b.direct())
	if err != nil {
		return err
	}
	large, err := b.jobsOn(larger, b.direct())
	if err != nil {
		return err
	}
	t := b.table("Ten times the messages")
	compare := func(name string, ratio float64, jobOf func(jobs) job) {
		smaller := t.row(name+", "+count(b.messages), jobOf(small))
		smaller.name = "the smaller"
		t.row(name+", "+count(larger.messages), jobOf(large), target{smaller, ratio})
	}
	compare("history, common types", 1/1.2, func(j jobs) job { return j.history(10, commonTypes[:3]...) })
	compare("history, every type", 0, func(j jobs) job { return j.history(10) })
	compare("export into wc", 0, func(j jobs) job {
		export := j.export() // too large to keep, so only its lines are counted
		export.args, export.check = append([]string{"sh", "-c", `"$@" | wc -l`, "sh"}, export.args...), func(output []byte) error {
			return expect("lines", string(output), fmt.Sprintln(j.data.messages))
		}
		return export
	})
	return t.err
}

func formats(b *bench) error {
	for _, format := range []string{"avro", "protobuf"} {
		data := b.mainData()
		data.name, data.format = format, format
		j, err := b.jobsOn(data, b.direct())
		if err != nil {
			return err
		}
		t := b.table("The same messages in " + format + ", which kcat does not decode")
		values, whole := t.row("kcat", j.kcatValues()), t.row("kcat -J", j.kcatJSON(data.messages))
		t.row("the floor", j.floor(), target{values, 0})
		t.row("history, every type", j.history(10), target{values, 1})
		t.row("search, one value", j.searchValue(), target{values, 0})
		if t.row("export", j.export(), target{whole, 2}); t.err != nil {
			return t.err
		}
	}
	return nil
}

// variation is the main dataset, or the route to it, changed in one way.
type variation struct {
	name, title string
	change      func(*dataset)
	via         func(*bench) (via route, done func(), err error)
}

func variations() []variation {
	codec := func(name string, codec storedlog.Codec) variation {
		return variation{name: name, title: "Compression: " + name, change: func(d *dataset) { d.codec = codec }}
	}
	return []variation{
		codec("none", storedlog.None), codec("lz4", storedlog.LZ4), codec("snappy", storedlog.SnappyXerial), codec("gzip", storedlog.Gzip),
		{name: "1p", title: "1 partition", change: func(d *dataset) { d.partitions = 1 }},
		{name: "500p", title: "500 partitions", change: func(d *dataset) { d.partitions = 500 }},
		{name: "100b", title: "Values of 100 B", change: func(d *dataset) { d.valueSize = 100 }},
		{name: "1k", title: "Values of 1 KiB", change: func(d *dataset) { d.valueSize, d.messages = 1<<10, d.messages/4 }},
		{name: "100k", title: "Values of 100 KiB", change: func(d *dataset) { d.valueSize, d.messages = 100<<10, max(200, d.messages/400) }},
		{name: "single", title: "One record a batch", change: func(d *dataset) { d.batchBytes, d.messages = 1, d.messages/8 }},
		{name: "last", title: "The type in msgType, last", change: func(d *dataset) { d.typeLast = true }},
		{name: "irregular", title: "Fields that come and go", change: func(d *dataset) { d.irregular = true }},
		{name: "tls", title: "TLS with SCRAM", via: func(b *bench) (route, func(), error) { return b.secure(), func() {}, nil }},
		{name: "30ms", title: "30 ms of delay", via: func(b *bench) (route, func(), error) { return b.slowLink(30*time.Millisecond, 0) }},
	}
}

func (v variation) run(b *bench) error {
	data, via := b.mainData(), b.direct()
	if v.change != nil {
		data.name = v.name
		v.change(&data)
	} else {
		other, done, err := v.via(b)
		if err != nil {
			return err
		}
		defer done()
		via = other
	}
	j, err := b.jobsOn(data, via)
	if err != nil {
		return err
	}
	t := b.table(fmt.Sprintf("%s (%s messages)", v.title, count(data.messages)))
	values, whole := t.row("kcat", j.kcatValues()), t.row("kcat -J", j.kcatJSON(data.messages))
	t.row("the floor", j.floor(), target{values, 0})
	t.row("history, common types", j.history(10, commonTypes[:3]...), target{values, 0})
	t.row("search, one value", j.searchValue(), target{values, 2.5})
	t.row("history, every type", j.history(10), target{values, 2})
	t.row("export", j.export(), target{whole, 4})
	return t.err
}
