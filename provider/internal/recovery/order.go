package recovery

import (
	"slices"

	"github.com/turnwash/turnwash/provider/internal/policy"
)

// precedents returns the steps that worked before: on this conversation's earlier blocks, and
// then for another conversation. If those cost media or tool use, cheaper ones go first.
func (s *Search) precedents(first *Attempt) (plans []Plan) {
	var own []string
	for _, step := range first.Plan {
		if step.mayLast(s.History) {
			own, plans = append(own, step.Name), append(plans, s.steps(step.Name))
		}
	}
	plans = append(plans[:min(len(plans), 2)], s.steps(own...))
	cheap := slices.DeleteFunc(slices.Clone(s.past.worked), func(name string) bool { return policy.StepNamed(name).Cost >= policy.Media })
	if len(cheap) < len(s.past.worked) {
		plans = append(plans, s.steps(append(costing(policy.Nothing), cheap...)...))
	}
	if slices.Contains(s.past.worked, "no-images") { // these steps would hide the fault that a cheaper one mends
		plans = append(plans, s.steps(append(cheap, "no-latest-image")...))
	} else if slices.Contains(s.past.worked, "tools-as-text") {
		plans = append(plans, s.steps(append(cheap, "no-reasoning")...))
	}
	return append(plans, s.steps(s.past.worked...))
}

// hints returns the steps for the two likeliest readings of the error's words, the cheapest first.
func (s *Search) hints(a *Attempt) (plans []Plan) {
	e := a.Error
	for _, kind := range e.Hints[:min(len(e.Hints), 2)] {
		var hidden []string
		for _, name := range costing(policy.Nothing, policy.Shape, policy.HiddenState, policy.Media, policy.OnlyIfNamed) {
			switch step := policy.StepNamed(name); {
			case !slices.Contains(step.Helps, kind):
			case step.Cost == policy.HiddenState:
				plans, hidden = append(plans, s.steps(name)), append(hidden, name)
			case step.Cost != policy.Media:
				plans = append(plans, s.steps(name))
			case e.Images == e.Files || e.Files == (step.Takes == policy.Documents): // the error is not about the other medium
				plans = append(plans, s.undecodable(), s.steps(name))
			}
		}
		plans = append(plans, s.steps(hidden...))
	}
	return plans
}

// ladder returns every form in order of cost: the steps that cost nothing together, then each
// other alone, then combinations. Tools as text would hide cheaper faults, so they come late.
func (s *Search) ladder(a *Attempt) []Plan {
	plans := []Plan{s.undecodable(), s.steps(costing(policy.Nothing)...)}
	if !s.Brief {
		plans = append(plans, s.steps(costing(policy.Shape)...))
		for _, name := range costing(policy.HiddenState, policy.Media) {
			plans = append(plans, s.steps(name))
		}
	}
	withMedia := s.steps(costing(policy.Nothing, policy.Shape, policy.HiddenState)...).with(s.undecodable()...)
	noMedia := withMedia.with(s.steps("no-documents", "no-images")...)
	plans = append(plans, withMedia, withMedia.with(s.steps("no-documents")...), noMedia,
		s.steps("tools-as-text", "alternate-roles"), noMedia.with(s.steps("tools-as-text")...))
	return append(append(plans, s.cuts(a, 0, 0)...), s.steps("stand-in-reasoning"), s.steps("stand-in-signatures"))
}

// costing returns the names of the steps with each of these costs.
func costing(costs ...policy.Cost) (names []string) {
	for _, cost := range costs {
		for i := range policy.Steps {
			if policy.Steps[i].Cost == cost {
				names = append(names, policy.Steps[i].Name)
			}
		}
	}
	return names
}

// steps returns the steps with these names, each with the blocks that it takes from the history.
func (s *Search) steps(names ...string) (p Plan) {
	for _, name := range names {
		switch class := policy.StepNamed(name).Takes; {
		case class == 0:
			p = p.with(Step{Use: policy.Use{Name: name}})
		case class != policy.LatestImage || len(s.History.blocks(policy.Images)) > 1: // an only image goes by no-images, which can last
			p = p.with(onBlocks(name, s.History.blocks(class))...)
		}
	}
	return p
}
