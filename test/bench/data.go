package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ktrawl/ktrawl/test/storedlog"
)

// dataset describes a topic. Every message follows from its number, so the
// right answers are known without reading the topic.
type dataset struct {
	name       string
	messages   int
	partitions int
	valueSize  int
	batchBytes int // before compression
	codec      storedlog.Codec
	typeLast   bool   // the type is in msgType, at the end of the object
	irregular  bool   // fields come and go, and arrays vary in length
	format     string // avro or protobuf; empty is JSON
	types      int    // above 0, so many types and no rare one
	keys       int
	seed       uint64
}

const (
	rareType  = "rare"
	rareCount = 12
	// wantedID is the id that searches look for.
	wantedID = "7f3a9c1e5b2d8046"
)

var commonTypes = []string{"temperature", "humidity", "motion", "pressure"}

func (b *bench) mainData() dataset {
	return dataset{name: "main", messages: b.messages, partitions: 6, valueSize: 280, batchBytes: 64 << 10, codec: storedlog.Zstd, keys: 500, seed: b.seed}
}

func (d dataset) topic() string { return fmt.Sprintf("%s-%d-%d", d.name, d.messages, d.seed) }

func (d dataset) random(seq int) *rand.PCG {
	return rand.NewPCG(d.seed, uint64(seq)*0x9e3779b97f4a7c15)
}

// typeOf puts the rare type among the log's first messages.
func (d dataset) typeOf(seq int) string {
	roll := d.random(seq).Uint64()
	switch {
	case d.types > 0:
		return "event." + strconv.Itoa(int(roll%uint64(d.types)))
	case seq%7 == 3 && seq/7 < rareCount:
		return rareType
	}
	return commonTypes[[]int{0, 0, 0, 0, 1, 1, 1, 2, 2, 3}[roll%10]]
}

func (d dataset) keyOf(seq int) string { return "sensor-" + strconv.Itoa(seq*7919%d.keys) }

// wantedSeq is the one message with wantedID.
func (d dataset) wantedSeq() int { return d.messages / 3 }

var words = []string{"within", "normal", "range", "after", "calibration", "drift", "noted", "by", "gateway", "retry", "sample", "window", "stable", "peak", "offset", "sensor"}

// appendJSON writes message seq, padded with words to about valueSize.
func (d dataset) appendJSON(dst []byte, seq int) []byte {
	start, random := len(dst), rand.New(d.random(seq))
	random.Uint64() // chose the type
	dst = append(dst, '{')
	if !d.typeLast && d.format == "" {
		dst = fmt.Appendf(dst, `"type":%q,`, d.typeOf(seq))
	}
	id := fmt.Sprintf("%016x", random.Uint64())
	if seq == d.wantedSeq() {
		id = wantedID
	}
	dst = fmt.Appendf(dst, `"seq":%d,"id":%q,`, seq, id)
	if d.valueSize >= 280 {
		dst = fmt.Appendf(dst, `"device":{"name":%q,"site":"plant-%d","firmware":"2.%d.1"},"reading":{"value":%.2f,"unit":"celsius"},"battery":%d,"ok":%t,`,
			d.keyOf(seq), random.IntN(5), random.IntN(4), random.Float64()*40, random.IntN(100), random.IntN(20) > 0)
	}
	if d.irregular {
		dst = appendIrregular(dst, random)
	}
	ending := `"}`
	if d.typeLast {
		ending = fmt.Sprintf(`","msgType":%q}`, d.typeOf(seq))
	}
	dst = append(dst, `"note":"`...)
	end := max(len(dst), start+d.valueSize-len(ending))
	for len(dst) < end {
		dst = append(append(dst, words[random.IntN(len(words))]...), ' ')
	}
	return append(dst[:end], ending...)
}

// appendIrregular adds members in one of some thousands of layouts.
func appendIrregular(dst []byte, random *rand.Rand) []byte {
	for _, name := range words[:6] {
		switch random.IntN(6) {
		case 0:
			dst = fmt.Appendf(dst, `%q:%d,`, name, random.IntN(1000))
		case 1:
			dst = fmt.Appendf(dst, `%q:null,`, name)
		}
	}
	dst = append(dst, `"tags":[0`...)
	for range random.IntN(5) {
		dst = fmt.Appendf(dst, `,%d`, random.IntN(100))
	}
	return append(dst, `],`...)
}

// newest gives the numbers of the newest count messages of each group, for the named ones or all.
func (d dataset) newest(count int, groupOf func(seq int) string, named ...string) map[string][]int {
	newest := map[string][]int{}
	for seq := d.messages - 1; seq >= 0; seq-- {
		if name := groupOf(seq); len(newest[name]) < count && (named == nil || slices.Contains(named, name)) {
			newest[name] = append(newest[name], seq)
		}
	}
	return newest
}
