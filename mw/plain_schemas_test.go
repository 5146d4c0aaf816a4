package mw_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/mw"
)

func TestPlainSchemas(t *testing.T) {
	object := func(properties string) string { return `{"type":"object","properties":{` + properties + `}}` }
	for _, c := range []struct{ keyword, property, in, want string }{
		{"items", "", object(`"a.b":{"type":"array"}`), object(`"a.b":{"type":"array","items":{"type":"string"}}`)},
		{
			"format", "a", object(`"a":{"format":"uri","description":"A link."},"format":{"format":"date-time"}`),
			object(`"a":{"description":"A link. (format: \"uri\")"},"format":{"format":"date-time"}`),
		},
		{"type", "", object(`"a":{"type":["null","number"]}`), object(`"a":{"type":"number","description":"(type: [\"null\",\"number\"])"}`)},
		{"const", "", object(`"a":{"const":"x"}`), object(`"a":{"type":"string","enum":["x"],"description":"(const: \"x\")"}`)},
		{"enum", "", object(`"a":{"type":"string","enum":["x"]},"b":{"enum":[1]}`),
			object(`"a":{"type":"string","enum":["x"]},"b":{"description":"(enum: [1])"}`)},
		{"required", "", `{"properties":{"a":{}},"required":["a","b"]}`, `{"properties":{"a":{}},"required":["a"]}`},
		{"$schema", "", `{"$schema":"x","type":"object"}`, `{"type":"object"}`},
		{"$ref", "", `{"$defs":{"d":{"type":"number"}},"properties":{"a":{"$ref":"#/$defs/d"}}}`, `{"properties":{"a":{"type":"number"}}}`},
		{
			"oneOf", mw.TopOfSchema, `{"oneOf":[{"properties":{"a":{}}},{"properties":{"b":{"oneOf":[]}}}]}`,
			`{"properties":{"a":{},"b":{"oneOf":[]}},"description":"(oneOf: [{\"properties\":{\"a\":{}}},{\"properties\":{\"b\":{\"oneOf\":[]}}}])"}`,
		},
	} {
		assert.JSONEq(t, `{"messages":[],"schema":`+c.want+`}`, plainSchema(t, c.keyword, c.property, c.in), c.keyword)
	}
	assert.NotContains(t, plainSchema(t, "$ref", "", `{"$defs":{"d":{"properties":{"a":{"$ref":"#/$defs/d"}}}},"$ref":"#/$defs/d"}`), `"$ref":`)
}

func plainSchema(t *testing.T, keyword, property, schema string) string {
	t.Helper()
	request, err := chat.Parse([]byte(`{"messages":[],"schema":` + schema + `}`))
	require.NoError(t, err)
	defer request.Release()
	schemas := func(tr *chain.Transcript) []chain.Object { return []chain.Object{tr.Object().At("schema")} }
	out, _, err := request.Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(chain.Rule{Middleware: mw.PlainSchemas(schemas, keyword, property)})})
	require.NoError(t, err)
	return string(out)
}
