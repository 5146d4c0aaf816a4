package chain

import (
	"context"
	"slices"
)

// A Stage receives the turns of one transcript, in order, from one goroutine.
type Stage interface {
	// ServeTurn takes ownership of the turn: the stage passes it on, holds it,
	// or drops it. An error ends the run, and End is then not called.
	ServeTurn(*Turn) error

	// End says that the transcript is over. The stage passes on what it holds
	// and then calls End on the next stage.
	End() error
}

// Middleware wraps a stage in a rule. It is called once for each transcript,
// so state that it creates belongs to that run alone.
type Middleware func(next Stage) Stage

// Scope says which kind of transcript a rule is for.
type Scope uint8

// The scopes.
const (
	Everywhere Scope = iota
	Requests
	Sessions
)

// A Rule is middleware with the name under which its changes are reported.
type Rule struct {
	Name       string
	Middleware Middleware

	// Summary says in a few words what the rule does. It may be empty.
	Summary string

	// Scope limits the rule to requests or to sessions. The zero value is both.
	Scope Scope

	// Fault is set if the rule's changes mend what the target refuses; see [Change.Fault]. A rule that
	// also tidies calls [Transcript.MarkFaults] instead.
	Fault bool

	// When is called once before the first turn, after any earlier rule made with [Once] has run.
	// If it returns false, the rule is left out of the run. Nil means that the rule always runs.
	When func(*Transcript) bool
}

// A Chain is an immutable list of rules, safe for concurrent use. The first
// rule sees a turn first. The zero Chain changes nothing.
type Chain struct {
	forCodecs
	rules []Rule
}

// New returns a chain of the given rules.
func New(rules ...Rule) Chain {
	return Chain{rules: slices.Clone(rules)}
}

// Rules returns a copy of the chain's rules, in order.
func (c Chain) Rules() []Rule {
	return slices.Clone(c.rules)
}

// Append returns a chain that runs the given rules after those of c.
func (c Chain) Append(rules ...Rule) Chain {
	return Chain{rules: slices.Concat(c.rules, rules)}
}

// Prepend returns a chain that runs the given rules before those of c.
func (c Chain) Prepend(rules ...Rule) Chain {
	return Chain{rules: slices.Concat(rules, c.rules)}
}

// Without returns a chain that lacks the rules with these names.
func (c Chain) Without(names ...string) Chain {
	return Chain{rules: slices.DeleteFunc(c.Rules(), func(r Rule) bool { return slices.Contains(names, r.Name) })}
}

type withoutKey struct{}

// ContextWithout returns a context that switches off the named rules for the requests made with it.
// Rules that ctx already switches off stay off.
func ContextWithout(ctx context.Context, names ...string) context.Context {
	return context.WithValue(ctx, withoutKey{}, slices.Concat(switchedOff(ctx), names))
}

// SwitchedOff reports whether [ContextWithout] has switched off the rule with this name.
func SwitchedOff(ctx context.Context, name string) bool {
	return slices.Contains(switchedOff(ctx), name)
}

func switchedOff(ctx context.Context) []string {
	names, _ := ctx.Value(withoutKey{}).([]string)
	return names
}

func (c Chain) start(tr *Transcript) {
	defer tr.catch(&tr.err)
	// Rules start from first to last, so each is given a pointer to a next link that is not filled
	// in yet. The slice must therefore have its final size now.
	links := slices.Grow(tr.links[:0], len(c.rules)+1)[:len(c.rules)+1]
	tr.links = links
	off, used := switchedOff(tr.ctx), 0
	for i := range c.rules {
		r, l := &c.rules[i], &links[used]
		l.rule, tr.running = r, l
		if !slices.Contains(off, r.Name) && r.appliesTo(tr) {
			*l = link{tr: tr, rule: r, place: tr.place}
			if l.start(&links[used+1]); l.visitor == nil || l.visitor.visit != nil { // [Once] has done its work
				used++
			}
		}
	}
	links[used] = link{tr: tr, rule: &unattributed, stage: exit{tr}}
}

func (r *Rule) appliesTo(tr *Transcript) bool {
	if r.Scope != Everywhere && (r.Scope == Sessions) != tr.IsSession() {
		return false
	}
	return r.When == nil || r.When(tr)
}
