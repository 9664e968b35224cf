package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

type messagePack struct{ schemaless }

func (messagePack) AppendJSON(dst, wire []byte, _ []jsontext.Need) ([]byte, error) {
	r := packReader{wire: wire, out: dst, rest: bytes.NewReader(wire), decoder: msgpack.GetDecoder()}
	defer msgpack.PutDecoder(r.decoder)
	r.decoder.Reset(r.rest)
	err := r.value(1)
	if err == nil && r.rest.Len() > 0 {
		err = fmt.Errorf("%d of %d bytes are left over", r.rest.Len(), len(wire))
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the data ends early")
	}
	if err != nil {
		err = fmt.Errorf("not MessagePack: %w", err)
	}
	return r.out, err
}

// packReader streams MessagePack to JSON. It takes only headers and numbers from
// the library, so that order is kept and no stated length is ever allocated.
type packReader struct {
	wire, out []byte
	rest      *bytes.Reader
	decoder   *msgpack.Decoder
}

func (r *packReader) value(depth int) error {
	code, err := r.decoder.PeekCode()
	switch {
	case err != nil:
		return err
	case depth > jsontext.MaxDepth:
		return jsontext.ErrTooDeep
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return r.collection('{', r.decoder.DecodeMapLen, depth)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		return r.collection('[', r.decoder.DecodeArrayLen, depth)
	case msgpcode.IsExt(code):
		return r.extension()
	case msgpcode.IsString(code):
		text, err := r.take(r.decoder.DecodeBytesLen())
		r.out = jsontext.AppendString(r.out, text)
		return err
	case msgpcode.IsBin(code):
		data, err := r.take(r.decoder.DecodeBytesLen())
		r.out = jsontext.AppendBase64(r.out, data)
		return err
	}
	return r.scalar(code)
}

func (r *packReader) scalar(code byte) error {
	switch code {
	case msgpcode.Nil:
		r.out = append(r.out, "null"...)
		return r.decoder.DecodeNil()
	case msgpcode.True, msgpcode.False:
		r.out = strconv.AppendBool(r.out, code == msgpcode.True)
		return r.decoder.Skip()
	case msgpcode.Float:
		value, err := r.decoder.DecodeFloat32()
		r.out = jsontext.AppendFloat(r.out, float64(value), 32)
		return err
	case msgpcode.Double:
		value, err := r.decoder.DecodeFloat64()
		r.out = jsontext.AppendFloat(r.out, value, 64)
		return err
	case msgpcode.Uint64:
		value, err := r.decoder.DecodeUint64()
		r.out = strconv.AppendUint(r.out, value, 10)
		return err
	}
	value, err := r.decoder.DecodeInt64()
	r.out = strconv.AppendInt(r.out, value, 10)
	return err
}

func (r *packReader) take(size int, err error) ([]byte, error) {
	if err != nil || size < 0 || size > r.rest.Len() {
		return nil, io.ErrUnexpectedEOF
	}
	end, err := r.rest.Seek(int64(size), io.SeekCurrent)
	return r.wire[end-int64(size) : end], err
}

func (r *packReader) collection(opener byte, length func() (int, error), depth int) error {
	count, err := length()
	r.out = append(r.out, opener)
	for ; count > 0 && err == nil; count-- {
		if opener == '{' {
			err = r.name(depth)
		}
		if err == nil {
			err = r.value(depth + 1)
			r.out = append(r.out, ',')
		}
	}
	r.out = jsontext.Close(r.out, opener+2)
	return err
}

// name quotes a key that is not a string.
func (r *packReader) name(depth int) error {
	start := len(r.out)
	if err := r.value(depth + 1); err != nil {
		return err
	}
	switch key := r.out[start:]; key[0] {
	case '"':
	case '{', '[':
		return errors.New("a map's key is itself a map or an array")
	default:
		r.out = jsontext.AppendString(r.out[:start], bytes.Clone(key))
	}
	r.out = append(r.out, ':')
	return nil
}

func (r *packReader) extension() error {
	const timestampType = -1
	kind, size, err := r.decoder.DecodeExtHeader()
	data, err := r.take(size, err)
	if seconds, nanos, ok := packedTime(data); ok && kind == timestampType {
		r.out = jsontext.AppendTime(r.out, seconds, int(nanos), "Z")
	} else {
		r.out = append(jsontext.AppendBase64(fmt.Appendf(r.out, `{"ext":%d,"data":`, kind), data), '}')
	}
	return err
}

func packedTime(data []byte) (seconds int64, nanos uint32, ok bool) {
	switch len(data) {
	case 4:
		seconds = int64(binary.BigEndian.Uint32(data))
	case 8:
		both := binary.BigEndian.Uint64(data)
		seconds, nanos = int64(both&(1<<34-1)), uint32(both>>34)
	case 12:
		seconds, nanos = int64(binary.BigEndian.Uint64(data[4:])), binary.BigEndian.Uint32(data)
	default:
		return 0, 0, false
	}
	return seconds, nanos, nanos < 1e9 && jsontext.Printable(seconds)
}
