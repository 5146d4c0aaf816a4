package catalog

import (
	"fmt"
	"slices"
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

// A ChoiceForm is how a format says which tool the model must call.
type ChoiceForm struct {
	path string
	// These are the JSON of each choice, or "" if the format lacks it. named is a format string for the name.
	auto, required, none, named string
}

// translate returns a choice of any format in this form, or "" if the form lacks it. names has the JSON of each
// carried tool's name, by its name in the input.
func (f *ChoiceForm) translate(choice chain.Object, names map[string]string) string {
	if inner := choice.At("allowed_tools"); inner.Member("") != nil {
		choice = inner
	}
	name := choice.Member("name")
	if name == nil {
		name = choice.Member("function|tool.name")
	}
	allowed := slices.Collect(choice.Elements("tools|allowedFunctionNames|allowed_function_names"))
	mode := strings.ToLower(choice.Member("mode|type").String())
	if choice.Member("").IsString() {
		mode = strings.ToLower(choice.Member("").String())
	}
	isRequired := mode == "any" || mode == "required" || choice.Member("any") != nil
	if isRequired && len(allowed) == 1 && allowed[0].Member("").IsString() {
		name = allowed[0].Member("")
	}
	switch {
	case names[name.String()] != "" && f.named != "":
		return fmt.Sprintf(f.named, names[name.String()])
	case name != nil || len(allowed) > 0:
	case isRequired:
		return f.required
	case mode == "none":
		return f.none
	case mode == "auto" || mode == "validated" || choice.Member("auto") != nil:
		return f.auto
	}
	return ""
}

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
