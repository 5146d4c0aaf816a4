package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/internal/jsonstring"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
)

// A Continuation is what a request needs besides the conversation that it continues.
type Continuation struct {
	// Into is the rest of the request's body, such as the system prompt and the tools. The history is appended
	// to any messages that it has. What it lacks is taken from the input. If it is nil, the request has only what
	// the input holds and what the API demands.
	Into []byte
	// Prompt is the next user turn. If it is empty and the history ends in a reply, [Placeholders.Continue]
	// is used.
	Prompt string
	// ModelInURL is set if the request's URL names the model, so the body must not.
	ModelInURL bool
	// From states the API and the model of an input that is not a session. What it leaves empty is told by the
	// input's shape and its member "model".
	From Target
}

// Replay appends to dst a request that continues a conversation with the target, whichever API and models it was
// held with. The input is a stored session, a request of any API, or a bare list of messages. Reasoning is sent only
// to the model that wrote it, and the report names all else that the target's API has no form for.
//
// The input is first converted and then repaired for the target. The places of the changes are therefore in the
// input up to some point, and after it in the converted request.
func Replay(
	ctx context.Context, dst []byte, input io.Reader, target Target, next Continuation, opts ...Option,
) (out []byte, report Report, err error) {
	defer recoverRule(&err)
	r := replay{config: newConfig(opts), Continuation: next, report: &report, composed: httpbody.NewBuffer()}
	out, report.Target = dst, r.target.or(target)
	if next.Into != nil {
		err := catalog.Inspect(next.Into, func(tr *chain.Transcript) {
			report.Target = report.Target.or(Target{Model: tr.Member("model").String()})
		})
		if err != nil {
			return dst, report, fmt.Errorf("the body to replay into: %w", err)
		}
	}
	r.onChange = r.listener(&report)
	if err = r.convert(ctx, input); err == nil {
		out, err = r.sanitize(ctx, dst, r.composed.B, &report)
	}
	if failure, ok := errors.AsType[*chain.RuleError](err); ok && failure.Rule == wholeHistory.Name {
		err = failure.Err
	}
	if err == nil { // after an error a rule may still be reading it
		r.composed.Release()
	}
	return out, report, err
}

// A replay is one call of [Replay].
type replay struct {
	*config
	Continuation
	report   *Report
	onChange func(chain.Change)
	composed *httpbody.Buffer // the converted request, before it is repaired
}

// convert writes the input as a request in the target's format.
func (r *replay) convert(ctx context.Context, input io.Reader) error {
	const headSize = 64 << 10
	read := httpbody.NewBuffer()
	defer read.Release()
	if _, err := read.ReadFrom(io.LimitReader(input, headSize)); err != nil {
		return err
	}
	start := chain.Value(bytes.TrimSpace(jsonstring.TrimBOM(read.B)))
	if (start.IsObject() || start.IsArray()) && !session.Starts(read.B) {
		if _, err := read.ReadFrom(io.LimitReader(input, int64(r.maxBytes+1-read.Len()))); err != nil {
			return err
		}
		return r.fromRequest(ctx, read.B)
	}
	if file, ok := input.(io.Seeker); ok { // a session in a file is read in place
		if _, err := file.Seek(-int64(read.Len()), io.SeekCurrent); err == nil {
			return r.fromSession(ctx, input)
		}
	}
	return r.fromSession(ctx, io.MultiReader(bytes.NewReader(read.B), input))
}

func (r *replay) fromSession(ctx context.Context, file io.Reader) error {
	target := &r.report.Target
	return r.withSession(ctx, file, target, func(s *session.Session) error {
		r.report.Remarks = s.Remarks()
		view := session.View{AsUser: true, OtherModel: catalog.OtherModel(string(target.API), target.Model)}
		return r.compose(func(sink chain.Stage, p *catalog.Preamble) (err error) {
			if err = s.Stream(ctx, sink, codec.Run{Chain: r.sessionRules(), OnChange: r.onChange}, view); err == nil {
				p.Preamble, err = s.Preamble()
			}
			return err
		})
	})
}

// rules returns the built-in rules that run on an input of this scope, and end it with the prompt.
func (r *replay) rules(scope chain.Scope, idless bool) chain.Chain {
	s := r.settings
	s.replaying, s.idlessInput = scope, idless
	return s.builtIn(r.report.Target).Append(r.promptRule())
}

func (r *replay) promptRule() chain.Rule {
	return chain.Rule{Name: "replay", Middleware: mw.NextPrompt(r.Prompt, r.placeholders.Value())}
}

// sessionRules leaves out the rules that the caller placed among the built-in ones, unless they are for sessions
// only: they run afterwards on the request, and must not run twice.
func (r *replay) sessionRules() chain.Chain {
	all := r.customized(r.report.Target, r.rules(sessions, false)).Rules()[len(r.first):]
	rules := slices.DeleteFunc(all, func(r chain.Rule) bool {
		return r.Scope != chain.Sessions && r.Name != "replay" && !isBuiltIn(r.Name)
	})
	return chain.New(rules...).Prepend(r.first...)
}

// compose writes a request in the target's format, with the turns and the preamble that fill supplies.
func (r *replay) compose(fill func(chain.Stage, *catalog.Preamble) error) error {
	target, into := r.report.Target, r.Into
	if target.Model == "" {
		return &TargetError{Cause: "replay needs the model"}
	}
	profile := r.cached(target)
	preamble := catalog.Preamble{To: profile.format, Needs: &profile.Replay, Model: target.Model, InURL: r.ModelInURL}
	if !slices.Contains(r.without, "call-names") {
		preamble.Names = cmp.Or(profile.Replay.ToolNames, profile.Names)
	}
	if into == nil {
		into = []byte(cmp.Or(profile.Replay.Envelope, "{}"))
	}
	request, err := target.API.parse(into)
	if err != nil {
		return err
	}
	defer request.Release()
	r.composed.B, err = request.Compose(r.composed.B, func(sink chain.Stage) error { return fill(sink, &preamble) },
		func(tr *chain.Transcript) error { return preamble.Write(tr, r.onChange) })
	return err
}

// Display returns the rules that prepare a session for a person to read.
func Display() chain.Chain {
	return chain.New(chain.Rule{
		Name: "display", Summary: "hide stored runtime context", Scope: chain.Sessions, Middleware: mw.Display(),
	})
}
