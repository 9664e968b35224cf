package record

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Span is the offsets [From, To) of one partition.
type Span struct {
	Topic     string
	Partition int32
	From, To  int64
}

// Walker reads batches into buffers that it reuses. The zero value is ready;
// each goroutine needs its own.
type Walker struct {
	inflater inflater
	records  []Record
}

// Walk passes visit the batch's records that lie in span, in log order, and
// the decompressed bytes that they point into (nil in the old formats). Both
// are valid only during the call. Transaction markers are not records.
func (w *Walker) Walk(batch Batch, span Span, visit func(body []byte, records []Record)) error {
	if batch.legacy() {
		return w.walkLegacy(batch, span, visit)
	}
	if batch.attributes()&controlBit != 0 || batch.uint32At(countAt) == 0 {
		return nil
	}
	body, err := w.inflater.inflate(batch.attributes()&codecBits, batch[headerSize:])
	if w.inflater.oversized() {
		defer func() {
			w.records = nil
			w.inflater.release()
		}()
	}
	if err != nil {
		return err
	}
	if !w.parse(batch, body, span) {
		return ErrMalformed
	}
	visit(body, w.records)
	return nil
}

func (w *Walker) parse(batch Batch, body []byte, span Span) bool {
	firstOffset, firstTimestamp := batch.FirstOffset(), batch.FirstTimestamp()
	brokerTime := batch.attributes()&logAppendTimeBit != 0
	records, at := w.records[:0], 0
	for range batch.uint32At(countAt) {
		var stored []byte
		if stored, at = nullableAt(body, at); len(stored) == 0 {
			return false
		}
		timestampDelta, next := varintAt(stored, 1) // after an unused attributes byte
		offsetDelta, next := varintAt(stored, next)
		key, next := nullableAt(stored, next)
		value, next := nullableAt(stored, next)
		headerCount, next := varintAt(stored, next)
		if next < 0 {
			return false
		}
		offset := firstOffset + offsetDelta
		if offset < span.From || offset >= span.To {
			continue
		}
		records = slices.Grow(records, 1)[:len(records)+1]
		r := &records[len(records)-1]
		r.Topic, r.Partition, r.Offset = span.Topic, span.Partition, offset
		r.Key, r.Value, r.Headers = key, value, nil
		r.Timestamp = max(firstTimestamp+timestampDelta, NoTimestamp)
		if brokerTime {
			r.Timestamp = batch.MaxTimestamp()
		}
		if headerCount > 0 {
			r.Headers = stored[next:]
		}
	}
	w.records = records
	return at == len(body)
}

// walkLegacy reads message formats 0 and 1, which no current producer writes.
func (w *Walker) walkLegacy(batch Batch, span Span, visit func(body []byte, records []Record)) error {
	stored := kmsg.FetchResponseTopicPartition{RecordBatches: batch}
	parsed, _ := kgo.ProcessFetchPartition(kgo.ProcessFetchPartitionOpts{Offset: span.From}, &stored, &legacyInflater{&w.inflater}, nil)
	if w.inflater.oversized() {
		w.inflater.release()
	}
	if parsed.Err != nil {
		return parsed.Err
	}
	w.records = w.records[:0]
	for _, old := range parsed.Records {
		if old.Offset >= span.To {
			break
		}
		w.records = append(w.records, Record{
			Topic: span.Topic, Partition: span.Partition, Offset: old.Offset,
			Timestamp: max(old.Timestamp.UnixMilli(), NoTimestamp), Key: old.Key, Value: old.Value,
		})
	}
	visit(nil, w.records)
	return nil
}

// legacyInflater holds the library to the same size limit as current batches.
type legacyInflater struct{ *inflater }

func (l *legacyInflater) Decompress(compressed []byte, codec kgo.CompressionCodecType) ([]byte, error) {
	return l.inflate(uint16(codec), compressed)
}
