// Package recovery mends a refused request by experiment. It proposes simpler forms of the
// history until the provider accepts one, and remembers that form for the conversation.
package recovery

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/policy"
)

// A Step is one of [policy.Steps], or a remedy of the caller, as it applies to one conversation.
type Step struct {
	policy.Use
	// Remedy is set for a remedy of the caller. It is its index plus one.
	Remedy int `json:"remedy,omitempty"`
	// Blocks are the fingerprints of the blocks that the step takes, in rising order.
	Blocks []uint64 `json:"blocks,omitempty"`
	// Lasting is set once later blocks were refused as well: the step then takes all that
	// come. Settled is set once later blocks were accepted, and rules that out.
	Lasting bool `json:"lasting,omitempty"`
	Settled bool `json:"settled,omitempty"`
}

func (s *Step) takes(fingerprint uint64) bool {
	_, found := slices.BinarySearch(s.Blocks, fingerprint)
	return found
}

// mayLast reports whether the history has blocks of the step's class that came after its own.
func (s *Step) mayLast(h *History) bool {
	class := policy.StepNamed(s.Name).Takes
	return !s.Lasting && class != policy.LatestImage && slices.ContainsFunc(h.blocks(class), func(f uint64) bool { return !s.takes(f) })
}

// A Plan is the steps that make one form of a history. It is never changed in place.
type Plan []Step

func (p Plan) find(s *Step) int {
	return slices.IndexFunc(p, func(o Step) bool {
		return o.Name == s.Name && o.Remedy == s.Remedy && o.Member == s.Member && o.In == s.In
	})
}

func (p Plan) with(steps ...Step) Plan {
	p = slices.Clone(p)
	for _, s := range steps {
		i := p.find(&s)
		if i < 0 {
			p, i = append(p, s), len(p)
		}
		p[i].Limit = policy.Lowest(p[i].Limit, s.Limit)
		p[i].Blocks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p[i].Blocks, s.Blocks))))
	}
	return p
}

// onBlocks returns the plan of one step on these blocks, or nil if there are none.
func onBlocks(name string, blocks []uint64) Plan {
	if len(blocks) == 0 {
		return nil
	}
	return Plan{}.with(Step{Use: policy.Use{Name: name}, Blocks: blocks})
}

// Uses returns the steps that are no remedies, for [policy.WithSteps].
func (p Plan) Uses(h *History) (uses []policy.Use) {
	for _, s := range p {
		if s.Lasting {
			s.Blocks = slices.Sorted(slices.Values(h.blocks(policy.StepNamed(s.Name).Takes)))
		}
		s.Covers = func(at chain.Place) bool { return s.takes(h.fingerprints[at.Offset]) }
		if s.Remedy == 0 {
			uses = append(uses, s.Use)
		}
	}
	return uses
}
