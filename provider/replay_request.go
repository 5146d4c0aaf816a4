package provider

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// fromRequest converts a request, or a bare list of messages, to the target's format.
func (r *replay) fromRequest(ctx context.Context, input io.Reader) ([]byte, error) {
	var body bytes.Buffer
	if sized, ok := input.(interface{ Len() int }); ok {
		body.Grow(min(sized.Len(), r.maxBytes) + bytes.MinRead)
	}
	if _, err := body.ReadFrom(io.LimitReader(input, int64(r.maxBytes)+1)); err != nil {
		return nil, err
	} else if body.Len() > r.maxBytes {
		return nil, &codec.LimitError{Limit: r.maxBytes}
	}
	from, err := r.source(body.Bytes())
	if err != nil {
		return nil, err
	}
	request, err := from.API.parse(body.Bytes())
	if err != nil {
		return nil, err
	}
	defer request.Release()
	target := &r.report.Target
	target.API, from.Model = target.usualAPI(), cmp.Or(from.Model, request.Member("model").String())
	profile := target.profile(r.minimal)
	isOwn := !catalog.OtherModel(string(target.API), target.Model)(session.Model{API: string(from.API), ID: from.Model})
	source := from.API.format()
	isInForm := isOwn && source == target.API.format() && r.Into == nil &&
		profile.Replay.Envelope == "" && request.Member(source.History) != nil
	if !isOwn || profile.LinkedItems { // reasoning that is an item of its own cannot be rebuilt
		ctx = chain.WithHints(ctx, chain.Hints{OtherModel: math.MaxInt})
	}
	if isInForm {
		return r.continueAsItIs(ctx, request, body.Bytes())
	}
	return r.compose(func(sink chain.Stage, p *catalog.Preamble) error {
		preamble := chain.Once(func(tr *chain.Transcript) {
			*p = source.ReadPreamble(tr, target.API.format(), &profile.Replay)
		})
		rules := r.rules(requests).Without(r.without...).Prepend(wholeHistory).Append(
			chain.Rule{Name: "replay", Middleware: preamble},
			chain.Rule{Name: "replay", Middleware: chain.EachTurn(chain.AnyRole, source.LeaveOutExtras)})
		return request.Stream(ctx, &promptLifter{Stage: sink, preamble: p}, codec.Run{Chain: rules, OnChange: r.onChange})
	})
}

// continueAsItIs is for a request that already is for the target's model and format. It keeps all that it has.
func (r *replay) continueAsItIs(ctx context.Context, request codec.Request, body []byte) ([]byte, error) {
	prompt := chain.Rule{Name: "replay", Middleware: mw.NextPrompt(r.Prompt, r.placeholders.Value().Continue)}
	out, changed, err := request.Rewrite(ctx, nil, codec.Run{Chain: chain.New(wholeHistory, prompt), OnChange: r.onChange})
	if err != nil {
		return nil, err
	}
	if r.Into = body; changed {
		r.Into = out
	}
	return r.compose(func(chain.Stage, *catalog.Preamble) error { return nil })
}

var wholeHistory = chain.Rule{Name: "replay", Middleware: chain.Once(func(tr *chain.Transcript) {
	if member := catalog.StoredBy(tr); member != "" {
		tr.Fail(fmt.Errorf("the request has %q, so part of its history is on a server and cannot be carried", member))
	}
})}

// source returns what the caller has stated about the body, with its API filled in.
func (r *replay) source(body []byte) (Target, error) {
	from := r.From
	if from.API != "" {
		return from, nil
	}
	err := catalog.Inspect(body, func(tr *chain.Transcript) {
		from.API = API(catalog.Likeliest(tr, from.usualAPI().format()).Name())
	})
	if err == nil && from.API == "" {
		err = errUnknownFormat
	}
	return from, err
}

// A promptLifter takes the system turns that open a history for the system prompt, and passes on the others.
type promptLifter struct {
	chain.Stage
	preamble *catalog.Preamble
	started  bool
}

func (s *promptLifter) ServeTurn(t *chain.Turn) error {
	if s.started = s.started || t.Role() != chain.System || t.Has(^chain.Text); s.started {
		return s.Stage.ServeTurn(t)
	}
	if s.preamble.System != "" {
		s.preamble.System += "\n\n"
	}
	s.preamble.System += t.Text()
	return nil
}
