package policy

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// WithPreamble returns the rule that gives a request the system prompt and the tools of a
// session, each unless it has its own.
func WithPreamble(t catalog.Target, p session.Preamble) chain.Middleware {
	return chain.Once(func(tr *chain.Transcript) {
		if prompt := tr.SystemPrompt(); p.System != "" && prompt.Text() == "" {
			prompt.SetText(p.System, "")
		}
		form := catalog.ToolFormOf(t.API)
		path := form.Path
		if tr.Member("request").IsObject() {
			path = "request." + path
		}
		if len(p.Tools) > 0 && !tr.Member(path).Exists() {
			tr.SetMember(path, form.List(p.Tools), "")
		}
	})
}
