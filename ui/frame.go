package ui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const minWidth, minHeight = 40, 10

func (m *model) View() tea.View {
	lines := m.frame()
	for i, line := range lines {
		if !m.joinsClusters {
			line = widget.ByCodePoint(line)
		}
		lines[i] = m.theme.Page.Under(line)
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

func (m *model) frame() []string {
	if whole := (widget.Rect{W: m.width, H: m.height}); m.tooSmall() {
		return widget.Centre(whole, m.theme.Bold.Paint("Too small"), fmt.Sprintf("needs %dx%d", minWidth, minHeight))
	}
	area := m.Area()
	body := m.current.top().View(area)
	if len(body) != area.H {
		body = widget.Fill(area, body)
	}
	lines := slices.Concat([]string{m.header()}, body, []string{m.statusLine(), m.footer()})
	if m.dialog != nil {
		width, height := m.dialog.Size(area)
		box := widget.Rect{W: min(width, area.W), H: min(height, area.H+1)}
		box.X, box.Y = (area.W-box.W)/2, area.Y+(area.H-box.H)/3
		m.dim(lines[area.Y : area.Y+area.H])
		widget.Overlay(lines, m.dialog.View(box), box.X, box.Y)
	}
	return lines
}

// dim takes the colour out of what lies behind a dialog, unless the dialog changes it.
func (m *model) dim(lines []string) {
	if live, says := m.dialog.(app.Previewer); says && live.Previews() {
		return
	}
	for i, line := range lines {
		if m.Showing(m.start) { // pieces of the logo and the menu would stick out
			line = widget.Spaces(m.width)
		}
		lines[i] = m.theme.Border.Paint(widget.Plain(line))
	}
}

// header gives up the logo, and then the other tabs' names, to show the topic whole.
func (m *model) header() string {
	logo, place := m.theme.Title.Paint(" ktrawl "), m.place()
	labels := m.tabLabels(true)
	if widget.Width(place+strings.Join(labels, ""))+2 > m.width {
		labels = m.tabLabels(false)
	}
	tabs := strings.Join(labels, "") + " "
	if widget.Width(logo+place+tabs)+1 > m.width {
		logo = ""
	}
	m.tabEdges = append(m.tabEdges[:0], m.width-widget.Width(tabs))
	for i, label := range labels {
		m.tabEdges = append(m.tabEdges, m.tabEdges[i]+widget.Width(label))
	}
	if crumb := m.current.top().Status().Crumb; crumb != "" {
		if crumb = m.theme.Muted.Paint(" › " + format.Fit(crumb, 40)); widget.Width(logo+place+crumb+tabs) < m.width {
			place += crumb
		}
	}
	return widget.Spread(logo+place, tabs, m.width)
}

func (m *model) place() string {
	if m.env == nil || m.Showing(m.start) {
		return ""
	}
	name := format.Fit(m.env.Conn.Name(), 28)
	if banner, coloured := m.theme.Banner(m.env.Conn.Color); coloured {
		name = banner.Paint(" " + name + " ")
	}
	if m.env.Conn.ReadOnly() {
		name += m.theme.Muted.Paint(" (read-only)")
	}
	if m.topic == "" {
		return " " + name
	}
	return " " + name + m.theme.Muted.Paint(" › ") + m.theme.Bold.Paint(format.Fit(m.topic, m.width))
}

func (m *model) tabLabels(named bool) []string {
	labels := make([]string, len(m.tabs))
	for i, t := range m.tabs {
		digit, sign := strconv.Itoa(i+1), " "
		if t.news || t.state == app.Working || t.state == app.Live {
			sign = m.sign(t.state)
		}
		switch {
		case t == m.current:
			labels[i] = m.theme.Badge.Paint(" " + digit + " " + t.name + " ")
		case named:
			labels[i] = " " + m.theme.Accent.Paint(digit) + m.theme.Muted.Paint(" "+t.name) + sign
		default:
			labels[i] = " " + m.theme.Accent.Paint(digit) + sign
		}
	}
	return labels
}

func (m *model) tone(state app.State) themes.Style {
	style, _ := app.Tone(m.theme, state)
	return style
}

func (m *model) sign(state app.State) string {
	style, sign := app.Tone(m.theme, state)
	return style.Paint(sign)
}

func (m *model) status() app.Status {
	if time.Now().Before(m.toastUntil) {
		return m.toast
	}
	return m.current.top().Status()
}

// statusLine colours the first part of the status, and mutes the rest.
func (m *model) statusLine() string {
	status, bar := m.status(), ""
	if status.Text == "" {
		return widget.Spaces(m.width)
	}
	if status.Progress > 0 {
		bar = " " + widget.Bar(m.theme, m.tone(status.State), status.Progress, m.width/8) + " "
	}
	headline, rest, more := strings.Cut(format.Fit(strings.ReplaceAll(status.Text, "\n", " "), m.width), " · ")
	line := " " + m.sign(status.State) + " " + m.tone(status.State).Paint(headline)
	if more {
		line += m.theme.Muted.Paint(" · " + rest)
	}
	return widget.Spread(line, bar, m.width)
}

func (m *model) footer() string {
	hint := func(b keys.Binding) string {
		return " " + m.theme.Title.Paint(b.Labels()[0]) + " " + m.theme.Muted.Paint(b.Short) + " "
	}
	working, left, right := m.bindings().Working(), "", ""
	if help, found := working.Find("?"); found && m.dialog == nil {
		right = hint(help)
	}
	if quit, found := working.Find("q"); found && m.width >= 100 {
		right += hint(quit)
	}
	for _, binding := range working {
		if binding.Footer && widget.Width(left+hint(binding)+right) <= m.width {
			left += hint(binding)
		}
	}
	return widget.Spread(left, right, m.width)
}
