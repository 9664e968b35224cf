package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// MaxInflated is the size to which one batch may decompress.
const MaxInflated = 256 << 20

const (
	firstBuffer = 256 << 10
	// largestKept is the largest buffer that a walker keeps between batches.
	largestKept = 4 << 20
)

// The codecs, as numbered in a batch's attributes.
const (
	codecNone = iota
	codecGzip
	codecSnappy
	codecLZ4
	codecZstd
)

// ErrTooLarge is the refusal of a batch that decompresses past MaxInflated.
var ErrTooLarge = errors.New("the record batch decompresses to more than 256 MiB")

var errBufferFull = errors.New("the buffer is too small")

// oversizedTurn keeps memory at one very large batch, however many cores decode.
var oversizedTurn sync.Mutex

type inflater struct {
	buffer []byte
	source bytes.Reader
	gzip   gzip.Reader
	lz4    *lz4.Reader
	zstd   *zstd.Decoder
}

// inflate decompresses into the reused buffer. If that leaves the inflater
// oversized, the caller must release it.
func (f *inflater) inflate(codec uint16, compressed []byte) ([]byte, error) {
	if codec == codecNone {
		return compressed, nil
	}
	if f.buffer == nil {
		f.buffer = make([]byte, firstBuffer)
	}
	for {
		body, err := f.fill(codec, compressed)
		switch {
		case err == nil:
			return body, nil
		case !errors.Is(err, errBufferFull):
			return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
		case len(f.buffer) >= MaxInflated:
			return nil, ErrTooLarge
		case len(f.buffer) == largestKept:
			oversizedTurn.Lock()
		}
		f.buffer = make([]byte, 4*len(f.buffer))
	}
}

func (f *inflater) oversized() bool { return len(f.buffer) > largestKept }

func (f *inflater) release() {
	f.buffer = nil
	oversizedTurn.Unlock()
}

func (f *inflater) fill(codec uint16, compressed []byte) ([]byte, error) {
	f.source.Reset(compressed)
	switch codec {
	case codecGzip:
		if err := f.gzip.Reset(&f.source); err != nil {
			return nil, err
		}
		return f.fillFrom(&f.gzip)
	case codecSnappy:
		body, err := xerial.DecodeCapped(f.buffer[:0], compressed) // reads both framings
		if errors.Is(err, xerial.ErrDstTooSmall) {
			return nil, errBufferFull
		}
		return body, err
	case codecLZ4:
		if f.lz4 == nil {
			f.lz4 = lz4.NewReader(nil)
		}
		f.lz4.Reset(&f.source)
		return f.fillFrom(f.lz4)
	case codecZstd:
		return f.fillZstd(compressed)
	}
	return nil, fmt.Errorf("unknown compression codec %d", codec)
}

func (f *inflater) fillZstd(compressed []byte) (body []byte, err error) {
	if f.zstd == nil {
		// The batch's own checksum has covered these bytes already.
		f.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.IgnoreChecksum(true))
		if err != nil {
			return nil, err
		}
	}
	body, err = f.zstd.DecodeAll(compressed, f.buffer[:0])
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		return nil, errBufferFull
	}
	return body, err
}

func (f *inflater) fillFrom(stream io.Reader) ([]byte, error) {
	for filled := 0; filled < len(f.buffer); {
		n, err := stream.Read(f.buffer[filled:])
		filled += n
		if errors.Is(err, io.EOF) {
			return f.buffer[:filled], nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, errBufferFull
}
