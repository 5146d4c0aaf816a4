package mw

import (
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/internal/whole"
)

const cacheMarker = "cache_control"

// LostMarkers moves the cache marker of each block that earlier rules have removed to the block before it, or
// to the note that took its place. Without the marker, every later turn would be billed in full. The rule is
// for requests.
func LostMarkers() chain.Middleware { return whole.Request(moveLostMarkers) }

// A markable is a block or result that can carry a marker.
type markable interface {
	Place() chain.Place
	Member(path string) chain.Value
	SetMember(path string, v chain.Value, reason string)
}

func moveLostMarkers(turns []*chain.Turn) []*chain.Turn {
	var holders []markable
	for at, o := range turns[0].Transcript().Removed() {
		marker := o.Member(cacheMarker)
		if !marker.IsObject() || o.Member("role").Exists() {
			continue
		}
		if holders == nil {
			holders = markables(turns)
		}
		after, _ := slices.BinarySearchFunc(holders, at, func(h markable, at chain.Place) int {
			return cmp.Or(readingOrder(h.Place(), at), -1)
		})
		if after > 0 && !holders[after-1].Member(cacheMarker).Exists() {
			holders[after-1].SetMember(cacheMarker, marker, "a block with a cache marker is gone; mark the block before it")
		}
	}
	return turns
}

// markables lists what can carry a marker, in the order in which the server reads it.
func markables(turns []*chain.Turn) (list []markable) {
	add := func(t *chain.Turn) {
		if t.Role() == chain.Result && t.Place().Block >= 0 { // the result is itself a block
			list = append(list, t)
			return
		}
		for b := range t.Blocks() {
			if b.Kind()&(chain.Thinking|chain.Data|chain.OtherKind) == 0 && !isBlank(b) {
				list = append(list, b)
			}
		}
	}
	if prompt := turns[0].Transcript().SystemPrompt(); prompt.Place().Message < 0 {
		add(prompt)
	}
	for _, t := range turns {
		add(t)
	}
	slices.SortStableFunc(list, func(a, b markable) int { return readingOrder(a.Place(), b.Place()) })
	return list
}

func readingOrder(a, b chain.Place) int {
	return cmp.Or(cmp.Compare(a.Message, b.Message), cmp.Compare(a.Offset, b.Offset))
}
