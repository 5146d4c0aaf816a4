package provider

import (
	"context"
	"slices"

	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/heal"
)

// A Treatment asks [Heal] to do more than the session's stored error calls for. Its Steps name further steps of
// recovery, and Rewind is how many of the user's last turns to drop, each with everything that follows it.
type Treatment = heal.Treatment

// A Healing says what [Heal] did. In a [DryRun] its Copy is the zero value.
type Healing struct {
	session.Copy
	Report
	// Outcome has the Agent and the id of the Original. Remaining says what is still wrong with the copy, if anything is
	// known to be, and Next is the step to try if it is refused too; the step "cut" means [WithFit]. If Existing is set,
	// nothing was written, and Copy is the session to go on with.
	heal.Outcome
}

// ErrTooLong says that only a cut can heal a session, and that [WithFit] was not given.
var ErrTooLong = heal.ErrTooLong

// Heal stores a healed copy of a session under a new id, in the agent's own format and folder, and reads it back. It
// never touches the original, and sends nothing. It applies the rules of minimal mode, and the steps of recovery
// that the stored error calls for. If the error names no known fault, it applies the steps that remove none
// of the conversation's text.
//
// The copy supersedes the original. Given the original again, Heal goes on from the copy.
func Heal(ctx context.Context, stored session.Stored, t Treatment, opts ...Option) (h Healing, err error) {
	c := newConfig(append(slices.Clip(opts), Minimal()))
	c.extraRules, h.Target, h.DryRun = true, c.target, c.dryRun
	var r heal.Result
	r, err = c.doctor(&h.Target).Heal(ctx, stored, t, c.listener(&h.Report))
	h.Copy, h.Outcome, h.Steps = r.Copy, r.Outcome, r.Steps
	return h, err
}
