package ui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/batch"
	"github.com/ktrawl/ktrawl/ui/groups"
	"github.com/ktrawl/ktrawl/ui/history"
	"github.com/ktrawl/ktrawl/ui/message"
	"github.com/ktrawl/ktrawl/ui/profile"
	"github.com/ktrawl/ktrawl/ui/resend"
	"github.com/ktrawl/ktrawl/ui/search"
	"github.com/ktrawl/ktrawl/ui/wait"
)

// topicTabs lists a topic's tabs in order. Each screen is made when its tab is first opened.
func topicTabs() []*tab {
	return []*tab{
		{name: "History", open: func(env *app.Env, topic string) app.Screen { return history.New(env, topic) }},
		{name: "Wait", open: func(env *app.Env, topic string) app.Screen { return wait.New(env, topic) }},
		{name: "Batch", open: func(env *app.Env, topic string) app.Screen { return batch.New(env, topic) }},
		{name: "Search", open: func(env *app.Env, topic string) app.Screen { return search.New(env, topic) }},
		{name: "Groups", open: func(env *app.Env, topic string) app.Screen { return groups.New(env, topic) }},
	}
}

// pages lists the screens that open on top of a tab, for the manual.
func pages(env *app.Env) []page {
	return []page{
		{"Message", message.New(env, app.OpenMessage{})},
		{"Type profile", profile.New(env, app.OpenProfile{})},
	}
}

// route follows the routes that lead to screens. A route to a tab goes through
// m.enter, which shows the tab's own screen and returns it.
func (m *model) route(route app.Route) tea.Cmd {
	switch route := route.(type) {
	case app.OpenMessage:
		return m.push(message.New(m.env, route))
	case app.OpenProfile:
		return m.push(profile.New(m.env, route))
	case app.OpenWait:
		screen, opened := m.enter("Wait")
		return tea.Batch(opened, screen.(*wait.Screen).For(route.Type))
	case app.OpenSearch:
		screen, opened := m.enter("Search")
		return tea.Batch(opened, screen.(*search.Screen).For(route.Topic, route.Where))
	case app.Resend:
		return resend.Begin(m.env, route)
	default:
		return nil
	}
}
