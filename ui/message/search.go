package message

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
)

const mostMatches = 10_000

// search is text being looked for in the side on view.
type search struct {
	text  string
	lines []int // those that hold it
	more  bool  // it stopped looking at mostMatches
}

func (s *Screen) askSearch() tea.Cmd {
	return s.env.Ask(app.Prompt{Title: "Find in this message", Hint: "any text, in either case", Submit: func(text string) tea.Cmd {
		s.search.text = text
		return s.findAll(true)
	}})
}

func (s *Screen) clearSearch() tea.Cmd {
	s.search.text = ""
	return s.findAll(false)
}

// findAll looks through the whole document in the background, and may then go to the first match.
func (s *Screen) findAll(jump bool) tea.Cmd {
	s.find.Close()
	s.search = search{text: s.search.text}
	doc, isDocument := s.pane.(*document)
	if !isDocument {
		return nil
	}
	doc.found = nil
	pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(s.search.text))
	if s.search.text == "" || err != nil {
		return nil
	}
	doc.found = pattern
	return s.find.Start(func(context.Context, app.Post) app.Finish {
		matches := pattern.FindAllIndex(doc.Data, mostMatches)
		lines := make([]int, len(matches))
		for i, match := range matches {
			lines[i] = doc.LineAt(match[0])
		}
		return func() tea.Cmd {
			s.search.lines, s.search.more = slices.Compact(lines), len(matches) == mostMatches
			if jump && len(lines) > 0 {
				s.search.goFrom(doc, doc.cursor, 0)
			}
			return nil
		}
	})
}

// goFrom moves to the first match at or after a line, or to one so many matches from that.
func (f search) goFrom(doc *document, line, step int) {
	at, _ := slices.BinarySearch(f.lines, line)
	doc.reveal(f.lines[(at+step+len(f.lines))%len(f.lines)])
}

func (f search) status(doc *document) app.Status {
	if len(f.lines) == 0 {
		return app.Status{State: app.Partial, Text: fmt.Sprintf("%q is not here", f.text)}
	}
	text := fmt.Sprintf("%q is on %s", f.text, format.Count(len(f.lines), "line"))
	if at, on := slices.BinarySearch(f.lines, doc.cursor); on {
		text = fmt.Sprintf("%q: match %d of %d", f.text, at+1, len(f.lines))
	}
	if f.more {
		text += ", and more beyond those"
	}
	return app.Status{State: app.Done, Text: text}
}
