package kafkaops

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// collector is an operation's own work on the messages that match. Each core has one.
type collector[T any] interface {
	add(view *decode.View)
	// finish returns what was added since the last finish.
	finish() T
}

// missCollector is a collector that also wants a batch's last few misses.
type missCollector interface {
	miss(view *decode.View)
}

const (
	// missesSampled is how many records at each batch's end may be near misses.
	missesSampled = 16
	// recordsSampled is how many of a worker's first records are checked for a misspelt type.
	recordsSampled = 2048
	lookalikesKept = 5
)

// tally counts what a scan looked at.
type tally struct {
	examined, matched, undecodable int64
	// lookalikes holds the types seen that differ from an asked one only in case or by a qualifier.
	lookalikes []string
}

func (t *tally) add(more tally) {
	t.examined += more.examined
	t.matched += more.matched
	t.undecodable += more.undecodable
	for _, name := range more.lookalikes {
		t.sawLookalike(name)
	}
}

func (t *tally) sawLookalike(name string) {
	if len(t.lookalikes) < lookalikesKept && !slices.Contains(t.lookalikes, name) {
		t.lookalikes = append(t.lookalikes, name)
	}
}

// harvest is what one piece of a scan gave.
type harvest[T any] struct {
	tally
	found T
	doubt *doubt
}

// matcher is the scan worker of every operation: it applies the time range
// and the filter, and gives what passes to a collector.
type matcher[T any] struct {
	*reading
	ctx       context.Context
	backward  bool
	collector collector[T]
	misses    missCollector

	views   map[string]*decode.View
	topic   string
	view    *decode.View
	decoder *decode.Decoder
	tally   tally
	doubt   *doubt
	visited int
}

func (m *matcher[T]) Visit(body []byte, records []record.Record) {
	if records[0].Topic != m.topic {
		m.turnTo(records[0].Topic)
	}
	sampling := m.visited < recordsSampled
	m.visited += len(records)
	m.tally.examined += int64(len(records))
	unfiltered := m.filter.Empty()
	ruledOut := !unfiltered && !sampling && body != nil && m.filter.RulesOut(body)
	for i := range records {
		r := &records[i]
		if m.backward {
			r = &records[len(records)-1-i]
		}
		wantsMiss := m.misses != nil && i >= len(records)-missesSampled
		if r.Timestamp < m.since || r.Timestamp > m.until || ruledOut && !wantsMiss && m.decoder.AsStored(r) {
			continue
		}
		m.view.Reset(r)
		if unfiltered || m.filter.Match(m.view) {
			m.tally.matched++
			m.collector.add(m.view)
		} else {
			m.turnDown(wantsMiss, sampling)
		}
		if m.view.Undecodable() {
			m.tally.undecodable++
		}
	}
}

func (m *matcher[T]) turnDown(wantsMiss, sampling bool) {
	if m.view.LacksRegistry() {
		m.doubt = m.doubt.with(m.view.Record(), int(m.tally.matched))
	}
	if wantsMiss {
		m.misses.miss(m.view)
	}
	if wantsMiss || sampling {
		m.noticeLookalike()
	}
}

func (m *matcher[T]) turnTo(topic string) {
	m.topic, m.decoder = topic, m.decoders[topic]
	if m.views[topic] == nil {
		m.views[topic] = m.decoder.NewView(m.ctx)
	}
	m.view = m.views[topic]
}

func (m *matcher[T]) noticeLookalike() {
	for _, asked := range m.query.Filter.Types {
		seen := m.view.Type()
		unqualified := seen[bytes.LastIndexByte(seen, '.')+1:]
		if string(seen) != asked && (strings.EqualFold(string(seen), asked) || strings.EqualFold(string(unqualified), asked)) {
			m.tally.sawLookalike(string(seen))
		}
	}
}

func (m *matcher[T]) Finish() harvest[T] {
	result := harvest[T]{m.tally, m.collector.finish(), m.doubt}
	m.tally, m.doubt = tally{}, nil
	return result
}
