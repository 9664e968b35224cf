package app

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/ui/format"
)

// The functions here write a request as a command for a POSIX shell. Given
// what was read, the command names those offsets, so it returns the same rows
// after more messages have arrived. Without, it is the request as it was made.

// HistoryCommand is a history as a command.
func HistoryCommand(conn *Connection, r kafkaops.HistoryRequest, read *kafkaops.Coverage, o format.Options) string {
	c := command{"history"}
	c.flag("-n", strconv.Itoa(r.Max))
	c.duration("--timeout", r.Timeout)
	return c.finish(conn, pinned(r.Query, read), o)
}

// SearchCommand is a search as a command.
func SearchCommand(conn *Connection, r kafkaops.SearchRequest, read *kafkaops.Coverage, o format.Options) string {
	c := command{"search"}
	c.flag("-n", strconv.Itoa(r.Limit))
	c.toggle("--oldest-first", r.OldestFirst)
	return c.finish(conn, pinned(r.Query, read), o)
}

// WaitCommand is a wait as a command.
func WaitCommand(conn *Connection, r kafkaops.WaitRequest, read *kafkaops.Coverage, o format.Options) string {
	c := command{"wait"}
	c.duration("--timeout", r.Timeout)
	return c.finish(conn, c.pinnedOrGrouped(r.Query, read, r.Group), o)
}

// BatchCommand is a batch as a command.
func BatchCommand(conn *Connection, r kafkaops.BatchRequest, read *kafkaops.Coverage, o format.Options) string {
	c := command{"batch"}
	c.flag("-n", strconv.Itoa(r.Size))
	c.duration("--timeout", r.Timeout)
	return c.finish(conn, c.pinnedOrGrouped(r.Query, read, r.Group), o)
}

// TypesCommand is a profile of types as a command.
func TypesCommand(conn *Connection, r kafkaops.TypesRequest, read *kafkaops.Coverage, _ format.Options) string {
	return command{"types"}.finish(conn, pinned(r.Query, read), format.Options{})
}

// GroupsCommand is a list of groups as a command.
func GroupsCommand(conn *Connection, r kafkaops.GroupsRequest) string {
	c := command{"groups"}
	c.flag("--topic", r.Topic)
	return c.line(conn, r.Names)
}

// MessageCommand prints one message. Of q, it takes how to decode and the isolation level.
func MessageCommand(conn *Connection, m *decode.Message, q kafkaops.Query, o format.Options) string {
	q = kafkaops.Query{Topics: []string{m.Topic}, Decode: q.Decode, Uncommitted: q.Uncommitted,
		Offsets: []kafkaops.OffsetRange{{Partition: m.Partition, From: m.Offset, To: m.Offset}}}
	return command{"search"}.finish(conn, q, o)
}

// pinned restricts a query to the offsets that were read, if any were.
func pinned(q kafkaops.Query, read *kafkaops.Coverage) kafkaops.Query {
	ranges := rangesRead(read)
	if len(ranges) == 0 {
		return q
	}
	q.From, q.Partitions, q.Offsets, q.MaxBytes = "", nil, ranges, 0
	return q
}

func rangesRead(read *kafkaops.Coverage) (ranges []kafkaops.OffsetRange) {
	if read == nil {
		return nil
	}
	several := slices.ContainsFunc(read.Partitions, func(p kafkaops.PartitionCoverage) bool { return p.Topic != read.Partitions[0].Topic })
	for _, p := range read.Partitions {
		span := kafkaops.OffsetRange{Partition: p.Partition, From: p.From, To: p.To - 1}
		if several {
			span.Topic = p.Topic
		}
		if p.From < p.To {
			ranges = append(ranges, span)
		}
	}
	return ranges
}

// command is the words after the program's name, not yet quoted.
type command []string

func (c *command) flag(name string, values ...string) {
	for _, value := range values {
		if value != "" {
			*c = append(*c, name, value)
		}
	}
}

func (c *command) toggle(name string, on bool) {
	if on {
		*c = append(*c, name)
	}
}

func (c *command) duration(name string, d time.Duration) { c.flag(name, d.String()) }

func (c *command) instant(name string, t time.Time) {
	if !t.IsZero() {
		c.flag(name, format.Instant(t))
	}
}

func (c *command) size(name string, bytes int64) {
	if bytes != 0 {
		c.flag(name, strconv.FormatInt(bytes, 10))
	}
}

// pinnedOrGrouped leaves out the group once rows are shown: its offsets would
// beat the pinned ones, and looking again must not move it.
func (c *command) pinnedOrGrouped(q kafkaops.Query, read *kafkaops.Coverage, group kafkaops.GroupOptions) kafkaops.Query {
	if read != nil && read.Matched > 0 {
		return pinned(q, read)
	}
	c.flag("--group", group.Name)
	c.toggle("--no-commit", group.Name != "" && group.NoCommit)
	return q
}

func (c *command) filter(spec filter.Spec) {
	if list := strings.Join(spec.Types, ","); format.Safe(list) == list && slices.Equal(filter.SplitTypes(list), spec.Types) {
		c.flag("--types", list)
	} else {
		names := make([]string, len(spec.Types))
		for i, name := range spec.Types {
			names[i] = "type == " + filter.Quote(name)
		}
		c.flag("--where", strings.Join(names, " or "))
	}
	if key := spec.Key; key != nil && format.Safe(*key) == *key {
		*c = append(*c, "--key", *key)
	} else if key != nil {
		c.flag("--key-base64", base64.StdEncoding.EncodeToString([]byte(*key)))
	}
	c.flag("--header", spec.Headers...)
	c.flag("--path", spec.Path)
	if spec.Equals != nil {
		*c = append(*c, "--equals", *spec.Equals)
	}
	c.flag("--grep", spec.Grep)
	c.flag("--where", strings.TrimSpace(spec.TimelessWhere()))
}

func (c *command) place(q kafkaops.Query) {
	c.flag("--from", string(q.From))
	c.instant("--since", q.Since)
	c.instant("--until", q.Until)
	if q.Lateness != nil {
		c.duration("--lateness", *q.Lateness)
	}
	var partitions, offsets []string
	for _, partition := range q.Partitions {
		partitions = append(partitions, fmt.Sprint(partition))
	}
	for _, r := range q.Offsets {
		text := fmt.Sprint(r.From)
		if r.Partition != kafkaops.AllPartitions {
			text = fmt.Sprint(r.Partition, ":", text)
		}
		if r.Topic != "" {
			text = r.Topic + ":" + text
		}
		if r.To != kafkaops.Unbounded {
			text = fmt.Sprint(text, "-", r.To)
		}
		offsets = append(offsets, text)
	}
	c.flag("-p", strings.Join(partitions, ","))
	c.flag("--offset", strings.Join(offsets, ","))
	c.flag("--partitioner", q.Partitioner)
	c.toggle("--isolation=read_uncommitted", q.Uncommitted)
	c.size("--max-bytes", q.MaxBytes)
	c.size("--max-memory", q.MaxMemory)
}

func (c command) finish(conn *Connection, q kafkaops.Query, o format.Options) string {
	c.filter(q.Filter)
	c.place(q)
	c.flag("--type-from", q.Decode.TypeFrom)
	c.flag("--key-format", q.Decode.KeyFormat)
	c.flag("--value-format", q.Decode.ValueFormat)
	c.toggle("--validate", q.Decode.Validate)
	c.flag("--redact", q.Decode.Redact...)
	if o.Encoding != format.UTF8 {
		c.flag("--encoding", o.Encoding)
	}
	c.toggle("--no-parse-json", o.NoParseJSON)
	return c.line(conn, q.Topics)
}

// line puts the names right after the command, unless one would be taken for a flag.
func (c command) line(conn *Connection, names []string) string {
	words := slices.Concat([]string{"ktrawl"}, c[:1], names, c[1:], conn.Args)
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "-") }) {
		words = slices.Concat([]string{"ktrawl"}, c, conn.Args, []string{"--"}, names)
	}
	for i, word := range words {
		words[i] = format.ShellWord(word)
	}
	return strings.Join(words, " ")
}
