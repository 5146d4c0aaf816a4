package provider

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/lazyregexp"
	"github.com/turnwash/turnwash/provider/internal/recovery"
)

// A State says whether an agent can go on with a stored session.
type State string

// The states.
const (
	Stuck   State = "stuck"   // the provider refuses its history, or the agent cannot load its file
	Damaged State = "damaged" // part of its file cannot be read, so it may resume with gaps
	Sound   State = "sound"
)

// A Diagnosis says what is wrong with a stored session. Title is the only field with text from the session.
type Diagnosis struct {
	// Agent, ID, Title and Folder are those of the [session.Summary].
	Agent  string `json:"agent"`
	ID     string `json:"id"`
	Title  string `json:"title"`
	Folder string `json:"folder,omitempty"`
	State  State  `json:"state"`
	// Why explains the state in one sentence. It is empty for a sound session.
	Why string `json:"why,omitempty"`
	// NeedsFit is set if the history is too long, so that only [WithFit] heals it.
	NeedsFit bool `json:"needsFit,omitempty"`
}

// Diagnose reads a stored session, and sends nothing. The session is stuck if it ends in a refusal that the
// agent stored. It is also stuck if the messages that the provider has not answered yet break a rule of
// minimal mode, or hold an image that cannot be decoded. Messages that the provider has already answered are
// taken to be valid.
func Diagnose(ctx context.Context, stored session.Stored, opts ...Option) (d Diagnosis, err error) {
	c := newConfig(append(slices.Clip(opts), Minimal()))
	file, err := stored.Open(ctx)
	if err != nil {
		return d, err
	}
	defer file.Close()
	target := c.target
	err = c.withSession(ctx, file, &target, func(s *session.Session) error {
		summary, err := s.Summary()
		if err != nil {
			return err
		}
		d = Diagnosis{Agent: summary.Agent, ID: summary.ID, Title: summary.Title, Folder: summary.Folder, State: Stuck}
		if e := storedRefusal(&summary); e != nil {
			d.Why, d.NeedsFit = whyRefused(e), recovery.IsTooLong(e)
		} else if summary.Unresumable != "" {
			d.Why = "The agent cannot resume it: " + summary.Unresumable + "."
		} else if summary.Answered < summary.Messages {
			d.Why, err = c.unansweredFault(ctx, s, target, summary.Answered)
		}
		switch {
		case d.Why != "":
		case len(summary.Damage) > 0:
			d.State, d.Why = Damaged, fmt.Sprintf("At %v, %s.", summary.Damage[0].Place, summary.Damage[0].Problem)
		default:
			d.State = Sound
		}
		return err
	})
	return d, err
}

// statedStatus finds an HTTP status in the text of a stored error, as in "400 {...}" or "status code: 400".
const statedStatus = lazyregexp.Regexp(`(?i)(?:^|(?:status|code|error)\w*"?[:= (]*)\s*([45]\d\d)\b`)

// storedRefusal returns the error that a session ends in, or nil unless the provider refused the history. An
// error without an HTTP status may come from the agent itself, so it counts only if its words name a known
// fault.
func storedRefusal(s *session.Summary) *apierror.Error {
	status := s.Status
	if stated := statedStatus.Compiled().FindStringSubmatch(s.Failure); status == 0 && stated != nil {
		status, _ = strconv.Atoi(stated[1])
	}
	if s.Failure == "" && status == 0 {
		return nil
	}
	e := apierror.Read(cmp.Or(status, http.StatusOK), []byte(s.Failure))
	if e.Final || e.Kind == apierror.Unknown && (status == 0 || e.Transient) {
		return nil
	}
	return e
}

func whyRefused(e *apierror.Error) string {
	switch {
	case recovery.IsTooLong(e):
		return "The provider refused its last request, because the history is too long."
	case e.Kind == apierror.Unknown:
		return "The provider refused its last request, and did not say why."
	}
	return fmt.Sprintf("The provider refused its last request (%s).", e.Kind)
}

// notMendedByAgents lists the rules of minimal mode whose faults agents send to the provider as they are.
// Agents mend other faults themselves, such as a call without a result, each time they build a request.
var notMendedByAgents = []string{badMedia, "images", "media-count", "call-ids", "signature-encoding"}

const badMedia = "no-bad-media"

// unansweredFault describes the first fault in the last reply or after it, or returns "". It skips replies
// that another model wrote.
func (c *config) unansweredFault(
	ctx context.Context, s *session.Session, target Target, answered int,
) (why string, err error) {
	ownReply := chain.Rule{Middleware: chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		if t.Facts().OtherModel || t.Facts().Withheld&chain.Image != 0 {
			t.Drop("the agent converts the turn before it sends it; pass over it")
		}
	})}
	rules := c.preset(target).Prepend(ownReply, c.withoutUndecodable(ctx))
	run := codec.Run{Chain: rules, OnChange: func(change chain.Change) {
		if why == "" && slices.Contains(notMendedByAgents, change.Rule) {
			why = fmt.Sprintf("At %v, %s.", change.Place, change.Problem)
		}
	}}
	view := session.View{From: answered - 1, OtherModel: catalog.OtherModel(string(target.API), target.Model)}
	return why, s.Stream(ctx, discard{}, run, view)
}

func (c *config) withoutUndecodable(ctx context.Context) chain.Rule {
	replace := func(b *chain.Block) {
		if mw.Damaged(ctx, b, c.imagePixels) {
			b.Turn().Transcript().CountCut(b.Size())
			b.ReplaceWithText(c.placeholders.Value().BadImage, "an image or document is damaged; replace it with a note")
		}
	}
	return chain.Rule{Name: badMedia, Middleware: chain.EachBlock(chain.AnyRole, chain.Image|chain.File, replace)}
}
