// Package filter compiles the conditions that decide which messages match.
package filter

// Spec is a filter as the user wrote it. Every condition that is set must hold.
type Spec struct {
	Types   []string // any of these types
	Key     *string  // the exact key
	Headers []string // NAME or NAME=VALUE
	Path    string   // a JSONPath that must select something
	Equals  *string  // what a node that Path selects must be
	Grep    string   // text in the key, the decoded value or a header
	Where   string   // an expression
}
