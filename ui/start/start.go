// Package start is the screen that chooses a cluster and connects to it.
package start

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// Outcome is who hears how connecting went.
type Outcome struct {
	Connected func(*app.Connection, config.Flags) tea.Cmd
	Refused   func(error) tea.Cmd // the command line's own flags are wrong
}

type entry struct {
	label, detail string
	profile       bool
	colour        string
	pick          func() tea.Cmd
}

// Screen offers the saved profiles, a form, a client file and the demo.
type Screen struct {
	env              *app.Env
	dial             app.Dial
	outcome          Outcome
	load, connecting *app.Task

	table    *widget.Table[entry, string]
	profiles []string
	form     connectForm
	imported importForm
	saved    string // the profile that this screen last saved, which it may replace
	deciding bool   // whether to connect at once is not known yet
	err      error
}

// New makes the screen. It connects to nothing until Begin or Connect.
func New(env *app.Env, dial app.Dial, outcome Outcome) *Screen {
	s := &Screen{env: env, dial: dial, outcome: outcome, load: env.NewTask(), connecting: env.NewTask()}
	s.table = widget.NewTable(env.Theme, func(e entry) string { return e.label }, s.columns()...)
	s.table.Headless = true
	s.form, s.imported = s.newConnectForm(), s.newImportForm()
	s.list(&config.File{})
	return s
}

// Init reads the profiles.
func (s *Screen) Init() tea.Cmd {
	return s.load.Start(func(context.Context, app.Post) app.Finish {
		file, err := config.Load(s.dial.Env)
		return func() tea.Cmd {
			if err != nil {
				s.err = err
				return nil
			}
			s.list(file)
			s.table.Move(-keys.Far)
			s.table.Select(file.Default)
			return nil
		}
	})
}

// Profiles names the saved profiles.
func (s *Screen) Profiles() []string { return s.profiles }

func (s *Screen) list(file *config.File) {
	s.profiles = file.Names()
	var entries []entry
	for _, name := range s.profiles {
		profile := file.Profiles[name].Masked()
		detail := app.Join(strings.Join(profile.Brokers, ","), profile.ClientConfig)
		if profile.ReadOnly {
			detail = app.Join("read-only", detail)
		}
		entries = append(entries, entry{name, detail, true, profile.Color, s.goTo(config.Flags{Profile: name})})
	}
	s.table.SetRows(append(entries,
		entry{label: "Connect to a cluster", detail: "brokers, TLS and login", pick: s.editConnection},
		entry{label: "Import a client file", detail: "client.properties or kcat.conf", pick: s.editImport},
		entry{label: "Open the demo", detail: "a live cluster, nothing to set up", pick: s.goTo(config.Flags{Demo: true})},
	))
}

func (s *Screen) goTo(flags config.Flags) func() tea.Cmd {
	return func() tea.Cmd { return s.env.Go(app.OpenCluster{Flags: flags}) }
}

func (s *Screen) pick() tea.Cmd {
	current, _ := s.table.Current()
	return current.pick()
}

// Keys implements app.Screen.
func (s *Screen) Keys() keys.Table {
	busy := s.connecting.Running()
	return slices.Concat(keys.Table{
		keys.Bind("esc", "cancel", "Stop connecting", keys.Run(func() {
			s.deciding = false
			s.connecting.Close()
		})).When(busy).InFooter(),
	}, slices.Concat(keys.Table{
		keys.Bind("enter", "choose", "Choose the entry under the cursor", s.pick).InFooter(),
		keys.Bind("c", "connect", "Connect to a cluster by a short form", s.editConnection).InFooter(),
		keys.Bind("i", "import", "Import a Java or librdkafka client file", s.editImport).InFooter(),
		keys.Bind("d", "demo", "Open the demo", s.goTo(config.Flags{Demo: true})).InFooter(),
	}, s.table.Keys()).When(!busy))
}

// Typing implements app.Screen.
func (s *Screen) Typing() bool { return false }

// Update implements app.Screen.
func (s *Screen) Update(msg tea.Msg) tea.Cmd {
	if click, clicked := msg.(tea.MouseClickMsg); clicked && !s.connecting.Running() {
		if _, again := s.table.Click(click.X, click.Y); again {
			return s.pick()
		}
	}
	return nil
}

// Close implements app.Screen.
func (s *Screen) Close() {
	s.load.Close()
	s.connecting.Close()
}
