package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// parsed returns a flag's setter that stores what parse makes of its text.
func parsed[T any](into *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*into, err = parse(text)
		return err
	}
}

// appended is parsed for a flag that takes a comma-separated list and can be repeated.
func appended[T any](into *[]T, parse func(string) ([]T, error)) func(string) error {
	return func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			values, err := parse(strings.TrimSpace(item))
			if err != nil {
				return err
			}
			*into = append(*into, values...)
		}
		return nil
	}
}

// once refuses a second value, which would silently replace the first.
func once(set func(string) error) func(string) error { return onceWith("", set) }

// oneCondition is once for a filter's flag.
func oneCondition(set func(string) error) func(string) error {
	return onceWith(": use --where to combine conditions", set)
}

func onceWith(advice string, set func(string) error) func(string) error {
	given := false
	return func(text string) error {
		if given {
			return errors.New("given twice" + advice)
		}
		given = true
		return set(text)
	}
}

// nonEmpty refuses what an unset shell variable leaves behind, which would otherwise mean "no condition".
func nonEmpty(text string) (string, error) {
	if text == "" {
		return "", errors.New("the value is empty")
	}
	return text, nil
}

func pointer(text string) (*string, error) { return &text, nil }

func oneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		if choice := T(strings.ToLower(strings.TrimSpace(text))); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", fmt.Errorf("%q is not %s", text, alternatives(choices))
	}
}

func alternatives[T ~string](choices []T) string {
	list := string(choices[0])
	for i, choice := range choices[1:] {
		if i == len(choices)-2 {
			return list + " or " + string(choice)
		}
		list += ", " + string(choice)
	}
	return list
}

func between(least, most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		switch {
		case err == nil && least <= n && n <= most:
			return n, nil
		case most == math.MaxInt:
			return 0, fmt.Errorf("%q is not a whole number of %d or more", text, least)
		}
		return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, most)
	}
}

const choicesAnnotation = "choices"

// choiceFlag defines a flag with a fixed set of values, which the shell completes.
func choiceFlag[T ~string](flags *pflag.FlagSet, into *T, name, shorthand, usage string, choices ...T) {
	flags.FuncP(name, shorthand, usage, parsed(into, oneOf(choices...)))
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	_ = flags.SetAnnotation(name, choicesAnnotation, words)
}

// durationFlag takes its default from what into holds.
func durationFlag(flags *pflag.FlagSet, into *time.Duration, name, usage string) {
	if *into != 0 {
		usage += " (default " + units.FormatDuration(*into) + ")"
	}
	flags.Func(name, usage, parsed(into, units.ParseDuration))
}

// parseSpan reads N or FROM-TO. For N alone, to is kafkaops.Unbounded.
func parseSpan(text string, bits int) (from, to int64, ok bool) {
	first, last, isRange := strings.Cut(text, "-")
	from, err := strconv.ParseInt(strings.TrimSpace(first), 10, bits)
	if err != nil || !isRange {
		return from, kafkaops.Unbounded, err == nil
	}
	to, err = strconv.ParseInt(strings.TrimSpace(last), 10, bits)
	return from, to, err == nil && from <= to
}

func parsePartitions(text string) (partitions []int32, _ error) {
	const mostPartitions = 1 << 20
	from, to, ok := parseSpan(text, 32)
	if !ok || to-from >= mostPartitions {
		return nil, fmt.Errorf("%q is not a partition or a range of them: write 0,3-5", text)
	}
	for partition := from; partition <= max(from, to); partition++ {
		partitions = append(partitions, int32(partition))
	}
	return partitions, nil
}

func parseOffsets(text string) ([]kafkaops.OffsetRange, error) {
	malformed := fmt.Errorf("%q is not an offset or a range of them: write N, P:N or P:FROM-TO", text)
	offsets := kafkaops.OffsetRange{Partition: kafkaops.AllPartitions}
	if strings.Count(text, ":") == 2 {
		offsets.Topic, text, _ = strings.Cut(text, ":")
	}
	if before, after, found := strings.Cut(text, ":"); found {
		partition, err := strconv.ParseUint(strings.TrimSpace(before), 10, 31)
		if err != nil {
			return nil, malformed
		}
		offsets.Partition, text = int32(partition), after
	}
	var ok bool
	if offsets.From, offsets.To, ok = parseSpan(text, 64); !ok {
		return nil, malformed
	}
	return []kafkaops.OffsetRange{offsets}, nil
}

func sizeOrUnlimited(text string) (int64, error) {
	size, err := units.ParseSize(text)
	return cmp.Or(size, math.MaxInt64), err
}
