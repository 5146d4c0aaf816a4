package remedy

import (
	"bytes"
	"context"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/policy"
	"github.com/turnwash/turnwash/provider/internal/refusal"
)

// A Case is a refusal and the request that got it.
type Case struct {
	refusal.Refusal
	Context context.Context
	Target  catalog.Target
	Format  *catalog.Format
	// Original is the caller's body, and Sent what the preset and the lessons made of it
	// by the chain Rules.
	Original, Sent []byte
	Rules          chain.Chain
	Settings       policy.Settings // of that preset
	// Tries is how many remedies have been tried for refusals of this kind.
	Tries int
	// IsLast is set if no retry can follow the next.
	IsLast bool
}

// survey shows each turn of a body to visit, after the rules. A body that has been
// run before cannot fail but by its context, and then no retry follows.
func (c *Case) survey(body []byte, rules chain.Chain, visit func(*chain.Turn)) {
	request, err := c.Format.Parse(body)
	if err != nil {
		return
	}
	if request.Stream(c.Context, sink(visit), codec.Run{Chain: rules}) == nil {
		request.Release()
	}
}

type sink func(*chain.Turn)

func (s sink) ServeTurn(t *chain.Turn) error {
	s(t)
	return nil
}

func (sink) End() error { return nil }

// eachBlock visits the blocks of a body as it is.
func (c *Case) eachBlock(body []byte, visit func(*chain.Block)) {
	c.survey(body, chain.Chain{}, func(t *chain.Turn) {
		for b := range t.AllBlocks() {
			visit(b)
		}
	})
}

// eachSuspect visits the blocks that were sent in the message that the refusal names, or all if it names none.
func (c *Case) eachSuspect(visit func(*chain.Block)) {
	c.eachBlock(c.Sent, func(b *chain.Block) {
		if c.Message < 0 || int(b.Place().Message) == c.Message {
			visit(b)
		}
	})
}

// refuse returns the lesson that the original's blocks that match are refused.
func (c *Case) refuse(match func(*chain.Block) bool) *Lessons {
	l := &Lessons{Refused: make(map[uint64]bool)}
	c.eachBlock(c.Original, func(b *chain.Block) {
		if match(b) {
			l.Refused[fingerprint(b)] = true
		}
	})
	return l
}

// pointsAt reports whether the refusal names a place of the body as sent, or one that holds it.
func (c *Case) pointsAt(p chain.Place, inResult bool) bool {
	// What is inside a result that is a block has that block's number.
	return int(p.Message) == c.Message && (c.Block < 0 || int(p.Block) == c.Block || inResult && p.Block < 0)
}

// A landmark is the nth turn or block of its sort. Repairs move and merge messages, but
// what is written is in the order in which it left the chain.
type landmark struct {
	kind chain.Kind // zero for a result
	nth  int
}

// landmarks visits the results of a body, and those of its blocks that a codec writes one for one.
func (c *Case) landmarks(body []byte, rules chain.Chain, visit func(landmark, chain.Place, *chain.Block)) {
	counts := make(map[chain.Kind]int)
	see := func(kind chain.Kind, p chain.Place, b *chain.Block) {
		visit(landmark{kind, counts[kind]}, p, b)
		counts[kind]++
	}
	c.survey(body, rules, func(t *chain.Turn) {
		if t.Role() == chain.Result {
			see(0, t.Place(), nil)
		}
		for b := range t.AllBlocks() {
			if t.Role() != chain.Result || b.IsMedium() {
				see(b.Kind(), b.Place(), b)
			}
		}
	})
}

// Place returns where in the original stands what the refusal points at. Its Message
// is -1 if the refusal points at nothing, and its Block if at a whole message.
func (c *Case) Place() chain.Place {
	place := chain.Place{Message: int32(c.Message), Block: int32(c.Block)}
	if c.Message < 0 || bytes.Equal(c.Original, c.Sent) {
		return place
	}
	// A message without blocks is found by its distance from the last that has some.
	var wanted landmark
	distance, exact := -1, false
	c.landmarks(c.Sent, chain.Chain{}, func(l landmark, p chain.Place, _ *chain.Block) {
		if !exact && int(p.Message) <= c.Message {
			wanted, distance, exact = l, c.Message-int(p.Message), c.pointsAt(p, l.kind == 0)
		}
	})
	if distance < 0 {
		return place
	}
	c.landmarks(c.Original, c.Rules, func(l landmark, p chain.Place, _ *chain.Block) {
		if l == wanted {
			place = chain.Place{Message: p.Message + int32(distance), Block: p.Block}
		}
	})
	if !exact || c.Block < 0 {
		place.Block = -1
	}
	return place
}

// refuseSent is refuse for the media that match as they were sent.
func (c *Case) refuseSent(match func(*chain.Block) bool) *Lessons {
	wanted, offsets := make(map[landmark]bool), make(map[int64]bool)
	c.landmarks(c.Sent, chain.Chain{}, func(l landmark, _ chain.Place, b *chain.Block) {
		if b != nil && c.isMentioned(b) && match(b) {
			wanted[l] = true
		}
	})
	c.landmarks(c.Original, c.Rules, func(l landmark, p chain.Place, _ *chain.Block) {
		if wanted[l] {
			offsets[p.Offset] = true
		}
	})
	return c.refuse(func(b *chain.Block) bool { return b.IsMedium() && offsets[b.Place().Offset] })
}

// isInner reports whether b has the index that the refusal names inside a block, if it names one.
func (c *Case) isInner(b *chain.Block) bool {
	if c.Inner < 0 || b.Turn().Role() != chain.Result {
		return true
	}
	i := 0
	for other := range b.Turn().Blocks() {
		if other == b {
			break
		}
		i++
	}
	return i == c.Inner
}

// mediaKinds returns the kinds of medium that the refusal mentions, or both.
func (c *Case) mediaKinds() chain.Kind {
	switch files := c.Files || c.Other; {
	case c.Images && !files:
		return chain.Image
	case files && !c.Images:
		return chain.File
	}
	return chain.Image | chain.File
}

func (c *Case) isMentioned(b *chain.Block) bool { return b.IsMedium() && b.Kind()&c.mediaKinds() != 0 }
