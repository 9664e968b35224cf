package resend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/ui/app"
)

// draft is a message's value on its way through an editor.
type draft struct {
	env      *app.Env
	original *decode.Message
	asShown  []byte
}

// beginEdit refuses what cannot be edited before the user has spent any effort on it.
func beginEdit(env *app.Env, m *decode.Message) tea.Cmd {
	return env.Background(func(ctx context.Context) app.Finish {
		var err error
		// A value that fails its schema as it is may pass once it is edited.
		if _, framed := decode.Framing(&m.Record, false); !framed || m.Redacted || m.DecodedValue.Kind != decode.JSON {
			_, err = env.Conn.Edited(ctx, m, m.DecodedValue.Data)
		}
		d := draft{env, m, readable(m)}
		return func() tea.Cmd {
			if err != nil {
				env.Toast(app.Failed, app.Join("Cannot edit", err.Error()))
				return nil
			}
			return d.edit(d.asShown)
		}
	})
}

func readable(m *decode.Message) []byte {
	var indented bytes.Buffer
	if value := m.DecodedValue; value.Kind != decode.JSON || json.Indent(&indented, value.Data, "", "  ") != nil {
		return value.Data
	}
	return append(indented.Bytes(), '\n')
}

func (d draft) edit(text []byte) tea.Cmd {
	session := &editor{program: cmp.Or(d.env.Getenv("VISUAL"), d.env.Getenv("EDITOR")), file: "value.txt", text: text}
	if d.original.DecodedValue.Kind == decode.JSON {
		session.file = "value.json"
	}
	return tea.Exec(session, func(err error) tea.Msg {
		return app.Event(func() tea.Cmd { return d.edited(session.text, err) })
	})
}

func (d draft) edited(text []byte, err error) tea.Cmd {
	switch {
	case err != nil:
		d.env.Toast(app.Failed, app.Join("Nothing was sent", err.Error()))
		return nil
	case bytes.Equal(bytes.TrimRight(text, "\r\n"), bytes.TrimRight(d.asShown, "\r\n")): // editors end a file with a line end
		d.env.Toast(app.Partial, app.Join("Nothing was sent", "the value was not changed", "R resends it as it is"))
		return nil
	}
	return d.env.Background(func(ctx context.Context) app.Finish {
		m, err := d.env.Conn.Edited(ctx, d.original, text)
		return func() tea.Cmd {
			if err != nil {
				d.env.Toast(app.Failed, err.Error())
				return d.offerAgain("The edit cannot be sent", text)
			}
			unsent := func() { d.offerAgain("The edit was not sent", text) }
			return parcel{env: d.env, messages: []*decode.Message{m}, what: "1 edited message", unsent: unsent}.address(homeOf(d.env, m))
		}
	})
}

// offerAgain offers the editor first, so that enter does not throw the work away.
func (d draft) offerAgain(title string, text []byte) tea.Cmd {
	return d.env.Choose(app.Menu{Title: title, Choices: []app.Choice{
		{Key: "e", Label: "Edit it again", Detail: "with your changes", Pick: func() tea.Cmd { return d.edit(text) }},
		{Key: "d", Label: "Discard it", Pick: func() tea.Cmd { return nil }},
	}})
}

// editor is a tea.ExecCommand that changes text in the user's editor. The text
// is on disk only while that runs, in a folder that only the user can open.
type editor struct {
	program, file  string
	text           []byte
	stdin          io.Reader
	stdout, stderr io.Writer
}

func (e *editor) SetStdin(r io.Reader)  { e.stdin = r }
func (e *editor) SetStdout(w io.Writer) { e.stdout = w }
func (e *editor) SetStderr(w io.Writer) { e.stderr = w }

func (e *editor) Run() error {
	folder, err := os.MkdirTemp("", "ktrawl-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) // with the editor's swap and backup files
	path := filepath.Join(folder, e.file)
	if err := os.WriteFile(path, e.text, 0o600); err != nil {
		return err
	}
	command := e.command(path)
	command.Stdin, command.Stdout, command.Stderr = e.stdin, e.stdout, e.stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("the editor %s failed (%w); $EDITOR chooses it", e.program, err)
	}
	e.text, err = os.ReadFile(path)
	return err
}

// command goes through a shell, as git does, since $EDITOR may have arguments.
func (e *editor) command(path string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		e.program = cmp.Or(e.program, "notepad")
		return exec.Command("cmd", "/c", e.program, path)
	}
	e.program = cmp.Or(e.program, "vi")
	return exec.Command("/bin/sh", "-c", e.program+` "$1"`, "sh", path)
}
