package record

import "encoding/binary"

// The readers below take a position and return the next one. A negative
// position means malformed input and passes through later reads, so that a
// caller checks once.

func varintAt(data []byte, at int) (value int64, next int) {
	if at < 0 || at >= len(data) {
		return 0, -1
	}
	first := data[at]
	if first < 0x80 {
		return int64(first>>1) ^ -int64(first&1), at + 1
	}
	if at+1 < len(data) && data[at+1] < 0x80 {
		zigzag := int64(first&0x7f) | int64(data[at+1])<<7
		return zigzag>>1 ^ -(zigzag & 1), at + 2
	}
	value, size := binary.Varint(data[at:])
	if size <= 0 {
		return 0, -1
	}
	return value, at + size
}

func nullableAt(data []byte, at int) (value []byte, next int) {
	length, at := varintAt(data, at)
	if at < 0 || length > int64(len(data)-at) {
		return nil, -1
	}
	if length < 0 {
		return nil, at
	}
	end := at + int(length)
	return data[at:end:end], end
}

func appendNullable(dst, value []byte) []byte {
	if value == nil {
		return binary.AppendVarint(dst, -1)
	}
	return append(binary.AppendVarint(dst, int64(len(value))), value...)
}
