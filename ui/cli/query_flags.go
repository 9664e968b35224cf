package cli

import (
	"encoding/base64"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/kafkaops/units"
)

// addQueryFlags adds the flags that say what matches, where to read and how to decode.
func addQueryFlags(s *session, cmd *cobra.Command, q *kafkaops.Query) {
	section(cmd, "What matches", func(flags *pflag.FlagSet) { addFilterFlags(flags, &q.Filter) })
	section(cmd, "Where to read", func(flags *pflag.FlagSet) {
		addRangeFlags(flags, q, s.started)
		addLimitFlags(flags, q)
	})
	section(cmd, "Decoding", func(flags *pflag.FlagSet) { addDecodeFlags(flags, &q.Decode) })
}

func addFilterFlags(flags *pflag.FlagSet, spec *filter.Spec) {
	flags.Func("types", "only these types, as `A,B`", func(list string) error {
		types := filter.SplitTypes(list)
		if len(types) == 0 {
			return errors.New("no type is named")
		}
		spec.Types = filter.SplitTypes(strings.Join(append(spec.Types, types...), ","))
		return nil
	})
	setKey := oneCondition(parsed(&spec.Key, pointer))
	flags.Func("key", "only this exact `KEY`", setKey)
	flags.Func("key-base64", "only this binary key, in `BASE64`", func(text string) error {
		key, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return err
		}
		return setKey(string(key))
	})
	flags.StringArrayVar(&spec.Headers, "header", nil, "has the header `NAME[=VALUE]` (repeatable)")
	flags.Func("path", "this `JSONPATH` selects something in the value", oneCondition(parsed(&spec.Path, nonEmpty)))
	flags.Func("equals", "what --path selects is `VALUE`", oneCondition(parsed(&spec.Equals, pointer)))
	flags.Func("grep", "`TEXT` is in the key, the value or a header", oneCondition(parsed(&spec.Grep, nonEmpty)))
	flags.Func("where", "`EXPR` holds, as in 'type == \"alert\" and $.level > 3'", func(text string) error {
		_, err := nonEmpty(strings.TrimSpace(text))
		if spec.Where != "" {
			text = "(" + spec.Where + ") and (" + text + ")"
		}
		spec.Where = text
		return err
	})
}

func addRangeFlags(flags *pflag.FlagSet, q *kafkaops.Query, now time.Time) {
	parseTime := func(text string) (time.Time, error) { return units.ParseTime(text, now) }
	choiceFlag(flags, &q.From, "from", "", "start at `END`: earliest, or latest (the default for wait, batch and tail)", kafkaops.Earliest, kafkaops.Latest)
	flags.BoolFunc("from-beginning", "the same as --from earliest", func(text string) error {
		if text != "true" {
			return errors.New("it takes no value")
		}
		q.From = kafkaops.Earliest
		return nil
	})
	flags.Func("since", "from `TIME`: 15m (ago), 14:05, '2026-03-01 14:05', RFC 3339 or epoch ms", parsed(&q.Since, parseTime))
	flags.Func("until", "up to `TIME`", parsed(&q.Until, parseTime))
	flags.Func("lateness", "timestamps may be `DURATION` out of order around --until (default "+units.FormatDuration(kafkaops.DefaultLateness)+")",
		parsed(&q.Lateness, func(text string) (*time.Duration, error) {
			lateness, err := units.ParseDuration(text)
			return &lateness, err
		}))
	flags.FuncP("partitions", "p", "only the partitions in `LIST`, as 0,3-5", appended(&q.Partitions, parsePartitions))
	flags.Func("offset", "only `OFFSETS`: from N, from P:N, or [TOPIC:]P:FROM-TO inclusive (repeatable)", appended(&q.Offsets, parseOffsets))
	choiceFlag(flags, &q.Partitioner, "partitioner", "", "read only the partition of --key, by `HASH`: murmur2, crc32 or fnv1a", "murmur2", "crc32", "fnv1a")
}

func addLimitFlags(flags *pflag.FlagSet, q *kafkaops.Query) {
	const committed, uncommitted = "read_committed", "read_uncommitted"
	flags.Func("isolation", "`LEVEL`: read_committed (default), or read_uncommitted to see aborted and open transactions", func(text string) error {
		level, err := oneOf(committed, uncommitted)(text)
		q.Uncommitted = level == uncommitted
		return err
	})
	_ = flags.SetAnnotation("isolation", choicesAnnotation, []string{committed, uncommitted})
	flags.Func("max-bytes", "stop after fetching `SIZE`, such as 2GiB; 0 lifts a profile's limit", parsed(&q.MaxBytes, sizeOrUnlimited))
	flags.Func("max-memory", "stop when the results held pass `SIZE` (default "+units.FormatSize(kafkaops.DefaultMaxMemory)+")", parsed(&q.MaxMemory, units.ParseSize))
}

func addDecodeFlags(flags *pflag.FlagSet, o *decode.Options) {
	flags.StringVar(&o.TypeFrom, "type-from", "", "take the type from `SOURCE`: a JSONPath, header:NAME, key or schema")
	flags.StringVar(&o.ValueFormat, "value-format", "", "decode values as `FORMAT`: "+decode.FormatHelp())
	flags.StringVar(&o.KeyFormat, "key-format", "", "decode keys as `FORMAT`")
	flags.BoolVar(&o.Validate, "validate", false, "mark messages that do not satisfy their schema")
	flags.StringArrayVar(&o.Redact, "redact", nil, "mask the field at `JSONPATH` (repeatable)")
}

func addMaxWaitFlag(flags *pflag.FlagSet, into *time.Duration) {
	*into = kafkaops.DefaultMaxWait
	durationFlag(flags, into, "max-wait", "let a broker hold an empty fetch for `DURATION`")
}

func addGroupFlags(flags *pflag.FlagSet, group *kafkaops.GroupOptions, usage string) {
	flags.Func("group", usage, parsed(&group.Name, nonEmpty))
	flags.BoolVar(&group.NoCommit, "no-commit", false, "read from the group's offsets, but leave the group as it is")
	flags.BoolVar(&group.TakeOver, "take-over", false, "use another application's group, if it has no members")
}

func checkGroup(group kafkaops.GroupOptions) error {
	if group.Name == "" && group.TakeOver {
		return usagef("--take-over needs --group")
	}
	return nil
}

// moves reports whether reading commits to a group.
func moves(group kafkaops.GroupOptions) bool { return group.Name != "" && !group.NoCommit }
