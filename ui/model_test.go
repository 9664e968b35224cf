package ui

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// driver is Bubble Tea's loop without a terminal, so that every frame can be looked at.
type driver struct {
	*model
	inbox chan tea.Msg
}

func drive(t testing.TB, flags config.Flags, topic string) driver {
	ctx, cancel := context.WithCancel(context.Background())
	variables := map[string]string{"KTRAWL_CONFIG": filepath.Join(t.TempDir(), "config.yaml")}
	m, err := newModel(ctx, Options{Topic: topic, Dial: app.Dial{Flags: flags, Env: config.Environment{Getenv: func(name string) string { return variables[name] }}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		cancel()
		m.shutDown()
	})
	d := driver{m, make(chan tea.Msg)}
	d.send(tea.WindowSizeMsg{Width: 160, Height: 45})
	d.run(m.Init())
	return d
}

func (d driver) run(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	go func() {
		select {
		case d.inbox <- cmd():
		case <-d.ctx.Done():
		}
	}()
}

func (d driver) send(msg tea.Msg) {
	if batch, batched := msg.(tea.BatchMsg); batched {
		for _, cmd := range batch {
			d.run(cmd)
		}
		return
	}
	_, cmd := d.Update(msg)
	d.run(cmd)
}

func (d driver) typeIn(text string) {
	for _, r := range text {
		d.send(key(r))
		d.View()
	}
}

func key(code rune) tea.KeyPressMsg {
	if code > ' ' && code < 0x7f {
		return tea.KeyPressMsg{Code: code, Text: string(code)}
	}
	return tea.KeyPressMsg{Code: code}
}

func (d driver) waitFor(t testing.TB, text string) {
	for deadline := time.Now().Add(time.Minute); !strings.Contains(widget.Plain(d.View().Content), text); d.send(<-d.inbox) {
		if time.Now().After(deadline) {
			t.Fatalf("no %q in\n%s", text, widget.Plain(d.View().Content))
		}
	}
}

func TestRandomUseAlwaysFillsTheScreenExactly(t *testing.T) {
	t.Chdir(t.TempDir()) // for whatever it exports
	d := drive(t, config.Flags{Demo: true}, "")
	d.waitFor(t, "Live")
	random := rand.New(rand.NewPCG(7, 11))
	codes := append([]rune("\r\r\r\r\t jjjkgGhl12345/:?T!+-[]<>cdefimnNprsuvwxy"), tea.KeyEscape, tea.KeyEscape, tea.KeyEscape, tea.KeyEscape, tea.KeyEscape, tea.KeyDown, tea.KeyPgDown)
	for step := range 2500 {
		var msg tea.Msg = key(codes[random.IntN(len(codes))])
		switch chance := random.IntN(30); {
		case d.Showing(d.start): // its forms would dial whatever was typed
			d.Dismiss()
			msg = key('d')
		case chance == 0:
			msg = tea.WindowSizeMsg{Width: 30 + random.IntN(140), Height: 8 + random.IntN(40)}
		case chance < 3:
			msg = tea.MouseClickMsg{X: random.IntN(d.width), Y: random.IntN(d.height), Button: tea.MouseLeft}
		case chance < 12:
			select {
			case msg = <-d.inbox:
			case <-time.After(2 * time.Millisecond):
			}
		}
		d.send(msg)
		if lines := d.frame(); len(lines) != d.height || slices.ContainsFunc(lines, func(line string) bool { return widget.Width(line) != d.width }) {
			t.Fatalf("step %d, %v: not %dx%d:\n%s", step, msg, d.width, d.height, widget.Plain(strings.Join(lines, "$\n")))
		}
	}
}

func clusterWith(b *testing.B, count int, value func(int) string) config.Flags {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t"), kfake.BrokerConfigs(map[string]string{"message.max.bytes": "16777216"}))
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(cluster.Close)
	client, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ProducerBatchMaxBytes(8<<20))
	if err != nil {
		b.Fatal(err)
	}
	defer client.Close()
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Topic: "t", Value: []byte(value(i))}
	}
	if err := client.ProduceSync(b.Context(), records...).FirstErr(); err != nil {
		b.Fatal(err)
	}
	return config.Flags{Brokers: cluster.ListenAddrs()}
}

// BenchmarkKeyToFrame times Update and View for one key at 160x45, without the terminal's own drawing.
func BenchmarkKeyToFrame(b *testing.B) {
	row := func(i int) string { return fmt.Sprintf(`{"type":"a","n":%d,"site":{"id":"s%d"},"ok":true}`, i, i%7) }
	huge := func(i int) string { return `{"type":"a","rows":[` + strings.Repeat(row(i)+",", 5<<20/52) + `0]}` }
	for _, load := range []struct {
		name        string
		count       int
		value       func(int) string
		keys, ready string
	}{
		{"100000 rows", 100_000, row, "++++\r", "newest 100000"},
		{"list of 5 MiB values", 20, huge, "\r", "newest 20"},
		{"inside a 5 MiB value", 1, huge, "\r\r", "Message 1 of 1"},
	} {
		b.Run(load.name, func(b *testing.B) {
			d := drive(b, clusterWith(b, load.count, load.value), "t")
			for _, r := range load.keys {
				d.waitFor(b, "Found 1/1")
				d.typeIn(string(r))
			}
			d.waitFor(b, load.ready)
			var times []time.Duration
			for i := 0; b.Loop(); i++ {
				began := time.Now()
				d.typeIn(string("jjGkg"[i%5]))
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
		})
	}
}
