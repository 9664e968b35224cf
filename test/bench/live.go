package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// scratchTopic makes an empty topic, and a function that deletes it.
func (b *bench) scratchTopic() (topic string, remove func(), err error) {
	topic, admin := fmt.Sprint("scratch-", time.Now().UnixNano()), kadm.NewClient(b.client)
	if _, err = admin.CreateTopic(b.ctx, 6, 1, nil, topic); err == nil {
		err = b.client.ProduceSync(b.ctx, &kgo.Record{Topic: topic}).FirstErr()
	}
	return topic, func() { _, _ = admin.DeleteTopic(b.ctx, topic) }, err
}

// startReading starts ktrawl, and returns once it has said that its offsets are fixed.
func (b *bench) startReading(stdout io.Writer, args ...string) (*exec.Cmd, error) {
	command := b.command(slices.Concat([]string{b.binary}, args, b.direct().ktrawl)...)
	command.Stdout = stdout
	stderr, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		_, err = bufio.NewReader(stderr).ReadString('\n')
	}
	return command, err
}

func waiting(b *bench) error {
	topic, remove, err := b.scratchTopic()
	if err != nil {
		return err
	}
	defer remove()
	var latencies []time.Duration
	for round := range 100 * b.runs {
		key, printed := strconv.Itoa(round), &bytes.Buffer{}
		wait, err := b.startReading(printed, "wait", topic, "--key", key)
		if err != nil {
			return err
		}
		time.Sleep(20 * time.Millisecond) // so that the wait is idle, as a real one is
		if err := b.client.ProduceSync(b.ctx, &kgo.Record{Topic: topic, Key: []byte(key), Value: []byte(`{"type":"done"}`)}).FirstErr(); err != nil {
			return err
		}
		acknowledged := time.Now()
		if err := wait.Wait(); err != nil || !strings.Contains(printed.String(), `"key":"`+key+`"`) {
			return fmt.Errorf("round %d printed %q: %w", round, printed, err)
		}
		latencies = append(latencies, time.Since(acknowledged))
	}
	figures(fmt.Sprintf("wait, over %d rounds", len(latencies)))
	figure("From the producer's ack to exit, median", percentile(latencies, 0.5), 5, " ms")
	figure("From the producer's ack to exit, 99th percentile", percentile(latencies, 0.99), 25, " ms")
	const idle = 20 * time.Second
	wait := b.command(slices.Concat([]string{b.binary, "wait", topic, "--timeout", idle.String()}, b.direct().ktrawl)...)
	_ = wait.Run() // the exit code is checked below
	figure("CPU over an idle 20 s, start-up included", 100*(wait.ProcessState.UserTime()+wait.ProcessState.SystemTime()).Seconds()/idle.Seconds(), 1, "%")
	return expect("exit code", wait.ProcessState.ExitCode(), 124)
}

// longTail watches the memory of a tail that is given 5,000 messages a second.
func longTail(b *bench) error {
	topic, remove, err := b.scratchTopic()
	if err != nil {
		return err
	}
	defer remove()
	var printed lineCounter
	tail, err := b.startReading(&printed, "tail", topic)
	if err != nil {
		return err
	}
	figures(fmt.Sprintf("Memory of a %s tail at 5,000 messages a second", b.tail))
	data, sent, ticks := b.mainData(), 0, time.Tick(100*time.Millisecond)
	for tick, last := 1, int(b.tail/(100*time.Millisecond)); tick <= last; tick++ {
		records := make([]*kgo.Record, 500)
		for i := range records {
			records[i], sent = &kgo.Record{Topic: topic, Value: data.appendJSON(nil, sent)}, sent+1
		}
		if err := b.client.ProduceSync(b.ctx, records...).FirstErr(); err != nil {
			return err
		}
		if <-ticks; tick == last/10 || tick == last/2 || tick == last {
			figure(fmt.Sprint("Resident after ", time.Duration(tick)*100*time.Millisecond), residentMiB(tail.Process.Pid), 100, " MiB")
		}
	}
	time.Sleep(time.Second)
	if err := tail.Process.Signal(os.Interrupt); err != nil {
		return err
	}
	_ = tail.Wait() // an interrupt is how a tail ends
	return expect("lines", int(printed), sent)
}

type lineCounter int

func (c *lineCounter) Write(data []byte) (int, error) {
	*c += lineCounter(bytes.Count(data, []byte("\n")))
	return len(data), nil
}

func residentMiB(pid int) float64 {
	var size, resident int
	if pages, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid)); err == nil {
		_, _ = fmt.Sscan(string(pages), &size, &resident)
	}
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

func sending(b *bench) error {
	data, file := b.mainData(), b.path("lines.jsonl")
	var lines []byte
	for seq := range b.messages / 2 {
		lines = append(data.appendJSON(lines, seq), '\n')
	}
	if err := os.WriteFile(file, lines, 0o600); err != nil {
		return err
	}
	defer os.Remove(file)
	t := b.table("Sending " + count(b.messages/2) + " lines of 280 bytes")
	send := func(name string, command func(topic string) []string, targets ...target) baseline {
		topic, remove, err := b.scratchTopic()
		defer remove()
		return t.row(name, job{args: command(topic), stdin: file, check: func([]byte) error {
			if err != nil {
				return err
			}
			return b.checkStored(topic, 1+b.messages/2)
		}}, targets...)
	}
	kcat := send("kcat -P", func(topic string) []string { return append([]string{"kcat", "-P", "-t", topic}, b.direct().kcat...) })
	send("send", func(topic string) []string { return append([]string{b.binary, "send", topic}, b.direct().ktrawl...) }, target{kcat, 1})
	return t.err
}
