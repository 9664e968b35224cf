package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/bits"

	"github.com/segmentio/kafka-go/compress"
)

// Positions in a batch header that only writing needs.
const (
	leaderEpochAt   = 12
	producerEpochAt = 51
	sequenceAt      = 53
)

// largestFraming is more than a record's lengths, deltas and attributes can take.
const largestFraming = 7 * binary.MaxVarintLen64

// Stamp identifies a batch, so that a broker can tell a retry from a new one.
type Stamp struct {
	ProducerID int64 // negative for a producer that has none
	Epoch      int16
	Sequence   int32
}

// Next is the stamp of the batch that follows one of count records.
func (s Stamp) Next(count int) Stamp {
	if s.ProducerID >= 0 {
		s.Sequence = (s.Sequence + int32(count)) & math.MaxInt32
	}
	return s
}

// Builder gathers records into one batch. The zero value is ready.
type Builder struct {
	data                         []byte // room for the header, then the records
	count                        int
	firstTimestamp, maxTimestamp int64
}

// Count is the number of records added.
func (b *Builder) Count() int { return b.count }

// Size is the size of the batch before compression.
func (b *Builder) Size() int { return max(len(b.data), headerSize) }

// Capacity is the memory that the builder holds.
func (b *Builder) Capacity() int { return cap(b.data) }

// SizeWith is what Size would be after adding r.
func (b *Builder) SizeWith(r *Record) int {
	size := b.bodySize(r)
	return b.Size() + varintSize(int64(size)) + size
}

// Fits reports whether SizeWith is within a limit, without working it out when that is plain.
func (b *Builder) Fits(r *Record, limit int) bool {
	return b.Size()+r.Size()+largestFraming <= limit || b.SizeWith(r) <= limit
}

// Reset empties the builder and keeps its memory.
func (b *Builder) Reset() { *b = Builder{data: b.data[:0]} }

// Add copies a record's timestamp, key, value and headers into the batch.
func (b *Builder) Add(r *Record) {
	if b.count == 0 {
		b.data = append(b.data[:0], make([]byte, headerSize)...)
		b.firstTimestamp, b.maxTimestamp = r.Timestamp, r.Timestamp
	}
	data := append(binary.AppendVarint(b.data, int64(b.bodySize(r))), 0) // records have no attributes
	data = binary.AppendVarint(data, r.Timestamp-b.firstTimestamp)
	data = binary.AppendVarint(data, int64(b.count))
	data = appendNullable(appendNullable(data, r.Key), r.Value)
	b.data = append(binary.AppendVarint(data, r.Headers.count()), r.Headers...)
	b.count++
	b.maxTimestamp = max(b.maxTimestamp, r.Timestamp)
}

func (b *Builder) bodySize(r *Record) int {
	delta := r.Timestamp - b.firstTimestamp
	if b.count == 0 {
		delta = 0
	}
	return 1 + varintSize(delta) + varintSize(int64(b.count)) + r.Size() +
		varintSize(int64(len(r.Key))) + varintSize(int64(len(r.Value))) + varintSize(r.Headers.count())
}

// Seal returns the batch, which is valid until the builder is next used.
func (b *Builder) Seal(stamp Stamp, compression compress.Compression) (Batch, error) {
	batch := b.data
	if codec := compression.Codec(); codec != nil {
		packed := bytes.NewBuffer(make([]byte, headerSize, headerSize+len(b.data)/4))
		writer := codec.NewWriter(packed)
		_, err := writer.Write(b.data[headerSize:])
		if err = errors.Join(err, writer.Close()); err != nil {
			return nil, err
		}
		batch = packed.Bytes()
	}
	order := binary.BigEndian
	order.PutUint32(batch[lengthAt:], uint32(len(batch)-lengthEnd))
	order.PutUint32(batch[leaderEpochAt:], math.MaxUint32)
	batch[magicAt] = 2
	order.PutUint16(batch[attributesAt:], uint16(compression))
	order.PutUint32(batch[lastDeltaAt:], uint32(b.count-1))
	order.PutUint64(batch[firstTimestampAt:], uint64(b.firstTimestamp))
	order.PutUint64(batch[maxTimestampAt:], uint64(b.maxTimestamp))
	order.PutUint64(batch[producerAt:], uint64(stamp.ProducerID))
	order.PutUint16(batch[producerEpochAt:], uint16(stamp.Epoch))
	order.PutUint32(batch[sequenceAt:], uint32(stamp.Sequence))
	order.PutUint32(batch[countAt:], uint32(b.count))
	order.PutUint32(batch[checksumAt:], crc32.Checksum(batch[attributesAt:], crc32.MakeTable(crc32.Castagnoli)))
	return batch, nil
}

// Split returns builders of the first n records and of the rest.
func (b *Builder) Split(n int) (head, tail Builder, err error) {
	batch, err := b.Seal(Stamp{}, compress.None)
	if err != nil {
		return head, tail, err
	}
	err = new(Walker).Walk(batch, Span{To: math.MaxInt64}, func(_ []byte, records []Record) {
		for i := range records {
			if i < n {
				head.Add(&records[i])
			} else {
				tail.Add(&records[i])
			}
		}
	})
	return head, tail, err
}

func (h Headers) count() (n int64) {
	for range h.All() {
		n++
	}
	return n
}

func varintSize(value int64) int {
	zigzag := uint64(value<<1) ^ uint64(value>>63)
	return (bits.Len64(zigzag|1) + 6) / 7
}
