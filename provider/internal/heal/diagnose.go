// Package heal diagnoses stored sessions and writes their healed copies. It is the body of provider.Diagnose and
// provider.Heal, which give it the rules.
package heal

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
	"github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A Doctor has what the caller's options decide.
type Doctor struct {
	// Open reads a session, and calls use with it and its target.
	Open      func(ctx context.Context, file io.Reader, use func(*session.Session, Target) error) error
	Steps     recovery.Steps
	MaxPixels int64
	// Fit allows a history to be cut, and DryRun forbids writing.
	Fit, DryRun bool
}

// A Target is the model that a session will be sent to.
type Target struct {
	API, Model string
	// Rules returns the rules of minimal mode with steps of recovery among them.
	Rules func(...recovery.Use) chain.Chain
}

// A State says whether an agent can go on with a stored session.
type State string

// The states.
const (
	Stuck      State = "stuck"
	Damaged    State = "damaged"
	Failing    State = "failing"
	Sound      State = "sound"
	Healed     State = "healed"
	Unreadable State = "unreadable"
)

// A Diagnosis says what is wrong with a stored session. Only Title and LastError have text from the session.
type Diagnosis struct {
	// Agent, ID, Title and Folder are those of the [session.Summary].
	Agent  string `json:"agent"`
	ID     string `json:"id"`
	Title  string `json:"title"`
	Folder string `json:"folder,omitempty"`
	State  State  `json:"state"`
	// Why explains the state in one sentence. It is empty for a sound session.
	Why string `json:"why,omitempty"`
	// LastError is the error that the session ends in, and Advice says what would help if healing cannot.
	LastError string `json:"lastError,omitempty"`
	Advice    string `json:"advice,omitempty"`
	// NeedsFit is set if the history is too long, so that only a cut heals it. Rewind is how many prompts must go if
	// the provider objects to what they say.
	NeedsFit bool `json:"needsFit,omitempty"`
	Rewind   int  `json:"rewind,omitempty"`
	// Copy is the id of the session that supersedes a healed one.
	Copy string `json:"copy,omitempty"`
}

// A patient is an open session.
type patient struct {
	*session.Session
	Target
	stored  session.Stored
	summary session.Summary
}

func (d *Doctor) admit(ctx context.Context, stored session.Stored, use func(*patient) error) error {
	file, err := stored.Open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	return d.Open(ctx, file, func(s *session.Session, target Target) error {
		summary, err := s.Summary()
		if err != nil {
			return err
		}
		return use(&patient{s, target, stored, summary})
	})
}

// Diagnose reads a stored session. After an error the state is Unreadable.
func (d *Doctor) Diagnose(ctx context.Context, stored session.Stored) (found Diagnosis, err error) {
	err = d.admit(ctx, stored, func(p *patient) (err error) {
		found, err = d.examine(ctx, p)
		if found.State == Sound && stored.Agent == "" { // the search for a copy of a bare file is not worth it then
			return err
		}
		if successor, ok := p.stored.Successor(ctx, p.summary); ok {
			found = Diagnosis{Agent: found.Agent, ID: found.ID, Title: found.Title, Folder: found.Folder, State: Healed}
			found.Copy, found.Why = successor.ID, "It goes on as "+successor.ID+"."
		}
		return err
	})
	if err != nil {
		found = Diagnosis{Agent: stored.Agent, ID: stored.ID, State: Unreadable, Why: err.Error()}
	}
	return found, err
}

func (d *Doctor) examine(ctx context.Context, p *patient) (found Diagnosis, err error) {
	s, fault, prompts := &p.summary, "", 0
	found = Diagnosis{Agent: s.Agent, ID: s.ID, Title: cmp.Or(p.stored.Title(), s.Title), Folder: s.Folder, State: Stuck}
	e := storedError(s)
	if found.LastError = quote(s.Failure); !blamesHistory(e) && s.Answered < s.Messages {
		fault, prompts, err = d.unanswered(ctx, p)
	}
	// One failure after a reply is nothing to act on, if it is of a kind that passes. The user may have caused it, too.
	mayPass := s.Failures == 1 && s.Answered > 0 && (e == nil || isPassing(e))
	switch {
	case blamesHistory(e):
		found.Why, found.NeedsFit = whyRefused(e), recovery.IsTooLong(e)
		return found, err
	case s.Unresumable != "":
		found.Why = "The agent cannot resume it: " + s.Unresumable + "."
	case fault != "":
		found.Why = fault
	case len(s.Damage) > 0:
		found.State, found.Why = Damaged, fmt.Sprintf("At %v, %s.", s.Damage[0].Place, s.Damage[0].Problem)
	case s.Failures == 0 || mayPass:
		found.State = Sound
	case e == nil:
		found.State, found.Why = Failing, "Its last prompts got no reply, and the agent stored no error."
		found.Advice = "Resume it behind turnwash run, which logs the provider's answer and tries simpler histories."
	default:
		found.State, found.Why = Failing, "Its requests fail, but not because of how the history is written."
	}
	if e != nil {
		found.Advice = advice(e)
		if e.Kind == apierror.Moderation && s.Answered > 0 {
			found.Rewind = prompts
		}
	}
	return found, err
}

// notMendedByAgents lists the rules of minimal mode whose faults agents send to the provider as they are.
// Agents mend other faults themselves, such as a call without a result, each time they build a request.
var notMendedByAgents = []string{"images", "media-count", "call-ids", "signature-encoding"}

// unanswered describes the first fault in the last reply or after it, if there is one, and counts the prompts there.
func (d *Doctor) unanswered(ctx context.Context, p *patient) (fault string, prompts int, err error) {
	note := func(at chain.Place, problem string) { fault = cmp.Or(fault, fmt.Sprintf("At %v, %s.", at, problem)) }
	look := chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		if recovery.IsPrompt(t) {
			prompts++
		}
		if t.Facts().OtherModel || t.Facts().Withheld&chain.Image != 0 {
			t.Drop("the agent converts the turn before it sends it; pass over it")
			return
		}
		for b := range t.Blocks() {
			if b.IsMedium() && mw.Damaged(ctx, b, d.MaxPixels) {
				note(b.Place(), "an image or document is damaged")
			}
		}
	})
	run := codec.Run{Chain: p.Rules().Prepend(chain.Rule{Middleware: look}), OnChange: func(c chain.Change) {
		if slices.Contains(notMendedByAgents, c.Rule) {
			note(c.Place, c.Problem)
		}
	}}
	view := session.View{From: p.summary.Answered - 1, OtherModel: catalog.OtherModel(p.API, p.Model)}
	err = p.Stream(ctx, discard{}, run, view)
	return fault, prompts, err
}

// discard is the last stage of a chain whose turns are not needed.
type discard struct{}

func (discard) ServeTurn(*chain.Turn) error { return nil }
func (discard) End() error                  { return nil }
