package ui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ktrawl/ktrawl/themes"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/keys"
	"github.com/ktrawl/ktrawl/ui/start"
	"github.com/ktrawl/ktrawl/ui/topics"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// page is a screen under its name in the manual.
type page struct {
	name   string
	screen app.Screen
}

const referenceIntro = `# Keys

<!-- Generated from the key bindings: go test ./ui -run TestKeyReference -update -->

In the explorer, ` + "`?`" + ` lists the keys of the screen on view, and the footer shows those that work just now.
The mouse wheel moves. A click selects a row or a tab, and a second click opens the row.
Most terminals select text while shift is held.
`

// KeyReference is the manual's page of keys, made from the screens' own bindings.
func KeyReference() string {
	m := &model{ctx: context.Background(), theme: themes.Monochrome(), queries: &app.Queries{}}
	env := m.newEnv(nil)
	defer env.Close()
	screens := []page{{"Start", start.New(env, app.Dial{}, start.Outcome{})}, {"Topics", topics.New(env, "")}}
	for _, t := range topicTabs() {
		screens = append(screens, page{t.name, t.open(env, "")})
	}
	m.current = &tab{stack: []app.Screen{screens[0].screen}}

	list := widget.NewMessageList(m.theme)
	form := widget.NewForm(m.theme, &widget.Field{})
	var text strings.Builder
	text.WriteString(referenceIntro +
		referenceSection("Everywhere", m.globalKeys()) +
		referenceSection("Moving", keys.Movement(list)) +
		referenceSection("Lists of messages", slices.DeleteFunc(env.ListKeys(list, nil), func(b keys.Binding) bool {
			_, moves := keys.Movement(list).Find(b.Keys[0])
			return moves
		})) +
		referenceSection("Forms and prompts", form.Keys("", nil)))
	for _, p := range slices.Concat(screens, pages(env)) {
		text.WriteString(referenceSection(p.name, slices.DeleteFunc(p.screen.Keys(), func(b keys.Binding) bool { return b.Common })))
	}
	return text.String()
}

func referenceSection(title string, table keys.Table) string {
	text := fmt.Sprintf("\n## %s\n\n| Keys | Action |\n|---|---|\n", title)
	for _, binding := range table {
		if row := fmt.Sprintf("| `%s` | %s |\n", strings.Join(binding.Labels(), "` `"), binding.About); !strings.Contains(text, row) {
			text += row
		}
	}
	return text
}
