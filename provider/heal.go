package provider

import (
	"context"
	"errors"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A Treatment asks [Heal] to do more than the session's stored error calls for.
type Treatment struct {
	// Steps names further steps of recovery to apply.
	Steps []string
	// Rewind is how many of the user's last turns to drop, each with everything that follows it.
	Rewind int
}

// A Healing says what [Heal] did. In a [DryRun] its Copy is the zero value.
type Healing struct {
	session.Copy
	Report
	// Agent is the agent's command, and Original the id of the session that was copied.
	Agent    string `json:"agent"`
	Original string `json:"original"`
	// Next is the step to try if the copy is refused too, or "". The step "cut" means [WithFit].
	Next string `json:"next,omitempty"`
}

// ErrTooLong says that only a cut can heal a session, and that [WithFit] was not given.
var ErrTooLong = errors.New("the history is too long for the model")

// Heal stores a cured copy of a session under a new id, in the agent's own format and folder. It never
// touches the original, and sends nothing. It applies the rules of minimal mode, and the steps of recovery
// that the stored error calls for. If the error names no known fault, it applies the steps that remove none
// of the conversation's text.
func Heal(ctx context.Context, stored session.Stored, t Treatment, opts ...Option) (h Healing, err error) {
	c := newConfig(append(slices.Clip(opts), Minimal()))
	c.extraRules, h.Target, h.DryRun = true, c.target, c.dryRun
	file, err := stored.Open(ctx)
	if err != nil {
		return h, err
	}
	defer file.Close()
	// Each pass opens the session again, because a run edits the turns that it has parsed.
	pass := func(use func(*session.Session, session.View) error) error {
		if _, err := file.Seek(0, 0); err != nil {
			return err
		}
		return c.withSession(ctx, file, &h.Target, func(s *session.Session) error {
			return use(s, session.View{OtherModel: catalog.OtherSigner(string(h.Target.API), h.Target.Model)})
		})
	}
	var summary session.Summary
	planner := &recovery.Session{Steps: builtInSteps(), Rewind: t.Rewind, MaxPixels: c.imagePixels}
	planner.Fit = c.allowed == recovery.Words
	if err := pass(func(s *session.Session, view session.View) (err error) {
		if summary, err = s.Summary(); err != nil {
			return err
		}
		return s.Stream(ctx, planner, codec.Run{}, view)
	}); err != nil {
		return h, err
	}
	if summary.Messages == 0 {
		return h, errors.New("the session has no messages")
	}
	h.Agent, h.Original = summary.Agent, summary.ID
	planner.Answered, planner.Error = summary.Answered, storedRefusal(&summary)
	if recovery.IsTooLong(planner.Error) && !planner.Fit && t.Rewind == 0 && t.Steps == nil {
		return h, ErrTooLong
	}
	rules := func(uses ...recovery.Use) chain.Chain {
		uses = slices.DeleteFunc(uses, func(u recovery.Use) bool { return slices.Contains(c.without, u.Name) })
		return c.withSteps(h.Target, chain.Sessions, uses...).Prepend(planner.Rewinding())
	}
	planner.Changes = func(use recovery.Use) (changes bool) {
		note := func(change chain.Change) { changes = changes || change.Rule == use.Name }
		// An error can be ignored here: the final pass runs into it again, and returns it.
		_ = pass(func(s *session.Session, view session.View) error {
			return s.Stream(ctx, discard{}, codec.Run{Chain: rules(use), OnChange: note}, view)
		})
		return changes
	}
	uses, err := planner.Plan(t.Steps)
	if err != nil {
		return h, err
	}
	c.collect(&h.Report, func(onChange func(chain.Change)) {
		run := codec.Run{Chain: rules(slices.Clone(uses)...), OnChange: onChange}
		err = pass(func(s *session.Session, view session.View) (err error) {
			if c.dryRun {
				return s.Stream(ctx, discard{}, run, view)
			}
			noIDs := slices.ContainsFunc(uses, func(u recovery.Use) bool { return u.Name == "no-reasoning" })
			h.Copy, err = s.Copy(ctx, run, session.CopyOptions{Original: stored.Path, NoItemIDs: noIDs, View: view})
			return err
		})
	})
	if planner.Error != nil || !h.Changed() && summary.Unresumable == "" {
		h.Next = planner.Next(uses)
	}
	for _, use := range uses {
		if h.changedBy(use.Name) && !slices.Contains(h.Steps, use.Name) {
			h.Steps = append(h.Steps, use.Name)
		}
	}
	return h, err
}
