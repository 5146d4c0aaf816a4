package recovery

import (
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw/budget"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
)

// below returns plans that apply a step with ever lower limits: first the limit that the error states, if
// that is below the current size, and then fractions of it or of the size. A conversation has usually only
// just outgrown a limit, so the first fraction is large.
func below(name, in string, size, stated int) (plans []Plan) {
	shares := []float64{0.75, 0.56, 0.36, 0.2, 0.12}
	if 0 < stated && stated < size {
		size, shares = stated, append([]float64{1}, shares...)
	}
	for _, share := range shares {
		plans = append(plans, Plan{{Use: Use{Name: name, In: in, Limit: max(int(float64(size)*share), 1)}}})
	}
	return plans
}

// total adds up a measure of the blocks of these kinds in the body that an attempt sent.
func (s *Search) total(a *Attempt, kinds chain.Kind, measure func(*chain.Block) int) (sum int) {
	s.eachBlock(a.Body, func(b *chain.Block) {
		if b.Kind()&kinds != 0 {
			sum += measure(b)
		}
	})
	return sum
}

// isTooLong reports whether an error asks for a shorter conversation. Some providers complain of tokens when
// they mean bytes. That is assumed if the error gives no number, and the request is large and nearly all
// attachments.
func (s *Search) isTooLong(a *Attempt) bool {
	const large = 10 << 20
	isMedia := len(a.Body) >= large && s.total(a, chain.Image|chain.File, (*chain.Block).Size) > len(a.Body)/10*9
	return a.Error.Kind == api.MessageCount || a.Error.Kind == api.Tokens && (a.Error.Limit > 0 || !isMedia)
}

// limits returns the plans to try for an error about a size or a count.
func (s *Search) limits(a *Attempt) []Plan {
	const usualSide = 1024
	switch e := a.Error; {
	case e.Kind == api.MessageCount:
		count := 0
		s.eachBlock(a.Body, func(b *chain.Block) { count = int(b.Place().Message) + 1 })
		return below("fewer-messages", "", count, e.Limit*19/20) // leave room for the messages that later rules insert
	case s.isTooLong(a):
		return s.cuts(a, e.Used, e.Limit)
	case e.Kind == api.Bytes, e.Kind == api.Tokens:
		return slices.Concat(below("fewer-bytes", "", len(a.Body), e.Limit), s.cuts(a, len(a.Body), e.Limit))
	case e.Kind == api.MediaCount:
		use := fewerMedia(e)
		count := s.total(a, use.MediaKind(), func(*chain.Block) int { return 1 })
		return below(use.Name, use.In, count, scaled(count, e.Used, e.Limit)) // the provider may count pages too
	case e.Kind == api.ImageSide:
		return []Plan{{{Use: Use{Name: "smaller-images", In: "pixels", Limit: cmp.Or(e.Limit, usualSide)}}}}
	case e.Kind == api.AttachmentBytes && e.Limit > 0:
		large := s.history.where(func(p *part) bool { return p.class <= Documents && p.size > e.Limit })
		return []Plan{{{Use: Use{Name: "smaller-images", In: "bytes", Limit: e.Limit}}}, onBlocks("no-bad-media", large)}
	case e.Kind == api.LongValue:
		longest, in := 0, ""
		s.eachBlock(a.Body, func(b *chain.Block) {
			if !b.IsMedium() && b.Size() > longest && (e.Positions == nil || int(b.Place().Message) == e.Positions[0].Message) {
				if longest, in = b.Size(), b.Turn().Role().String(); b.Kind() == chain.Call {
					in = "call"
				}
			}
		})
		return below("shorter-values", in, longest, e.Limit)
	}
	return nil
}

// scaled converts the provider's limit to turnwash's way of counting. It takes both counts of the same
// request, ours and the provider's (used). Without the provider's count it returns limit as it is.
func scaled(ours, used, limit int) int {
	if used <= limit {
		return limit
	}
	return int(float64(ours) * float64(limit) / float64(used))
}

// cuts returns the plans that cut the oldest turns. Their limits start from the tokens that remain after any
// cut that the attempt already has.
func (s *Search) cuts(a *Attempt, used, limit int) []Plan {
	tokens := 0
	countSettings := chain.Once(func(tr *chain.Transcript) { tokens = budget.EstimateSettings(tr) })
	rules := chain.New(chain.Rule{Middleware: countSettings})
	budgetCut := PlanStep{Use: Use{Name: "cut", Limit: s.MaxTokens}}
	plan := a.Plan.with(budgetCut)
	if cut := plan[plan.find(&budgetCut)]; cut.Limit > 0 {
		rules = rules.Append(chain.Rule{Middleware: budget.Tokens(cut.Limit, budget.Cuts{})})
	}
	s.walk(s.Body, rules, func(t *chain.Turn) { tokens += budget.Estimate(t) })
	// A tenth is kept free for the answer, and in case the estimate is too low.
	return below("cut", "", tokens, scaled(tokens, used, limit)/10*9)
}

// settings returns the plans that change the setting which an error names: a limit on the answer that is too
// high, or a part of a tool's schema. Such a part changes first where the error says, and then wherever it stands.
func (s *Search) settings(a *Attempt) (plans []Plan) {
	e := a.Error
	if s.Cost < Setting || e.OutputLimits == nil && e.Schema == nil {
		return nil
	}
	asked := 0
	s.look(a.Body, func(tr *chain.Transcript) { asked = s.Format.OutputLimitOf(tr) })
	// If the history leaves only a sliver of the window, replies would be cut off, and it is too long instead.
	const useful = 4096
	if below, _ := slices.BinarySearch(e.OutputLimits, asked); below > 0 {
		if limit := e.OutputLimits[below-1]; e.Kind != api.Tokens || limit >= min(asked/2, useful) {
			plans = append(plans, Plan{{Use: Use{Name: "lower-limit", Limit: limit}}})
		}
	}
	var named, everywhere Plan
	for _, part := range e.Schema {
		use := Use{Name: "plain-schemas", Member: part.Keyword}
		everywhere = everywhere.with(PlanStep{Use: use})
		use.In = part.Property
		named = named.with(PlanStep{Use: use})
	}
	if named != nil && !slices.ContainsFunc(a.Plan, func(s PlanStep) bool { return s.Name == "plain-schemas" }) {
		plans = append(plans, named)
	}
	if everywhere != nil {
		plans = append(plans, everywhere)
	}
	return plans
}
