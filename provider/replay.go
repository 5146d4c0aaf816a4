package provider

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/policy"
	"github.com/turnwash/turnwash/provider/internal/route"
)

// A Continuation is what a request needs besides the history of a session.
type Continuation struct {
	// Into is the rest of the body, such as the system prompt and the tools. The
	// history follows any messages that it has. Where it has no system prompt or no
	// tools, those of the session are used. Nil means no more than that and what the API demands.
	Into []byte
	// Prompt is the next user turn. Without one, a short turn follows a last reply.
	Prompt string
	// ModelInURL is set if the request's URL names the model, so the body must not.
	ModelInURL bool
}

// Replay appends to dst a request that continues a stored session with the target,
// whatever models the session was held with. Reasoning carries over only to the
// model that made it.
//
// Changes that have a line are to the session; the others are to the request.
func Replay(ctx context.Context, dst []byte, file io.Reader, target Target, next Continuation, opts ...Option) ([]byte, Report, error) {
	c := newConfig(opts)
	report := Report{Target: c.target.or(target)}
	if next.Into != nil {
		err := route.Inspect(next.Into, func(top chain.Object) {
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

// compose runs the session's rules into the request's codec.
func (c *config) compose(ctx context.Context, s *session.Session, target Target, next Continuation, onChange func(chain.Change)) ([]byte, error) {
	if target.Model == "" {
		return nil, &TargetError{Cause: "replay needs the model"}
	}
	replay := policy.ForReplay(target.inCatalog(), c.Settings, next.Prompt, next.ModelInURL)
	if next.Into == nil {
		next.Into = replay.Empty
	}
	request, err := target.API.parse(next.Into)
	if err != nil {
		return nil, err
	}
	defer request.Release()
	view := session.View{AsUser: true, OtherModel: func(m session.Model) bool { return !catalog.MadeBy(target.inCatalog(), m) }}
	rulesOf := func(c *config) chain.Chain {
		replay := policy.ForReplay(target.inCatalog(), c.Settings, next.Prompt, next.ModelInURL)
		return c.replayRules(target, &replay)
	}
	onChange, judged := c.judgeSession(ctx, s, view, rulesOf, onChange)
	run := codec.Run{Chain: c.replayRules(target, &replay), OnChange: onChange}
	body, err := request.Compose(nil, func(sink chain.Stage) error { return s.Stream(ctx, sink, run, view) })
	judged(err)
	if err != nil {
		return nil, err
	}
	preamble, err := s.Preamble()
	if err != nil {
		return nil, err
	}
	return complete(ctx, body, target.API, replay.Members, policy.WithPreamble(target.inCatalog(), preamble))
}

// replayRules returns the rules for the session. Those that the caller has put
// among the preset's wait for the request, so that they run once, unless they are
// for sessions only.
func (c *config) replayRules(target Target, replay *policy.Replay) chain.Chain {
	preset := policy.Preset(target.inCatalog(), c.Settings)
	all := replay.Before.Append(preset.Rules()...).Append(replay.After.Rules()...)
	builtIn := append(RuleNames(), "replay")
	rules := slices.DeleteFunc(c.customized(target, all).Rules()[len(c.first):], func(r chain.Rule) bool {
		return r.Scope != chain.Sessions && !slices.Contains(builtIn, r.Name)
	})
	return chain.New(rules...).Prepend(c.first...)
}

// complete adds the members that a body lacks. The model is always set.
func complete(ctx context.Context, body []byte, api API, members []catalog.Member, preamble chain.Middleware) ([]byte, error) {
	request, err := api.parse(body)
	if err != nil {
		return nil, err
	}
	defer request.Release()
	add := chain.Once(func(tr *chain.Transcript) {
		for _, m := range members {
			if m.Path == "model" || !tr.Member(m.Path).Exists() {
				tr.SetMember(m.Path, chain.Value(m.JSON), "")
			}
		}
	})
	out, changed, err := request.Rewrite(ctx, nil, codec.Run{Chain: chain.New(chain.Rule{Middleware: preamble}, chain.Rule{Middleware: add})})
	if !changed {
		return body, err
	}
	return out, err
}

// Display returns the chain that projects a session for a person to read.
func Display() chain.Chain {
	return chain.New(chain.Rule{Name: "display", Summary: "hide stored runtime context", Scope: chain.Sessions, Middleware: mw.Display()})
}
