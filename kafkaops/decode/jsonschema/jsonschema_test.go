package jsonschema

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestValidate(t *testing.T) {
	references := map[string]string{
		"defs/age.json":               `{"$ref":"#/definitions/age","definitions":{"age":{"type":"integer"}}}`,
		"https://example.com/id.json": `{"enum":[9007199254740993]}`,
	}
	for _, c := range []struct{ schema, good, bad string }{
		{`{"items":[{"type":"string"}]}`, `["a",1]`, `[1]`},
		{`{"$schema":"https://json-schema.org/draft/2020-12/schema#","prefixItems":[{"type":"string"}]}`, `["a",1]`, `[1]`},
		{`{"$schema":"https://json-schema.org/draft/2019-09/schema","items":[{"type":"string"}]}`, `["a",1]`, `[1]`},
		{`{"$schema":"https://json-schema.org/draft/2019-09/schema","items":{"items":[{}],"additionalItems":false}}`, `[[1]]`, `[[1,2]]`},
		{`{"$schema":"http://json-schema.org/draft-06/schema#","type":"number"}`, `1e999`, `"1"`},
		{`{"properties":{"a":{"$ref":"defs/age.json"}}}`, `{"a":1.0}`, `{"a":1.5}`},
		{`{"$id":"https://shop.example/user.json","allOf":[{"$ref":"defs/age.json"}]}`, `1`, `"1"`},
		{`{"type":"object","properties":{"next":{"$ref":"#"}}}`, `{"next":{}}`, `{"next":1}`},
		{`{"properties":{"a":{"items":{"multipleOf":0.01}}}}`, `{"a":[19.99,"x"],"b":0.001}`, `{"a":[19.999]}`},
		{`{"$ref":"https://example.com/id.json"}`, `9007199254740993`, `1`},
	} {
		schema, err := Compile(c.schema, references)
		if err != nil {
			t.Errorf("%s: %v", c.schema, err)
		} else if good, bad := schema.Validate([]byte(c.good)), schema.Validate([]byte(c.bad)); good != nil || bad == nil {
			t.Errorf("%s: good %v, bad %v", c.schema, good, bad)
		}
	}
}

func TestNothingOutsideTheRegistryIsRead(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a $ref was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, address := range []string{server.URL, "file://" + filepath.ToSlash(file)} {
		if _, err := Compile(`{"$ref":"`+address+`"}`, nil); err == nil || !strings.Contains(err.Error(), "not among") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestEndlessSchemasAreRefused(t *testing.T) {
	for _, schema := range []string{
		`{"$ref":"#"}`, `{"$ref":"loop.json"}`, `{"$id":"me.json","not":{"$ref":"me.json"}}`,
		`{"properties":{"a":{"anyOf":[{"$ref":"#/properties/a/anyOf/0"}]}}}`,
		`{"$schema":"https://json-schema.org/draft/2020-12/schema","$anchor":"a","dependentSchemas":{"b":{"$ref":"#a"}}}`,
	} {
		references := map[string]string{}
		if strings.Contains(schema, "loop.json") {
			references["loop.json"] = `{"if":{"$ref":"loop.json"}}`
		}
		if _, err := Compile(schema, references); err == nil || !strings.Contains(err.Error(), "without end") {
			t.Errorf("%s: %v", schema, err)
		}
	}
}
