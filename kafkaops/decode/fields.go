package decode

import (
	"iter"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// Fields yields every leaf of a valid JSON value in order, as its JSONPath and
// its raw JSON. The elements of an array share [*]; {} and [] are leaves.
func Fields(json []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for path, node := range FieldsAndParents(json) {
			if !IsParent(node) && !yield(path, node) {
				return
			}
		}
	}
}

// FieldsAndParents is Fields with the objects and arrays that hold them, each as its opening bracket.
func FieldsAndParents(json []byte) iter.Seq2[string, []byte] {
	return jsontext.Nodes(json, "$", jsonpath.Child, func(path string) string { return path + "[*]" })
}

// IsParent tells such a bracket from a leaf.
func IsParent(node []byte) bool { return string(node) == "{" || string(node) == "[" }
