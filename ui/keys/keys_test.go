package keys

import (
	"slices"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func TestTheFirstBindingThatIsOnWins(t *testing.T) {
	table := Table{Bind("esc", "stop", "", nil).When(false), Bind("esc left", "back", "", nil), Bind("esc", "close", "", nil), Bind("h left", "fold", "", nil).InFooter()}
	if found, _ := table.Find("esc"); found.Short != "back" {
		t.Errorf("esc does %q", found.Short)
	}
	if working := table.Working(); len(working) != 2 || !slices.Equal(working[0].Labels(), []string{"esc", "←"}) || !slices.Equal(working[1].Keys, []string{"h"}) {
		t.Errorf("working: %+v", working)
	}
	if _, found := table.When(false).Find("h"); found || table[3].Off {
		t.Error("When must switch off a copy")
	}
}

type counter struct{ at int }

func (c *counter) Move(rows int) { c.at += rows }
func (c *counter) PageSize() int { return 10 }

func TestMovement(t *testing.T) {
	c, calls := &counter{}, 0
	table := Movement(c).Then(func() tea.Cmd { calls++; return nil })
	for _, key := range []string{"j", "down", "k", "ctrl+d", "pgdown"} {
		binding, _ := table.Find(key)
		binding.Do()
	}
	if c.at != 16 || calls != 5 {
		t.Errorf("at %d after %d calls", c.at, calls)
	}
	for _, key := range []string{"j", "g", "ctrl+u", "home"} {
		if _, found := MovementWhileTyping(c).Find(key); found {
			t.Errorf("%s is taken from the text", key)
		}
	}
}
