package provider

import (
	"context"
	"io"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider/internal/heal"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A State says whether an agent can go on with a stored session.
type State = heal.State

// The states.
const (
	Stuck      = heal.Stuck   // the provider refuses its history, or the agent cannot load its file
	Damaged    = heal.Damaged // part of its file cannot be read, so it may resume with gaps
	Failing    = heal.Failing // its requests fail for another reason, such as a key
	Sound      = heal.Sound
	Healed     = heal.Healed     // a copy supersedes it
	Unreadable = heal.Unreadable // Diagnose returns an error
)

// A Diagnosis says what is wrong with a stored session. It has the session's Agent, ID, Title and Folder, its State,
// and Why in one sentence. LastError quotes the error that it ends in, and Advice says what helps if [Heal] cannot.
// NeedsFit and Rewind say what Heal must be asked for, and Copy is the id of the session that supersedes a healed one.
type Diagnosis = heal.Diagnosis

// Diagnose reads a stored session, and sends nothing. The session is stuck if it ends in a refusal that the
// agent stored. It is also stuck if the messages that the provider has not answered yet break a rule of
// minimal mode, or hold an image that cannot be decoded. Messages that the provider has already answered are
// taken to be valid.
func Diagnose(ctx context.Context, stored session.Stored, opts ...Option) (Diagnosis, error) {
	return newConfig(append(slices.Clip(opts), Minimal())).doctor(new(Target)).Diagnose(ctx, stored)
}

// doctor returns a doctor with these options, which stores in last the target of each session that it opens.
func (c *config) doctor(last *Target) *heal.Doctor {
	d := &heal.Doctor{Steps: builtInSteps(), MaxPixels: c.imagePixels, Fit: c.allowed == recovery.Words, DryRun: c.dryRun}
	d.Open = func(ctx context.Context, file io.Reader, use func(*session.Session, heal.Target) error) error {
		target := c.target
		rules := func(uses ...recovery.Use) chain.Chain {
			isOff := func(u recovery.Use) bool { return slices.Contains(c.without, u.Name) }
			return c.withSteps(target, chain.Sessions, slices.DeleteFunc(slices.Clone(uses), isOff)...)
		}
		return c.withSession(ctx, file, &target, func(s *session.Session) error {
			*last = target
			return use(s, heal.Target{API: string(target.API), Model: target.Model, Rules: rules})
		})
	}
	return d
}
