package app

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/kafkaops/units"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// FilterHint goes beneath a FilterInput.
const FilterHint = `plain text, or an expression: $.status == "PAID" and key == "k1"`

// FilterSpec reads what was typed as a filter. Text with no sign of an
// expression in it is looked for as it is, anywhere in a message.
func FilterSpec(text string) filter.Spec {
	if quoted, err := strconv.Unquote(text); err == nil && text[0] == '"' { // as completion writes a key or a type
		return filter.Spec{Grep: quoted}
	}
	words := strings.Fields(strings.TrimPrefix(text, "not "))
	if len(words) > 2 && words[1] == "not" { // "key not in" compares; "key not found" does not
		words = slices.Delete(words, 1, 2)
	}
	compares := len(words) > 1 && slices.Contains(filter.OperandWords(), words[0]) && slices.Contains(filter.OperatorWords(), words[1])
	if compares || strings.ContainsAny(text, `$=<>`) || strings.Contains(text, "header.") || strings.Contains(text, "header[") {
		return filter.Spec{Where: text, Now: time.Now()}
	}
	return filter.Spec{Grep: text}
}

// FilterInput is a line for a FilterSpec, with its check, the history, and
// completion from the names seen in a topic.
func (e *Env) FilterInput(topic string) widget.Input {
	return widget.Input{
		History: e.Queries.List,
		Words:   func() []string { return e.Fields.Of(topic).Words() },
		Check:   func(text string) error { return CheckFilter(FilterSpec(text)) },
	}
}

// CheckFilter words a mistake in a filter for a screen, which has no flags.
func CheckFilter(spec filter.Spec) error {
	_, err := filter.Compile(spec)
	mistake, is := errors.AsType[*filter.SyntaxError](err)
	switch {
	case !is:
		return err
	case spec.Where != "" && !namesAnOperand(spec.Where):
		return errors.New(`start a field with $. or put the text in "quotes" to find it`)
	}
	return fmt.Errorf("column %d: %s", mistake.Column(), mistake.Reason)
}

func namesAnOperand(text string) bool {
	return strings.Contains(text, "$.") || strings.Contains(text, "$[") ||
		slices.ContainsFunc(filter.OperandWords(), func(word string) bool { return strings.HasPrefix(strings.TrimLeft(text, "( "), word) })
}

// timeField is an optional time, to be read with TimeOf.
func timeField(label, placeholder string) *widget.Field {
	return &widget.Field{Label: label, Hint: "a duration ago (15m, 2d), 14:05, 2026-03-01 14:05 or RFC 3339", Input: widget.Input{
		Placeholder: placeholder,
		Check: func(text string) (err error) {
			if text != "" {
				_, err = units.ParseTime(text, time.Now())
			}
			return err
		},
	}}
}

// RangeFields are Since and Until, of which the second cannot be the earlier.
func RangeFields() (since, until *widget.Field) {
	since, until = timeField("Since", "the start of the log"), timeField("Until", "now")
	checkTime := until.Check
	until.Check = func(text string) error {
		if end := TimeOf(until); !end.IsZero() && end.Before(TimeOf(since)) {
			return errors.New("this is before Since")
		}
		return checkTime(text)
	}
	return since, until
}

// TimeOf is the time in a timeField, or the zero time.
func TimeOf(field *widget.Field) time.Time {
	moment, _ := units.ParseTime(field.Value(), time.Now()) // the field's check has passed, or it is empty
	return moment
}

// DurationField is a duration, to be read with DurationOf.
func DurationField(label, value, hint string) *widget.Field {
	field := &widget.Field{Label: label, Hint: hint, Input: widget.Input{Check: func(text string) error {
		_, err := units.ParseDuration(text)
		return err
	}}}
	return field.With(value)
}

// DurationOf is the duration in a DurationField.
func DurationOf(field *widget.Field) time.Duration {
	duration, _ := units.ParseDuration(field.Value()) // the field's check has passed
	return duration
}
