package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"time"
)

func explorer(b *bench) error {
	figures("The explorer, at 160x45")
	for _, measure := range []func() error{b.demoStart, b.firstRows, b.keysDuringScan, b.keysOnManyRows, b.keysOnLargeMessage} {
		if err := measure(); err != nil {
			return err
		}
	}
	return nil
}

// medianOf opens the explorer several times.
func (b *bench) medianOf(args []string, measure func(*screen) (time.Duration, error)) (float64, error) {
	var times []time.Duration
	for range 2*b.runs + 1 {
		s, err := b.openExplorer(args...)
		if err != nil {
			return 0, err
		}
		took, err := measure(s)
		if s.close(); err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return percentile(times, 0.5), nil
}

func (b *bench) demoStart() error {
	median, err := b.medianOf([]string{"demo"}, func(s *screen) (time.Duration, error) { return s.await(s.started, "reading.value") })
	figure("The demo's first frame with rows", median, 300, " ms")
	return err
}

func (b *bench) firstRows() error {
	data := b.mainData()
	if err := b.load(data); err != nil {
		return err
	}
	median, err := b.medianOf(b.direct().ktrawl, func(s *screen) (time.Duration, error) { return s.pick(data.topic(), "sensor-") })
	figure("First rows after picking a topic", median, 100, " ms")
	return err
}

// pick opens a topic from the list, and gives the time until the text shows.
func (s *screen) pick(topic, text string) (time.Duration, error) {
	if _, err := s.await(s.started, "PARTITIONS"); err != nil {
		return 0, err
	}
	if _, err := s.press("/"+topic, "/ "+topic); err != nil {
		return 0, err
	}
	time.Sleep(100 * time.Millisecond) // a person reads the list first
	return s.press("\r", text)
}

// keyTimes moves the cursor down and up, and times each key until its frame.
func (s *screen) keyTimes(presses int, while func(text string) bool) (times []time.Duration, err error) {
	for i := 0; i < presses && while(s.emulator.String()); i++ {
		position := regexp.MustCompile(fmt.Sprintf(`(?m) %d/\S+ ╯$`, 2-i%2))
		time.Sleep(rand.N(10 * time.Millisecond)) // out of step with the frames
		pressed := time.Now()
		if _, err := s.terminal.WriteString("jk"[i%2:][:1]); err != nil {
			return nil, err
		}
		took, err := s.until(pressed, position.String(), position.MatchString)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	return times, nil
}

// timeKeys opens the dataset, follows the steps of keys and awaited text, and times keys there.
func (b *bench) timeKeys(data dataset, while func(text string) bool, steps ...[2]string) ([]time.Duration, error) {
	if err := b.load(data); err != nil {
		return nil, err
	}
	s, err := b.openExplorer(append([]string{data.topic()}, b.direct().ktrawl...)...)
	if err != nil {
		return nil, err
	}
	defer s.close()
	for _, step := range append([][2]string{{"", "TIME "}}, steps...) {
		if _, err := s.press(step[0], step[1]); err != nil {
			return nil, err
		}
	}
	return s.keyTimes(300, while)
}

func always(string) bool { return true }

func reportKeys(where string, times []time.Duration, err error) error {
	if err == nil && len(times) > 0 {
		figure(fmt.Sprintf("Key to frame %s: 99th percentile of %d", where, len(times)), percentile(times, 0.99), 16, " ms")
	}
	return err
}

// toRows moves the focus from the types to the rows.
var toRows = [2]string{"\r", "enter open"}

func (b *bench) keysDuringScan() error {
	data := b.mainData()
	data.messages *= 10
	var all []time.Duration
	for round := 0; round < 10 && len(all) < 300; round++ {
		times, err := b.timeKeys(data, func(text string) bool { return strings.Contains(text, "Reading") }, toRows)
		if err != nil {
			return err
		}
		all = append(all, times...)
	}
	return reportKeys("during a scan", all, nil)
}

func (b *bench) keysOnManyRows() error {
	times, err := b.timeKeys(b.mainData(), always, [2]string{"s", "Newest"}, [2]string{"\t\x15100000\r", "newest 100000"}, [2]string{"", "· complete"}, toRows)
	return reportKeys("with 100,000 rows", times, err)
}

func (b *bench) keysOnLargeMessage() error {
	data := b.mainData()
	data.name, data.messages, data.partitions, data.valueSize, data.types = "5m", 30, 1, 5<<20, 1
	times, err := b.timeKeys(data, always, [2]string{"", "· complete"}, toRows, [2]string{"\r", `"seq": 29`}, [2]string{"", "Message 1 of"})
	return reportKeys("on a 5 MiB message", times, err)
}
