package opencode

import (
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// Copy also leaves out the messages that the user has undone, and the URL at which the original is shared.
func (x *export) Copy(w io.Writer, how store.Copying) error {
	if !x.info.Get("id").IsString() {
		return errors.New("the session has no info, without which opencode cannot import it")
	}
	p := x.planEdits(slices.Collect(how.Edits))
	messages, renew := p.edited(), x.renew
	if x.isV2 {
		renew = x.renewV2
	} else {
		messages = p.inStoredOrder(messages)
	}
	for _, m := range messages {
		if how.NoUsage {
			m.info = m.info.Update("tokens", chain.Value(noTokens))
		}
	}
	// opencode continues the session that was updated last.
	info := x.info.WithText("id", how.To).With("time.updated", rawjson.Int(time.Now().UnixMilli()))
	info = info.WithText("title", how.Title).With("revert", nil).With("share", nil).With("time.archived", nil)
	exported := renew(withoutLastFailures(messages), how.To)
	for i, m := range exported {
		// The copy gets subagents of its own.
		for _, list := range []string{"parts", "content"} {
			parts := m.List(list)
			for j, part := range parts {
				if child := part.Text("state.metadata.sessionId|sessionID"); strings.HasPrefix(child, "ses_") {
					own := child + how.Suffix()
					parts[j] = part.Replaced([]byte(child), []byte(own))
					exported[i] = m.With(list, rawjson.Array(parts))
				}
			}
		}
	}
	return store.WriteDocument(w, rawjson.Literal(`{"info":%s}`, info.JSON), exported)
}

const noTokens = `{"input":0,"output":0,"reasoning":0,"cache":{"read":0,"write":0}}`

// withoutLastFailures drops the failed replies that follow the last successful one. It also drops requests for a
// summary there, because opencode would answer those instead of the next prompt.
func withoutLastFailures(messages []*message) []*message {
	end := len(messages)
	for end > 0 && !messages[end-1].succeeded {
		end--
	}
	kept := messages[:end]
	for _, m := range messages[end:] {
		at := compactionPart(m)
		if at >= 0 {
			m.parts = slices.Delete(slices.Clone(m.parts), at, at+1)
		}
		if !m.failed && (at < 0 || len(m.parts) > 0) {
			kept = append(kept, m)
		}
	}
	return kept
}

// edited returns the messages of the history after the edits.
func (p *plan) edited() []*message {
	messages := p.following[beforeAll]
	for i := range p.active {
		messages = p.appendEdited(messages, i)
	}
	return messages
}

// appendEdited appends one message with its edits. If new messages follow one of its steps, the message is split into
// pieces around them. A piece is dropped if the edits have left nothing in it to send.
func (p *plan) appendEdited(messages []*message, index int) []*message {
	m := p.active[index]
	piece := &message{outline: m.outline, info: m.info}
	var waiting []*message
	changed, remains := false, false
	flush := func() {
		if remains || !changed {
			messages = append(messages, piece)
		}
		messages = append(messages, waiting...)
		piece, waiting, changed, remains = &message{outline: m.outline, info: m.info}, nil, false, false
	}
	for i, part := range m.parts {
		if len(waiting) > 0 && is(part, "step-start") {
			flush()
		}
		at := place{index, i}
		parts, ok := p.parts[at]
		if !ok {
			parts = []rawjson.Object{part}
		}
		piece.parts, waiting = append(piece.parts, parts...), append(waiting, p.following[at]...)
		changed, remains = changed || ok, remains || len(parts) > 0 && (ok || p.sent[at])
	}
	flush()
	return messages
}

// inStoredOrder reorders the history as opencode stores it: the messages that a compaction hides, those that it keeps,
// the compaction, and the rest. If the edits have removed the compaction's prompt or summary, the hidden messages would
// return to the history. They are then left out, and the summary becomes an ordinary reply.
func (p *plan) inStoredOrder(history []*message) []*message {
	c := p.compaction
	if c.end == 0 {
		return withoutUnlinkedSummaries(history)
	}
	prompt, summary := p.outlines[c.prompt], p.outlines[c.end-1]
	end := 1 + slices.IndexFunc(history, func(m *message) bool { return m.entry == summary.entry })
	if end < 2 || history[0].entry != prompt.entry || compactionPart(history[0]) < 0 {
		return withoutCompactions(history)
	}
	rest := end
	for i, m := range history[end:] {
		if m.entry != store.None && m.entry < prompt.entry {
			rest = end + i + 1
		}
	}
	if at := compactionPart(history[0]); rest > end {
		history[0].keeps = history[end]
	} else {
		history[0].parts[at] = history[0].parts[at].With("tail_start_id", nil)
	}
	hidden := p.loadAll(p.outlines[:c.tail])
	return slices.Concat(hidden, history[end:rest], history[:end], withoutUnlinkedSummaries(history[rest:]))
}

// compactionPart returns the index of a prompt's compaction part, or -1.
func compactionPart(m *message) int {
	return slices.IndexFunc(m.parts, func(part rawjson.Object) bool { return is(part, "compaction") })
}

// withoutUnlinkedSummaries takes messages among which no compaction is in effect, and makes sure that none takes effect
// in the copy. The copy links every reply to a prompt, which could pair a stray summary with a request for one.
func withoutUnlinkedSummaries(messages []*message) []*message {
	if slices.ContainsFunc(messages, func(m *message) bool { return m.summary && m.succeeded }) {
		return withoutCompactions(messages)
	}
	return messages
}

// withoutCompactions turns requests for a summary into plain prompts, and summaries into plain replies.
func withoutCompactions(messages []*message) []*message {
	for _, m := range messages {
		for i, part := range m.parts {
			if is(part, "compaction") {
				m.parts[i] = textPart(chain.Quote(compactionPrompt))
			}
		}
		if m.summary {
			m.info = m.info.With("summary", nil)
		}
	}
	return messages
}
