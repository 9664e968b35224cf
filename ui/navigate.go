package ui

import (
	"cmp"
	"reflect"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/config"
	"github.com/ktrawl/ktrawl/kafkaops/demo"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/topics"
)

// tab is a screen, and those opened on top of it.
type tab struct {
	name  string
	open  func(env *app.Env, topic string) app.Screen
	stack []app.Screen
	state app.State
	news  bool // its work ended while another tab was on view
}

func (t *tab) top() app.Screen { return t.stack[len(t.stack)-1] }

// unwind closes screens until so many are left.
func (t *tab) unwind(depth int) {
	for len(t.stack) > depth {
		t.top().Close()
		t.stack = slices.Delete(t.stack, len(t.stack)-1, len(t.stack))
	}
}

func (t *tab) observe(onView bool) {
	if len(t.stack) == 0 {
		return
	}
	state := t.stack[0].Status().State
	t.news, t.state = !onView && (t.news || state != t.state), state
}

func (m *model) Go(route app.Route) tea.Cmd {
	switch route := route.(type) {
	case app.Back:
		return m.back()
	case app.OpenCluster:
		return m.connect(route.Flags)
	case app.OpenTopic:
		m.closeTopic()
		m.topic, m.tabs = route.Name, topicTabs()
		return tea.Batch(m.showTopics(), m.switchTo(m.tabs[0]))
	default:
		return m.route(route)
	}
}

func (m *model) push(screen app.Screen) tea.Cmd {
	m.current.stack = append(m.current.stack, screen)
	return screen.Init()
}

func (m *model) switchTo(t *tab) tea.Cmd {
	m.current = t
	if len(t.stack) > 0 {
		return nil
	}
	return m.push(t.open(m.env, m.topic))
}

// enter shows a tab's own screen, closing any on top of it, and returns it
// with the command that starts it.
func (m *model) enter(name string) (app.Screen, tea.Cmd) {
	t := m.tabs[slices.IndexFunc(m.tabs, func(t *tab) bool { return t.name == name })]
	t.unwind(1)
	cmd := m.switchTo(t)
	return t.top(), cmd
}

// back goes up one level. History lies between the other tabs and the topics,
// so that one esc too many does not end their work.
func (m *model) back() tea.Cmd {
	switch {
	case len(m.current.stack) > 1:
		m.current.unwind(len(m.current.stack) - 1)
	case m.current == m.lobby:
	case m.current != m.tabs[0]:
		return m.switchTo(m.tabs[0])
	default:
		m.closeTopic()
		return m.showTopics()
	}
	return nil
}

func (m *model) closeTopic() {
	for _, t := range m.tabs {
		t.unwind(0)
	}
	m.topic, m.tabs, m.current = "", nil, m.lobby
}

func (m *model) showTopics() tea.Cmd {
	if list, open := m.lobby.top().(*topics.Screen); open {
		return list.Resume(m.topic)
	}
	return m.push(topics.New(m.env, m.topic))
}

func (m *model) connect(flags config.Flags) tea.Cmd {
	m.closeTopic()
	if m.env != nil && m.env.Topics != nil && reflect.DeepEqual(flags, m.flags) { // it worked, so keep it
		return m.showTopics()
	}
	m.lobby.unwind(1)
	return m.start.Connect(flags)
}

func (m *model) connected(conn *app.Connection, flags config.Flags) tea.Cmd {
	m.closeTopic()
	m.lobby.unwind(1)
	m.retire(m.env)
	m.env, m.flags = m.newEnv(conn), flags
	topic := m.options.Topic
	m.options.Topic = "" // it names a topic of the first cluster only
	if conn.Demo != nil {
		topic = cmp.Or(topic, demo.SensorData)
	}
	if topic == "" {
		return m.showTopics()
	}
	return m.Go(app.OpenTopic{Name: topic})
}
