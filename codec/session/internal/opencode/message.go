package opencode

import (
	"cmp"
	"slices"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

func (x *export) Message(seq int) (store.Loaded, error) {
	t, b := x.turns[seq], &x.Builder
	m := x.active[t.first.message]
	switch t.role {
	case chain.Assistant:
		author := modelOf(m.info)
		b.StartReply(store.Model{Provider: author.provider, API: cmp.Or(apis[author.provider], x.api), ID: author.id})
	case chain.Result:
		part := x.partAt(t.first)
		b.StartResult(x.callID(part), chain.Quote(part.Text("tool")))
		if _, failed := outcome(part.In("state")); failed {
			b.Set("isError", chain.Value("true"))
		}
	default:
		b.Start(`{"role":"user"}`)
		b.Facts.Synthetic, b.Facts.Summary = m.synthetic, m.compaction
	}
	for _, block := range t.blocks {
		b.Block(block.Object)
	}
	if m.created() > 0 {
		b.Set("timestamp", rawjson.Int(m.created()))
	}
	return b.Finish(x.Index, m.entry, nil)
}

// created returns the time of a message in milliseconds, or zero.
func (m *message) created() int64 { return m.info.Int("time.created") }

func (x *export) Summary() store.Summary {
	s := store.Summary{ID: x.info.Text("id"), Title: x.info.Text("title")}
	s.Folder = cmp.Or(x.info.Text("location.directory"), x.info.Text("directory"))
	s.IsSealed = x.isV2 && len(x.active) > 0 && x.active[0].info.Get(sealedPath) != nil
	if defaultTitle.MatchString(s.Title) {
		s.Title = ""
	}
	isSettled := false
	for _, o := range slices.Backward(x.outlines) {
		if o.succeeded {
			break
		}
		if o.byUser && !o.synthetic {
			s.Failures++
		}
		if !o.failed || isSettled {
			continue
		}
		e := x.load(o).info.In("error")
		s.Failure = cmp.Or(e.Text("data.responseBody|message"), e.Text("response.body"), e.Text("message|name"))
		s.Status = int(cmp.Or(e.Int("data.statusCode"), e.Int("status")))
		// If the failed request was for a summary, prefer an earlier error. Such a request lacks the system prompt and
		// the tools, so its error understates the number of tokens.
		isSettled = !o.summary
	}
	if s.Failure == "" {
		s.Failures = 0
	}
	return s
}

const defaultTitle = lazyregexp.Regexp(`^(New|Child) session - \d{4}-`)
