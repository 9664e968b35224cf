package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

const (
	eraseLine = "\r\x1b[K"
	separator = " · "
	// progressDelay keeps a bar from flashing by on a quick answer.
	progressDelay = 300 * time.Millisecond
	barCells      = 16
)

// status is stderr: lines that stay and, on a terminal, one line of progress that does not.
type status struct {
	w    io.Writer
	page table.Page

	mu               sync.Mutex
	showing, stopped bool
	noted            map[string]bool
}

// line writes text that is already safe.
func (s *status) line(text string) { s.aside(func() { fmt.Fprintln(s.w, text) }) }

// parts writes safe text, and on a terminal breaks it at a separator rather than inside a word.
func (s *status) parts(text string) {
	var lines strings.Builder
	used := 0
	for i, part := range strings.Split(text, separator) {
		width, between := ansi.StringWidth(part), separator
		if i == 0 {
			between = ""
		} else if s.page.Width > 0 && used+format.Width(separator)+width > s.page.Width {
			between, used = "\n", 0
		}
		lines.WriteString(between + part)
		used += format.Width(between) + width
	}
	s.line(lines.String())
}

// say writes a line that may quote the cluster.
func (s *status) say(style table.Style, text string) { s.parts(s.page.Paint(style, format.Safe(text))) }

// note says each thing once, though it may come both while reading and in the result.
func (s *status) note(texts ...string) {
	s.aside(func() {
		for _, text := range texts {
			if !s.noted[text] {
				s.noted[text] = true
				fmt.Fprintln(s.w, s.page.Paint(table.Warning, "note:"), format.Safe(text))
			}
		}
	})
}

// clearEcho erases the ^C that a terminal shows.
func (s *status) clearEcho() {
	if s.page.Width > 0 {
		s.aside(func() { fmt.Fprint(s.w, eraseLine) })
	}
}

// aside runs write with no progress line in its way.
func (s *status) aside(write func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	write()
}

func (s *status) stopProgress() { s.aside(func() { s.stopped = true }) }

func (s *status) erase() {
	if s.showing {
		fmt.Fprint(s.w, eraseLine)
		s.showing = false
	}
}

// progress replaces the progress line. A total of 0 leaves out the bar.
// It reports whether progress is still wanted.
func (s *status) progress(elapsed time.Duration, done, total int64, parts ...string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wanted := s.page.Width > 0 && !s.stopped; !wanted || elapsed < progressDelay {
		return wanted
	}
	bar, room := "", s.page.Width-1
	if total > 0 && room > 3*barCells {
		filled := int(min(float64(done)/float64(total), 1) * barCells)
		bar = s.page.Paint(table.Accent, strings.Repeat("━", filled)) + s.page.Paint(table.Faint, strings.Repeat("─", barCells-filled)) + " "
		room -= barCells + 1
	}
	fmt.Fprint(s.w, eraseLine, bar, format.Fit(strings.Join(parts, separator), room))
	s.showing = true
	return true
}

// scanning shows how far a read of a fixed range has come.
func (s *status) scanning(p kafkaops.Progress) {
	parts := []string{format.Count(p.Examined, "record"), units.FormatSize(p.BytesFetched)}
	if left := p.BytesLeft(); left > 0 {
		parts = append(parts, "about "+units.FormatSize(left)+" left")
	}
	s.progress(p.Elapsed, p.OffsetsRead, p.OffsetsTotal, parts...)
}
