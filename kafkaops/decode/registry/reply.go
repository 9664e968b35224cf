package registry

import (
	"slices"

	"github.com/twmb/franz-go/pkg/sr"
)

// reply is the registry's answer about one schema. The library's own type lacks
// encoding rules, and fails on a format or a kind of rule that it does not know.
type reply struct {
	ID         int                  `json:"id"`
	Subject    string               `json:"subject"`
	Version    int                  `json:"version"`
	Type       string               `json:"schemaType"`
	Schema     *string              `json:"schema"` // lookUp refuses nil
	References []sr.SchemaReference `json:"references"`
	RuleSet    struct {
		Domain   []rule `json:"domainRules"`
		Encoding []rule `json:"encodingRules"`
	} `json:"ruleSet"`
}

type rule struct {
	Type     string `json:"type"`
	Disabled bool   `json:"disabled"`
}

func (r reply) encrypts() bool {
	return slices.ContainsFunc(slices.Concat(r.RuleSet.Domain, r.RuleSet.Encoding), func(r rule) bool {
		return !r.Disabled && (r.Type == "ENCRYPT" || r.Type == "ENCRYPT_PAYLOAD")
	})
}
