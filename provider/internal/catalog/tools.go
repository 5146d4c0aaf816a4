package catalog

import (
	"fmt"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
)

// A ToolForm is how a format declares functions.
type ToolForm struct {
	// Path is the member that lists them.
	Path string
	// These have %s in place of the tools, of a tool's name and description, and of its schema.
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
