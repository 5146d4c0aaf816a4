package recovery

import (
	"slices"

	"github.com/turnwash/turnwash/chain"
)

// A PlanStep is a [Step], or a remedy of the caller, as it applies to one conversation.
type PlanStep struct {
	Use
	// Blocks are the fingerprints of the blocks that the step takes, in rising order.
	Blocks []uint64 `json:"blocks,omitempty"`
	// TakesLater is set if the provider has refused every block of the step's class, on one turn after another.
	// The step then takes those that are added later too.
	TakesLater bool `json:"lasting,omitempty"`
}

func (s *PlanStep) takes(fingerprint uint64) bool {
	_, found := slices.BinarySearch(s.Blocks, fingerprint)
	return found
}

// missesLaterBlocks reports whether the history has blocks of the step's class that the step does not take,
// because they were added after the step was learned.
func (r *Lookup) missesLaterBlocks(s *PlanStep) bool {
	class := r.Steps.Named(s.Name).Takes
	isLater := func(fingerprint uint64) bool { return !s.takes(fingerprint) }
	return !s.TakesLater && class != LatestImage && slices.ContainsFunc(r.history.blocks(class), isLater)
}

// A Plan is the steps that make one form of a history. It is never changed in place.
type Plan []PlanStep

// find returns the index of the same step in p, whatever its limit and blocks, or -1.
func (p Plan) find(s *PlanStep) int {
	return slices.IndexFunc(p, func(o PlanStep) bool {
		return o.Name == s.Name && o.Remedy == s.Remedy && o.Member == s.Member && o.In == s.In
	})
}

// with returns a copy of p with more steps. A step that p already has gets the lower limit and both sets of
// blocks.
func (p Plan) with(steps ...PlanStep) Plan {
	p = slices.Clone(p)
	for _, s := range steps {
		i := p.find(&s)
		if i < 0 {
			p, i = append(p, s), len(p)
		}
		if s.Limit > 0 && (p[i].Limit <= 0 || s.Limit < p[i].Limit) {
			p[i].Limit = s.Limit
		}
		p[i].Blocks = slices.Compact(slices.Sorted(slices.Values(slices.Concat(p[i].Blocks, s.Blocks))))
	}
	return p
}

// onBlocks returns a plan with one step that takes these blocks, or nil if there are no blocks.
func onBlocks(name string, blocks []uint64) Plan {
	if len(blocks) == 0 {
		return nil
	}
	return Plan{}.with(PlanStep{Use: Use{Name: name}, Blocks: blocks})
}

// Uses returns a plan's steps, each set up to cover its blocks of the history. r may be nil if the plan is empty.
func (r *Lookup) Uses(p Plan) (uses []Use) {
	for _, s := range p {
		if s.TakesLater {
			s.Blocks = slices.Sorted(slices.Values(r.history.blocks(r.Steps.Named(s.Name).Takes)))
		}
		s.Covers = func(at chain.Place) bool { return s.takes(r.history.fingerprints[at.Offset]) }
		uses = append(uses, s.Use)
	}
	return uses
}
