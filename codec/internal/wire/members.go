package wire

import (
	"bytes"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/driver"
)

// ownMessage returns the message whose extra members belong to t. It is zero for a result, and for
// an assistant turn that is a run of items.
func (r *Request) ownMessage(t *chain.Turn) driver.Node {
	n := t.Origin.Node
	if t.Role() == chain.Result || r.Kind(n) != '{' || t.Role() == chain.Assistant && r.format.ItemReplies {
		return 0
	}
	return n
}

// HasUnknown is [chain.Turn.HasUnknown].
func (r *Request) HasUnknown(t *chain.Turn) bool {
	message := r.ownMessage(t)
	if message == 0 || r.Wide(message) {
		return message != 0
	}
	for name, n := range r.Members(message) {
		known := slices.Contains(r.format.Members, string(name)) || slices.Contains(r.format.Ignored, string(name))
		if !known && !r.Value(n).Empty() && r.Kind(n) != 'f' { // an empty or false member has no effect
			return true
		}
	}
	return false
}

// Merge copies the members of from's message that are not blocks to into's message. It reports
// whether any was lost, for example because into has the same member with another value.
func (r *Request) Merge(into, from *chain.Turn) (lost bool) {
	return r.copyMembers(r.ownMessage(into), r.ownMessage(from))
}

// copyMembers is Merge for two message nodes.
func (r *Request) copyMembers(into, from driver.Node) (lost bool) {
	if into == from || r.Kind(into) != '{' || r.Kind(from) != '{' {
		return false
	}
	if r.Wide(from) {
		return true
	}
	const maxMembers = 64 // far more than a real message has; the limit keeps merging many turns linear
	count := 0
	for range r.Members(into) {
		count++
		if count > maxMembers {
			return true
		}
	}
	for name, n := range r.Members(from) {
		if slices.Contains(r.format.Members, string(name)) || r.Value(n).Empty() {
			continue
		}
		switch own := r.Get(into, string(name)); {
		case own == 0 && count < maxMembers:
			r.CopyMember(into, n)
			count++
		case own != 0 && r.Value(own).Empty():
			r.Set(own, "", r.Value(n))
		default:
			lost = lost || !bytes.Equal(r.Value(own), r.Value(n))
		}
	}
	return lost
}
