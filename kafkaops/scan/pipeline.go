package scan

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/record"
)

const (
	// pieceBytes is the decompressed size of one unit of work.
	pieceBytes = 256 << 10
	// bytesAhead and piecesAhead bound the results that wait for their turn.
	bytesAhead  = 4 << 20
	piecesAhead = 256
	// assumedInflation is the compression ratio until one is measured.
	assumedInflation = 8
)

// piece is a run of batches on its way to becoming a Chunk.
type piece[T any] struct {
	lane       *lane
	span       record.Span
	batches    []byte
	compressed bool
	weight     int
	// roundEnd makes the piece a marker, and runs when its turn comes.
	roundEnd func()

	decoded  chan struct{}
	result   T
	records  int64
	reached  int64
	inflated int
	err      error
}

// pipeline is the pieces in the order in which they will be returned.
type pipeline[T any] struct {
	queue      []*piece[T]
	dispatched int // the front of the queue that workers were given
	ahead      int // its weight
	queued     int // raw bytes in the whole queue
	inflation  float64
	work       chan *piece[T]
}

// enqueue adds the offsets [from, to) of a lane, whose batches are the runs.
func (s *Scanner[T]) enqueue(l *lane, runs []run, from, to int64) {
	if len(runs) == 0 {
		runs = []run{{}} // still moves the lane's position
	}
	first := len(s.queue)
	for i, r := range runs {
		span := record.Span{Topic: l.Topic, Partition: l.ID, From: from, To: min(r.last+1, to)}
		if i == len(runs)-1 {
			span.To = to
		}
		if span.From < span.To {
			s.queue = append(s.queue, &piece[T]{lane: l, span: span, batches: r.batches, compressed: r.compressed, decoded: make(chan struct{})})
			s.queued += len(r.batches)
			from = span.To
		}
	}
	if s.plan.Backward {
		slices.Reverse(s.queue[first:])
	}
}

// endRound queues a marker, and what to do once everything before it was returned.
func (s *Scanner[T]) endRound(then func()) {
	s.queue = append(s.queue, &piece[T]{roundEnd: then, decoded: make(chan struct{})})
}

// dispatch gives the workers as many pieces as the bounds allow.
func (s *Scanner[T]) dispatch() {
	for s.dispatched < min(len(s.queue), piecesAhead) && s.ahead < bytesAhead {
		p := s.queue[s.dispatched]
		s.dispatched++
		if len(p.batches) == 0 || p.lane.Done {
			close(p.decoded)
			continue
		}
		if p.weight = len(p.batches); p.compressed {
			p.weight = int(float64(p.weight) * s.inflation)
		}
		s.ahead += p.weight
		s.work <- p
	}
}

// pop takes the decoded piece at the front. It is not wanted if its lane ended meanwhile.
func (s *Scanner[T]) pop() (chunk Chunk[T], wanted bool) {
	p := s.queue[0]
	s.queue[0], s.queue = nil, s.queue[1:]
	s.dispatched--
	s.ahead -= p.weight
	s.queued -= len(p.batches)
	if p.compressed && p.inflated > 0 {
		s.inflation = max(1, (s.inflation+float64(p.inflated)/float64(len(p.batches)))/2)
	}
	l := p.lane
	switch {
	case p.roundEnd != nil:
		p.roundEnd()
		s.due = true
		return Chunk[T]{RoundEnd: true}, true
	case l.Done:
		return Chunk[T]{}, false
	case p.err != nil:
		s.fail(l, p.err)
		return Chunk[T]{RoundEnd: true}, true
	}
	if l.Position = p.span.To; s.plan.Backward {
		l.Position = p.span.From
	}
	if l.Records += p.records; p.records > 0 {
		l.Reached = p.reached
	}
	s.finishIfRead(l)
	return Chunk[T]{Lane: l.index, From: p.span.From, To: p.span.To, Result: p.result}, true
}

func (s *Scanner[T]) decodePieces(worker Worker[T]) {
	decoder := pieceDecoder[T]{worker: worker, backward: s.plan.Backward}
	for {
		select {
		case p := <-s.work:
			decoder.decode(p)
			close(p.decoded)
			if !givingWay.Load() {
				runtime.Gosched() // every core is taken, and results would pile up waiting for the owner
			}
		case <-s.ctx.Done():
			return
		}
	}
}

type pieceDecoder[T any] struct {
	worker   Worker[T]
	backward bool
	walker   record.Walker
	batches  []record.Batch
}

func (d *pieceDecoder[T]) decode(p *piece[T]) {
	d.batches = d.batches[:0]
	for rest := p.batches; len(rest) > 0; {
		var batch record.Batch
		batch, rest, _ = record.NextBatch(rest) // sift let only whole, sound batches through
		d.batches = append(d.batches, batch)
	}
	if d.backward {
		slices.Reverse(d.batches)
	}
	visit := func(body []byte, records []record.Record) {
		p.inflated += len(body)
		if len(records) == 0 {
			return
		}
		p.records += int64(len(records))
		if p.reached = records[len(records)-1].Timestamp; d.backward {
			p.reached = records[0].Timestamp
		}
		d.worker.Visit(body, records)
	}
	for _, batch := range d.batches {
		if err := d.walker.Walk(batch, p.span, visit); err != nil {
			p.err = damageAt(max(batch.FirstOffset(), p.span.From), err)
			break
		}
	}
	p.result = d.worker.Finish()
}

func damageAt(offset int64, err error) error {
	return fmt.Errorf("at offset %d, %w", offset, err)
}
