package demo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// world simulates the plants and the shop behind the topics. The backlog and
// the live traffic are one run of it, so an order placed before the start is
// paid and shipped after it.
type world struct {
	*rand.Rand
	start, now time.Time
	agenda     []event // soonest last
	outbox     []*kgo.Record
	schemas    orderSchemas
	purchases  int
	users      int
}

type event struct {
	due    time.Time
	happen func()
}

// topic is a topic's layout, with a way to make a message of each of its types.
type topic struct {
	name       string
	partitions int32
	types      map[string]maker
}

type maker func(*world) *kgo.Record

func allTopics() []topic {
	return []topic{sensorTopic(), userTopic(), orderTopic(), paymentTopic(), shipmentTopic(), deadLetterTopic()}
}

func newWorld(start time.Time, schemas orderSchemas) *world {
	w := &world{Rand: rand.New(rand.NewPCG(2026, 3)), start: start, now: start.Add(-backlogAge), schemas: schemas}
	w.planSensors()
	w.planUsers()
	w.planPurchases()
	return w
}

func (w *world) at(due time.Time, happen func()) {
	place := sort.Search(len(w.agenda), func(i int) bool { return !w.agenda[i].due.After(due) })
	w.agenda = slices.Insert(w.agenda, place, event{due, happen})
}

// after plans something for between half and one and a half times the delay from now.
func (w *world) after(delay time.Duration, happen func()) {
	w.at(w.now.Add(time.Duration(float64(delay)*(0.5+w.Float64()))), happen)
}

func (w *world) ago(age time.Duration) time.Time { return w.start.Add(-age) }

func (w *world) nextDue() time.Time { return w.agenda[len(w.agenda)-1].due }

// advance runs the world up to a moment, and returns what was published on the way.
func (w *world) advance(until time.Time) (published []*kgo.Record) {
	for !w.nextDue().After(until) {
		next := w.agenda[len(w.agenda)-1]
		w.agenda, w.now = w.agenda[:len(w.agenda)-1], next.due
		next.happen()
	}
	published, w.outbox, w.now = w.outbox, nil, until
	return published
}

func (w *world) publish(r *kgo.Record) { w.outbox = append(w.outbox, r) }

// rhythm is how often something happens. Each rhythm swells and ebbs at a
// period of its own, and was slower until shortly before the start, which
// keeps the backlog small and the live traffic lively.
type rhythm struct {
	gap     time.Duration // on average, once it is busy
	period  time.Duration
	swell   float64 // 0 to 1
	earlier float64 // its pace before it got busy, 0 to 1
}

func (w *world) repeat(r rhythm, happen func()) {
	minutes := w.now.Sub(w.start).Minutes()
	busy := r.earlier + (1-r.earlier)/(1+math.Exp(-(minutes+20)/7))
	wave := 1 + r.swell*math.Sin(2*math.Pi*minutes/r.period.Minutes())
	w.after(time.Duration(float64(r.gap)/busy/wave), func() {
		happen()
		w.repeat(r, happen)
	})
}

func (w *world) stream(r rhythm, message maker) { w.repeat(r, func() { w.publish(message(w)) }) }

func (w *world) record(topic, key string, value []byte, headers ...string) *kgo.Record {
	return withHeaders(&kgo.Record{Topic: topic, Key: []byte(key), Value: value, Timestamp: w.now}, headers...)
}

func withHeaders(r *kgo.Record, namesAndValues ...string) *kgo.Record {
	for pair := range slices.Chunk(namesAndValues, 2) {
		r.Headers = append(r.Headers, kgo.RecordHeader{Key: pair[0], Value: []byte(pair[1])})
	}
	return r
}

func (w *world) chance(probability float64) bool { return w.Float64() < probability }

// pick favours the earlier choices, as real data has its favourites.
func (w *world) pick(choices ...string) string { return choices[w.skewed(len(choices))] }

func (w *world) skewed(n int) int { return min(w.IntN(n), w.IntN(n)) }

func (w *world) hexID() string { return fmt.Sprintf("%012x", w.Uint64()>>16) }

func isoTime(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
