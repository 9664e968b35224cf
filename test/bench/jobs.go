package main

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// kcatTuning is kcat's fastest settings.
var kcatTuning = strings.Fields("-C -q -e -X fetch.wait.max.ms=10 -X queued.min.messages=1000000 -X queued.max.messages.kbytes=1000000")

// jobs makes the commands that read one dataset by one route.
type jobs struct {
	*bench
	data dataset
	via  route
}

func (b *bench) jobsOn(d dataset, via route) (jobs, error) {
	if d.format != "" {
		via.ktrawl = append(slices.Clone(via.ktrawl), "--registry", b.registry.URL())
	}
	return jobs{b, d, via}, b.load(d)
}

func (j jobs) ktrawl(check func([]byte) error, command string, args ...string) job {
	return job{args: slices.Concat([]string{j.binary, command, j.data.topic()}, j.via.ktrawl, args), check: check}
}

func (j jobs) kcat(check func([]byte) error, args ...string) job {
	return job{args: slices.Concat([]string{"kcat", "-t", j.data.topic()}, j.via.kcat, kcatTuning, args), check: check}
}

func (j jobs) kcatValues() job {
	if j.data.format == "" {
		return j.kcat(hasLines(j.data.messages))
	}
	return j.kcat(func(output []byte) error { // binary values hold newlines of their own
		return expect("values", bytes.Count(output, []byte("celsius")), j.data.messages)
	})
}

func (j jobs) kcatJSON(count int) job {
	return j.kcat(hasLines(count), "-J", "-c", strconv.Itoa(count))
}

func (j jobs) kcatIntoJQ() job {
	pipeline := j.kcat(hasLines(rareCount))
	pipeline.args = slices.Concat([]string{"sh", "-c", `"$@" | jq -c 'select(.type=="rare")'`, "sh"}, pipeline.args)
	return pipeline
}

func (j jobs) floor() job {
	return job{args: slices.Concat([]string{os.Args[0], "floor", j.data.topic()}, j.via.ktrawl), check: func(output []byte) error {
		return expect("records", strings.TrimSpace(string(output)), strconv.Itoa(j.data.messages))
	}}
}

// history asks for the newest count of the types, or of every type.
func (j jobs) history(count int, types ...string) job {
	args := []string{"-n", strconv.Itoa(count), "--timeout", "0"}
	if types != nil {
		args = append(args, "--types", strings.Join(types, ","))
	}
	return j.ktrawl(isHistory(j.data.newest(count, j.data.typeOf, types...)), "history", args...)
}

func isHistory(want map[string][]int) func([]byte) error {
	return func(output []byte) error {
		found := 0
		for name, messages := range gjson.GetBytes(output, "historicalMessages").ForEach {
			var got []int
			for _, seq := range messages.Get("#.payload.seq").Array() {
				got = append(got, int(seq.Int()))
			}
			if found++; !slices.Equal(got, want[name.Str]) {
				return fmt.Errorf("type %s has the wrong messages", name.Str)
			}
		}
		return expect("types", found, len(want))
	}
}

// search looks for the one message with wantedID.
func (j jobs) search(filter ...string) job {
	return j.ktrawl(func(output []byte) error {
		if err := hasLines(1)(output); err != nil {
			return err
		}
		return expect("message", int(gjson.GetBytes(output, "value.seq").Int()), j.data.wantedSeq())
	}, "search", filter...)
}

func (j jobs) searchValue() job { return j.search("--path", "$.id", "--equals", wantedID) }

func (j jobs) types() job {
	return j.ktrawl(func(output []byte) error {
		want := map[string]int{}
		for seq := range j.data.messages {
			want[j.data.typeOf(seq)]++
		}
		listed := gjson.GetBytes(output, "types").Array()
		for _, entry := range listed {
			if err := expect("count", int(entry.Get("count").Int()), want[entry.Get("name").Str]); err != nil {
				return err
			}
		}
		return expect("types", len(listed), len(want))
	}, "types")
}

func (j jobs) export() job {
	return j.ktrawl(j.isExport(j.data.messages), "search", "--oldest-first", "-o", "jsonl")
}

func (j jobs) batch(count int) job {
	return j.ktrawl(j.isExport(count), "batch", "--from-beginning", "-n", strconv.Itoa(count))
}

// isExport checks that each partition's messages come in order, with none missing.
func (j jobs) isExport(count int) func([]byte) error {
	return func(output []byte) error {
		next := make([]int, j.data.partitions)
		for line := range bytes.Lines(output) {
			seq := int(gjson.GetBytes(line, "value.seq").Int())
			if err := expect("offset", seq/len(next), next[seq%len(next)]); err != nil {
				return err
			}
			next[seq%len(next)]++
		}
		return hasLines(count)(output)
	}
}

func hasLines(want int) func([]byte) error {
	return func(output []byte) error { return expect("lines", bytes.Count(output, []byte("\n")), want) }
}

func expect[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}
