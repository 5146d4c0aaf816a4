package provider

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// fromRequest converts a request, or a bare list of messages, to the target's format.
func (r *replay) fromRequest(ctx context.Context, body []byte) error {
	if len(body) > r.maxBytes {
		return &codec.LimitError{Limit: r.maxBytes}
	}
	request, err := Responses.parse(body) // this parser accepts any object
	if err != nil {
		return err
	}
	defer request.Release()
	from := r.From
	request.Inspect(func(tr *chain.Transcript) { from.API, err = sourceAPI(tr, from) })
	if err = cmp.Or(err, request.ReadAs(from.API.parse)); err != nil {
		return err
	}
	target, source := &r.report.Target, from.API.format()
	target.API, from.Model = target.usualAPI(), cmp.Or(from.Model, request.Member("model").String())
	profile := r.cached(*target)
	isOwn := !catalog.OtherModel(string(target.API), target.Model)(session.Model{API: string(from.API), ID: from.Model})
	if isOwn && source == profile.format && r.Into == nil &&
		profile.Replay.Envelope == "" && request.Member(source.History) != nil {
		// The request already is for this model and format, and keeps all that it has.
		otherCloud := chain.Rule{Name: "replay", Middleware: chain.Once(func(tr *chain.Transcript) {
			for _, m := range profile.Replay.CloudMembers {
				if !r.ModelInURL || string(tr.Member(m.Path)) != m.JSON {
					tr.DeleteMember(m.Path, `the member "`+m.Path+`" is for another platform; leave it out`)
				}
			}
		})}
		run := codec.Run{Chain: chain.New(wholeHistory, otherCloud, r.promptRule()), OnChange: r.onChange}
		if r.Into, _, err = request.Rewrite(ctx, nil, run); err != nil {
			return err
		} else if r.Into == nil {
			r.Into = body
		}
		return r.compose(func(chain.Stage, *catalog.Preamble) error { return nil })
	}
	if !isOwn || profile.LinkedItems { // reasoning that is an item of its own cannot be rebuilt
		ctx = chain.WithHints(ctx, chain.Hints{OtherModel: math.MaxInt})
	}
	return r.compose(func(sink chain.Stage, p *catalog.Preamble) error {
		rules := r.rules(requests, source.OptionalIDs).Without(r.without...).Prepend(wholeHistory).Append(
			chain.Rule{Name: "replay", Middleware: chain.Once(func(tr *chain.Transcript) { p.Read(tr, source) })},
			chain.Rule{Name: "replay", Middleware: chain.EachTurn(chain.AnyRole, p.LeaveOutExtras)})
		return request.Stream(ctx, &promptLifter{Stage: sink, preamble: p}, codec.Run{Chain: rules, OnChange: r.onChange})
	})
}

var wholeHistory = chain.Rule{
	Name: "replay", Middleware: chain.Once(func(tr *chain.Transcript) { tr.Fail(catalog.CheckWhole(tr)) }),
}

// sourceAPI returns the API that the caller has stated for a request, or else the likeliest.
func sourceAPI(tr *chain.Transcript, from Target) (API, error) {
	usual := from.usualAPI().format()
	if _, api := catalog.Maker(tr.Member("model").String()); usual == nil && tr.Member(catalog.ChatSettings) == nil {
		usual = API(api).format() // a plain request probably is in the form of the model's maker
	}
	switch likeliest, isMarked := catalog.Likeliest(tr, usual); {
	case from.API == "" && likeliest == nil:
		return "", cmp.Or(catalog.CheckWhole(tr), error(errUnknownFormat))
	case from.API == "":
		return API(likeliest.Name()), nil
	case from.API.Known() && isMarked && !likeliest.IsLike(usual):
		return "", fmt.Errorf("the input is in the form of %s, and not of %s", likeliest.Name(), from.API)
	}
	return from.API, nil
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
	s.preamble.Opening = append(s.preamble.Opening, t.Text())
	return nil
}
