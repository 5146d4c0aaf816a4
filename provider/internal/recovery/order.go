package recovery

import "slices"

// earlierSuccesses returns plans made of steps that have worked before: first on earlier blocks of this
// conversation, and then for another conversation in the same scope. If those steps remove attachments or
// tool use, plans with cheaper steps come first.
func (s *Search) earlierSuccesses(first *Attempt) (plans []Plan) {
	var own []string
	for _, step := range first.Plan {
		if step.missesLaterBlocks(s.History) {
			own, plans = append(own, step.Name), append(plans, s.planOf(step.Name))
		}
	}
	plans = append(plans[:min(len(plans), 2)], s.planOf(own...))
	isCostly := func(name string) bool { return s.Steps.Named(name).Cost >= Media }
	cheap := slices.DeleteFunc(slices.Clone(s.past.worked), isCostly)
	if len(cheap) < len(s.past.worked) {
		plans = append(plans, s.planOf(append(s.Steps.costing(Nothing), cheap...)...))
	}
	// The broad steps no-images and tools-as-text also cure faults that a narrower step would, so try that
	// first.
	if slices.Contains(s.past.worked, "no-images") {
		plans = append(plans, s.planOf(append(cheap, "no-latest-image")...))
	} else if slices.Contains(s.past.worked, "tools-as-text") {
		plans = append(plans, s.planOf(append(cheap, "no-reasoning")...))
	}
	return append(plans, s.planOf(s.past.worked...))
}

// hints returns the plans for the two likeliest causes that the error's words suggest, the cheapest first.
func (s *Search) hints(a *Attempt) (plans []Plan) {
	e := a.Error
	for _, kind := range e.Hints[:min(len(e.Hints), 2)] {
		var hidden []string
		for _, name := range s.Steps.costing(Nothing, Shape, HiddenState, Media, OnlyIfNamed) {
			switch step := s.Steps.Named(name); {
			case !slices.Contains(step.Helps, kind):
			case step.Cost == HiddenState:
				plans, hidden = append(plans, s.planOf(name)), append(hidden, name)
			case step.Cost != Media:
				plans = append(plans, s.planOf(name))
			case mayBeAbout(e, step.Takes):
				plans = append(plans, s.undecodable(), s.planOf(name))
			}
		}
		plans = append(plans, s.planOf(hidden...))
	}
	return plans
}

// byCost returns plans for when nothing points to a step, from the cheapest to the most costly: all the
// steps that cost nothing together, then each other step alone, then combinations. The step tools-as-text
// comes late, because it would also cure faults that a cheaper step can.
func (s *Search) byCost(a *Attempt) []Plan {
	plans := []Plan{s.undecodable(), s.planOf(s.Steps.costing(Nothing)...)}
	if !s.FewAttempts {
		plans = append(plans, s.planOf(s.Steps.costing(Shape)...))
		for _, name := range s.Steps.costing(HiddenState, Media) {
			plans = append(plans, s.planOf(name))
		}
	}
	withMedia := s.planOf(s.Steps.costing(Nothing, Shape, HiddenState)...).with(s.undecodable()...)
	noMedia := withMedia.with(s.planOf("no-documents", "no-images")...)
	plans = append(plans, withMedia, withMedia.with(s.planOf("no-documents")...), noMedia,
		s.planOf("tools-as-text", "alternate-roles"), noMedia.with(s.planOf("tools-as-text")...))
	return append(append(plans, s.cuts(a, 0, 0)...), s.planOf("stand-in-reasoning"), s.planOf("stand-in-signatures"))
}

// planOf returns a plan of the named steps, each with the blocks of the history that it would take.
func (s *Search) planOf(names ...string) (p Plan) {
	for _, name := range names {
		switch class := s.Steps.Named(name).Takes; {
		case class == 0:
			p = p.with(PlanStep{Use: Use{Name: name}})
		// A lone image is left to no-images, which unlike no-latest-image can be extended to later images.
		case class != LatestImage || len(s.History.blocks(Images)) > 1:
			p = p.with(onBlocks(name, s.History.blocks(class))...)
		}
	}
	return p
}
