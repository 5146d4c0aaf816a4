package mw

import "github.com/turnwash/turnwash/chain"

// A NameStyle is what an API takes as the name of a tool.
type NameStyle struct {
	// Plain allows only ASCII letters, digits, "_" and "-".
	Plain bool
	// MaxLength is in bytes. Zero means no limit.
	MaxLength int
	// Results is set if a result must have a name too.
	Results bool
}

// CallNames rewrites the tool names in the history that do not fit the style, such as names that a
// model made up. An empty name becomes texts.ToolName. The request's list of tools is not changed.
func CallNames(style NameStyle, texts Placeholders) chain.Middleware {
	missing := texts.WithDefaults().ToolName
	const reason = "the tool's name does not fit the target; rewrite it"
	plain := newAlphabet("_-")
	// fitted returns nil if the name already fits.
	fitted := func(v chain.Value) chain.Value {
		name := v.Bytes()
		long := style.MaxLength > 0 && len(name) > style.MaxLength
		switch {
		case len(name) == 0:
			return chain.Quote(missing)
		case long:
			name = name[:style.MaxLength]
		case !style.Plain || plain.allows(name):
			return nil
		}
		return chain.Quote(string(plain.appendCleaned(nil, name)))
	}
	roles := chain.Assistant
	if style.Results {
		roles |= chain.Result
	}
	return chain.EachTurn(roles, func(t *chain.Turn) {
		if t.Role() == chain.Result {
			if name := fitted(t.Name()); name != nil {
				t.SetName(name, reason)
			}
			return
		}
		for b := range t.Blocks() {
			if b.Kind() != chain.Call || !b.Holds(chain.FieldName) {
				continue
			}
			if name := fitted(b.Name()); name != nil {
				b.SetName(name, reason)
			}
		}
	})
}
