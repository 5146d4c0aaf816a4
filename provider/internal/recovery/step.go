// Package recovery mends a refused request by experiment. It proposes simpler forms of the history until
// the provider accepts one. That leaves a suspicion, which changes no request. Only when the same steps cure
// the conversation on a later turn do they become a lesson, and are applied from the start.
//
// It also chooses steps for a stored session, where nothing can be tried. The steps themselves are rows of
// the table in package provider.
package recovery

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
	"github.com/turnwash/turnwash/mw/responses"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// A Step is one way to simplify a history. Unlike a rule of the preset, it runs only after a
// provider has refused the conversation, or when the caller asks for it. Most fields tell a search when to try it.
type Step struct {
	Name string
	// RequestsOnly is set if the step changes only how a request is written, and so does
	// nothing to a stored session.
	RequestsOnly bool

	Cost Cost
	// Helps lists the kinds of error that move the step to the front of a search.
	Helps []api.Kind
	// Takes is the class of blocks that the step removes or replaces. It is zero for a step
	// that works on the whole conversation.
	Takes Class
	// NeedsError is set if the step cannot run without a limit, a name or a block that a search supplies.
	NeedsError bool
	// Alone is set if the step is not tried together with the others of its cost.
	Alone bool
	// Spares is set if the step has a milder form; see [Sparing].
	Spares bool
}

// Sparing is the [Use.In] that asks for the form of a step that keeps cache markers and roles.
const Sparing = "sparing"

// A Cost says what a step takes away from the conversation. A search tries cheap steps first.
type Cost uint8

// The costs, the lowest first. Up to Shape, a step keeps every word, attachment and role.
const (
	Nothing     Cost = iota
	Shape            // the division into messages and blocks
	HiddenState      // signatures and encrypted reasoning
	SystemRole       // system messages become the user's
	Summary          // an encrypted summary of earlier turns
	Media            // images and documents
	ToolUse          // calls and results become plain text
	Setting          // the limit on the answer, or part of a tool's schema
	LongValue        // the middle of one value that is over a limit
	Words            // the oldest parts of what was said
)

// Steps is a table of steps.
type Steps []Step

// Named returns the step with this name. For an unknown name, such as that of a caller's remedy,
// it returns an empty step.
func (steps Steps) Named(name string) *Step {
	if i := slices.IndexFunc(steps, func(s Step) bool { return s.Name == name }); i >= 0 {
		return &steps[i]
	}
	return new(Step)
}

// Names returns the names of the steps that match, in the table's order.
func (steps Steps) Names(match func(*Step) bool) (names []string) {
	for i := range steps {
		if match(&steps[i]) {
			names = append(names, steps[i].Name)
		}
	}
	return names
}

// costing returns the names of the steps that can be guessed together and have one of these costs, in that order.
func (steps Steps) costing(costs ...Cost) (names []string) {
	for _, cost := range costs {
		names = append(names, steps.Names(func(s *Step) bool {
			return s.Cost == cost && !s.Alone && (!s.NeedsError || s.Takes != 0)
		})...)
	}
	return names
}

// A Use names a step and gives its parameters. It is stored in the file of lessons.
type Use struct {
	Name string `json:"name"`
	// Remedy is zero for a built-in step. For a remedy of the caller it is the remedy's index plus one.
	Remedy int `json:"remedy,omitempty"`
	// Limit is the size or count to stay within, for a step that cuts or shrinks.
	Limit int `json:"limit,omitempty"`
	// Member is what the error names: the path of a member, a keyword of a schema, or the id of a call.
	Member string `json:"member,omitempty"`
	// In says what Limit or Member applies to, such as "pixels", "result" or a type of block.
	In string `json:"in,omitempty"`
	// Covers selects the blocks and turns that the step takes. Nil means all of the step's class.
	Covers func(chain.Place) bool `json:"-"`
}

// CoversPlace reports whether the step may change what stands at a place.
func (u Use) CoversPlace(at chain.Place) bool { return u.Covers == nil || u.Covers(at) }

// BlockFilter returns the test for the blocks that a step of the given class takes.
func (u Use) BlockFilter(class Class) func(*chain.Block) bool {
	return func(b *chain.Block) bool { return u.CoversPlace(b.Place()) && (u.Covers != nil || classOf(b) == class) }
}

// CoversUnknownTurn reports whether a step of the class [Unknown] takes a whole turn.
func (u Use) CoversUnknownTurn(t *chain.Turn) bool {
	return u.CoversPlace(t.Place()) && (u.Covers != nil || isUnknownTurn(t))
}

// MembersToDelete returns u.Member if o is of the type u.In, and else nothing.
func (u Use) MembersToDelete(o chain.Object, isMessage bool) []string {
	if typeOf(o, isMessage) != u.In {
		return nil
	}
	return []string{u.Member}
}

// MediaKind returns the kinds of block that the step fewer-media counts.
func (u Use) MediaKind() chain.Kind {
	return map[string]chain.Kind{"images": chain.Image, "documents": chain.File, "": chain.Image | chain.File}[u.In]
}

// fewerMedia returns the step fewer-media, without a limit, for the attachments that an error mentions.
func fewerMedia(e *api.Error) Use {
	switch {
	case e.Images == e.Files:
		return Use{Name: "fewer-media"}
	case e.Images:
		return Use{Name: "fewer-media", In: "images"}
	}
	return Use{Name: "fewer-media", In: "documents"}
}

// mayBeAbout reports whether an error may concern a class of attachments. An error that mentions both
// images and files, or neither, may concern any.
func mayBeAbout(e *api.Error, class Class) bool {
	return e.Images == e.Files || e.Files == (class == Documents)
}

// ContainersPlace is a made-up place for the server-side containers that a request names. They
// stand outside the history, so they have no real place.
var ContainersPlace = chain.Place{Offset: -1}

// A Class is a sort of block that a step can take out of a history.
type Class uint8

// The classes. LatestImage and OlderImages are subsets of Images.
const (
	Images    Class = iota + 1
	Documents       // includes sound and video
	Signed          // reasoning, and anything else with a signature or id that only the server can check
	Unknown         // blocks of the server's own tools, or of a type that turnwash does not know
	Summaries       // encrypted summaries of earlier turns
	LatestImage
	OlderImages
)

// classOf returns the class of a block, or zero if no step takes it.
func classOf(b *chain.Block) Class {
	switch kind := b.Kind(); {
	case isCachePoint(b):
	case kind == chain.Image:
		return Images
	case b.IsMedium(), kind&(chain.OtherKind|chain.ServerResult) != 0 && isAttachment(b):
		return Documents
	case kind == chain.Compaction && b.Text().Blank():
		return Summaries
	case kind == chain.Thinking, !b.Signature().Blank(), kind == chain.OtherKind && responses.IsReference(b):
		return Signed
	case kind&(chain.Text|chain.Call|chain.Data) == 0,
		kind == chain.Call && !b.Holds(chain.FieldArguments),
		!b.Member("citations").Empty():
		return Unknown
	case kind == chain.Call && b.Member("call_id") == nil && bytes.Equal(b.Message().Member("id"), b.ID()):
		// This id pairs the call with its result, and refers to nothing on the server.
	case b.Turn().Role() == chain.Assistant && b.Message().Member("id").Exists():
		return Signed
	}
	return 0
}

// isAttachment reports whether a block of an unknown type seems to be or hold an attachment, which text
// could not stand for.
func isAttachment(b *chain.Block) bool {
	const attachment lazyregexp.Regexp = `(?i)image|audio|video|document|upload|media|inline_?data|` +
		`file(_?(url|id|data|ref))?$`
	return b.Inner() != nil || attachment.MatchString(typeOf(b.Object(), false)) ||
		bytes.Contains(b.Member(""), []byte(`"base64"`))
}

// isUnknownTurn reports whether a whole turn is of the class [Unknown].
func isUnknownTurn(t *chain.Turn) bool {
	return t.Role() == chain.OtherRole || t.Role() == chain.Result && t.Facts().Standalone
}

// typeOf returns "message" for a message, and else the type of the block or item. For a block without
// a type, such as Gemini's {"inlineData":{}}, it returns the name of the first member.
func typeOf(o chain.Object, isMessage bool) string {
	if isMessage && o.Member("role").Exists() {
		return "message"
	}
	for first := range o.Members() {
		return cmp.Or(o.Member("type").String(), first)
	}
	return ""
}
