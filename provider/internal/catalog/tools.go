package catalog

import (
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
)

// A ToolForm is how a format declares functions.
type ToolForm struct {
	// Path is the member of the request that lists the functions.
	Path string
	// list and tool are format strings. list takes the joined declarations. tool takes the members "name"
	// and "description", and then the schema.
	list, tool string
}

var chatTools = ToolForm{"tools", "[%s]", `{"type":"function","function":{%s,"parameters":%s}}`}

// List returns the JSON that declares the tools.
func (f ToolForm) List(tools []session.Tool) chain.Value {
	declarations := make([]string, len(tools))
	for i, tool := range tools {
		names, schema := `"name":`+string(chain.Quote(tool.Name)), chain.Value(tool.Parameters)
		if tool.Description != "" {
			names += `,"description":` + string(chain.Quote(tool.Description))
		}
		if !schema.IsObject() || schema.Empty() {
			schema = chain.Value(`{"type":"object","properties":{}}`)
		}
		declarations[i] = fmt.Sprintf(f.tool, names, string(schema))
	}
	return fmt.Appendf(nil, f.list, strings.Join(declarations, ","))
}
