// Package driver is how a codec presents its format to package chain, as
// database/sql/driver is for database/sql. Rules have no use for it.
//
// A codec calls [Open], decodes turns with [StartTurn] and [AddBlock], passes them
// to the stage that [chain.Chain.Then] returns, writes the turns that reach its sink,
// and calls [Close].
//
// Besides the methods of [Codec] and those that [Source] names, a codec may have these:
//
//	// SystemPrompt is [chain.Transcript.SystemPrompt]. It is called at most once.
//	SystemPrompt() *chain.Turn
//	// ToolName returns the name in the call that a result answers.
//	ToolName(result *chain.Turn) chain.Value
//	// Merge copies the members of from's message that are not blocks to into's
//	// message, and reports whether any was lost.
//	Merge(into, from *chain.Turn) (lost bool)
//
// For [chain.EachText], a codec needs both of these:
//
//	// TextEditor is called before the first turn. The function that it returns edits
//	// all text of a block. With kind zero, it edits the text of a turn outside its
//	// blocks, or of the transcript outside its turns. It reports as unsigned that the
//	// edit invalidated a signature.
//	TextEditor() func(o *Origin, kind chain.Kind, edit func(string) string) (changed, unsigned bool, err error)
//	// Unlink removes a block's reference to earlier reasoning that has been dropped.
//	Unlink(b *chain.Block, reason string)
//
// These implement the methods of [chain.Turn] and [chain.Transcript] with the same
// names. They are used only if the codec has all four:
//
//	HasUnknown(*chain.Turn) bool
//	Resumed(*chain.Turn) bool
//	Overhead() (outside, framing int)
//	MayAnswer(result *chain.Turn, call *chain.Block) bool
package driver

import (
	"context"

	"github.com/turnwash/turnwash/chain"
)

type (
	// A Node identifies a JSON value in a [Document]. Zero means no value.
	Node = chain.Node
	// A Document is parsed JSON that can be edited in place.
	Document = chain.Document
	// A Layout says where one shape of turn or block keeps its fields.
	Layout = chain.Layout
	// An Origin ties a turn or block to the JSON behind it.
	Origin = chain.Origin
	// A Codec does the parts of a run that depend on the wire format.
	Codec = chain.Codec
	// A Source describes a transcript to [Open].
	Source = chain.Source
)

// Open starts a run over a source.
func Open(ctx context.Context, source Source) *chain.Transcript { return chain.Open(ctx, source) }

// Close ends a run. Nothing taken from it may be used afterwards. A second call
// does nothing.
func Close(tr *chain.Transcript) { tr.Close() }

// StartTurn starts a turn of the input, whose origin the codec then fills in. It
// may recycle every turn that has left the chain.
func StartTurn(tr *chain.Transcript, facts chain.Facts) *chain.Turn { return tr.DecodeTurn(facts) }

// AddBlock adds a block of the input to the end of t, and returns its origin. The codec must set
// every field of the origin, which may hold old values.
func AddBlock(t *chain.Turn, kind chain.Kind) *Origin { return t.DecodeBlock(kind) }

// MarkBeforeResult sets [chain.Facts.BeforeResult], which a codec finds out only after it has
// started t.
func MarkBeforeResult(t *chain.Turn) { t.DecodeBeforeResult() }

// TurnOrigin returns the JSON behind t.
func TurnOrigin(t *chain.Turn) *Origin { return t.Origin() }

// BlockOrigin returns the JSON behind b.
func BlockOrigin(b *chain.Block) *Origin { return b.Origin() }

// Reshaped reports whether t is new, or its role or list of blocks has changed.
func Reshaped(t *chain.Turn) bool { return t.Reshaped() }

// Regrouped reports whether a rule joined t to a message, or took it out of one.
func Regrouped(t *chain.Turn) bool { return t.Regrouped() }
