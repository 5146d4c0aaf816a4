package remedy

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/budget"
	"github.com/turnwash/turnwash/provider/internal/policy"
)

// guess returns the size to try after a refusal that gives no limit. A conversation has
// usually only just outgrown it, so the first step is small; there are only three.
func (c *Case) guess(size int) int {
	shares := [...]float64{0.8, 0.55, 0.35}
	return max(int(float64(size)*shares[min(c.Tries, len(shares)-1)]), 1)
}

// fewerTokens scales our own estimate by the provider's count.
func fewerTokens(c *Case) *Lessons {
	const room = 0.9 // for the answer, and for the error of the estimate
	estimate := 0
	measure := []chain.Rule{{Middleware: chain.Once(func(tr *chain.Transcript) { estimate = budget.EstimateSettings(tr) })}}
	if limit := c.Settings.Budget.Tokens; limit > 0 {
		measure = append(measure, chain.Rule{Middleware: budget.Tokens(limit, policy.CutsFor(c.Target, c.Settings))})
	}
	c.survey(c.Original, chain.New(measure...), func(t *chain.Turn) { estimate += budget.Estimate(t) })
	// However far the request is past it, a window is rarely larger than these.
	windows := [...]int{900_000, 360_000, 110_000}
	limit := c.guess(estimate)
	if c.Limit == 0 {
		limit = min(limit, windows[min(c.Tries, len(windows)-1)])
	}
	switch {
	case c.Limit > 0 && c.Used > c.Limit:
		limit = int(float64(estimate) * float64(c.Limit) / float64(c.Used) * room)
	case c.Limit > 0:
		limit = min(limit, int(float64(c.Limit)*room))
	}
	return &Lessons{Budget: policy.Budget{Tokens: max(limit, 1)}}
}

// fewerMessages keeps a share of the limit, since repairs may add messages.
func fewerMessages(share float64) step {
	return func(c *Case) *Lessons {
		count := 0
		c.eachBlock(c.Sent, func(b *chain.Block) { count = max(count, int(b.Place().Message)+1) })
		limit := c.Limit
		if limit == 0 {
			limit = c.guess(count)
		}
		return &Lessons{Messages: max(int(float64(limit)*share), 1)}
	}
}

// MostlyMedia reports whether the request is so large, and so much of it is media, that
// a refusal of its length without numbers is more likely about its bytes.
func (c *Case) MostlyMedia() bool {
	const large = 10 << 20
	if c.Limit > 0 || len(c.Sent) < large {
		return false
	}
	all, _ := c.mediaBytes()
	return all > len(c.Sent)/10*9
}

func (c *Case) mediaBytes() (all, newest int) {
	c.eachBlock(c.Sent, func(b *chain.Block) {
		if b.IsMedium() && b.Inner() == nil {
			all, newest = all+b.Size(), b.Size()
		}
	})
	return all, newest
}

func fewerBytes(c *Case) *Lessons {
	limit := c.Limit
	if limit <= 0 || limit >= len(c.Sent) {
		// As long as older media can go, the guess leaves the newest room to stay as it is.
		all, newest := c.mediaBytes()
		limit = c.guess(len(c.Sent))
		if least := (len(c.Sent) - all + newest) / 8 * 9; least < len(c.Sent) {
			limit = max(limit, least)
		}
	}
	return &Lessons{Budget: policy.Budget{Bytes: limit}}
}

func fewerMedia(c *Case) *Lessons {
	count := 0
	c.eachBlock(c.Sent, func(b *chain.Block) {
		if c.isMentioned(b) {
			count++
		}
	})
	limit := c.Limit
	switch {
	case limit > 0 && limit < count:
	case limit > 0 && c.Used > limit: // it counts pages too
		limit = int(float64(count) * float64(limit) / float64(c.Used))
	default:
		limit = c.guess(count)
	}
	switch kinds := c.mediaKinds(); {
	case limit == 0 || limit >= count:
		return allMedia(c)
	case kinds == chain.Image:
		return &Lessons{Budget: policy.Budget{Images: limit}}
	case kinds == chain.File:
		return &Lessons{Budget: policy.Budget{Documents: limit}}
	}
	return &Lessons{Budget: policy.Budget{Media: limit}}
}

func narrowerImages(c *Case) *Lessons {
	const widest, usual = 20_000, 1024 // a larger number is an area
	if c.Limit == 0 || c.Limit > widest {
		return &Lessons{ImageSide: usual}
	}
	return &Lessons{ImageSide: c.Limit}
}

func smallerImages(c *Case) *Lessons {
	if c.Limit == 0 || c.mediaKinds() == chain.File {
		return nil
	}
	return &Lessons{ImageBytes: c.Limit}
}

// longestValue returns the size of the longest block at the refusal's place, of the sort
// that it speaks of, and how to make the lesson that shortens only that sort.
func (c *Case) longestValue() (longest int, shorten func(limit int) *Lessons) {
	var isCall, isResult bool
	c.eachSuspect(func(b *chain.Block) {
		if !b.IsMedium() && b.Size() > longest && (c.Subject != "arguments" || b.Kind() == chain.Call) {
			longest, isCall, isResult = b.Size(), b.Kind() == chain.Call, b.Turn().Role() == chain.Result
		}
	})
	return longest, func(limit int) *Lessons {
		switch {
		case longest == 0:
			return nil
		case isCall:
			return &Lessons{ArgumentBytes: limit}
		case isResult:
			return &Lessons{Budget: policy.Budget{ResultBytes: limit}}
		}
		return &Lessons{TextBytes: limit}
	}
}

// shorterValue takes the stated limit. It may not be counted as we count, so on further
// tries the value loses most of what it has.
func shorterValue(c *Case) *Lessons {
	const short = 8000
	longest, shorten := c.longestValue()
	switch {
	case c.Limit > 0 && c.Limit < longest && (c.Tries == 0 || c.Limit+blockFrame < longest):
		return shorten(c.Limit)
	case c.IsLast && c.Tries > 0:
		return shorten(min(longest/2, short))
	case c.Tries > 0:
		return shorten(longest / 4)
	}
	return shorten(c.guess(longest))
}

// blockFrame is more than a block has besides its value.
const blockFrame = 128
