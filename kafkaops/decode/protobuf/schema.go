package protobuf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// Schema is a compiled file with its imports. It is safe for concurrent use.
type Schema struct {
	main    protoreflect.FileDescriptor
	top     []*Plan          // the main file's messages, in order
	plans   map[string]*Plan // by full name
	readers sync.Pool
	// listsEntries says that the schema, as registered, has its maps' entries
	// among its nested messages. Message indexes then count them.
	listsEntries bool
}

// CutIndexes splits the message indexes that follow a schema id from the rest.
// It drops the count in front of them.
func CutIndexes(data []byte) (indexes, rest []byte, err error) {
	count, start := binary.Varint(data)
	end := start
	for ; count > 0 && end > 0; count-- {
		_, size := binary.Varint(data[end:])
		if end += size; size <= 0 {
			end = 0
		}
	}
	if end <= 0 || count < 0 {
		return nil, nil, errors.New("the message indexes are malformed")
	}
	return data[start:end], data[end:], nil
}

// Select returns the plan for the indexes from CutIndexes. None at all is short
// for the first message.
func (s *Schema) Select(indexes []byte) (*Plan, error) {
	plan, index := s.follow(indexes, s.listsEntries)
	if plan == nil {
		// Confluent's Python client counts entries whatever the registry's text says.
		plan, _ = s.follow(indexes, !s.listsEntries)
	}
	if plan == nil {
		return nil, fmt.Errorf("message index %d is out of range", index)
	}
	return plan, nil
}

// follow returns the plan that the indexes lead to, or the index that fails.
func (s *Schema) follow(indexes []byte, countEntries bool) (plan *Plan, failed int64) {
	for choices := s.top; plan == nil || len(indexes) > 0; choices = plan.children(countEntries) {
		index, size := binary.Varint(indexes)
		if uint64(index) >= uint64(len(choices)) || choices[index].mapEntry {
			return nil, index
		}
		plan, indexes = choices[index], indexes[size:]
	}
	return plan, 0
}

func (p *Plan) children(countEntries bool) []*Plan {
	if countEntries {
		return p.nested
	}
	return p.declared
}

// Message finds a message by its full name or the end of it. No name means the
// file's first message.
func (s *Schema) Message(name string) (*Plan, error) {
	if name == "" && len(s.top) > 0 {
		return s.top[0], nil
	}
	if plan := s.plans[name]; plan != nil {
		return plan, nil
	}
	var matches, own []string
	for _, candidate := range slices.Sorted(maps.Keys(s.plans)) {
		if strings.HasSuffix(candidate, "."+name) {
			matches = append(matches, candidate)
		}
		if d := s.plans[candidate].descriptor; d.ParentFile().Path() == s.main.Path() && !d.IsMapEntry() {
			own = append(own, candidate)
		}
	}
	switch {
	case len(matches) == 1:
		return s.plans[matches[0]], nil
	case len(matches) > 1:
		return nil, fmt.Errorf("message %q could be %s", name, strings.Join(matches, " or "))
	case len(own) == 0:
		return nil, errors.New("the schema defines no message")
	}
	return nil, fmt.Errorf("no message %q; the schema has %s", name, strings.Join(own, ", "))
}

// Indexes returns the message indexes, with their count, that name this plan.
func (p *Plan) Indexes() ([]byte, error) {
	var path []int
	plan := p
	for {
		parent, nested := plan.descriptor.Parent().(protoreflect.MessageDescriptor)
		if !nested {
			break
		}
		outer := p.schema.plans[string(parent.FullName())]
		path, plan = append(path, slices.Index(outer.children(p.schema.listsEntries), plan)), outer
	}
	path = append(path, slices.Index(p.schema.top, plan))
	if slices.Contains(path, -1) {
		return nil, fmt.Errorf("%s is imported, and belongs to another subject", p.Name())
	}
	if slices.Equal(path, []int{0}) {
		return []byte{0}, nil
	}
	indexes := binary.AppendVarint(nil, int64(len(path)))
	for _, index := range slices.Backward(path) {
		indexes = binary.AppendVarint(indexes, int64(index))
	}
	return indexes, nil
}
