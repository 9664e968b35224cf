package ui

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/keys"
)

// globalKeys work on every screen that has not taken them.
func (m *model) globalKeys() keys.Table {
	quit := func() tea.Cmd { return tea.Quit }
	typing, bare := m.controls().Typing(), m.dialog == nil
	table := keys.Table{
		keys.Bind("esc", "close", "Close the dialog", keys.Run(m.Dismiss)).When(!bare).InFooter(),
		keys.Bind("esc", "back", "Stop what is running, or else go back", m.back).When(len(m.current.stack) > 1 || m.current != m.lobby).InFooter(),
	}
	for i, t := range topicTabs() {
		digit := strconv.Itoa(i + 1)
		if typing {
			digit = "alt+" + digit
		} else {
			digit += " alt+" + digit
		}
		table = append(table, keys.Bind(digit, t.name, "Go to "+t.name, func() tea.Cmd { return m.switchTo(m.tabs[i]) }).When(bare && m.tabs != nil))
	}
	return slices.Concat(table, keys.Table{
		keys.Bind(":", "jump", "Jump to a topic or a profile", m.jump).When(bare).InFooter(),
		keys.Bind("T", "theme", "Change the theme", m.chooseTheme).When(bare),
		keys.Bind("?", "help", "List the keys", m.help).When(bare),
		keys.Bind("q", "quit", "Quit", quit),
	}.When(!typing), keys.Table{
		keys.Bind("ctrl+z", "suspend", "Suspend to the shell", func() tea.Cmd { return tea.Suspend }),
		keys.Bind("ctrl+c", "quit", "Quit, even while typing", quit),
	})
}

func (m *model) jump() tea.Cmd {
	var choices []app.Choice
	add := func(label, detail string, route app.Route) {
		choices = append(choices, app.Choice{Label: label, Detail: detail, Pick: func() tea.Cmd { return m.Go(route) }})
	}
	if m.env != nil {
		for _, name := range m.env.Topics {
			add(name, "topic", app.OpenTopic{Name: name})
		}
	}
	for _, name := range m.start.Profiles() {
		add(name, "profile", app.OpenCluster{Flags: config.Flags{Profile: name}})
	}
	add("demo", "the built-in cluster", app.OpenCluster{Flags: config.Flags{Demo: true}})
	return m.lobbyEnv.Choose(app.Menu{Title: "Jump to", Choices: choices, Filter: true})
}

// chooseTheme tries each theme on as the cursor passes over it.
func (m *model) chooseTheme() tea.Cmd {
	names, before := m.themes.Names(), *m.theme
	wear := func(at int) error {
		theme, err := m.themes.Find(names[at])
		switch {
		case err != nil:
			theme = &before
		case theme.Name == themes.Auto:
			theme = themes.ForTerminal(!m.light)
		}
		*m.theme = *theme
		return err
	}
	choices := make([]app.Choice, len(names))
	for at, name := range names {
		choices[at] = app.Choice{Label: name, Pick: keys.Run(func() {
			if err := wear(at); err != nil {
				m.Toast(app.Failed, err.Error())
				return
			}
			m.Toast(app.Done, "To keep this theme, set KTRAWL_THEME="+name)
		})}
		if _, err := m.themes.Find(name); err != nil {
			choices[at].Detail = "its file has a mistake"
		} else if name == themes.Auto {
			choices[at].Detail = "suits the terminal"
		}
	}
	return m.lobbyEnv.Choose(app.Menu{
		Title: "Theme", Choices: choices, Start: slices.Index(names, before.Name),
		Moved:  func(at int) { _ = wear(at) }, // a mistake is reported when the theme is picked
		Cancel: func() { *m.theme = before },
	})
}
