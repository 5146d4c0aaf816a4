package recovery

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/catalog"
)

// A Request is a body as the caller wrote it.
type Request struct {
	Context context.Context
	Format  *catalog.Format
	Body    []byte
}

// walk shows each turn of a body to visit, after the rules. A body that has been run before
// can fail only by its context, and then nothing more is sent.
func (r *Request) walk(body []byte, rules chain.Chain, visit func(*chain.Turn)) {
	defer func() { _ = recover() }() // in a rule of the caller; the error then blames no block
	request, err := r.Format.Parse(body)
	if err == nil && request.Stream(r.Context, sink(visit), codec.Run{Chain: rules}) == nil {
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
func (r *Request) eachBlock(body []byte, visit func(*chain.Block)) {
	r.walk(body, chain.Chain{}, func(t *chain.Turn) {
		for b := range t.AllBlocks() {
			visit(b)
		}
	})
}

// A location is where a block or result stands. Inner is its index in a result, or -1.
type location struct {
	chain.Place
	inner int
}

// locations lists by kind, with zero for results, what a codec writes one for one.
func (r *Request) locations(body []byte, rules chain.Chain) map[chain.Kind][]location {
	found := make(map[chain.Kind][]location)
	r.walk(body, rules, func(t *chain.Turn) {
		if t.Role() == chain.Result {
			found[0] = append(found[0], location{t.Place(), -1})
		}
		inner := 0
		for b := range t.AllBlocks() {
			if t.Role() != chain.Result {
				found[b.Kind()] = append(found[b.Kind()], location{b.Place(), -1})
			} else if inner++; b.Kind()&(chain.Text|chain.Data) == 0 {
				found[b.Kind()] = append(found[b.Kind()], location{b.Place(), inner - 1})
			}
		}
	})
	return found
}

// Blamed returns the places in the caller's request of what an error points at in the body
// that the rules made of it. Rules move and merge messages, but the nth block of a kind that leaves the
// chain is the nth of that kind in what is written.
func (r *Request) Blamed(e *api.Error, sent []byte, rules chain.Chain) (places []chain.Place) {
	if e.Positions == nil {
		return nil
	}
	origins := r.locations(r.Body, rules)
	for kind, found := range r.locations(sent, chain.Chain{}) {
		for i, l := range found[:min(len(found), len(origins[kind]))] {
			if slices.ContainsFunc(e.Positions, l.isAt) {
				places = append(places, origins[kind][i].Place)
			}
		}
	}
	slices.SortFunc(places, func(a, b chain.Place) int { return cmp.Compare(a.Offset, b.Offset) })
	return places
}

func (l location) isAt(p api.Position) bool {
	return int(l.Message) == p.Message && (p.Block < 0 || int(l.Block) == p.Block) && (p.Inner < 0 || l.inner < 0 || l.inner == p.Inner)
}

// NamesSetting reports whether an error without a position blames one of the request's
// own members, or is one that the request has asked to be told of.
func (r *Request) NamesSetting(e *api.Error) (found bool) {
	isVague := e.Positions == nil && slices.Contains([]api.Kind{api.Unknown, api.Member, api.Reasoning}, e.Kind)
	look := chain.Once(func(tr *chain.Transcript) {
		found = e.Kind == api.StaleSignature && catalog.InsistsOnStaleError(tr) || isVague && slices.ContainsFunc(e.Names, func(name string) bool {
			top, _, _ := strings.Cut(name, ".")
			return !slices.Contains([]string{"", "messages", "input", "contents", "request", "model", "system", "user", "text"}, top) && tr.Member(top) != nil
		})
	})
	r.walk(r.Body, chain.New(chain.Rule{Middleware: look}), func(*chain.Turn) {})
	return found
}
