package chain

// EachText returns middleware that replaces each piece of text, in turns with one of the roles, by
// what edit returns for it. With the role [System] it also edits the system prompt and other text
// outside the turns, such as a prompt's variables. Text that edit returns unchanged keeps its exact
// bytes.
//
// Every string is text unless it is known to be a type, an id, a signature or a media
// payload. Text thus includes reasoning, links, file names, unknown blocks and members, documents
// of plain text, and the names of members in arguments and JSON results. The name of a tool that
// the request declares counts as an id. Where text contains JSON with escapes, edit is called on
// the decoded strings and again on the whole text, so it must always give the same output for the
// same input.
//
// An edit would invalidate a block's signature. So signed reasoning that would change is dropped,
// as is a signed block of an unknown type. Other signed blocks, such as calls, are edited and lose
// their signature.
func EachText(roles Role, edit func(t *Turn, text string) string, reason string) Middleware {
	return func(next Stage) Stage {
		e := &eachText{roles: roles, edit: edit, reason: reason}
		return visitor{roles: roles, once: e.start, visit: e.visit}.wrap(next)
	}
}

// eachText is one run of [EachText].
type eachText struct {
	roles  Role
	edit   func(*Turn, string) string
	reason string
	editor textEditor
}

// start gets the codec's editor, and edits the text outside the history.
func (e *eachText) start(tr *Transcript) {
	var prompt *Turn
	if e.roles&System != 0 {
		prompt = tr.SystemPrompt() // before TextEditor, which must know the prompt's blocks
	}
	e.editor = tr.codec.TextEditor()
	if prompt == nil {
		return
	}
	if prompt.isOutsideHistory() {
		for b := range prompt.Blocks() {
			e.block(prompt, b)
		}
	}
	e.rest(prompt, &tr.element)
}

// visit edits all text of t. If that drops reasoning, the blocks that followed the reasoning lose
// their references to it.
func (e *eachText) visit(t *Turn) {
	var dropped, unlinked bool
	for b := range t.Blocks() {
		isReasoning := b.kind == Thinking
		if unlinked && !isReasoning {
			t.tr.codec.Unlink(b, "the item's reasoning is not sent; delete its id")
		}
		gone := e.block(t, b)
		if dropped = dropped || gone; isReasoning {
			unlinked = gone
		}
	}
	e.rest(t, &t.element)
	if dropped && t.Role() == Assistant && t.Empty() { // the built-in rules fill empty turns of other roles
		t.Drop("only signed content was there; drop the turn")
	}
}

// block edits b, which is in t or nested in one of t's blocks. It reports whether it dropped b.
func (e *eachText) block(t *Turn, b *Block) (dropped bool) {
	if inner := b.inner; inner != nil {
		for nested := range inner.Blocks() {
			e.block(t, nested)
		}
	}
	signed := !b.Signature().Blank()
	changed, unsigned := e.apply(t, &b.element, b.kind)
	switch {
	case !changed:
	case !signed && !unsigned:
		b.record(Rewritten, e.reason)
	case b.kind == Compaction && !b.Text().Blank():
		b.ReplaceWithText(b.Text().String(), e.reason)
	case b.kind&(Thinking|Compaction) != 0, b.kind == OtherKind && !b.Holds(FieldSignature):
		b.Drop(e.reason)
		return true
	default:
		b.record(Rewritten, e.reason)
		b.store(FieldSignature, nil)
		b.record(Rewritten, "the signature is for what the block said before; delete it")
	}
	return false
}

// rest edits the text of a turn outside its blocks, or of a transcript outside its turns.
func (e *eachText) rest(t *Turn, of *element) {
	if changed, _ := e.apply(t, of, 0); changed {
		of.record(Rewritten, e.reason)
	}
}

// apply runs the codec's editor on a block, a turn or the transcript. An error fails the run.
func (e *eachText) apply(t *Turn, to *element, kind Kind) (changed, unsigned bool) {
	changed, unsigned, err := e.editor(&to.Origin, kind, func(text string) string { return e.edit(t, text) })
	t.tr.abort(err)
	if changed {
		to.relocate()
	}
	return changed, unsigned
}
