// Package driver is how a codec presents its format to package chain, as
// database/sql/driver is for database/sql. Rules have no use for it.
//
// A codec calls [Open], decodes turns with [StartTurn] and [AddBlock], serves them
// to the stage that [chain.Chain.Then] returns, writes what reaches its sink, and
// calls [Close].
//
// Besides the methods of [Codec], and those that [Source] names, it may have:
//
//	// SystemPrompt is [chain.Transcript.SystemPrompt]. It is called at most once.
//	SystemPrompt() *chain.Turn
//	// ToolName returns the name in the call that a result answers.
//	ToolName(result *chain.Turn) chain.Value
//	// Merge carries over what from has besides its blocks, and reports whether
//	// any of that is lost.
//	Merge(into, from *chain.Turn) (lost bool)
//	// These two come together, and serve [chain.EachText]. TextEditor is called before the
//	// first turn. Its result edits all text of a block, or with kind zero what a turn or
//	// the transcript has besides, and reports whether that voided a signature.
//	TextEditor() func(o *Origin, kind chain.Kind, edit func(string) string) (changed, unsigned bool, err error)
//	// Unlink removes what ties a block to reasoning before it that has been dropped.
//	Unlink(b *chain.Block, reason string)
//	// These four come together. They are methods of [chain.Turn] and [chain.Transcript].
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
	// A Node names a value in a [Document]. Zero names none.
	Node = chain.Node
	// A Document is parsed JSON that can be edited in place.
	Document = chain.Document
	// A Layout says where one shape of turn or block keeps its fields.
	Layout = chain.Layout
	// An Origin ties a turn or block to the JSON behind it.
	Origin = chain.Origin
	// A Codec does for a run what depends on the format.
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

// AddBlock adds a block of the input to the end of t, and returns its origin for
// the codec to fill in whole.
func AddBlock(t *chain.Turn, kind chain.Kind) *Origin { return t.DecodeBlock(kind) }

// MarkBeforeResult sets [chain.Facts.BeforeResult], which a codec learns late.
func MarkBeforeResult(t *chain.Turn) { t.DecodeBeforeResult() }

// TurnOrigin returns the JSON behind t.
func TurnOrigin(t *chain.Turn) *Origin { return t.Origin() }

// BlockOrigin returns the JSON behind b.
func BlockOrigin(b *chain.Block) *Origin { return b.Origin() }

// Reshaped reports whether t is new, or its role or list of blocks has changed.
func Reshaped(t *chain.Turn) bool { return t.Reshaped() }

// Regrouped reports whether a rule joined t to a message, or took it out of one.
func Regrouped(t *chain.Turn) bool { return t.Regrouped() }
