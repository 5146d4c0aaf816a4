package heal

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A Treatment asks for more than the session's stored error calls for.
type Treatment struct {
	// Steps names further steps of recovery to apply.
	Steps []string
	// Rewind is how many of the user's last turns to drop, each with everything that follows it.
	Rewind int
}

// An Outcome says what came of healing a session, besides the copy and the changes.
type Outcome struct {
	// Agent is the agent's command, and Original the id of the session that was copied.
	Agent    string `json:"agent"`
	Original string `json:"original"`
	// Existing is set if no copy was needed or could help. The session to resume is then one that existed before.
	Existing bool `json:"existing,omitempty"`
	// Remaining says what is still wrong with the session to resume, or what it has lost beyond the changes. It is
	// empty if nothing is known to be.
	Remaining string `json:"remaining,omitempty"`
	// Next is the step to try if the copy is refused too, or "". The step "cut" needs the option to fit.
	Next string `json:"next,omitempty"`
	// Rewound has the start of each prompt that a rewind dropped.
	Rewound []string `json:"-"`
}

// A Result is an outcome with the session to resume, and the steps that changed something.
type Result struct {
	Outcome
	Copy  session.Copy
	Steps []string
}

// ErrTooLong says that only a cut can heal a session, and that none was allowed.
var ErrTooLong = errors.New("the history is too long for the model")

// Heal stores a copy of a session or, if copies have superseded it, of the latest.
func (d *Doctor) Heal(
	ctx context.Context, stored session.Stored, t Treatment, onChange func(chain.Change),
) (r Result, err error) {
	err = d.admit(ctx, stored, func(first *patient) error {
		return d.follow(ctx, first, nil, func(p *patient) (err error) {
			supersedes, isAsked := p.summary.Tag, d.Fit || t.Rewind > 0 || t.Steps != nil
			// Another treatment starts from the named session again, unless that would leave work behind.
			if isAsked && p.summary.Replied <= first.summary.Replied && p.summary.Answered <= first.summary.Answered {
				p = first
			}
			r.Agent, r.Original = p.summary.Agent, p.summary.ID
			if !isAsked && p != first {
				if found, err := d.examine(ctx, p); err != nil || found.State != Stuck && found.State != Damaged {
					r.Original, r.Existing, r.Copy = first.summary.ID, true, p.stored.Resuming(ctx, p.summary)
					return err
				}
			}
			return d.treat(ctx, p, t, supersedes, &r, onChange)
		})
	})
	return r, err
}

// follow calls use with the last of the sessions that supersede each other from p on. seen has the tags before p.
func (d *Doctor) follow(ctx context.Context, p *patient, seen []string, use func(*patient) error) error {
	successor, ok := p.stored.Successor(ctx, p.summary)
	if !ok || slices.Contains(seen, p.summary.Tag) {
		return use(p)
	}
	return d.admit(ctx, successor, func(next *patient) error {
		return d.follow(ctx, next, append(seen, p.summary.Tag), use)
	})
}

// A plan is the steps chosen for a patient.
type plan struct {
	*patient
	recovery.Session
	isUnsealed bool
	uses       []recovery.Use
}

// view shows the history as the agent sends it.
func (p *plan) view() session.View {
	return session.View{OtherModel: catalog.OtherSigner(p.API, p.Model), Verbatim: true}
}

func (p *plan) run(onChange func(chain.Change), uses ...recovery.Use) codec.Run {
	// No agent sends a reply that failed before it began, so dropping one changes nothing.
	const unsent = "unsent"
	skip := chain.Rule{Name: unsent, Middleware: chain.EachTurn(chain.Assistant, func(t *chain.Turn) {
		if t.Facts().Stop == chain.StopError && t.First() == nil {
			t.Drop("the reply failed; drop it")
		}
	})}
	return codec.Run{Chain: p.Rules(uses...).Prepend(skip, p.Rewinding()), OnChange: func(c chain.Change) {
		if c.Rule != unsent {
			onChange(c)
		}
	}}
}

// changes reports whether the named rule changes something if these steps are taken, or any rule if the name is "".
func (p *plan) changes(ctx context.Context, rule string, uses ...recovery.Use) (changes bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	run := p.run(func(c chain.Change) {
		if rule == "" || c.Rule == rule {
			changes = true
			stop()
		}
	}, uses...)
	// An error can be ignored here: the final pass runs into it again, and returns it.
	_ = p.Stream(ctx, discard{}, run, p.view())
	return changes
}

func (p *plan) takes(step string) bool {
	return slices.ContainsFunc(p.uses, func(u recovery.Use) bool { return u.Name == step })
}

func (d *Doctor) plan(ctx context.Context, of *patient, t Treatment, isUnsealed bool) (*plan, error) {
	p := &plan{patient: of, isUnsealed: isUnsealed}
	p.Session = recovery.Session{Steps: d.Steps, Rewind: t.Rewind, Fit: d.Fit, MaxPixels: d.MaxPixels}
	p.Changes = func(use recovery.Use) bool { return p.changes(ctx, use.Name, use) }
	summary, err := p.Summary()
	p.Answered, p.Used, p.Window = summary.Answered, summary.Tokens, summary.Window
	if e := storedError(&summary); blamesHistory(e) {
		p.Error = e
	}
	if err := cmp.Or(err, p.Stream(ctx, &p.Session, codec.Run{}, p.view())); err != nil {
		return nil, err
	} else if recovery.IsTooLong(p.Error) && !d.Fit && t.Rewind == 0 && t.Steps == nil {
		return nil, ErrTooLong
	}
	if p.uses, err = p.Plan(t.Steps); err != nil || isUnsealed || !of.summary.IsSealed {
		return p, err
	}
	// An encrypted summary goes stale with the reasoning, and the messages that it replaced can take its place. If
	// those are too many for the model, it is worth trying with the summary first.
	losesSummary := p.takes("no-summary")
	if !losesSummary && !p.takes(noReasoning) || slices.Contains(t.Steps, "no-summary") {
		return p, nil
	}
	unsealed, err := of.Unseal(ctx)
	if err != nil {
		return nil, err
	}
	whole, err := d.plan(ctx, &patient{unsealed, of.Target, of.stored, of.summary}, t, true)
	if err == nil && whole.Overflows(&whole.Session) && !losesSummary && p.changes(ctx, noReasoning, p.uses...) {
		return p, nil
	}
	return whole, err
}

const noReasoning = "no-reasoning"

func (d *Doctor) treat(
	ctx context.Context, of *patient, t Treatment, supersedes string, r *Result, onChange func(chain.Change),
) error {
	if of.summary.Messages == 0 {
		return errors.New("the session has no messages")
	}
	p, err := d.plan(ctx, of, t, false)
	if err != nil {
		return err
	}
	opts := session.CopyOptions{
		Original: of.stored, Supersedes: supersedes, NoItemIDs: p.takes(noReasoning) && of.summary.HasItemIDs,
		NoUsage: d.Fit || p.isUnsealed || recovery.IsTooLong(p.Error), View: p.view(),
	}
	isRenewed := opts.NoItemIDs || opts.NoUsage || of.summary.Unresumable != "" // the copy differs whatever rules do
	if p.Error != nil && !isRenewed && !p.changes(ctx, "", p.uses...) {
		r.Existing, r.Copy, r.Next = true, of.stored.Resuming(ctx, of.summary), p.Next(p.uses)
		r.Remaining = "The provider refuses the session, and nothing in its history explains that."
		return nil
	}
	opts.Check = func(s *session.Session) error { return d.check(ctx, p, s, &r.Outcome) }
	changed := make(map[string]bool)
	note := func(c chain.Change) {
		changed[c.Rule] = true
		onChange(c)
	}
	whole := chain.Place{Message: -1, Block: -1}
	if p.isUnsealed {
		note(chain.Change{Rule: "unseal", Action: chain.Converted, Place: whole, Fault: true,
			Problem: "the encrypted summary may be refused", Fix: "put back the messages that it replaced"})
	}
	if opts.NoItemIDs {
		note(chain.Change{Rule: "no-item-ids", Action: chain.Dropped, Place: whole, Fault: true,
			Problem: "the server may not have the items", Fix: "drop their ids"})
	}
	if run := p.run(note, p.uses...); d.DryRun {
		err = p.Stream(ctx, discard{}, run, opts.View)
	} else {
		r.Copy, err = p.Copy(ctx, run, opts)
	}
	if incomplete, ok := errors.AsType[session.IncompleteError](err); ok {
		r.Remaining, err = strings.TrimSpace(r.Remaining+" The copy is incomplete: "+incomplete.Error()+"."), nil
	}
	if r.Next == "" && (p.Error != nil || len(changed) == 0 && of.summary.Unresumable == "") {
		r.Next = p.Next(p.uses)
	}
	for _, use := range p.uses {
		if changed[use.Name] && !slices.Contains(r.Steps, use.Name) {
			r.Steps = append(r.Steps, use.Name)
		}
	}
	r.Rewound = p.Rewound
	return err
}

// check notes in o what is still wrong with the stored copy of a plan's patient.
func (d *Doctor) check(ctx context.Context, p *plan, stored *session.Session, o *Outcome) error {
	if e := storedError(&p.summary); e != nil && p.Error == nil && !isPassing(e) && p.Rewind == 0 {
		o.Remaining = "Its last request failed for a reason that a copy does not change. " + advice(e)
	}
	if p.isUnsealed || recovery.IsTooLong(p.Error) {
		left := recovery.Session{MaxPixels: d.MaxPixels}
		if err := stored.Stream(ctx, &left, codec.Run{}, session.View{Verbatim: true}); err != nil {
			return err
		} else if p.Overflows(&left) {
			o.Remaining, o.Next = "The copy's history is longer than the model's context.", "cut"
			return nil
		}
	}
	summary, err := stored.Summary()
	if err != nil {
		return err
	}
	found, err := d.examine(ctx, &patient{Session: stored, Target: p.Target, summary: summary})
	if found.State == Stuck || found.State == Damaged {
		o.Remaining = "The copy is still " + string(found.State) + ". " + found.Why
	}
	return err
}
