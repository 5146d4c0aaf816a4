package recovery

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	api "github.com/turnwash/turnwash/provider/internal/apierror"
	"github.com/turnwash/turnwash/provider/internal/catalog"
	"github.com/turnwash/turnwash/provider/internal/httpbody"
)

// A Request is a body as the caller wrote it. Its methods find what an error is about, which reports need
// even when nothing is retried.
type Request struct {
	Context context.Context
	Format  *catalog.Format
	Body    []byte
}

// walk runs rules over a body, and calls visit with each turn that comes out. It ignores errors: the body
// has been parsed and the rules have run before, so at worst no block is blamed.
func (r *Request) walk(body []byte, rules chain.Chain, visit func(*chain.Turn)) {
	request, err := r.Format.Parse(body)
	if err != nil {
		return
	}
	// After another error a rule may still be using the request's buffers, so they are not recycled.
	err = request.Stream(r.Context, sink(visit), codec.Run{Chain: rules})
	if err == nil || errors.Is(err, ErrHistoryRead) {
		request.Release()
	}
}

// look calls visit with the transcript of a body.
func (r *Request) look(body []byte, visit func(*chain.Transcript)) {
	r.walk(body, chain.New(chain.Rule{Middleware: chain.Once(visit)}), func(*chain.Turn) {})
}

type sink func(*chain.Turn)

func (s sink) ServeTurn(t *chain.Turn) error {
	s(t)
	return nil
}

func (sink) End() error { return nil }

// eachBlock visits the blocks of a body, without running any rule.
func (r *Request) eachBlock(body []byte, visit func(*chain.Block)) {
	r.walk(body, chain.Chain{}, func(t *chain.Turn) {
		for b := range t.AllBlocks() {
			visit(b)
		}
	})
}

// A location is where a block or result stands. For a block inside a result, inner is its index there, and
// otherwise -1.
type location struct {
	chain.Place
	inner int
}

// locations lists the blocks that leave the rules, by kind, with results under kind zero. It leaves out the
// text and data inside results, because a codec may merge those when it writes them.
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

// Blamed translates the positions in an error to places in the caller's request. The positions refer to
// sent, the body that rules made of the request. Rules move and merge messages, so indices differ; but the
// nth block of a kind that leaves the rules is always the nth block of that kind in sent.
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
	return int(l.Message) == p.Message && (p.Block < 0 || int(l.Block) == p.Block) &&
		(p.Inner < 0 || l.inner < 0 || l.inner == p.Inner)
}

// Classify reads the error with which the request was refused. Format may be nil.
func (r *Request) Classify(failure *httpbody.Failure) *api.Error {
	e := api.Read(failure.Status, failure.Body)
	if !e.Final && r.Format != nil && r.namesSetting(e) {
		if e.Final = true; e.Kind != api.StaleSignature {
			e.Kind = api.Setting
		}
	}
	return e
}

// namesSetting reports whether an error is about the request's settings and not its history. That is so if
// it has no position and names a top-level member of the request, or if it reports a stale signature and the
// request asked to be refused in that case.
func (r *Request) namesSetting(e *api.Error) (found bool) {
	isVague := e.Positions == nil && slices.Contains([]api.Kind{api.Unknown, api.Member, api.Reasoning}, e.Kind)
	if e.Kind != api.StaleSignature && (!isVague || e.Names == nil) {
		return false
	}
	notSettings := []string{"", "messages", "input", "contents", "request", "model", "system", "user", "text"}
	r.look(r.Body, func(tr *chain.Transcript) {
		isSetting := func(name string) bool {
			top, _, _ := strings.Cut(name, ".")
			return !slices.Contains(notSettings, top) && tr.Member(top) != nil
		}
		found = e.Kind == api.StaleSignature && catalog.InsistsOnStaleError(tr) ||
			isVague && slices.ContainsFunc(e.Names, isSetting)
	})
	return found
}
