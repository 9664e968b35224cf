package record

import (
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
)

// Positions in a batch header, from the Kafka message format.
const (
	lengthAt         = 8
	lengthEnd        = 12
	magicAt          = 16
	checksumAt       = 17
	attributesAt     = 21
	lastDeltaAt      = 23
	firstTimestampAt = 27
	maxTimestampAt   = 35
	producerAt       = 43
	countAt          = 57
	headerSize       = 61
)

// Bits of a batch's attributes.
const (
	codecBits        = 0x07
	logAppendTimeBit = 0x08
	transactionalBit = 0x10
	controlBit       = 0x20
)

// The ways in which a stored batch can be damaged.
var (
	ErrChecksum  = errors.New("the record batch fails its checksum")
	ErrMalformed = errors.New("the record batch is malformed")
)

// Batch is one whole record batch, as the broker stores it.
type Batch []byte

// NextBatch splits the first batch from data. It returns nil when data holds
// no whole batch, as happens at the end of a reply that was cut to size.
func NextBatch(data []byte) (batch Batch, rest []byte, err error) {
	size := BatchSize(data)
	switch {
	case len(data) < lengthEnd || size > len(data):
		return nil, data, nil
	case size <= magicAt || data[magicAt] > 2 || data[magicAt] == 2 && size < headerSize:
		return nil, data, ErrMalformed
	}
	return Batch(data[:size]), data[size:], nil
}

// BatchSize is the size of the batch that data begins with, or 0 if it is too short to say.
func BatchSize(data []byte) int {
	if len(data) < lengthEnd {
		return 0
	}
	return lengthEnd + int(int32(binary.BigEndian.Uint32(data[lengthAt:])))
}

// Verify checks the batch's checksum. The old formats' are checked as they are read.
func (b Batch) Verify() error {
	if !b.legacy() && crc32.Checksum(b[attributesAt:], crc32.MakeTable(crc32.Castagnoli)) != b.uint32At(checksumAt) {
		return ErrChecksum
	}
	return nil
}

// FirstOffset is the first offset that the batch covers, or -1 in the old
// formats, whose header does not say.
func (b Batch) FirstOffset() int64 {
	if b.legacy() {
		return -1
	}
	return b.int64At(0)
}

// LastOffset is the last offset that the batch covers, even if compaction removed that record.
func (b Batch) LastOffset() int64 {
	if b.legacy() {
		return b.int64At(0)
	}
	return b.int64At(0) + int64(int32(b.uint32At(lastDeltaAt)))
}

// MaxTimestamp is the batch's latest timestamp, or NoTimestamp.
func (b Batch) MaxTimestamp() int64 {
	if b.legacy() {
		return NoTimestamp
	}
	return b.int64At(maxTimestampAt)
}

// FirstTimestamp is the timestamp of the batch's first record, or NoTimestamp.
func (b Batch) FirstTimestamp() int64 {
	if b.legacy() || b.attributes()&logAppendTimeBit != 0 {
		return b.MaxTimestamp()
	}
	return b.int64At(firstTimestampAt)
}

// Compressed reports whether reading the batch inflates it.
func (b Batch) Compressed() bool { return b.attributes()&codecBits != 0 }

func (b Batch) legacy() bool           { return b[magicAt] < 2 }
func (b Batch) int64At(at int) int64   { return int64(binary.BigEndian.Uint64(b[at:])) }
func (b Batch) uint32At(at int) uint32 { return binary.BigEndian.Uint32(b[at:]) }

func (b Batch) attributes() uint16 {
	if b.legacy() {
		return 0
	}
	return binary.BigEndian.Uint16(b[attributesAt:])
}

// Abort is an aborted transaction, as a fetch reply lists it.
type Abort struct{ ProducerID, FirstOffset int64 }

// Aborts tells which batches of one fetch reply belong to aborted transactions.
type Aborts struct {
	ahead []Abort
	open  map[int64]bool
}

// NewAborts takes over a reply's list, which may come in any order.
func NewAborts(list []Abort) Aborts {
	if len(list) == 0 {
		return Aborts{}
	}
	slices.SortFunc(list, func(a, b Abort) int { return cmp.Compare(a.FirstOffset, b.FirstOffset) })
	return Aborts{ahead: list, open: map[int64]bool{}}
}

// Covers reports whether the batch was aborted. It must see every batch, in log order.
func (a *Aborts) Covers(batch Batch) bool {
	if a.open == nil || batch.attributes()&transactionalBit == 0 {
		return false
	}
	for len(a.ahead) > 0 && a.ahead[0].FirstOffset <= batch.LastOffset() {
		a.open[a.ahead[0].ProducerID] = true
		a.ahead = a.ahead[1:]
	}
	producer := batch.int64At(producerAt)
	if batch.attributes()&controlBit != 0 {
		delete(a.open, producer)
	}
	return a.open[producer]
}
