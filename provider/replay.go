package provider

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// A Continuation is what a request needs besides the history of a session.
type Continuation struct {
	// Into is the rest of the request's body, such as the system prompt and the tools. The session's history
	// is appended to any messages that it has. If it has no system prompt or no tools, those of the session
	// are used. If it is nil, the request has only what the session holds and what the API demands.
	Into []byte
	// Prompt is the next user turn. If it is empty and the history ends in a reply, [Placeholders.Continue]
	// is used.
	Prompt string
	// ModelInURL is set if the request's URL names the model, so the body must not.
	ModelInURL bool
}

// Replay appends to dst a request that continues a stored session with the target, whichever models the
// session used before. Reasoning is sent only to the model that wrote it.
//
// In the report, a change with a line number was made to the session, and any other to the request.
func Replay(
	ctx context.Context, dst []byte, file io.Reader, target Target, next Continuation, opts ...Option,
) ([]byte, Report, error) {
	c := newConfig(opts)
	report := Report{Target: c.target.or(target)}
	if next.Into != nil {
		err := catalog.Inspect(next.Into, func(top chain.Object) {
			report.Target = report.Target.or(Target{Model: top.Member("model").String()})
		})
		if err != nil {
			return dst, report, fmt.Errorf("the body to replay into: %w", err)
		}
	}
	out := dst
	err := c.withSession(ctx, file, &report.Target, func(s *session.Session) (err error) {
		report.Remarks = s.Remarks()
		c.collect(&report, func(onChange func(chain.Change)) {
			var composed []byte
			composed, err = c.compose(ctx, s, report.Target, next, onChange)
			if err == nil {
				out, err = c.sanitize(ctx, dst, composed, &report, onChange)
			}
		})
		return err
	})
	return out, report, err
}

// compose streams a session through its rules, and writes the turns as a request in the target's format.
func (c *config) compose(
	ctx context.Context, s *session.Session, target Target, next Continuation, onChange func(chain.Change),
) ([]byte, error) {
	if target.Model == "" {
		return nil, &TargetError{Cause: "replay needs the model"}
	}
	needs := target.profile(c.minimal).Replay
	if next.Into == nil {
		next.Into = []byte(cmp.Or(needs.Envelope, "{}"))
	}
	request, err := target.API.parse(next.Into)
	if err != nil {
		return nil, err
	}
	defer request.Release()
	view := session.View{AsUser: true, OtherModel: catalog.OtherModel(string(target.API), target.Model)}
	run := codec.Run{Chain: c.replayRules(target, next.Prompt), OnChange: onChange}
	body, err := request.Compose(nil, func(sink chain.Stage) error { return s.Stream(ctx, sink, run, view) })
	if err != nil {
		return nil, err
	}
	preamble, err := s.Preamble()
	if err != nil {
		return nil, err
	}
	return complete(ctx, body, target.API, preamble, requiredMembers(&needs, target.Model, next.ModelInURL))
}

// replayRules returns the rules that [Replay] runs on the session, which end the history with prompt. Rules
// that the caller placed among the built-in ones are left out unless they are for sessions only: they run
// afterwards on the request, and must not run twice.
func (c *config) replayRules(target Target, prompt string) chain.Chain {
	p := newBuilder(target, c.settings)
	p.replaying, p.prompt = true, prompt
	first, rest := p.chains()
	all := c.customized(target, rest.Prepend(first.Rules()...)).Rules()[len(c.first):]
	rules := slices.DeleteFunc(all, func(r chain.Rule) bool {
		return r.Scope != chain.Sessions && r.Name != "replay" && !isBuiltIn(r.Name)
	})
	return chain.New(rules...).Prepend(c.first...)
}

// requiredMembers returns the members that the API demands besides the history.
func requiredMembers(needs *catalog.Replay, model string, modelInURL bool) (members []catalog.Member) {
	if needs.Envelope != "" || needs.ModelInBody && !modelInURL {
		members = append(members, catalog.Member{Path: "model", JSON: string(chain.Quote(model))})
	}
	if modelInURL {
		members = append(members, needs.CloudMembers...)
	}
	return append(members, needs.Members...)
}

// complete gives a body the session's system prompt and tools, and the given members, wherever the body
// has none of its own. Only the member "model" is overwritten.
func complete(ctx context.Context, body []byte, api API, p session.Preamble, members []catalog.Member) ([]byte, error) {
	request, err := api.parse(body)
	if err != nil {
		return nil, err
	}
	defer request.Release()
	add := chain.Once(func(tr *chain.Transcript) {
		if prompt := tr.SystemPrompt(); p.System != "" && prompt.Text() == "" {
			prompt.SetText(p.System, "")
		}
		tools := api.format().Tools
		if tr.Member("request").IsObject() {
			tools.Path = "request." + tools.Path
		}
		if len(p.Tools) > 0 && !tr.Member(tools.Path).Exists() {
			tr.SetMember(tools.Path, tools.List(p.Tools), "")
		}
		for _, m := range members {
			if m.Path == "model" || !tr.Member(m.Path).Exists() {
				tr.SetMember(m.Path, chain.Value(m.JSON), "")
			}
		}
	})
	out, changed, err := request.Rewrite(ctx, nil, codec.Run{Chain: chain.New(chain.Rule{Middleware: add})})
	if !changed {
		return body, err
	}
	return out, err
}

// Display returns the rules that prepare a session for a person to read.
func Display() chain.Chain {
	return chain.New(chain.Rule{
		Name: "display", Summary: "hide stored runtime context", Scope: chain.Sessions, Middleware: mw.Display(),
	})
}
