// Package recovery mends a refused request by experiment. It proposes simpler forms of the
// history until the provider accepts one, and remembers that form for the conversation as a
// lesson. It also chooses steps for a stored session, where nothing can be tried.
//
// The steps themselves are defined in package provider, in steps.go.
package recovery

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/responses"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// A Step is one way to simplify a history. Unlike a rule of the preset, it runs only after a
// provider has refused the conversation, or when the caller asks for it.
type Step struct {
	Name string
	Cost Cost
	// Helps lists the kinds of error that move the step to the front of a search.
	Helps []api.Kind
	// Takes is the class of blocks that the step removes or replaces. It is zero for a step
	// that works on the whole conversation.
	Takes Class
	// RequestsOnly is set if the step changes only how a request is written, and so does
	// nothing to a stored session.
	RequestsOnly bool
	// NeedsError is set if the step cannot run without a limit, a name or a block that an
	// error supplies.
	NeedsError bool
	// Before names the rule of the preset that the step runs ahead of. If it is empty the step
	// runs before every rule, so that the caller's own rules see the text that the step writes.
	Before string
	// Rules returns the middleware that carries out the step.
	Rules func(Use) []chain.Middleware
}

// A Cost says what a step takes away from the conversation. A search tries cheap steps first.
type Cost uint8

// The costs, the lowest first.
const (
	Nothing     Cost = iota
	Shape            // the division into messages, or their roles
	HiddenState      // reasoning, and blocks that only the server understands
	Media            // images and documents
	ToolUse          // calls and results become plain text
	Words            // part of what was said
	// OnlyIfNamed marks the steps that need a limit or a name from the error, or that add made-up content.
	OnlyIfNamed
)

// Steps is a table of steps.
type Steps []Step

// Named returns the step with this name. For an unknown name, such as that of a caller's remedy,
// it returns an empty step that costs OnlyIfNamed.
func (steps Steps) Named(name string) *Step {
	if i := slices.IndexFunc(steps, func(s Step) bool { return s.Name == name }); i >= 0 {
		return &steps[i]
	}
	return &Step{Cost: OnlyIfNamed}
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

// costing returns the names of the steps that have one of these costs, grouped in the order given.
func (steps Steps) costing(costs ...Cost) (names []string) {
	for _, cost := range costs {
		names = append(names, steps.Names(func(s *Step) bool { return s.Cost == cost })...)
	}
	return names
}

// A Use names a step and gives its parameters. It is stored in the file of lessons.
type Use struct {
	Name string `json:"name"`
	// Limit is the size or count to stay within, for a step that cuts or shrinks.
	Limit int `json:"limit,omitempty"`
	// Member is the path that the step no-member deletes.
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
	LatestImage
	OlderImages
)

// classOf returns the class of a block, or zero if no step takes it.
func classOf(b *chain.Block) Class {
	switch kind := b.Kind(); {
	case isCachePoint(b):
	case kind == chain.Image:
		return Images
	case b.IsMedium():
		return Documents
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
	return cmp.Or(o.Member("type").String(), append(o.Names(""), "")[0])
}
