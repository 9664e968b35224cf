package history

import (
	"fmt"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
)

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	c, p := s.census, s.progress
	found := fmt.Sprintf("%d/%d types (%s)", c.found, len(c.rows), format.Count(c.kept, "msg"))
	read, fraction := app.Scanned(p)
	switch {
	case s.err != nil:
		return app.Status{State: app.Failed, Text: app.Join("Error", "r reads again")}
	case s.paused:
		return app.Status{State: app.Partial, Text: app.Join("Paused after "+units.FormatSize(p.BytesFetched), app.Reach(*s.coverage), "m reads on", "about "+units.FormatSize(p.BytesLeft())+" left")}
	case s.scan.Running() && p.OffsetsTotal == 0:
		return app.Status{State: app.Working, Text: "Initializing"}
	case s.scan.Running():
		return app.Status{State: app.Working, Progress: fraction,
			Text: app.Join("Reading", found, read, units.FormatSize(p.BytesFetched))}
	case s.coverage == nil:
		return app.Status{Text: "Ready"}
	case s.stalled():
		return app.Status{State: app.Partial, Text: app.Join("Reconnecting", "new messages may be missing", "found "+found)}
	case s.tail.Running():
		return app.Status{State: app.Live, Text: app.Join("Live", s.dropped(), "found "+found, units.FormatCount(c.arrivals)+" new", app.Reach(*s.coverage), s.undecodable())}
	case !s.coverage.Complete:
		return app.Status{State: app.Partial, Text: app.Join("Found "+found, app.Reach(*s.coverage), read, s.undecodable())}
	}
	return app.Status{State: app.Done, Text: app.Join("Found "+found, s.dropped(), s.undecodable(), read, app.Reach(*s.coverage), units.FormatDuration(p.Elapsed))}
}

func (s *Screen) dropped() string {
	switch c := s.census; {
	case c.droppedTypes > 0:
		return "dropped " + format.Count(c.droppedMessages, "older msg") + " and " + format.Count(c.droppedTypes, "type")
	case c.droppedMessages > 0:
		return "dropped " + format.Count(c.droppedMessages, "older msg")
	}
	return ""
}

func (s *Screen) undecodable() string {
	if s.coverage.Undecodable == 0 {
		return ""
	}
	return units.FormatCount(s.coverage.Undecodable) + " undecodable"
}
