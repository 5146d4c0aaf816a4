package session

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/prose"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
)

// vocabulary tells [chain.EachText] which strings of a session's message are not text.
var vocabulary = &prose.Vocabulary{
	Classes: map[string]prose.Class{
		"toolCall.id": prose.CallID, "toolCallId": prose.CallID, "toolUseId": prose.CallID,
		"toolCall.name": prose.Label, "toolName": prose.Label, "customType": prose.Label, "responseId": prose.Label,
		"api": prose.Label, "provider": prose.Label, "model": prose.Label, "stopReason": prose.Label,
		"thinkingSignature": prose.Signature, "textSignature": prose.Signature, "details": prose.Data,
	},
	Choices: map[string]string{
		"role": "system user assistant toolResult custom bashExecution compactionSummary branchSummary",
	},
}

// TextEditor returns the editor that [chain.EachText] uses.
func (*decoder) TextEditor() wire.EditFunc {
	walker := prose.Walker{
		Vocabulary: vocabulary, Skip: make(map[driver.Node]bool), Declared: func(string) bool { return false },
	}
	return func(o *driver.Origin, kind chain.Kind, edit func(string) string) (changed, unsigned bool, err error) {
		holder, _ := o.Doc.(*store.Document)
		walker.Doc = &holder.Doc
		if clear(walker.Skip); kind == 0 {
			walker.Skip[holder.Get(o.Node, "content")] = true // its blocks are edited one by one
		}
		effect := walker.Walk(o.Node, prose.Plain, edit)
		return effect != prose.Unchanged, effect == prose.Unsigned, walker.Err
	}
}
