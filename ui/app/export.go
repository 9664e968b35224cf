package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const exportEndings = ".jsonl, .json, .csv, .txt (values only) or .dump (lossless)"

// Export asks for a file, whose ending chooses the format, and writes the messages to it.
func (e *Env) Export(messages []*decode.Message, options format.Options) tea.Cmd {
	what := format.Count(len(messages), "message")
	return e.Ask(Prompt{
		Title: "Export " + what, Hint: exportEndings,
		Value: messages[0].Topic + time.Now().Format("-20060102-150405") + ".jsonl",
		Input: widget.Input{Check: func(path string) error {
			if exportKind(path) == "" {
				return errors.New("end the name in " + exportEndings)
			}
			return nil
		}},
		Submit: func(path string) tea.Cmd {
			return e.Save(path, what, func(w io.Writer) error {
				if exportKind(path) == format.Dump { // it is for replaying
					return format.Export(w, format.Dump, kafkaops.OldestFirst(messages), options)
				}
				return format.Export(w, exportKind(path), messages, options)
			})
		},
	})
}

func exportKind(path string) string {
	return map[string]string{
		".jsonl": format.JSONL, ".ndjson": format.JSONL, ".json": format.JSON,
		".csv": format.CSV, ".txt": format.Raw, ".dump": format.Dump,
	}[strings.ToLower(filepath.Ext(path))]
}

// Save writes a file in the background and says how it went. It asks before
// replacing one, and a failed write leaves the old one whole.
func (e *Env) Save(path, what string, write func(io.Writer) error) tea.Cmd {
	var attempt func(save func(string, func(io.Writer) error) error) tea.Cmd
	attempt = func(save func(string, func(io.Writer) error) error) tea.Cmd {
		e.Toast(Working, "Writing "+path)
		e.Writing.Add(1)
		return e.Background(func(context.Context) Finish {
			defer e.Writing.Done()
			err := save(config.ExpandHome(path), write)
			return func() tea.Cmd {
				switch {
				case errors.Is(err, fs.ErrExist):
					e.Toast(Partial, "Nothing was written: "+path+" exists")
					return e.Confirm("Replace the file?", path+" exists already. Replace it with "+what+"?", func() tea.Cmd { return attempt(replaceFile) })
				case err != nil:
					e.Toast(Failed, "Nothing was written: "+err.Error())
				default:
					e.Toast(Done, fmt.Sprintf("Wrote %s to %s", what, path))
				}
				return nil
			}
		})
	}
	return attempt(createFile)
}

func createFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return fill(file, write)
}

func replaceFile(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".ktrawl-*")
	if err != nil {
		return err
	}
	if err := fill(file, write); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		_ = os.Remove(file.Name())
		return errors.New(err.Error()) // not fs.ErrExist, which would ask again
	}
	return nil
}

// fill writes and closes a new file, and removes it if that fails.
func fill(file *os.File, write func(io.Writer) error) error {
	err := errors.Join(write(file), file.Close())
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
