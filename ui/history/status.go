package history

import (
	"fmt"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
)

// Status implements app.Screen.
func (s *Screen) Status() app.Status {
	c, p := s.census, s.progress
	found := fmt.Sprintf("%d/%d types (%s)", c.found, len(c.rows), app.Count(c.kept, "msg"))
	read := fmt.Sprintf("read %s of %s", units.FormatCount(p.OffsetsRead), units.FormatCount(p.OffsetsTotal))
	switch {
	case s.err != nil:
		return app.Status{State: app.Failed, Text: app.Join("Error", "r reads again")}
	case s.paused:
		return app.Status{State: app.Partial, Text: app.Join("Paused after "+units.FormatSize(p.BytesFetched), s.reach(), "m reads on", "about "+units.FormatSize(p.BytesLeft())+" left")}
	case s.scan.Running() && p.OffsetsTotal == 0:
		return app.Status{State: app.Working, Text: "Initializing"}
	case s.scan.Running():
		return app.Status{State: app.Working, Progress: float64(p.OffsetsRead) / float64(p.OffsetsTotal),
			Text: app.Join("Reading", found, read, units.FormatSize(p.BytesFetched))}
	case s.coverage == nil:
		return app.Status{Text: "Ready"}
	case s.stalled():
		return app.Status{State: app.Partial, Text: app.Join("Reconnecting", "new messages may be missing", "found "+found)}
	case s.tail.Running():
		return app.Status{State: app.Live, Text: app.Join("Live", s.dropped(), "found "+found, units.FormatCount(c.arrivals)+" new", s.reach(), s.undecodable())}
	case !s.coverage.Complete:
		return app.Status{State: app.Partial, Text: app.Join("Found "+found, s.reach(), read, s.undecodable())}
	}
	return app.Status{State: app.Done, Text: app.Join("Found "+found, s.dropped(), s.undecodable(), read, s.reach(), units.FormatDuration(p.Elapsed))}
}

// reach says how far back the answer can be trusted.
func (s *Screen) reach() string {
	switch {
	case s.coverage.Complete:
		return "complete"
	case s.coverage.CompleteSince.IsZero():
		return "incomplete"
	}
	return "complete only since " + format.Moment(s.coverage.CompleteSince, time.Now())
}

func (s *Screen) dropped() string {
	switch c := s.census; {
	case c.droppedTypes > 0:
		return "dropped " + app.Count(c.droppedMessages, "older msg") + " and " + app.Count(c.droppedTypes, "type")
	case c.droppedMessages > 0:
		return "dropped " + app.Count(c.droppedMessages, "older msg")
	}
	return ""
}

func (s *Screen) undecodable() string {
	if s.coverage.Undecodable == 0 {
		return ""
	}
	return units.FormatCount(s.coverage.Undecodable) + " undecodable"
}
