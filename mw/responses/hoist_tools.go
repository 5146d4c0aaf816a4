package responses

import (
	"bytes"
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// HoistTools moves the tools that items of the history declare into the request's
// own list, for servers that look only there.
func HoistTools() chain.Middleware {
	return func(next chain.Stage) chain.Stage { return &hoistTools{next: next} }
}

type hoistTools struct {
	next  chain.Stage
	tr    *chain.Transcript
	tools [][]byte
}

func (s *hoistTools) ServeTurn(t *chain.Turn) error {
	const reason = "the target takes no tools in the history; move them to the request's list"
	s.tr = t.Transcript()
	switch {
	case s.tr.IsList():
	case t.Role() == chain.OtherRole && t.Member("type").Is("additional_tools"):
		s.tools = appendElements(s.tools, t.Object())
		t.Drop(reason)
		return nil
	case t.Role() == chain.Result && t.Member("type").Is("tool_search_output"):
		for b := range t.BlocksOf(chain.OtherKind) {
			s.tools = append(s.tools, b.Member(""))
			b.ReplaceWithText(b.Member("name").String(), reason)
		}
	}
	return s.next.ServeTurn(t)
}

func appendElements(tools [][]byte, holder chain.Object) [][]byte {
	for tool := range holder.Elements("tools") {
		tools = append(tools, tool.Member(""))
	}
	return tools
}

func (s *hoistTools) End() error {
	if len(s.tools) > 0 {
		var all [][]byte
		seen := make(map[string]bool)
		for _, tool := range append(appendElements(nil, s.tr.Object()), s.tools...) {
			if !seen[string(tool)] {
				all, seen[string(tool)] = append(all, tool), true
			}
		}
		list := slices.Concat([]byte("["), bytes.Join(all, []byte(",")), []byte("]"))
		s.tr.SetMember("tools", list, "the history declared tools; list them here")
	}
	return s.next.End()
}
