package cli

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	longestLine = 64 << 20
	readSize    = 256 << 10
)

var errLongLine = errors.New("it is longer than 64 MiB, the limit for one message")

type inputLine struct {
	number int
	text   []byte // valid until the next line
}

// readLines yields each line that is not blank, as soon as it has arrived.
func readLines(from io.Reader) iter.Seq2[inputLine, error] {
	return func(yield func(inputLine, error) bool) {
		scanner, number := bufio.NewScanner(withoutByteOrderMark(from)), 0
		scanner.Buffer(make([]byte, readSize), longestLine+len("\r\n"))
		scanner.Split(new(lineSplitter).split)
		for scanner.Scan() && scanner.Err() == nil { // after a read error, the last line may be cut short
			if number++; len(bytes.TrimSpace(scanner.Bytes())) > 0 && !yield(inputLine{number, scanner.Bytes()}, nil) {
				return
			}
		}
		if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(inputLine{number: number + 1}, errLongLine)
		} else if err != nil {
			yield(inputLine{number: number + 1}, err)
		}
	}
}

// withoutByteOrderMark leaves other input alone, as the transformer is slow and holds back a short first line.
func withoutByteOrderMark(from io.Reader) io.Reader {
	const lowestMark = 0xEF
	buffered := bufio.NewReader(from)
	first, err := buffered.Peek(1)
	switch {
	case errors.Is(err, io.EOF):
		return io.MultiReader() // a terminal would wait for a second ctrl+d
	case err == nil && first[0] < lowestMark:
		return buffered
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}

// lineSplitter ends a line at LF, CRLF or CR, and looks at each byte once.
type lineSplitter struct {
	noLF, noCR int // how many bytes are known to hold none
	afterCR    bool
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, _ error) {
	start := 0
	if s.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	s.noLF = firstFrom(data, max(s.noLF, start), '\n')
	s.noCR = firstFrom(data, s.noCR, '\r')
	end := min(s.noLF, s.noCR)
	if end == len(data) && (!atEOF || end == start) {
		return 0, nil, nil
	}
	advance = min(end+1, len(data))
	*s = lineSplitter{noLF: max(s.noLF-advance, 0), noCR: max(s.noCR-advance, 0), afterCR: end < len(data) && data[end] == '\r'}
	return advance, data[start:end], nil
}

// firstFrom is the index of a byte at or after from, or len(data).
func firstFrom(data []byte, from int, wanted byte) int {
	if at := bytes.IndexByte(data[from:], wanted); at >= 0 {
		return from + at
	}
	return len(data)
}
