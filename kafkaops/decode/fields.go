package decode

import (
	"iter"

	"github.com/ktrawl/ktrawl/kafkaops/decode/jsonpath"
	"github.com/ktrawl/ktrawl/kafkaops/jsontext"
)

// Fields yields every leaf of a valid JSON value in order, as its JSONPath and
// its raw JSON. The elements of an array share [*]; {} and [] are leaves.
func Fields(json []byte) iter.Seq2[string, []byte] {
	return jsontext.Leaves(json, "$", jsonpath.Child, func(path string) string { return path + "[*]" })
}
