package recovery

import "slices"

// suspected returns the plan that has cured this conversation before, and then that plan with the blocks
// which have been added since.
func (s *Search) suspected(*Attempt) []Plan {
	return append([]Plan{s.suspicion.Plan}, s.widened(s.suspicion.Plan)...)
}

// widened returns forms of a plan whose steps also take the later blocks of their class: one step at a time,
// and then all.
func (s *Search) widened(plan Plan) (plans []Plan) {
	var all []string
	for _, step := range plan {
		if s.missesLaterBlocks(&step) {
			all, plans = append(all, step.Name), append(plans, plan.with(s.planOf(step.Name)...))
		}
	}
	if len(all) < 2 {
		return plans
	}
	return append(plans[:2], plan.with(s.planOf(all...)...))
}

// earlierSuccesses returns plans made of steps that have worked before: first on earlier blocks of this
// conversation, and then for another conversation in the same scope. If those steps give something up, plans
// with cheaper steps come first.
func (s *Search) earlierSuccesses(first *Attempt) []Plan {
	plans, worked := s.widened(first.Plan), s.past.worked
	cheap := slices.DeleteFunc(slices.Clone(worked), func(name string) bool { return s.Steps.Named(name).Cost > Shape })
	if len(cheap) < len(worked) {
		plans = append(plans, s.planOf(append(s.Steps.costing(Nothing, Shape), cheap...)...))
	}
	// The broad steps no-images and tools-as-text also cure faults that a narrower step would, so try that
	// first.
	rest := slices.DeleteFunc(slices.Clone(worked), func(name string) bool { return s.Steps.Named(name).Cost >= Media })
	if slices.Contains(worked, "no-images") {
		plans = append(plans, s.planOf(append(rest, "no-latest-image")...))
	} else if slices.Contains(worked, "tools-as-text") {
		plans = append(plans, s.planOf(append(rest, "no-reasoning")...))
	}
	return append(plans, s.planOf(worked...), unsparing(s.planOf(worked...)))
}

// hints returns the plans for the two likeliest causes that the error's words suggest, the cheapest first.
func (s *Search) hints(a *Attempt) (plans []Plan) {
	e := a.Error
	byCost := slices.SortedStableFunc(slices.Values(s.Steps), func(a, b Step) int { return int(a.Cost) - int(b.Cost) })
	for _, kind := range e.Hints[:min(len(e.Hints), 2)] {
		var hidden []string
		for _, step := range byCost {
			switch plan := s.planOf(step.Name); {
			case !slices.Contains(step.Helps, kind):
			case step.Cost == SystemRole:
				plans = append(plans, s.planOf(step.Name, "alternate-roles"))
			case step.Cost != Media:
				if plans = append(plans, plan, unsparing(plan)); step.Takes != 0 {
					hidden = append(hidden, step.Name)
					plans = append(plans, s.planOf(hidden...))
				}
			case mayBeAbout(e, step.Takes):
				plans = append(plans, s.undecodable(), plan)
			}
		}
	}
	return plans
}

// byCost returns plans for when nothing points to a step, from the cheapest to the most costly: the steps
// that keep every word, then each other step alone, and then combinations. The step tools-as-text comes late,
// because it would also cure faults that a cheaper step can.
func (s *Search) byCost(a *Attempt) []Plan {
	free, shaped := s.planOf(s.Steps.costing(Nothing)...), s.planOf(s.Steps.costing(Nothing, Shape)...)
	lossless := unsparing(shaped).with(s.planOf("known-blocks", "text-apart")...)
	plans := []Plan{
		s.undecodable(), free, unsparing(free), shaped, s.planOf("known-blocks"),
		shaped.with(s.planOf("text-apart")...), lossless,
	}
	singles := s.Steps.costing(HiddenState, SystemRole, Summary, Media)
	if limit := s.Policy.Attempts; 0 < limit && limit < plainAttempts { // too few to try one thing at a time
		plans, singles = plans[:2], nil
	}
	for _, name := range singles {
		if plan := s.planOf(name); s.Steps.Named(name).Cost != SystemRole {
			plans = append(plans, plan)
		} else if s.history.hasSystem { // the prompt becomes a second user turn, so the shape must change too
			plans = append(plans, plan.with(shaped...))
		}
	}
	withMedia := lossless.with(s.planOf(s.Steps.costing(HiddenState, SystemRole, Summary)...)...).with(s.undecodable()...)
	noMedia := withMedia.with(s.planOf("no-documents", "no-images")...)
	plans = append(plans, withMedia)
	if !s.history.hasSystem || s.history.blocks(Signed) == nil { // or else the attempts would run out
		plans = append(plans, withMedia.with(s.planOf("no-documents")...))
	}
	plans = append(plans, noMedia, s.planOf("tools-as-text", "alternate-roles"),
		noMedia.with(s.planOf("tools-as-text")...))
	// A step that costs nothing may itself be what the provider refuses, so the shape is also tried without them.
	return slices.Concat(plans, s.cuts(a, 0, 0), []Plan{
		s.planOf(s.Steps.costing(Shape)...), s.planOf("stand-in-reasoning"), s.planOf("stand-in-signatures"),
	})
}

// planOf returns a plan of the named steps, each in its sparing form, and with the blocks of the history that
// it would take.
func (s *Search) planOf(names ...string) (p Plan) {
	for _, name := range names {
		switch step := s.Steps.Named(name); {
		case step.Spares:
			p = p.with(PlanStep{Use: Use{Name: name, In: Sparing}})
		case step.Takes == 0:
			p = p.with(PlanStep{Use: Use{Name: name}})
		// A lone image is left to no-images, which unlike no-latest-image can be extended to later images.
		case step.Takes != LatestImage || len(s.history.blocks(Images)) > 1:
			p = p.with(onBlocks(name, s.history.blocks(step.Takes))...)
		}
	}
	return p
}

// unsparing returns a plan that gives up cache markers too.
func unsparing(p Plan) Plan {
	p = slices.Clone(p)
	for i := range p {
		if p[i].Name == "known-members" {
			p[i].In = ""
		}
	}
	return p
}
