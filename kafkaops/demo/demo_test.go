package demo

import (
	"bytes"
	"context"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.uber.org/goleak"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m)
}

// visitor reads a demo as any other client would.
type visitor struct {
	*testing.T
	*Cluster
	ctx    context.Context
	client *kgo.Client
	view   *decode.View
	read   []*decode.Message
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func visit(t *testing.T, opts Options) *visitor {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	starting, started := context.WithCancel(ctx)
	cluster := must(Start(starting, opts))
	started() // the demo outlives the context that it was started with
	t.Cleanup(cluster.Close)
	client := must(kgo.NewClient(kgo.SeedBrokers(cluster.Brokers()...), kgo.ConsumeTopics(SensorData, UserEvents, Orders, Payments, Shipments, DeadLetters)))
	t.Cleanup(client.Close)
	decoder := must(decode.New(decode.Options{Validate: true}, must(decode.NewRegistry(decode.RegistryConfig{URL: cluster.RegistryURL()}))))
	return &visitor{T: t, Cluster: cluster, ctx: ctx, client: client, view: decoder.NewView(ctx)}
}

func (v *visitor) poll() {
	fetches := v.client.PollFetches(v.ctx)
	if err := fetches.Err(); err != nil {
		v.Fatal(err)
	}
	for r := range fetches.RecordsAll() {
		stored := record.Record{Topic: r.Topic, Partition: r.Partition, Offset: r.Offset, Timestamp: r.Timestamp.UnixMilli(), Key: r.Key, Value: r.Value}
		for _, header := range r.Headers {
			stored.Headers = stored.Headers.Append(header.Key, header.Value)
		}
		v.view.Reset(&stored)
		v.read = append(v.read, v.view.Keep())
	}
}

// readAll returns what is new since the last call, oldest first.
func (v *visitor) readAll() []*decode.Message {
	seen, total := len(v.read), 0
	must(kadm.NewClient(v.client).ListEndOffsets(v.ctx)).Each(func(end kadm.ListedOffset) { total += int(end.Offset) })
	for len(v.read) < total {
		v.poll()
	}
	slices.SortStableFunc(v.read[seen:], func(a, b *decode.Message) int { return int(a.Timestamp - b.Timestamp) })
	return v.read[seen:]
}

func (v *visitor) find(topic, where string) (found []*decode.Message) {
	conditions := must(filter.Compile(filter.Spec{Where: where}))
	for _, m := range v.read {
		if v.view.Reset(&m.Record); (topic == "" || m.Topic == topic) && conditions.Match(v.view) {
			found = append(found, m)
		}
	}
	return found
}

func TestBacklogTellsTheStory(t *testing.T) {
	v := visit(t, Options{Still: true})
	for _, m := range v.readAll() {
		if value := m.DecodedValue; value.Kind != decode.JSON || value.Violation != "" || m.Type == decode.Unknown && string(m.Key) != StuckOrder {
			t.Fatalf("%s %d:%d of type %s is %+v", m.Topic, m.Partition, m.Offset, m.Type, value)
		}
	}
	var steps []string
	for _, m := range v.find("", "key == "+filter.Quote(TracedOrder)+" and header."+TraceHeader) {
		steps = append(steps, m.Topic+" "+m.Type)
	}
	if want := []string{
		"orders shop.OrderPlaced", "payments payments.PaymentDeclined", "orders.dlq shop.OrderPlaced", "payments payments.PaymentAuthorized",
		"payments payments.PaymentCaptured", "orders shop.OrderPaid", "shipments shipment.labelled", "shipments shipment.dispatched", "orders shop.OrderShipped",
	}; !slices.Equal(steps, want) {
		t.Errorf("the traced order went %q", steps)
	}
	ofChangedType := "type == " + filter.Quote(ChangedType) + " and "
	before, after := v.find(UserEvents, ofChangedType+VanishedField), v.find(UserEvents, ofChangedType+AppearedField)
	if len(before) < 50 || len(after) < 50 || before[len(before)-1].Timestamp >= after[0].Timestamp {
		t.Errorf("%d messages have the old field and %d the new", len(before), len(after))
	}
	for _, c := range []struct {
		topic, where string
		least, most  int
	}{
		{SensorData, `type == "heartbeat"`, 300, 400},
		{SensorData, `type == "heartbeat" and timestamp > "11m"`, 0, 0},
		{SensorData, `type == "alert"`, 7, 7},
		{SensorData, `type == "alert" and $.reading.value > 90`, 1, 6},
		{Orders, `$.items[*].sku == "GRINDER-C40" and $.total >= 229.00 and $.coupon == null`, 5, 500},
		{DeadLetters, `header.retry >= 3 and header.error.class contains "Timeout"`, 3, 100},
		{DeadLetters, `type == "unknown"`, 1, 1},
	} {
		if n := len(v.find(c.topic, c.where)); n < c.least || n > c.most {
			t.Errorf("%s has %d messages where %s", c.topic, n, c.where)
		}
	}
}

func TestOneGroupIsStuckAndFallsBehind(t *testing.T) {
	v := visit(t, Options{Still: true})
	v.readAll()
	stuck := v.find(Orders, "key == "+filter.Quote(StuckOrder))[0]
	lags := func() kadm.DescribedGroupLags {
		return must(kadm.NewClient(v.client).Lag(v.ctx, StuckGroup, HealthyGroup))
	}
	before := lags()[StuckGroup].Lag.Total()
	for range 12 {
		if err := v.Emit(v.ctx, Orders, orderPlaced); err != nil {
			t.Fatal(err)
		}
	}
	for {
		now := lags()
		at := now[StuckGroup].Lag[Orders][stuck.Partition]
		if at.Commit.At != stuck.Offset || at.Lag <= before || now[StuckGroup].State != "Stable" || now[HealthyGroup].State != "Stable" {
			t.Fatalf("the malformed order is at %d, and the lag was %d: %+v", stuck.Offset, before, at)
		}
		if now[HealthyGroup].Lag.Total() == 0 && now[StuckGroup].Lag.Total() == at.Lag {
			return
		}
	}
}

func TestEmitMakesEveryType(t *testing.T) {
	v := visit(t, Options{Still: true})
	for _, m := range v.readAll() {
		if _, err := makerOf(m.Topic, m.Type); err != nil {
			t.Fatal(err)
		}
	}
	for _, topic := range allTopics() {
		for name := range topic.types {
			asked := time.Now().UnixMilli()
			if err := v.Emit(v.ctx, topic.name, name); err != nil {
				t.Fatal(err)
			}
			if fresh := v.readAll(); len(fresh) != 1 || fresh[0].Topic != topic.name || fresh[0].Type != name || fresh[0].Timestamp < asked {
				t.Errorf("%s in %s gave %+v", name, topic.name, fresh)
			}
		}
	}
	if err := v.Emit(v.ctx, SensorData, "rain"); err == nil || !strings.Contains(err.Error(), "humidity") {
		t.Errorf("unknown type: %v", err)
	}
	if err := v.Emit(v.ctx, "weather", "alert"); err == nil || !strings.Contains(err.Error(), SensorData) {
		t.Errorf("unknown topic: %v", err)
	}
	if v.Close(); v.Emit(v.ctx, SensorData, RareType) == nil {
		t.Error("a closed demo emitted")
	}
}

func TestTrafficGoesOn(t *testing.T) {
	v := visit(t, Options{})
	if err := v.Emit(v.ctx, SensorData, RareType); err != nil {
		t.Fatal(err)
	}
	v.readAll()
	now := time.Now().UnixMilli()
	for v.read[len(v.read)-1].Timestamp <= now {
		v.poll() // fails at the deadline
	}
}

func TestEveryRunIsTheSameAndStaysGentle(t *testing.T) {
	schemas := visit(t, Options{Still: true}).world.schemas
	start := time.Unix(1_800_000_000, 0)
	first, second := newWorld(start, schemas), newWorld(start, schemas)
	if !slices.EqualFunc(first.advance(start), second.advance(start), func(a, b *kgo.Record) bool { return bytes.Equal(a.Value, b.Value) }) {
		t.Error("two runs differ")
	}
	if perSecond := len(first.advance(start.Add(2*time.Hour))) / 7200; perSecond < 2 || perSecond > 5 || len(first.agenda) > 500 {
		t.Errorf("%d messages a second, with %d events planned", perSecond, len(first.agenda))
	}
}

func TestTakenPortsAreNamed(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	port := taken.Addr().(*net.TCPAddr).Port
	for _, opts := range []Options{{Port: port}, {RegistryPort: port}} {
		if _, err := Start(t.Context(), opts); err == nil || !strings.Contains(err.Error(), taken.Addr().String()) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
}
