package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/format/report"
	"github.com/ktrawl/ktrawl/ui/format/table"
)

// summarize ends a read with its notes and one line of coverage. It returns
// err, marked as explained if that line says it all.
func (s *session) summarize(outcome string, q kafkaops.Query, c *kafkaops.Coverage, err error) error {
	if errors.Is(err, context.Canceled) {
		s.status.clearEcho()
	}
	s.status.note(c.Notes...)
	page := s.status.page
	verdict := page.Paint(table.Good, "complete")
	switch {
	case errors.Is(err, context.Canceled) && c.CompleteSince.IsZero():
		verdict = page.Paint(table.Warning, "interrupted")
	case !c.Complete:
		verdict = page.Paint(table.Warning, format.Safe(report.Gap(c, s.Now())))
	}
	reading := separator + strings.Join(report.Reading(q, c, s.Now()), separator) + separator
	s.status.parts(format.Safe(outcome) + page.Paint(table.Faint, reading) + verdict)
	if !c.Complete && c.Reason != "" && (errors.Is(err, kafkaops.ErrDeadline) || errors.Is(err, kafkaops.ErrIncomplete)) {
		return explainedError{err}
	}
	return err
}
