package chain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/turnwash/turnwash/internal/driver"
)

// An Object gives a rule access to raw JSON that turns and blocks do not model. Turns, blocks and
// the transcript have the same methods for their own JSON.
//
// A path is member names joined by dots, such as "thinking.type". A step may list alternative
// spellings, as in "inlineData|inline_data.data": reading takes the first spelling that has a
// value, and writing changes all that are present. Do not use paths to edit the history or a list
// of blocks, because the codec rewrites those lists from the turns.
type Object struct {
	owner *element
	node  driver.Node
}

// Member returns the value at path, or nil. The empty path is o itself.
func (o Object) Member(path string) Value {
	doc := o.owner.Origin.Doc
	if n := doc.Find(o.node, path); n != 0 {
		return doc.JSON(n)
	}
	return nil
}

// SetMember puts v, which must be valid JSON, at path. It creates the objects
// on the way that are missing.
func (o Object) SetMember(path string, v Value, reason string) {
	if path == "" && o.node == o.owner.Origin.Node && o.owner.isWhole() {
		o.owner.tr.fail("replaced a whole turn or request; set its members instead")
		return
	}
	if v, ok := o.owner.tr.checked(v); ok && o.owner.Origin.Doc.Set(o.node, path, v) {
		o.owner.relocate()
		o.owner.record(Rewritten, reason)
	}
}

// DeleteMember removes the member at path, if there is one.
func (o Object) DeleteMember(path, reason string) { o.SetMember(path, nil, reason) }

// Elements iterates over the array at path.
func (o Object) Elements(path string) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		doc := o.owner.Origin.Doc
		array := doc.Find(o.node, path)
		for n := doc.Next(array, 0); n != 0; n = doc.Next(array, n) {
			if !yield(Object{o.owner, n}) {
				return
			}
		}
	}
}

// At returns the value at path as an Object. If there is none, its members are nil and cannot be set.
func (o Object) At(path string) Object { return Object{o.owner, o.owner.Origin.Doc.Find(o.node, path)} }

// Has reports whether o has a member with one of these names, which are not paths. It is faster than Member.
func (o Object) Has(names ...string) bool {
	for _, name := range names {
		if o.owner.Origin.Doc.Get(o.node, name) != 0 {
			return true
		}
	}
	return false
}

// Members iterates over the names and values of o's members, in their order. It reaches the names that a path
// cannot express.
func (o Object) Members() iter.Seq2[string, Object] {
	return func(yield func(string, Object) bool) {
		for name, n := range o.owner.Origin.Doc.Members(o.node) {
			if !yield(string(name), Object{o.owner, n}) {
				return
			}
		}
	}
}

// element is what turns, blocks and the transcript have in common.
type element struct {
	Origin driver.Origin // for codecs; see driver.go
	place  Place
	tr     *Transcript
	turn   *Turn // the turn that an edit touches, if any
	kind   Kind  // of a block; zero for anything else, and once it is dropped
}

// Object returns the JSON behind the receiver.
func (e *element) Object() Object { return Object{e, e.Origin.Node} }

// Place returns where the receiver stood in the input.
func (e *element) Place() Place { return e.place }

// Member is [Object.Member].
func (e *element) Member(path string) Value { return e.Object().Member(path) }

// SetMember is [Object.SetMember].
func (e *element) SetMember(path string, v Value, reason string) {
	e.Object().SetMember(path, v, reason)
}

// DeleteMember is [Object.DeleteMember].
func (e *element) DeleteMember(path, reason string) { e.Object().DeleteMember(path, reason) }

func (e *element) field(f Field) Value {
	if n := e.Origin.Fields[f]; n != 0 {
		return e.Origin.Doc.JSON(n)
	}
	return nil
}

// store sets a field without reporting it, and says whether that was a change.
func (e *element) store(f Field, v Value) bool {
	o := &e.Origin
	path := o.Layout.Paths[f]
	if o.Fields[f] != 0 && v != nil && path != "" && !strings.Contains(path, "|") && o.Doc.Replace(o.Fields[f], v) {
		return true
	}
	if path == "" && (f != FieldText || !o.Layout.Is(driver.Bare)) || !o.Doc.Set(o.Node, path, v) {
		return false
	}
	if v == nil || o.Fields[f] == 0 {
		o.Fields[f] = o.Doc.Find(o.Node, path)
	}
	return true
}

func (e *element) setField(f Field, v Value, reason string) {
	about := e.subject()
	if v, ok := e.tr.checked(v); ok && e.store(f, v) {
		e.recordAbout(about, Rewritten, reason)
	}
}

// checked returns v without the space around it, or fails the run if v is
// neither nil nor JSON.
func (tr *Transcript) checked(v Value) (_ Value, ok bool) {
	if tr.err != nil {
		return nil, false
	}
	if v == nil || v.isPlainString() {
		return v, true
	}
	if !json.Valid(v) {
		// The error wraps a json.SyntaxError. That makes the codec check whether the malformed
		// bytes came from the input, in which case the rule is not to blame.
		cause := json.Unmarshal(v, new(json.RawMessage))
		tr.Fail(fmt.Errorf("it wrote a value that is not JSON (%w); chain.Quote makes one of a string", cause))
		return nil, false
	}
	return bytes.TrimSpace(v), true
}

// isWhole reports whether e is a turn or the transcript, and not a block.
func (e *element) isWhole() bool { return e.turn == nil || e == &e.turn.element }

// relocate finds the fields again after an edit that may have moved them.
func (e *element) relocate() {
	o := &e.Origin
	for f, path := range &o.Layout.Paths {
		if path != "" {
			o.Fields[f] = o.Doc.Find(o.Node, path)
		}
	}
	if o.Layout.Is(driver.Bare) {
		o.Fields[FieldText] = o.Node
	}
}

// record reports a change to e, and marks its turn as edited.
func (e *element) record(action Action, reason string) { e.recordAbout(e.subject(), action, reason) }

// recordAbout is record for an edit that may have changed the call's id. The caller gets about
// before it makes the edit.
func (e *element) recordAbout(about subject, action Action, reason string) {
	if e.turn != nil {
		e.turn.edited = true
	}
	e.tr.record(about, action, e.place, reason)
}
