package catalog

import (
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
)

// Settings returns the object that holds a request's settings: its top level, or what is inside Google's
// Cloud Code envelope.
func Settings(tr *chain.Transcript) chain.Object {
	if inner := tr.Object().At("request"); inner.Member("contents") != nil {
		return inner
	}
	return tr.Object()
}

// OutputLimitOf returns a request's limit on the tokens of the answer, or zero.
func (f *Format) OutputLimitOf(tr *chain.Transcript) int {
	limit, _ := strconv.Atoi(Settings(tr).Member(f.OutputLimit).String())
	return limit
}

// LowerOutputLimit brings a request's limit on the answer down to limit, and the budget for thinking below it.
func (f *Format) LowerOutputLimit(tr *chain.Transcript, limit int) {
	const reason = "the target refuses so high a limit on the answer; lower it"
	if f.OutputLimitOf(tr) <= limit {
		return
	}
	Settings(tr).SetMember(f.OutputLimit, strconv.AppendInt(nil, int64(limit), 10), reason)
	if path := f.Strict.LoopThinking + ".budget_tokens"; f.Strict.LoopThinking != "" {
		if budget, _ := strconv.Atoi(tr.Member(path).String()); budget >= limit {
			tr.SetMember(path, strconv.AppendInt(nil, int64(limit/2), 10), reason)
		}
	}
}

// schemaPath is where a declaration keeps the schema of its function, in any format.
const schemaPath = "parameters|input_schema|parametersJsonSchema|parameters_json_schema|inputSchema"

// declarations returns the tools of a request in any format, without the objects that only wrap them.
func declarations(tr *chain.Transcript) (tools []chain.Object) {
	const functions = "functionDeclarations|function_declarations"
	for _, list := range [...]string{"tools", "toolConfig.tools", "functions"} {
		listed := slices.Collect(Settings(tr).Elements(list))
		if lone := Settings(tr).At(list); lone.Member("").IsObject() { // ProtoJSON's short form of a list
			listed = append(listed, lone)
		}
		for _, tool := range listed {
			switch inner := tool.At("function|toolSpec"); {
			case tool.Member(functions).IsArray():
				tools = slices.AppendSeq(tools, tool.Elements(functions))
				for name, other := range tool.Members() {
					if !strings.Contains(functions, name) {
						tools = append(tools, other) // one of Google's own
					}
				}
			case inner.Member("").IsObject():
				tools = append(tools, inner)
			default:
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

// schemaOf returns the schema of a declaration. Converse wraps it once more.
func schemaOf(tool chain.Object) chain.Object {
	if wrapped := tool.At("inputSchema.json"); wrapped.Member("") != nil {
		return wrapped
	}
	return tool.At(schemaPath)
}

// Schemas returns the schema of each function that a request declares.
func Schemas(tr *chain.Transcript) (schemas []chain.Object) {
	for _, tool := range declarations(tr) {
		if schema := schemaOf(tool); schema.Member("").IsObject() {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}
