package catalog

import (
	"cmp"
	"errors"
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

// translate returns a choice of any format in the target's form, or "" if that lacks it.
func (p *Preamble) translate(choice chain.Object) string {
	if choice.Has("allowed_tools") {
		choice = choice.At("allowed_tools")
	}
	name := cmp.Or(choice.Member("name").String(), choice.Member("function|tool.name").String())
	mode := strings.ToLower(cmp.Or(choice.Member("mode|type").String(), choice.Member("").String()))
	allowed := slices.Collect(choice.Elements("tools|allowedFunctionNames|allowed_function_names"))
	isRequired := mode == "any" || mode == "required" || choice.Has("any")
	if isRequired && len(allowed) == 1 && allowed[0].Member("").IsString() {
		name = allowed[0].Member("").String()
	}
	switch f, isNamed := &p.To.Choice, func(t session.Tool) bool { return t.Name == name }; {
	case name != "" && f.named != "" && slices.ContainsFunc(p.Tools, isNamed):
		return fmt.Sprintf(f.named, string(chain.Quote(p.Names.Fit(name))))
	case name != "" || len(allowed) > 0:
	case isRequired:
		return f.required
	case mode == "none":
		return f.none
	case mode == "auto" || mode == "validated" || choice.Has("auto"):
		return f.auto
	}
	return ""
}

// declare returns the JSON that declares the tools, under names that the target takes.
func (p *Preamble) declare(onChange func(chain.Change)) (chain.Value, error) {
	f, declarations, origins := p.To.Tools, make([]string, len(p.Tools)), make(map[string]string)
	for i, tool := range p.Tools {
		name := p.Names.Fit(tool.Name)
		if other, isTaken := origins[name]; isTaken && other != tool.Name {
			return nil, errors.New("two tools have the same name once it fits the target; rename one")
		}
		if origins[name] = tool.Name; name != tool.Name {
			onChange(chain.Change{
				Rule: "replay", Action: chain.Rewritten, Place: chain.Place{Message: -1, Block: -1},
				Problem: "the tool's name does not fit the target", Fix: "rewrite it",
			})
		}
		names, schema := `"name":`+string(chain.Quote(name)), chain.Value(tool.Parameters)
		if tool.Description != "" {
			names += `,"description":` + string(chain.Quote(tool.Description))
		}
		if !schema.IsObject() || schema.Empty() {
			schema = chain.Value(`{"type":"object","properties":{}}`)
		}
		declarations[i] = fmt.Sprintf(f.tool, names, string(schema))
	}
	return fmt.Appendf(nil, f.list, strings.Join(declarations, ",")), nil
}
