package history

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/decode"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/format"
	"github.com/ktrawl/ktrawl/ui/widget"
)

const defaultPerType, maxPerType = 10, kafkaops.MaxHistory

// settings are as the user typed them, so that "15m" counts back from each reading.
type settings struct {
	types, since, until, typeFrom, encoding, timeout, filter string
	perType                                                  int
}

func defaultSettings(base kafkaops.Query) settings {
	return settings{perType: defaultPerType, encoding: format.UTF8, timeout: "30s", typeFrom: base.Decode.TypeFrom}
}

// request trusts the settings, which the form has checked. An empty time parses as none.
func (s settings) request(query kafkaops.Query, now time.Time) kafkaops.HistoryRequest {
	query.Filter = app.FilterSpec(s.filter)
	query.Filter.Types = filter.SplitTypes(s.types)
	query.Since, _ = units.ParseTime(s.since, now)
	query.Until, _ = units.ParseTime(s.until, now)
	timeout, _ := units.ParseDuration(s.timeout)
	return kafkaops.HistoryRequest{Query: query, Max: s.perType, Timeout: timeout}
}

// narrowing describes what keeps messages out, if anything does.
func (s settings) narrowing() string {
	labelled := func(label, value string) string {
		if value == "" {
			return ""
		}
		return label + value
	}
	return app.Join(s.filter, labelled("types ", s.types), labelled("since ", s.since), labelled("until ", s.until))
}

func (s *Screen) editSettings() tea.Cmd {
	now, names := s.settings, s.env.Fields.Of(s.topic)
	types := (&widget.Field{Label: "Types", Hint: "names with commas between; naming them lets the scan stop early",
		Input: widget.Input{Placeholder: "every type", Words: func() []string { return names.Types }}}).With(now.types)
	perType := (&widget.Field{Label: "Newest", Hint: "how many messages of each type",
		Input: widget.Input{Check: checkPerType}}).With(strconv.Itoa(now.perType))
	since, until := app.RangeFields()
	typeFrom := (&widget.Field{Label: "Type from", Hint: "a JSONPath, header:NAME, key or schema", Input: widget.Input{
		Placeholder: "the usual fields and headers", Check: checkTypeFrom,
		Words: func() []string { return append([]string{"key", "schema", "header:"}, names.Paths...) },
	}}).With(now.typeFrom)
	encoding := (&widget.Field{Label: "Encoding", Hint: "how values are shown", Options: format.Encodings()}).With(now.encoding)
	timeout := app.DurationField("Timeout", now.timeout, "how long to read before showing what there is; 0 is no limit")

	return s.env.Edit("History of "+s.topic, "read", func() tea.Cmd {
		count, _ := strconv.Atoi(perType.Value())
		s.settings = settings{types: types.Value(), since: since.Value(), until: until.Value(), typeFrom: typeFrom.Value(),
			encoding: encoding.Value(), timeout: timeout.Value(), filter: now.filter, perType: count}
		s.env.SetTypeFrom(s.topic, s.settings.typeFrom)
		return s.read()
	}, types, perType, since.With(now.since), until.With(now.until), typeFrom, encoding, timeout)
}

func checkPerType(text string) error {
	if count, err := strconv.Atoi(text); err != nil || count < 1 || count > maxPerType {
		return errors.New("give a number from 1 to 100000")
	}
	return nil
}

func checkTypeFrom(text string) error {
	_, err := decode.New(decode.Options{TypeFrom: text}, nil)
	return err
}

func (s *Screen) editFilter() tea.Cmd {
	return s.env.Ask(app.Prompt{
		Title: "Filter " + s.topic, Hint: app.FilterHint, Value: s.settings.filter, Input: s.env.FilterInput(s.topic),
		Submit: func(text string) tea.Cmd {
			s.settings.filter = text
			return tea.Batch(s.env.Remember(text), s.read())
		},
	})
}

func (s *Screen) clearNarrowing() tea.Cmd {
	s.settings.filter, s.settings.types, s.settings.since, s.settings.until = "", "", "", ""
	return s.read()
}

func (s *Screen) scalePerType(times, over int) func() tea.Cmd {
	return func() tea.Cmd {
		s.settings.perType = min(cmp.Or(s.settings.perType*times/over, 1), maxPerType)
		place, onMessages := s.list.Place(), s.onMessages
		read := s.read()
		if onMessages && times > over {
			s.backToRow = place
		}
		return read
	}
}
