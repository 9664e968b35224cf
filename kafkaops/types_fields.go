package kafkaops

import (
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
)

const (
	examplesKept = 3
	// Neighbouring messages often agree, so more are taken apart of the first shapes of the first types.
	wideSample, widelySampledShapes, widelySampledTypes = 10 * examplesKept, 8, 64
	// longestExample keeps a large field from being held as an example.
	longestExample = 200
	// mostFields bounds a type whose field names are data, such as ids.
	mostFields = 2000
	// mostShapes bounds the shapes whose fields are remembered for a type.
	mostShapes    = 1024
	fieldOverhead = 400
)

// FieldProfile describes one field of a type.
type FieldProfile struct {
	Path     string
	Kinds    []string // string, number, boolean, null, object or array
	Rhythm            // of the messages that have it
	Examples []string // as JSON, masked like any output
	// Appeared and Vanished say that the type's messages went without the field,
	// at the start or at the end, for longer than chance explains.
	Appeared, Vanished bool
	// A parent is listed only if it was a leaf in some message: null, say, or empty.
	wasLeaf bool
}

// fieldCensus adds up one type's fields.
type fieldCensus struct {
	fields  []*FieldProfile // in the order first met
	byPath  map[string]*FieldProfile
	byShape map[uint64]*shapeFields
	widely  bool // it is one of the widely sampled types
	cut     bool
}

// shapeFields is the fields of one shape, and how many more examples of it to take apart.
type shapeFields struct {
	fields    []*FieldProfile
	wanted    int
	unsettled Rhythm // messages not yet counted for each of the fields
}

func (s *shapeFields) settle() {
	for _, field := range s.fields {
		field.merge(s.unsettled)
	}
	s.unsettled = Rhythm{}
}

// add counts a shape's messages for each of its fields. It returns the memory
// that took, and whether the shape is remembered and needs no more examples.
func (c *fieldCensus) add(counted shapeCount) (grown int64, enough bool) {
	before := len(c.fields)
	if c.byShape == nil {
		c.byShape = map[uint64]*shapeFields{}
	}
	shape, remembered := c.byShape[counted.shape]
	if !remembered {
		shape = &shapeFields{wanted: examplesKept}
		if c.widely && len(c.byShape) < widelySampledShapes {
			shape.wanted = wideSample
		}
		if remembered = len(c.byShape) < mostShapes; remembered {
			c.byShape[counted.shape] = shape
		}
	}
	for _, example := range counted.examples[:min(len(counted.examples), shape.wanted)] {
		shape.fields = c.takeApart(example)
		shape.wanted--
	}
	if shape.unsettled.merge(counted.rhythm); !remembered {
		shape.settle()
	}
	return int64(len(c.fields)-before) * fieldOverhead, shape.wanted == 0 && remembered
}

// takeApart notes a message's fields, and returns each of them once.
func (c *fieldCensus) takeApart(message *decode.Message) []*FieldProfile {
	if message.DecodedValue.Kind != decode.JSON {
		return nil
	}
	var fields []*FieldProfile
	listed := map[*FieldProfile]bool{}
	for path, value := range decode.FieldsAndParents(message.DecodedValue.Data) {
		field := c.field(path)
		if field == nil {
			continue
		}
		if !listed[field] {
			listed[field], fields = true, append(fields, field)
		}
		if kind := kindOf(value); !slices.Contains(field.Kinds, kind) {
			field.Kinds = append(field.Kinds, kind)
		}
		if decode.IsParent(value) {
			continue
		}
		if field.wasLeaf = true; len(field.Examples) < examplesKept && len(value) <= longestExample && !slices.Contains(field.Examples, string(value)) {
			field.Examples = append(field.Examples, string(value))
		}
	}
	return fields
}

func (c *fieldCensus) field(path string) *FieldProfile {
	if field := c.byPath[path]; field != nil {
		return field
	}
	if c.cut = len(c.fields) == mostFields; c.cut {
		return nil
	}
	if c.byPath == nil {
		c.byPath = map[string]*FieldProfile{}
	}
	field := &FieldProfile{Path: path}
	c.byPath[path], c.fields = field, append(c.fields, field)
	return field
}

func kindOf(value []byte) string {
	switch value[0] {
	case '"':
		return "string"
	case 't', 'f':
		return "boolean"
	case 'n':
		return "null"
	case '{':
		return "object"
	case '[':
		return "array"
	}
	return "number"
}

func (c *fieldCensus) profiles(whole Rhythm) []FieldProfile {
	for _, shape := range c.byShape {
		shape.settle()
	}
	profiles := make([]FieldProfile, 0, len(c.fields))
	for _, field := range c.fields {
		if !field.wasLeaf {
			continue
		}
		profile := *field
		profile.Kinds, profile.Examples = slices.Clone(field.Kinds), slices.Clone(field.Examples)
		oftenAbsent := whole.Count-field.Count >= 5
		profile.Appeared = oftenAbsent && field.surprising(field.First-whole.First)
		profile.Vanished = oftenAbsent && field.surprising(whole.Last-field.Last)
		profiles = append(profiles, profile)
	}
	return profiles
}
