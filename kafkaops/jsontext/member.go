package jsontext

// Member is a top-level field that a Scanner looks out for.
type Member uint8

// The five type fields in order of priority, then those that mark a Debezium
// change event and the envelope that Kafka Connect may put around it.
const (
	Type Member = iota
	MessageType
	EventType
	Kind
	MsgType
	Op
	Change // before, after or source
	Schema
	Payload
	memberCount
)

// MemberNamed returns the Member that has the given name.
func MemberNamed(name []byte) (Member, bool) {
	switch string(name) {
	case "type":
		return Type, true
	case "messageType":
		return MessageType, true
	case "eventType":
		return EventType, true
	case "kind":
		return Kind, true
	case "msgType":
		return MsgType, true
	case "op":
		return Op, true
	case "before", "after", "source":
		return Change, true
	case "schema":
		return Schema, true
	case "payload":
		return Payload, true
	}
	return 0, false
}

// mayBeMember rules out most names by their first letter and length.
func mayBeMember(first byte, length int) bool {
	const candidates = 1<<(('t'+4*4)%64) | 1<<(('m'+4*11)%64) | 1<<(('e'+4*9)%64) | 1<<(('k'+4*4)%64) |
		1<<(('m'+4*7)%64) | 1<<(('o'+4*2)%64) | 1<<(('b'+4*6)%64) | 1<<(('a'+4*5)%64) |
		1<<(('s'+4*6)%64) | 1<<(('p'+4*7)%64)
	return uint64(candidates)>>((uint(first)+4*uint(length))%64)&1 != 0
}

// note records a member's position. The first of a repeated name wins, as it
// does for a JSONPath.
func (s *Scanner) note(name []byte, valueAt int) {
	if member, ok := MemberNamed(name); ok && s.starts[member] == 0 {
		s.starts[member] = valueAt
	}
}

// Skim notes no more than the first members of a compact object that is known
// to be valid, in place of a Scan.
func (s *Scanner) Skim(object []byte, members int) {
	s.data, s.starts = object, [memberCount]int{}
	for at := 1; members > 0 && at < len(object)-1; {
		colon := valueEnd(object, at)
		s.note(object[at+1:colon-1], colon+1)
		if members--; members > 0 {
			at = valueEnd(object, colon+1) + 1
		}
	}
}

// Has reports whether the scanned object has the member.
func (s *Scanner) Has(member Member) bool { return s.starts[member] != 0 }

// Value returns the raw JSON of a member that the scanned object has.
func (s *Scanner) Value(member Member) []byte {
	start := spaceEnd(s.data, s.starts[member])
	return s.data[start:valueEnd(s.data, start)]
}

// Need says how much of a top-level field a reader wants from a binary format.
type Need uint8

// The degrees of need.
const (
	Skip    Need = iota // check it and leave it out
	Mention             // check it and write null in its place
	Build               // write it whole
)
