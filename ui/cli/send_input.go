package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/produce"
	"github.com/ktrawl/ktrawl/kafkaops/record"
)

// sendInput is where send's messages come from.
type sendInput struct {
	*sendOptions
	reader     func() io.Reader // from the start, if rereadable
	rereadable bool
	close      func()
}

func openSendInput(stdin io.Reader, o *sendOptions) (*sendInput, error) {
	in := &sendInput{sendOptions: o, reader: func() io.Reader { return stdin }, close: func() {}}
	if o.tombstone || o.values != nil {
		in.rereadable = true
		return in, nil
	}
	file, isFile := stdin.(*os.File)
	if o.file != "" && o.file != "-" {
		var err error
		if file, err = os.Open(o.file); err != nil {
			return nil, err
		}
		in.reader, in.close = func() io.Reader { return file }, func() { _ = file.Close() }
	} else if !isFile {
		return in, nil
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return in, nil
	}
	// Both readings cover the same bytes, even if the file grows.
	start, err := file.Seek(0, io.SeekCurrent)
	in.reader, in.rereadable = func() io.Reader { return io.NewSectionReader(file, start, info.Size()-start) }, true
	return in, err
}

func (in *sendInput) records(yield func(kafkaops.Outgoing, error) bool) {
	last := 0
	for line, err := range in.source() {
		if last = line.number; err == nil && in.lines != nil && !in.lines.Has(line.number) {
			continue
		}
		outgoing := kafkaops.Outgoing{Line: line.number, Record: record.Record{Key: in.key, Value: line.text, Headers: in.headers}}
		switch {
		case err != nil:
		case in.dump:
			err = parseDumpLine(line.text, &outgoing)
		case in.keySeparator != "":
			err = cutKey(&outgoing.Record, in.keySeparator)
		}
		if err != nil {
			err = &produce.LineError{Line: line.number, Err: err}
		}
		if !yield(outgoing, err) || err != nil {
			return
		}
	}
	// A failure's report may end in an open range that holds nothing, so that is no mistake.
	if slices.ContainsFunc(in.lines, func(r produce.Range) bool { return r.From > last && r.To != produce.End }) {
		yield(kafkaops.Outgoing{}, fmt.Errorf("--lines %s: the input has no message after line %d", in.lines, last))
	}
}

func (in *sendInput) source() iter.Seq2[inputLine, error] {
	return func(yield func(inputLine, error) bool) {
		switch {
		case in.tombstone:
			yield(inputLine{number: 1}, nil)
		case in.values != nil:
			for i, value := range in.values {
				if !yield(inputLine{i + 1, []byte(value)}, nil) {
					return
				}
			}
		case in.whole:
			data, err := io.ReadAll(io.LimitReader(in.reader(), longestLine+1))
			if len(data) > longestLine {
				err = errLongLine
			}
			yield(inputLine{1, data}, err)
		default:
			first := true
			for line, err := range readLines(in.reader()) {
				if first && err == nil && !in.dump {
					err = checkFirstLine(line.text)
				}
				if first = false; !yield(line, err) {
					return
				}
			}
		}
	}
}

// checkFirstLine catches the inputs that are surely not meant as one value a line.
func checkFirstLine(text []byte) error {
	switch text = bytes.TrimSpace(text); {
	case string(text) == "{" || string(text) == "[":
		return errors.New("this is JSON spread over lines, and each line would be a message: pass it through jq -c, or use --whole")
	case bytes.HasPrefix(text, []byte(`{"dump":`)):
		if _, err := record.ParseDumped(text); err == nil {
			return errors.New("this is a dump: replay it with --dump")
		}
	}
	return nil
}

func cutKey(r *record.Record, separator string) error {
	var found bool
	if r.Key, r.Value, found = bytes.Cut(r.Value, []byte(separator)); !found {
		return fmt.Errorf("no %q separates a key from the value", separator)
	}
	return nil
}

func parseDumpLine(text []byte, into *kafkaops.Outgoing) error {
	dumped, err := record.ParseDumped(text)
	into.Record, into.Replayed = dumped.Record, true
	into.Origin = &kafkaops.Origin{Cluster: dumped.Cluster, KeySchema: dumped.KeySchema, ValueSchema: dumped.ValueSchema}
	return err
}
