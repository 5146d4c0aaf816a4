package recovery

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/budget"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// A Session chooses the steps of recovery for a stored session. Nothing can be tried on the provider here,
// so it goes by the stored error, and picks the mildest step that changes something. If the healed copy is
// refused too, healing that copy picks the next step.
//
// Stream the session's turns into it first, as a [chain.Stage], and then call Plan.
type Session struct {
	Steps Steps
	// Rewind is how many of the user's last turns to drop, and Fit is set if the history may be cut.
	Rewind    int
	Fit       bool
	MaxPixels int64 // the largest image that may be decoded
	// Error is the refusal that the session ends in, or nil. Answered is how many messages the provider has answered.
	Error    *api.Error
	Answered int
	// Used and Window are the history's length and the model's limit in tokens, as far as the agent has stored them.
	Used, Window int
	// Changes reports whether a use would change the session. The use may name a step, or a rule of minimal
	// mode.
	Changes func(Use) bool
	// Rewound gets the start of each prompt that rewinding drops.
	Rewound []string

	blocks           []block
	prompts          []int // the index of each turn that the user typed
	tokens, messages int
}

// A block is what a Session remembers of a block that some step could take.
type block struct {
	chain.Place
	class                Class
	size                 int
	isDamaged, isSummary bool
}

// ServeTurn implements [chain.Stage].
func (p *Session) ServeTurn(t *chain.Turn) error {
	p.tokens, p.messages = p.tokens+budget.Estimate(t), p.messages+1
	if IsPrompt(t) {
		const longest = 200
		if p.prompts = append(p.prompts, t.Facts().Seq); p.Rewind > 0 {
			text := t.Text()
			p.Rewound = append(p.Rewound, strings.Clone(strings.ToValidUTF8(text[:min(len(text), longest)], "")))
			p.Rewound = p.Rewound[max(len(p.Rewound)-p.Rewind, 0):]
		}
	}
	for b := range t.AllBlocks() {
		if class := classOf(b); class != 0 {
			isDamaged := b.IsMedium() && mw.Damaged(t.Transcript().Context(), b, p.MaxPixels)
			p.blocks = append(p.blocks, block{b.Place(), class, b.Size(), isDamaged, b.Kind() == chain.Compaction})
		}
	}
	return nil
}

// End implements [chain.Stage].
func (*Session) End() error { return nil }

// IsPrompt reports whether the user typed a turn of a session.
func IsPrompt(t *chain.Turn) bool { return t.Role() == chain.User && !t.Facts().Synthetic }

// Overflows reports whether a history that was made of this session's is known to be longer than the model's context.
// That history has been streamed into other, which may be p itself.
func (p *Session) Overflows(other *Session) bool {
	used, limit := p.size()
	return limit > 0 && float64(other.tokens)*float64(used) > float64(limit)*float64(p.tokens)
}

// size returns the history's length and the model's limit in the provider's tokens. The limit is zero if it is unknown.
func (p *Session) size() (used, limit int) {
	if e := p.Error; e != nil && e.Kind == api.Tokens && e.Limit > 0 {
		return e.Used, e.Limit
	}
	return cmp.Or(p.Used, p.tokens), p.Window
}

// rewoundFrom returns the index of the first message that rewinding drops.
func (p *Session) rewoundFrom() int {
	if p.Rewind <= 0 || p.Rewind > len(p.prompts) {
		return math.MaxInt
	}
	return p.prompts[len(p.prompts)-p.Rewind]
}

// Rewinding returns the rule that drops the last turns.
func (p *Session) Rewinding() chain.Rule {
	return chain.Rule{Name: "rewind", Middleware: chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		if t.Facts().Seq >= p.rewoundFrom() {
			t.Transcript().CountCut(t.Size())
			t.Drop("the turn is among the last; drop it")
		}
	})}
}

// Plan returns the steps that the stored error calls for, together with the steps named in asked.
func (p *Session) Plan(asked []string) ([]Use, error) {
	if p.Rewind > 0 && p.Rewind >= len(p.prompts) {
		return nil, fmt.Errorf("rewinding %d would leave nothing: the number of the user's turns is %d",
			p.Rewind, len(p.prompts))
	}
	// A damaged attachment in a message that the provider has answered is left alone, unless the session
	// has since been refused.
	undecodable := p.stepOn("no-bad-media", func(b block) bool {
		return b.isDamaged && (p.Error != nil || int(b.Message) >= p.Answered)
	})
	uses := []Use{undecodable}
	allowed := p.Steps.Names(func(s *Step) bool { return s.Cost < Setting && (!s.NeedsError || s.Takes != 0) })
	for _, name := range asked {
		if !slices.Contains(allowed, name) {
			return nil, fmt.Errorf("there is no step %q for a stored session; the steps are %s",
				name, strings.Join(allowed, ", "))
		}
		uses = append(uses, p.step(name))
	}
	switch e := p.Error; {
	case p.Fit && (e == nil && p.Rewind == 0 || e != nil && e.Kind != api.MessageCount):
		uses = append(uses, p.step("cut"))
	case p.Fit && e != nil:
		uses = append(uses, Use{Name: "fewer-messages", Limit: lowerLimit(p.messages, 0, e.Limit*19/20)})
	}
	// Rewinding may already drop the bad attachment, and then no other attachment should be blamed in its
	// place.
	if e := p.Error; e != nil && !IsTooLong(e) && (p.Rewind == 0 || e.Kind != api.BadAttachment) {
		uses = append(uses, p.calledFor(undecodable)...)
	}
	return uses, nil
}

// IsTooLong reports whether an error says that the history has too many tokens or messages. e may be nil.
func IsTooLong(e *api.Error) bool {
	return e != nil && (e.Kind == api.Tokens || e.Kind == api.MessageCount)
}

// minimalRules gives, for some kinds of error, the rule of minimal mode that mends such a fault. If that
// rule finds something to change, no step is needed.
var minimalRules = map[api.Kind]string{
	api.CallID: "call-ids", api.Pairing: "pair-tool-calls", api.EmptyContent: "blank-text",
}

// calledFor returns the steps that answer the stored error. undecodable is the step that removes the
// attachments that cannot be decoded.
func (p *Session) calledFor(undecodable Use) []Use {
	e := p.Error
	if rule := minimalRules[e.Kind]; rule != "" && p.Changes(Use{Name: rule}) {
		return nil
	}
	count, size := 0, 0 // of the attachments that the error may be about
	for _, b := range p.blocks {
		if p.isMentioned(b.class) {
			count, size = count+1, size+b.size
		}
	}
	var candidates []Use
	switch e.Kind {
	case api.BadAttachment: // if all of them decode, the bad one probably came after the last reply
		candidates = append(candidates, undecodable, p.stepOn("no-bad-media", func(b block) bool {
			return p.isMentioned(b.class) && int(b.Message) >= p.Answered
		}))
	case api.NoMedia:
		name := "no-images"
		if e.Files && !e.Images {
			name = "no-documents"
		}
		candidates = append(candidates, p.stepOn(name, func(b block) bool { return p.isMentioned(b.class) }))
	case api.ImageSide:
		candidates = append(candidates, Use{Name: "smaller-images", In: "pixels", Limit: cmp.Or(e.Limit, 1024)})
	case api.AttachmentBytes:
		candidates = append(candidates, Use{Name: "smaller-images", In: "bytes", Limit: e.Limit})
	case api.MediaCount:
		use := fewerMedia(e)
		use.Limit = lowerLimit(count, e.Used, e.Limit)
		candidates = append(candidates, use)
	case api.Bytes:
		candidates = append(candidates, Use{Name: "fewer-bytes", Limit: lowerLimit(size, 0, e.Limit/10*9)})
	case api.LongValue:
		for _, in := range []string{"call", "result", "user"} {
			candidates = append(candidates, Use{Name: "shorter-values", In: in, Limit: cmp.Or(e.Limit, 100_000)})
		}
		return candidates
	}
	for _, step := range p.Steps {
		if slices.Contains(step.Helps, e.Kind) && !step.RequestsOnly && (step.Cost != Media || p.isMentioned(step.Takes)) {
			candidates = append(candidates, p.step(step.Name))
		}
	}
	if i := slices.IndexFunc(candidates, p.Changes); i >= 0 {
		return candidates[i : i+1]
	} else if p.Rewind > 0 {
		return nil
	}
	// No step for this error changes anything, so take all the steps that keep the conversation's text. A
	// compaction's summary stays even if it is encrypted, since it is the only record of the turns it
	// replaced.
	knownBlocks := p.stepOn("known-blocks", func(b block) bool { return b.class == Unknown && !b.isSummary })
	uses := []Use{p.step("no-reasoning"), knownBlocks}
	for _, name := range p.Steps.costing(Nothing) {
		uses = append(uses, p.step(name))
	}
	return uses
}

// Next returns the cheapest step that would change more than the plan does, or "".
func (p *Session) Next(plan []Use) string {
	if IsTooLong(p.Error) {
		return "cut"
	}
	names := []string{"no-reasoning", "known-blocks"}
	// An attachment is not given up for an error that names another fault.
	if e := p.Error; e == nil || e.Kind == api.Unknown || e.Images || e.Files || e.Kind == api.Bytes {
		names = append(names, "no-latest-image", "no-older-images", "no-documents")
	}
	names = append(names, "no-summary", "tools-as-text")
	if p.Error != nil && p.Error.Kind == api.Unknown {
		names = append(names, "cut")
	}
	for _, name := range names {
		use := p.step(name)
		isPlanned := slices.ContainsFunc(plan, func(u Use) bool {
			if u.Covers == nil {
				return u.Name == name
			}
			isMissed := func(b block) bool { return use.Covers(b.Place) && !u.Covers(b.Place) }
			return use.Covers != nil && !slices.ContainsFunc(p.blocks, isMissed)
		})
		if !isPlanned && p.Changes(use) {
			return name
		}
	}
	return ""
}

// isMentioned reports whether class is a class of attachments that the stored error may be about.
func (p *Session) isMentioned(class Class) bool {
	return class != 0 && class != Signed && class != Unknown && class != Summaries && mayBeAbout(p.Error, class)
}

// step returns the named step, applied to every block of its class.
func (p *Session) step(name string) Use {
	var latest chain.Place
	for _, b := range p.blocks {
		if b.class == Images && int(b.Message) < p.rewoundFrom() {
			latest = b.Place
		}
	}
	switch class := p.Steps.Named(name).Takes; {
	case name == "cut":
		return Use{Name: name, Limit: p.tokenLimit()}
	case class == LatestImage, class == OlderImages:
		return p.stepOn(name, func(b block) bool {
			return b.class == Images && (b.Place == latest) == (class == LatestImage)
		})
	case class != 0:
		return p.stepOn(name, func(b block) bool { return b.class == class })
	}
	return Use{Name: name}
}

// stepOn returns the named step, applied only to the blocks that match.
func (p *Session) stepOn(name string, match func(block) bool) Use {
	covered := make(map[chain.Place]bool)
	for _, b := range p.blocks {
		covered[b.Place] = match(b)
	}
	return Use{Name: name, Covers: func(at chain.Place) bool { return covered[at] }}
}

// tokenLimit returns the number of tokens to cut the session to. It leaves room for the agent's system
// prompt and tools, which the provider counts but the session does not store.
func (p *Session) tokenLimit() int {
	used, limit := p.size()
	if limit == 0 || used > 0 && used < limit/10*8 || !IsTooLong(p.Error) && !p.Overflows(p) {
		return lowerLimit(p.tokens, 0, 0)
	}
	limit = limit / 10 * 8 // leave a fifth of the window for the next turns
	if rest := p.tokens - (used - limit); used > limit && rest > limit/10 {
		return min(rest, lowerLimit(p.tokens, used, limit))
	}
	return lowerLimit(p.tokens, used, limit)
}

// lowerLimit returns a limit below ours, which is turnwash's own count. That is the provider's limit,
// converted by scaled, or a little over half of ours if the provider's limit is missing or would cut
// nothing.
func lowerLimit(ours, used, limit int) int {
	if limit = scaled(ours, used, limit); limit <= 0 || limit >= ours {
		limit = ours / 16 * 9
	}
	return max(limit, 1)
}
