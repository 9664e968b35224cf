package decode

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/decode/protobuf"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

const (
	maskText = "[redacted]"
	// Mask is the JSON that stands in for a masked field.
	Mask = `"` + maskText + `"`
)

// masks are the compiled Options.Redact.
type masks []*jsonpath.Path

func compileMasks(texts []string) (masks, error) {
	var paths masks
	for _, text := range texts {
		path, err := jsonpath.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("--redact: %w", err)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// mayCover is false only when no mask can change a message's type, which
// spares masking every record of a scan.
func (m masks) mayCover(rule typeRule) bool {
	const typeFields = `{"type":0,"messageType":0,"eventType":0,"kind":0,"msgType":0,"op":0,"payload":{"op":0}}`
	if rule.source != fromRule {
		return len(m) > 0 && (rule.source == fromPath || rule.source == fromKey)
	}
	return slices.ContainsFunc(m, func(path *jsonpath.Path) bool {
		return strings.Contains(path.String(), "?") || path.First([]byte(typeFields)) != nil
	})
}

func (m masks) apply(json []byte) (result []byte, masked bool) {
	return jsonpath.ReplaceAll(m, json, []byte(Mask))
}

// mayHideIn reports whether text that is not JSON could hold a masked field:
// it has structure or control characters, or spells a name from a path.
func (m masks) mayHideIn(text []byte) bool {
	if bytes.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\r' || strings.ContainsRune(`{}[]<"\`, r) }) {
		return true
	}
	return m.namedIn(text)
}

// namedIn reports whether text spells a name from a path. A path with no names fits any text.
func (m masks) namedIn(text []byte) bool {
	lower := bytes.ToLower(text)
	return slices.ContainsFunc(m, func(path *jsonpath.Path) bool {
		names := path.Names()
		return len(names) == 0 && len(text) > 0 || slices.ContainsFunc(names, func(name string) bool {
			return bytes.Contains(lower, []byte(strings.ToLower(name)))
		})
	})
}

// maskValue masks a value in place, and reports whether it hid anything.
func (v *View) maskValue(p *Payload) (masked bool) {
	switch m := v.decoder.masks; {
	case p.Kind == JSON && p.Data[0] == '"' && m.mayHideIn(p.Data[1:len(p.Data)-1]):
		p.Data, masked = []byte(Mask), true // JSON that was encoded twice, perhaps
	case p.Kind == JSON && p.Schema != nil && bytes.Contains(p.Data, []byte(protobuf.UnknownMember)):
		unexplained, _ := jsonpath.Compile("$..['" + protobuf.UnknownMember + "']")
		p.Data, masked = append(slices.Clip(m), unexplained).apply(p.Data)
	case p.Kind == JSON:
		p.Data, masked = m.apply(p.Data)
	case p.Kind == Binary || p.Kind == Text && m.mayHideIn(p.Data):
		p.Kind, p.Data, masked = Text, []byte(maskText), true
	}
	if masked && p.Violation != "" {
		p.Violation = "does not satisfy its schema" // the details quote values
	}
	return masked
}

// maskKey masks a key that has fields, since keys often repeat the value's.
func (v *View) maskKey(p *Payload) bool {
	m := v.decoder.masks
	switch {
	case len(m) == 0:
		return false
	case p.DecodeError != "" || p.Kind == JSON && (p.Data[0] == '{' || p.Data[0] == '['):
		return v.maskValue(p)
	case !bytes.ContainsAny(p.Data, "{["):
		return false
	}
	if text := bytes.TrimSpace(trimByteOrderMark(p.Data)); v.spare.Scan(text) && text[0] != '"' {
		json, masked := m.apply(jsontext.AppendCompact(nil, text))
		if masked {
			p.Data = json
		}
		return masked
	}
	// Fields that are not JSON, such as Kafka Connect's Struct{id=1}.
	return bytes.Contains(p.Data, []byte("{")) && m.namedIn(p.Data) && v.maskValue(p)
}
