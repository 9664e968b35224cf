package decode

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// Headers that name a schema in place of a prefix.
const (
	KeySchemaHeader   = "__key" + schemaHeaderSuffix
	ValueSchemaHeader = "__value" + schemaHeaderSuffix

	schemaHeaderSuffix = "_schema_id"
)

const (
	idMagic, idFrameSize     = 0, 5
	guidMagic, guidFrameSize = 1, 17
	longSize, uuidSize       = 8, 16
	// Registries count up from 1 or from 100,000. Larger ids are more often the
	// first bytes of something else.
	likelyIDs = 1 << 24
)

// SchemaRef names a schema in a registry, by one of its two fields.
type SchemaRef struct {
	ID   int
	GUID string
}

func (r SchemaRef) String() string {
	if r.GUID != "" {
		return r.GUID
	}
	return strconv.Itoa(r.ID)
}

// Framing returns the schema that a record's key or value names, if it looks
// framed. Only a decode can tell for sure.
func Framing(r *record.Record, key bool) (SchemaRef, bool) {
	var f frame
	if found, err := f.read(r, key); !found || err != nil {
		return SchemaRef{}, false
	}
	return f.name.ref(), true
}

// MayBePlainKey reports whether a key has the size of a long or a UUID, which can start like a frame.
func MayBePlainKey(key []byte) bool { return len(key) == longSize || len(key) == uuidSize }

// schemaName is a SchemaRef that needs no allocation.
type schemaName struct {
	id   uint32 // 0 for a GUID
	guid [16]byte
}

func (n schemaName) ref() SchemaRef {
	if n.id != 0 {
		return SchemaRef{ID: int(n.id)}
	}
	quoted := jsontext.AppendUUID(nil, n.guid[:])
	return SchemaRef{GUID: string(quoted[1 : len(quoted)-1])}
}

// frame is a payload split from the name of its schema.
type frame struct {
	name     schemaName
	body     []byte
	inHeader bool
	indexes  []byte // what follows the name in a header
}

func stored(r *record.Record, key bool) []byte {
	if key {
		return r.Key
	}
	return r.Value
}

// read finds the framing of a key or value. A header wins over a prefix.
func (f *frame) read(r *record.Record, key bool) (found bool, err error) {
	data := stored(r, key)
	if data != nil && len(r.Headers) > len(KeySchemaHeader)+idFrameSize {
		name := ValueSchemaHeader
		if key {
			name = KeySchemaHeader
		}
		if header, _ := r.Headers.Last(name); header != nil {
			return true, f.readHeader(header, data)
		}
	}
	id := prefixID(data)
	if id != 0 {
		*f = frame{name: schemaName{id: id}, body: data[idFrameSize:]}
	}
	return id != 0, nil
}

func (f *frame) readHeader(header, body []byte) error {
	*f = frame{name: schemaName{id: prefixID(header)}, body: body, inHeader: true}
	switch {
	case f.name.id != 0:
		f.indexes = header[idFrameSize:]
	case len(header) >= guidFrameSize && header[0] == guidMagic:
		f.name.guid, f.indexes = [16]byte(header[1:]), header[guidFrameSize:]
	default:
		return errors.New("the schema id header is malformed")
	}
	return nil
}

// prefixID returns 0 when data has no prefix. No schema has that id, so a small
// big-endian number is not taken for one.
func prefixID(data []byte) uint32 {
	if len(data) < idFrameSize || data[0] != idMagic {
		return 0
	}
	if id := binary.BigEndian.Uint32(data[1:]); id <= math.MaxInt32 {
		return id
	}
	return 0
}

func appendPrefix(dst []byte, id int) []byte {
	return binary.BigEndian.AppendUint32(append(dst, idMagic), uint32(id))
}
