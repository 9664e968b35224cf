package ui

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/start"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const (
	toastTime = 4 * time.Second
	wheelRows = 3
)

// model is the root Bubble Tea model, and the app.Host of every screen.
type model struct {
	ctx              context.Context
	options          Options
	fatal            error // why the explorer ended itself
	closing, writing sync.WaitGroup

	theme   *themes.Theme
	themes  *themes.Catalogue
	light   bool // the terminal's background
	queries *app.Queries

	lobbyEnv *app.Env // the Start screen's; it has no connection
	env      *app.Env // the connection's, or nil
	flags    config.Flags
	start    *start.Screen
	lobby    *tab // Start, and Topics on top of it
	topic    string
	tabs     []*tab // the open topic's
	current  *tab

	dialog     app.Dialog
	toast      app.Status
	toastUntil time.Time

	width, height int
	joinsClusters bool  // the terminal measures text by grapheme, as the screens do
	tabEdges      []int // where the header's tabs begin and end
	clock         tick
}

// tick redraws the frame. Only the latest one is obeyed.
type tick struct {
	serial   int
	interval time.Duration
}

func newModel(ctx context.Context, options Options) (*model, error) {
	m := &model{ctx: ctx, options: options, theme: &themes.Theme{}}
	if err := m.loadPreferences(); err != nil {
		return nil, err
	}
	m.lobbyEnv = m.newEnv(nil)
	m.start = start.New(m.lobbyEnv, options.Dial, start.Outcome{Connected: m.connected, Refused: m.quitWith})
	m.lobby = &tab{stack: []app.Screen{m.start}}
	m.current = m.lobby
	return m, nil
}

func (m *model) newEnv(conn *app.Connection) *app.Env {
	env := app.NewEnv(m.ctx, m, m.theme)
	env.Conn, env.Base, env.Queries, env.Getenv = conn, m.options.Query, m.queries, m.options.Dial.Env.Getenv
	env.Writing = &m.writing
	return env
}

func (m *model) quitWith(err error) tea.Cmd {
	m.fatal = err
	return tea.Quit
}

func (m *model) Init() tea.Cmd {
	return tea.Batch(tea.RequestBackgroundColor, m.start.Init(), m.start.Begin(m.options.Topic != ""))
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	return m, tea.Batch(cmd, m.keepTime())
}

func (m *model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case app.Event:
		return msg()
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if m.controls().Typing() {
			return m.controls().Update(msg)
		}
	case tea.MouseWheelMsg:
		return m.scroll(msg)
	case tea.MouseClickMsg:
		return m.click(msg)
	case tea.WindowSizeMsg:
		return m.resize(msg)
	case tea.BackgroundColorMsg:
		if m.light = !msg.IsDark(); m.theme.Name == themes.Auto {
			*m.theme = *themes.ForTerminal(!m.light)
		}
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore {
			m.joinsClusters = msg.Value.IsSet() || msg.Value == ansi.ModeReset // Bubble Tea then sets it
		}
	case tick:
		if msg == m.clock {
			m.clock.interval = 0
		}
	}
	return nil
}

// controls is whatever has the keyboard.
func (m *model) controls() app.Controls {
	if m.dialog != nil {
		return m.dialog
	}
	return m.current.top()
}

// bindings is every key in the order of precedence.
func (m *model) bindings() keys.Table { return slices.Concat(m.controls().Keys(), m.globalKeys()) }

func (m *model) press(msg tea.KeyPressMsg) tea.Cmd {
	if m.toast.State != app.Working {
		m.toastUntil = time.Time{}
	}
	if binding, found := m.bindings().Find(msg.String()); found {
		return binding.Do()
	}
	if m.controls().Typing() {
		return m.controls().Update(msg)
	}
	return nil
}

func (m *model) scroll(msg tea.MouseWheelMsg) tea.Cmd {
	key := map[tea.MouseButton]string{tea.MouseWheelUp: "up", tea.MouseWheelDown: "down"}[msg.Button]
	if _, scrolls := m.controls().Keys().Find("pgdown"); !scrolls {
		return nil // in a form or a prompt, up and down mean something else
	}
	var cmds []tea.Cmd
	for range wheelRows {
		if binding, found := m.controls().Keys().Find(key); found {
			cmds = append(cmds, binding.Do())
		}
	}
	return tea.Batch(cmds...)
}

func (m *model) click(msg tea.MouseClickMsg) tea.Cmd {
	if msg.Button != tea.MouseLeft || m.tooSmall() {
		return nil
	}
	if msg.Y > 0 || m.dialog != nil {
		return m.controls().Update(msg)
	}
	if at, _ := slices.BinarySearch(m.tabEdges, msg.X+1); at > 0 && at < len(m.tabEdges) && at <= len(m.tabs) {
		return m.switchTo(m.tabs[at-1])
	}
	return nil
}

func (m *model) resize(msg tea.WindowSizeMsg) tea.Cmd {
	m.width, m.height = msg.Width, msg.Height
	var cmds []tea.Cmd
	for _, t := range append([]*tab{m.lobby}, m.tabs...) {
		for _, screen := range t.stack {
			cmds = append(cmds, screen.Update(msg))
		}
	}
	return tea.Batch(cmds...)
}

// keepTime notes how each tab is doing, and makes sure that a tick is due as soon as one needs it.
func (m *model) keepTime() tea.Cmd {
	interval := time.Second
	for _, t := range append([]*tab{m.current}, m.tabs...) {
		t.observe(t == m.current)
		if t.state == app.Live {
			interval = min(interval, time.Second/2)
		} else if t.state == app.Working || m.status().State == app.Working {
			interval = widget.FrameInterval
		}
	}
	if m.clock.interval != 0 && m.clock.interval <= interval {
		return nil
	}
	m.clock = tick{m.clock.serial + 1, interval}
	due := m.clock
	return func() tea.Msg {
		select {
		case <-time.After(interval):
		case <-m.ctx.Done():
		}
		return due
	}
}

func (m *model) Show(dialog app.Dialog) tea.Cmd {
	m.dialog = dialog
	return nil
}

func (m *model) Dismiss() { m.dialog = nil }

func (m *model) Toast(state app.State, plain string) {
	m.toast, m.toastUntil = app.Status{State: state, Text: plain}, time.Now().Add(toastTime)
	if state == app.Failed {
		m.toastUntil = m.toastUntil.Add(3 * toastTime)
	}
}

func (m *model) Showing(screen app.Screen) bool { return m.current.top() == screen }

func (m *model) Covered() bool { return m.dialog != nil || m.tooSmall() }

// Area is the frame less the header, the status line and the footer.
func (m *model) Area() widget.Rect {
	return widget.Rect{Y: 1, W: max(m.width, minWidth), H: max(m.height, minHeight) - 3}
}
