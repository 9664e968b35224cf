package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"
)

const keptQueries = 200

// Queries is the filter expressions that the user has run, oldest first.
type Queries struct {
	path   string // empty keeps them in memory only
	list   []string
	saving sync.Mutex
}

// LoadQueries reads the history from a file, which need not exist.
func LoadQueries(path string) *Queries {
	return &Queries{path: path, list: readQueries(path)}
}

func readQueries(path string) []string {
	text, _ := os.ReadFile(path) // without the file there is no history yet
	var list []string
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		list = withQuery(list, line)
	}
	return list
}

func withQuery(list []string, query string) []string {
	if query = strings.TrimSpace(query); query == "" {
		return list
	}
	list = append(slices.DeleteFunc(list, func(old string) bool { return old == query }), query)
	return list[max(len(list)-keptQueries, 0):]
}

// List suits widget.Input.History.
func (q *Queries) List() []string { return q.list }

// Remember adds an expression to the history, and saves it.
func (e *Env) Remember(query string) tea.Cmd {
	q := e.Queries
	q.list = withQuery(q.list, query)
	if q.path == "" || query == "" {
		return nil
	}
	return e.Background(func(context.Context) Finish {
		q.saving.Lock()
		defer q.saving.Unlock()
		// Read again, to keep what another explorer has added meanwhile. A
		// history that cannot be saved still works for this session.
		text := strings.Join(withQuery(readQueries(q.path), query), "\n") + "\n"
		if os.MkdirAll(filepath.Dir(q.path), 0o700) == nil {
			_ = os.WriteFile(q.path, []byte(text), 0o600)
		}
		return nil
	})
}
