package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/history"
	"github.com/ktrawl/ktrawl/ui/message"
)

// topicTabs lists a topic's tabs in order. Each screen is made when its tab is first opened.
func topicTabs() []*tab {
	return []*tab{
		{name: "History", open: func(env *app.Env, topic string) app.Screen { return history.New(env, topic) }},
	}
}

// pages lists the screens that open on top of a tab, for the manual.
func pages(env *app.Env) []page {
	return []page{
		{"Message", message.New(env, app.OpenMessage{})},
	}
}

// route follows the routes that lead to screens. A route to a tab goes through
// m.enter, which shows the tab's own screen and returns it.
func (m *model) route(route app.Route) tea.Cmd {
	switch route := route.(type) {
	case app.OpenMessage:
		return m.push(message.New(m.env, route))
	default:
		return nil
	}
}
