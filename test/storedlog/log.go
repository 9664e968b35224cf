// Package storedlog builds partition logs batch by batch and serves them as a
// broker would. Tests use it for logs that no producer can be asked to write:
// compacted, damaged, or in old formats.
package storedlog

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/snappy/xerial"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Codec is a way to compress a batch.
type Codec int

// The codecs. Snappy has two framings.
const (
	None Codec = iota
	Gzip
	Snappy
	LZ4
	Zstd
	SnappyXerial
)

// Record is one record of a Batch.
type Record struct {
	Offset, Timestamp int64
	Key, Value        []byte
	Headers           []kmsg.Header
}

// Batch describes a batch that covers the offsets First through Last.
type Batch struct {
	First, Last int64
	Records     []Record
	Codec       Codec
	Producer    int64 // above 0, the batch is part of that producer's transaction
	AppendTime  int64 // above 0, the broker's time replaces the records'
	Damaged     bool  // fails its checksum

	marker bool
	stored []byte
}

// Log is one partition.
type Log struct {
	Start   int64
	End     int64
	batches []Batch
	open    map[int64]int64 // the first offset of each producer's open transaction
	aborts  []abort
}

type abort struct{ producer, first, last int64 }

// Append adds a batch, which must begin at or after End.
func (l *Log) Append(batch Batch) {
	if _, began := l.open[batch.Producer]; batch.Producer > 0 && !began {
		if l.open == nil {
			l.open = map[int64]int64{}
		}
		l.open[batch.Producer] = batch.First
	}
	if batch.stored == nil {
		batch.stored = batch.Encode()
	}
	l.batches, l.End = append(l.batches, batch), batch.Last+1
}

// Add appends records as one batch at the log's end, and numbers them.
func (l *Log) Add(batch Batch, records ...Record) {
	batch.First, batch.Last, batch.Records = l.End, l.End+int64(len(records))-1, records
	for i := range records {
		records[i].Offset = l.End + int64(i)
	}
	l.Append(batch)
}

// EndTransaction writes a producer's marker, if it has an open transaction.
func (l *Log) EndTransaction(producer int64, commit bool) {
	first, open := l.open[producer]
	if !open {
		return
	}
	key := []byte{0, 0, 0, 1}
	if !commit {
		key[3], l.aborts = 0, append(l.aborts, abort{producer, first, l.End})
	}
	l.Add(Batch{Producer: producer, marker: true}, Record{Key: key, Value: make([]byte, 6)})
	delete(l.open, producer)
}

// AddLegacy appends records in message format 1, wrapped in gzip if there are several.
func (l *Log) AddLegacy(records ...Record) {
	batch := Batch{First: l.End, Last: l.End + int64(len(records)) - 1, Records: records}
	for i := range records {
		records[i].Offset = l.End + int64(i)
		batch.stored = appendLegacy(batch.stored, kmsg.MessageV1{Offset: int64(i), Timestamp: records[i].Timestamp, Key: records[i].Key, Value: records[i].Value})
	}
	if len(records) > 1 {
		batch.stored = appendLegacy(nil, kmsg.MessageV1{Attributes: int8(Gzip), Timestamp: records[0].Timestamp, Value: compress(Gzip, batch.stored)})
	}
	binary.BigEndian.PutUint64(batch.stored, uint64(batch.Last))
	l.Append(batch)
}

func appendLegacy(dst []byte, message kmsg.MessageV1) []byte {
	message.Magic = 1
	encoded := message.AppendTo(nil)
	binary.BigEndian.PutUint32(encoded[8:], uint32(len(encoded)-12))
	binary.BigEndian.PutUint32(encoded[12:], crc32.ChecksumIEEE(encoded[16:]))
	return append(dst, encoded...)
}

// Stable is the offset at which the first open transaction begins, or End.
func (l *Log) Stable() int64 {
	stable := l.End
	for _, first := range l.open {
		stable = min(stable, first)
	}
	return max(stable, l.Start)
}

// Encode returns the batch as a broker stores it.
func (b Batch) Encode() []byte {
	header := kmsg.RecordBatch{FirstOffset: b.First, Magic: 2, LastOffsetDelta: int32(b.Last - b.First), Attributes: int16(b.Codec),
		FirstTimestamp: -1, MaxTimestamp: -1, ProducerID: -1, NumRecords: int32(len(b.Records))}
	if b.Codec == SnappyXerial {
		header.Attributes = int16(Snappy)
	}
	var body []byte
	for i, r := range b.Records {
		if i == 0 {
			header.FirstTimestamp = r.Timestamp
		}
		header.MaxTimestamp = max(header.MaxTimestamp, r.Timestamp)
		encoded := kmsg.Record{TimestampDelta64: r.Timestamp - header.FirstTimestamp, OffsetDelta: int32(r.Offset - b.First), Key: r.Key, Value: r.Value, Headers: r.Headers}
		encoded.Length = int32(len(encoded.AppendTo(nil)) - 1)
		body = encoded.AppendTo(body)
	}
	if b.AppendTime > 0 {
		header.Attributes, header.MaxTimestamp = header.Attributes|0x08, b.AppendTime
	}
	if b.Producer > 0 {
		header.Attributes, header.ProducerID = header.Attributes|0x10, b.Producer
	}
	if b.marker {
		header.Attributes |= 0x20
	}
	header.Records = compress(b.Codec, body)
	stored := header.AppendTo(nil)
	binary.BigEndian.PutUint32(stored[8:], uint32(len(stored)-12))
	binary.BigEndian.PutUint32(stored[17:], crc32.Checksum(stored[21:], crc32.MakeTable(crc32.Castagnoli)))
	if b.Damaged {
		stored[len(stored)-1] ^= 0xff
	}
	return stored
}

func compress(codec Codec, body []byte) []byte {
	switch codec {
	case None:
		return body
	case SnappyXerial:
		return xerial.Encode(nil, body)
	}
	compressed, _ := compressors()[codec].Compress(new(bytes.Buffer), body)
	return compressed
}

var compressors = sync.OnceValue(func() map[Codec]kgo.Compressor {
	all := map[Codec]kgo.Compressor{}
	for codec, choice := range map[Codec]kgo.CompressionCodec{Gzip: kgo.GzipCompression(), Snappy: kgo.SnappyCompression(), LZ4: kgo.Lz4Compression(), Zstd: kgo.ZstdCompression()} {
		all[codec], _ = kgo.DefaultCompressor(choice) // fails only for an unknown codec
	}
	return all
})
