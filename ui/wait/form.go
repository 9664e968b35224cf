package wait

import (
	"errors"
	"strings"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/filter"
	"github.com/ktrawl/ktrawl/ui/app"
	"github.com/ktrawl/ktrawl/ui/widget"
)

// form is what to wait for, and for how long.
type form struct {
	*widget.Form
	types, key, path, equals, where, timeout *widget.Field
	group                                    app.GroupFields
}

func newForm(env *app.Env, topic string) *form {
	names := env.Fields.Of(topic)
	f := &form{
		types: &widget.Field{Label: "Type", Hint: "one type, or several with commas between",
			Input: widget.Input{Placeholder: "any", Words: func() []string { return names.Types }}},
		key: &widget.Field{Label: "Key", Hint: "the exact key",
			Input: widget.Input{Placeholder: "any", Words: func() []string { return names.Keys }}},
		path: &widget.Field{Label: "Path", Hint: "a JSONPath that must select something; type $ for this topic's fields",
			Input: widget.Input{Placeholder: "any", Check: checkPath, Words: func() []string { return names.Paths }}},
		equals:  &widget.Field{Label: "Equals", Hint: "what the path must hold: text without quotes, a number, true, false or null"},
		where:   &widget.Field{Label: "Filter", Hint: app.FilterHint, Input: env.FilterInput(topic)},
		timeout: app.DurationField("Timeout", "30s", "how long to wait: 30s, 15m, 2h; 0 is for ever"),
		group:   env.GroupFields("a bookmark: each wait begins after the last one's match"),
	}
	f.equals.Placeholder, f.where.Placeholder = "anything", "none"
	f.equals.Check = func(text string) error {
		if text != "" && f.path.Value() == "" {
			return errors.New("give a Path too, to say which field to compare")
		}
		return nil
	}
	f.Form = widget.NewForm(env.Theme, f.types, f.key, f.path, f.equals, f.where, f.timeout, f.group.Name, f.group.Mode)
	return f
}

func checkPath(text string) error { return app.CheckFilter(filter.Spec{Path: text}) }

// only leaves nothing in the form but a type and the timeout.
func (f *form) only(messageType string) {
	for _, field := range []*widget.Field{f.key, f.equals, f.path, f.where, f.group.Name} {
		field.SetValue("")
	}
	f.types.SetValue(messageType)
	if names := filter.SplitTypes(messageType); len(names) != 1 || names[0] != messageType || f.types.Value() != messageType {
		f.types.SetValue("") // a list cannot spell this name
		f.where.SetValue("type == " + filter.Quote(messageType))
	}
	f.Focused = false
}

func (f *form) request(query kafkaops.Query) kafkaops.WaitRequest {
	query.Filter = app.FilterSpec(f.where.Value())
	query.Filter.Types, query.Filter.Path = filter.SplitTypes(f.types.Value()), f.path.Value()
	query.Filter.Key, query.Filter.Equals = optional(f.key.Value()), optional(f.equals.Value())
	return kafkaops.WaitRequest{Query: query, Timeout: app.DurationOf(f.timeout), Group: f.group.Options()}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// describe says what a filter asks for, in the words that near misses use.
func describe(spec filter.Spec) string {
	var parts []string
	add := func(set bool, text string) {
		if set {
			parts = append(parts, text)
		}
	}
	add(len(spec.Types) > 0, "type == "+strings.Join(spec.Types, ","))
	if spec.Key != nil {
		add(true, "key == "+*spec.Key)
	}
	if spec.Equals != nil {
		spec.Path += " == " + *spec.Equals
	}
	add(spec.Path != "", spec.Path)
	add(spec.Grep != "", "contains "+spec.Grep)
	add(spec.Where != "", spec.Where)
	add(len(parts) == 0, "any message")
	return app.Join(parts...)
}

// withoutFlags rewords a failed condition, which the filter gives as command-line flags.
func withoutFlags(condition string) string {
	switch flag, rest, _ := strings.Cut(condition, " "); flag {
	case "--types":
		return "type == " + rest
	case "--key":
		return "key == " + rest
	case "--grep":
		return "contains " + rest
	case "--path":
		return strings.Replace(rest, " --equals ", " == ", 1)
	}
	return condition
}
