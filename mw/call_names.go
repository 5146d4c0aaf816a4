package mw

import (
	"cmp"

	"github.com/turnwash/turnwash/chain"
)

// A NameStyle is what an API takes as the name of a tool.
type NameStyle struct {
	// Plain allows only ASCII letters, digits, "_" and "-".
	Plain bool
	// MaxLength is in bytes. Zero means no limit.
	MaxLength int
	// Results is set if a result must have a name too.
	Results bool
}

var plainName = newAlphabet("_-")

func (s NameStyle) fits(name []byte) bool {
	return (s.MaxLength == 0 || len(name) <= s.MaxLength) && (!s.Plain || plainName.allows(name))
}

// Fit returns the name that [CallNames] gives to the calls of a tool.
func (s NameStyle) Fit(name string) string {
	if s.fits([]byte(name)) {
		return name
	}
	return string(plainName.appendCleaned(nil, []byte(name[:min(len(name), cmp.Or(s.MaxLength, len(name)))])))
}

// CallNames rewrites the tool names in the history that do not fit the style, such as names that a
// model made up. An empty name becomes texts.ToolName. The request's list of tools is not changed.
func CallNames(style NameStyle, texts Placeholders) chain.Middleware {
	missing := chain.Quote(texts.WithDefaults().ToolName)
	const reason = "the tool's name does not fit the target; rewrite it"
	// fitted returns nil if the name already fits.
	fitted := func(v chain.Value) chain.Value {
		switch name := v.Bytes(); {
		case len(name) == 0:
			return missing
		case style.fits(name):
			return nil
		}
		return chain.Quote(style.Fit(v.String()))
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
		for b := range t.BlocksOf(chain.Call) {
			if name := fitted(b.Name()); name != nil {
				b.SetName(name, reason)
			}
		}
	})
}
