package providertest

import (
	"fmt"
	"slices"
	"strings"
)

// checkNames refuses the names that the request's API lacks. The company that made the API refuses every
// such role, item and block. Other vendors add their own, and all add members often, so there a name
// is refused only if another API has it.
func (r *review) checkNames(v *vocabulary, atMaker bool) {
	expect := func(where place, position, name string) {
		if v.has(where, name) || slices.Contains(v.ignored, where) {
			return
		}
		isMember := where == requestMember || where == messageMember
		isForeign := slices.ContainsFunc(vocabularies, func(other *vocabulary) bool { return other.has(where, name) })
		switch {
		case isMember && atMaker && isForeign:
			r.refuse(v.api+"/"+constraints[where], v.unknownMember, position, name)
		case !isMember && (atMaker || isForeign && !slices.Contains(strings.Fields(v.extensions), name)):
			r.refuse(v.api+"/"+constraints[where], v.unknownType, position, name)
		}
	}
	request := r.prompt()
	for _, name := range request.names() {
		// Even a server that passes over unknown members cannot answer a history that it has not read.
		isHistory := slices.ContainsFunc(vocabularies, func(other *vocabulary) bool { return other.history == name })
		if isHistory && !request.has(v.history) && request.has(name) {
			r.refuse(v.api+"/"+constraints[requestMember], v.unknownMember, "body", name)
		} else {
			expect(requestMember, "body", name)
		}
	}
	for i, m := range repeatedField(request, v.history) {
		position := fmt.Sprintf("%s.%d", v.history, i)
		for _, name := range m.names() {
			expect(messageMember, position, name)
		}
		if !m.empty("role") {
			expect(messageRole, position, m.text("role"))
		}
		if v.names[entryType] != "" && m.has("type") {
			expect(entryType, position, m.kind())
		}
		for _, name := range v.blockTypes(m) {
			expect(blockType, position, name)
		}
	}
}

// blockTypes returns the types of a message's blocks, with those inside tool results.
func (v *vocabulary) blockTypes(m object) (types []string) {
	blocks := slices.Concat(m.list("content"), repeatedField(m, "parts"))
	if m.kind() == "function_call_output" || m.kind() == "custom_tool_call_output" {
		blocks = m.list("output")
	}
	for _, result := range append(ofKind(blocks, "tool_result"), children(blocks, "toolResult")...) {
		blocks = append(blocks, result.list("content")...)
	}
	for _, block := range blocks {
		if v == geminiNames || v == converseNames {
			types = append(types, block.names()...)
		} else if block != nil {
			types = append(types, block.kind())
		}
	}
	return types
}
