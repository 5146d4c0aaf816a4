package mw_test

import (
	"fmt"
	"strings"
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
		{"required", "", `{"properties":{"a.b":{},"c":{}},"required":["a.b","c|d"]}`, `{"properties":{"a.b":{},"c":{}},"required":["a.b"]}`},
		{"$ref", "", `{"$defs":{"p.D":{"type":"number"}},"items":{"$ref":"#/$defs/p.D"}}`, `{"items":{"type":"number"}}`},
		{"$ref", "", `{"$defs":{"d":{"properties":{"a.b":{},"c":{}}}},"items":{"$ref":"#/$defs/d"}}`, `{"items":{"properties":{"a.b":{},"c":{}}}}`},
		{"$ref", "", `{"$defs":{"d":{"properties":{"a|b":{}}}},"items":{"$ref":"#/$defs/d"}}`, `{"items":{"properties":{"a|b":{}}}}`},
		{"$ref", "", `{"items":{"$ref":"#/$defs/lost"}}`, `{"items":{"description":"($ref: \"#/$defs/lost\")"}}`},
		{
			"oneOf", mw.TopOfSchema, `{"oneOf":[{"properties":{"a":{}}},{"properties":{"b":{"oneOf":[]}}}]}`,
			`{"properties":{"a":{},"b":{"oneOf":[]}},"description":"(oneOf: [{\"properties\":{\"a\":{}}},{\"properties\":{\"b\":{\"oneOf\":[]}}}])"}`,
		},
	} {
		assert.JSONEq(t, `{"messages":[],"schema":`+c.want+`}`, plainSchema(t, c.keyword, c.property, c.in), c.keyword)
	}
	assert.NotContains(t, plainSchema(t, "$ref", "", `{"$defs":{"d":{"properties":{"a":{"$ref":"#/$defs/d"}}}},"$ref":"#/$defs/d"}`), `"$ref":`)
}

func TestPlainSchemasInlinesALateReferenceOfALargeSchema(t *testing.T) {
	var properties strings.Builder
	for i := range 500 {
		fmt.Fprintf(&properties, `"p%d":{"type":"string"},`, i)
	}
	schema := `{"properties":{` + properties.String() + `"last":{"$ref":"#/$defs/d"}},"$defs":{"d":{"type":"number"}}}`
	assert.Contains(t, plainSchema(t, "$ref", "", schema), `"last":{"type":"number"}`)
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
