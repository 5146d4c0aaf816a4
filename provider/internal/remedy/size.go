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
		measure = append(measure, chain.Rule{Middleware: budget.Tokens(limit, c.Settings.Texts.Value().Cuts())})
	}
	c.survey(c.Original, chain.New(measure...), func(t *chain.Turn) { estimate += budget.Estimate(t) })
	limit := c.guess(estimate)
	switch {
	case c.Limit > 0 && c.Used > c.Limit:
		limit = int(float64(estimate) * float64(c.Limit) / float64(c.Used) * room)
	case c.Limit > 0:
		limit = min(limit, int(float64(c.Limit)*room))
	}
	return &Lessons{Budget: policy.Budget{Tokens: max(limit, 1)}}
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

// valueLimit returns the stated limit, or else most of the longest value at the refusal's place.
func (c *Case) valueLimit() int {
	longest := 0
	c.eachBlock(c.Sent, func(b *chain.Block) {
		if c.Message < 0 || int(b.Place().Message) == c.Message {
			longest = max(longest, b.Size())
		}
	})
	if c.Limit > 0 && c.Limit < longest {
		return c.Limit
	}
	return c.guess(longest)
}

func (c *Case) shorten(limit int) *Lessons {
	if c.Subject == "arguments" || c.Subject == "input" && c.Message >= 0 {
		return &Lessons{ArgumentBytes: limit}
	}
	return &Lessons{TextBytes: limit}
}

func shorterValue(c *Case) *Lessons {
	if c.Tries > 0 {
		return nil
	}
	return c.shorten(c.valueLimit())
}

// muchShorterValue is for a limit that is not counted as it was stated.
func muchShorterValue(c *Case) *Lessons {
	const short = 8000
	if c.Tries > 1 {
		return c.shorten(short)
	}
	return c.shorten(max(c.valueLimit()/4, short))
}
