package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// job is a command, and the check of what it prints.
type job struct {
	args  []string
	stdin string // a file
	check func(output []byte) error
}

type timing struct {
	wall, cpu time.Duration
	peakMiB   int
}

// slowJob is the time above which one timed run is enough.
const slowJob = 8 * time.Second

// measure runs a job once to check its answer and find its peak memory, and
// then times it, printing to /dev/null.
func (b *bench) measure(j job) (timing, error) {
	output, peak := b.path("output"), b.path("peak")
	defer os.Remove(output)
	if _, err := b.runOnce(slices.Concat([]string{"time", "-f", "%M", "-o", peak}, j.args), j.stdin, output); err != nil {
		return timing{}, err
	}
	printed, err := os.ReadFile(output)
	if err == nil {
		err = j.check(printed)
	}
	if err != nil {
		return timing{}, fmt.Errorf("%s: wrong answer: %w", strings.Join(j.args, " "), err)
	}
	if err := os.Remove(output); err != nil { // or writing it back would disturb the timed runs
		return timing{}, err
	}
	var timings []timing
	// Short jobs vary most, and cost least to repeat.
	for spent := time.Duration(0); len(timings) < b.runs && spent < slowJob || len(timings) < 5*b.runs && spent < time.Second; {
		next, err := b.runOnce(j.args, j.stdin, os.DevNull)
		if err != nil {
			return timing{}, err
		}
		timings, spent = append(timings, next), spent+next.wall
	}
	slices.SortFunc(timings, func(a, b timing) int { return int(a.wall - b.wall) })
	median := timings[(len(timings)-1)/2]
	kibibytes, err := os.ReadFile(peak)
	median.peakMiB, _ = strconv.Atoi(strings.TrimSpace(string(kibibytes)))
	median.peakMiB >>= 10
	return median, err
}

func (b *bench) runOnce(args []string, stdin, stdout string) (timing, error) {
	command, complaints := b.command(args...), &bytes.Buffer{}
	out, err := os.Create(stdout)
	if err != nil {
		return timing{}, err
	}
	defer out.Close()
	if stdin != "" {
		in, err := os.Open(stdin)
		if err != nil {
			return timing{}, err
		}
		defer in.Close()
		command.Stdin = in
	}
	command.Stdout, command.Stderr = out, complaints
	started := time.Now()
	if err := command.Run(); err != nil {
		return timing{}, fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, complaints)
	}
	return timing{wall: time.Since(started), cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime()}, nil
}

// table prints rows as they are measured. After an error it skips the rest.
type table struct {
	*bench
	err error
}

// baseline is a time that other rows are compared with.
type baseline struct {
	name string
	timing
}

// target is how many times faster than a baseline a row should be; 0 only reports.
type target struct {
	baseline
	ratio float64
}

func (b *bench) table(title string) *table {
	fmt.Printf("\n### %s\n\n| Run | Seconds | CPU seconds | Peak MiB | Times faster |\n|---|--:|--:|--:|---|\n", title)
	return &table{bench: b}
}

func (t *table) row(name string, j job, targets ...target) baseline {
	if t.err != nil {
		return baseline{}
	}
	var measured timing
	if measured, t.err = t.measure(j); t.err != nil {
		return baseline{}
	}
	var verdicts []string
	for _, goal := range targets {
		ratio := goal.wall.Seconds() / measured.wall.Seconds()
		verdict := fmt.Sprintf("%.1f× %s", ratio, goal.name)
		if goal.ratio > 0 {
			verdict += fmt.Sprintf(" (target %.3g, %s)", goal.ratio, outcome(ratio >= goal.ratio))
		}
		verdicts = append(verdicts, verdict)
	}
	fmt.Printf("| %s | %.3f | %.2f | %d | %s |\n", name, measured.wall.Seconds(), measured.cpu.Seconds(), measured.peakMiB, strings.Join(verdicts, "; "))
	return baseline{name, measured}
}

func outcome(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func figures(title string) {
	fmt.Printf("\n### %s\n\n| Measure | Result | Target |\n|---|--:|---|\n", title)
}

// figure prints a result that should be at most limit; 0 only reports.
func figure(name string, value, limit float64, unit string) {
	goal := ""
	if limit > 0 {
		goal = fmt.Sprintf("%g%s, %s", limit, unit, outcome(value <= limit))
	}
	fmt.Printf("| %s | %.1f%s | %s |\n", name, value, unit, goal)
}

// percentile gives a share of the durations, in milliseconds.
func percentile(durations []time.Duration, share float64) float64 {
	slices.Sort(durations)
	return durations[min(int(share*float64(len(durations))), len(durations)-1)].Seconds() * 1000
}
