// Package claude reads, finds and copies the sessions of Claude Code.
package claude

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// Format describes the session files of Claude Code.
var Format = &store.Format{
	Name: "Claude Code", Claims: claims, IsRecord: isRecord, ID: "uuid", Agent: agent,
	New: func(x *store.Index) store.Dialect {
		return &transcript{
			Index: x, replies: map[uint64]openReply{}, shapes: map[uint64]store.Entry{}, requests: map[uint64]uint64{},
		}
	},
}

// bookkeeping lists the known record types that are not sent to the model.
var bookkeeping = strings.Fields(`system attachment progress summary ai-title custom-title last-prompt tag agent-name
	agent-color agent-setting file-history-snapshot attribution-snapshot queue-operation permission-mode mode pr-link
	worktree-state task-summary api-request api-request-blob api-request-resumed api-request-route api-request-shape
	atis-latch cost-state tools-used artifact-autoreact-ledger artifact-comment-monitor bridge-session continued-in
	derived-from file-history-delta frame-link hybrid-organization isolation-latch memory-mode observer-ref relocated
	repl-mode session-owner call-started content-replacement`)

func claims(line []byte) bool {
	has := func(name string) bool { return rawjson.Has(line, name) }
	return has("parentUuid") || slices.Contains(bookkeeping, rawjson.Member(line, "type").String()) &&
		(has("sessionId") || has("leafUuid") || has("snapshot"))
}

// isRecord does not accept just any object with a uuid, because a progress record has such messages nested in it.
func isRecord(object []byte) bool { return rawjson.Has(object, "type") && claims(object) }

// These are the kinds of entry. Claude Code stores one reply as several lines, usually one for each block. The Link of
// such a line is the previous line of the same reply.
const (
	silent uint8 = iota
	user
	reply
)

const none = store.None

// A transcript is the dialect for one file.
type transcript struct {
	*store.Index
	// These hold the latest entry, the end of the conversation, and the first line of the latest reply. Each has two
	// lanes: index 0 is for the main conversation, and index 1 for subagents.
	last, leaf, replyStart [2]int32
	replies                map[uint64]openReply
	results                []result
	segments               []segment
	// These are the latest entries in which Claude Code records that it has cured a refusal by itself, by leaving out
	// thinking or by removing attachments.
	thinkingStripped, mediaRemoved int32
	boundary                       int32 // the latest compaction

	// A reply refers to an api-request record, which refers to an api-request-shape record with the system prompt and
	// the tools. Many requests share one shape. The maps go by the hashes of a shape's name and of a request's id.
	shapes      map[uint64]store.Entry
	requests    map[uint64]uint64
	latestShape store.Entry

	summary     store.Summary
	customTitle string

	history
}

// An openReply is a reply that may get more lines. It has the entry of its latest line, and the number of lines so far.
type openReply struct{ entry, lines int32 }

// A result is one tool_result block.
type result struct {
	call         uint64
	entry, block int32
}

// A segment is a range of records, from head to tail, that the compaction at boundary preserves. In the history it
// follows the anchor, which is usually the summary.
type segment struct {
	boundary, head, tail int32
	anchor               uint64 // the hash of an id, since the anchor may come later in the file
}

func (t *transcript) Add(r store.Record) (problem string) {
	kind, id, e := r.Get("type").Bytes(), r.Get("uuid"), r.Entry
	message, lane, number := r.In("message"), 0, t.Entries.Len()
	isMessage := string(kind) == "user" || string(kind) == "assistant"
	if !isMessage && !slices.Contains(bookkeeping, string(kind)) {
		t.NoteUnknown(&r, kind)
	}
	t.observe(&r, kind)
	if !id.IsString() {
		if isMessage {
			t.Note(e.Place(), "the message has no uuid", "skip it")
		}
		return ""
	}
	if r.Is("isSidechain", "true") {
		lane = 1
	}
	parent := r.Get("parentUuid")
	if parent.IsString() {
		e.Parent = t.Entries.Find(store.Hash(parent))
		if e.Parent == none {
			t.AwaitParent(parent, "parentUuid", t.last[lane])
		}
	}
	if string(kind) == "attachment" && r.Is("attachment.type", "thinking_stripped") {
		t.thinkingStripped = number
	} else if string(kind) == "assistant" && r.Is("apiError", "media_removed") {
		t.mediaRemoved = number
	}
	switch {
	case !isMessage || !message.JSON.IsObject():
		t.addSegment(&r, number)
	case r.Is("isApiErrorMessage", "true"), message.Is("model", "<synthetic>"): // Claude Code wrote it
		t.leaf[lane] = number
	case string(kind) == "assistant":
		e.Kind, e.Link, t.leaf[lane] = reply, t.joinReply(&r, number, e.Parent), number
		if e.Link == none {
			t.replyStart[lane] = number
		}
	default:
		e.Kind = user
		// A result that is written late, after newer replies, does not become the end of the conversation.
		hasResults := t.addResults(&r, number, lane)
		if !hasResults || t.Entries.At(e.Parent).Kind != reply || e.Parent >= t.replyStart[lane] {
			t.leaf[lane] = number
		}
	}
	e.ID = store.Hash(id)
	t.last[lane] = t.Entries.Add(e)
	return ""
}

// joinReply returns the previous line of the reply that r belongs to, or none if r starts a reply.
func (t *transcript) joinReply(r *store.Record, number, parent int32) int32 {
	// These bounds guard against gateways that give every reply the same id.
	const mostOpen, mostLines = 1024, 1024
	id := r.Get("message.id")
	if id.Empty() {
		return none
	}
	key := store.Hash(id) + 31*store.Hash(r.Get("requestId"))
	before := t.replies[key]
	// Without a requestId, a repeated message id may be a new reply. After a result, a further call can still belong to
	// the old reply, whose calls were streaming in, but any other block starts a new one.
	isAnswer := t.Entries.At(parent).Kind == user && r.Get("requestId") == nil &&
		!r.First(contentPath).Is("type", "tool_use")
	if before.lines == mostLines || isAnswer {
		before = openReply{}
	}
	if len(t.replies) == mostOpen {
		clear(t.replies)
	}
	t.replies[key] = openReply{number, before.lines + 1}
	return before.entry
}

// addResults indexes the tool_result blocks of a user line, and reports whether it has any.
func (t *transcript) addResults(r *store.Record, number int32, lane int) (found bool) {
	index := int32(0)
	for block := range r.Items(contentPath) {
		answers := isResult(block)
		found = found || answers
		if answers && t.Repair == nil {
			t.results = append(t.results, result{store.Hash(block.Get("tool_use_id")), number, index})
		}
		index++
	}
	if !found && lane == 0 && !r.Is("isMeta", "true") && len(t.replies) > 0 {
		t.replies = make(map[uint64]openReply) // a prompt ends all open replies
	}
	return found
}

const contentPath = "message.content"

func isResult(block rawjson.Object) bool { return block.Is("type", "tool_result") }

// A compaction's record gives the records that it preserves as a range and, in newer versions, as two lists too.
const segmentPath, listsPath = "compactMetadata.preservedSegment.", "compactMetadata.preservedMessages."

var preservedLists = []string{listsPath + "uuids", listsPath + "allUuids"}

// addSegment notes the segment that a compaction's record preserves. It ignores any other record.
func (t *transcript) addSegment(r *store.Record, number int32) {
	end := func(member string) int32 {
		found, lost := t.Resolve(r.Get(segmentPath + member))
		if lost && found > none {
			t.Relink(r.Entry.Place(), segmentPath+member, found)
		}
		return found
	}
	if r.Get("compactMetadata") == nil {
		return
	}
	t.boundary = number
	if head, tail := end("headUuid"), end("tailUuid"); head > none && tail > none {
		t.segments = append(t.segments, segment{number, head, tail, store.Hash(r.Get(segmentPath + "anchorUuid"))})
	}
}

func (t *transcript) Lose(piece []byte) {
	substitute := store.Unknown
	if parent := rawjson.Member(piece, "parentUuid"); parent != nil && !parent.Exists() {
		substitute = none
	} else if shown := t.Entries.Find(store.Hash(parent)); parent.IsString() && shown != none {
		substitute = shown
	}
	t.LoseEntry(rawjson.Member(piece, "uuid"), substitute)
}

// Finish also takes the lost records off the lists of the last compaction. With one of them there, Claude Code would
// send none of the others.
func (t *transcript) Finish() {
	t.LinkParents()
	record, place := t.Stored(t.boundary), t.Entries.At(t.boundary).Place()
	isLost := func(id rawjson.Object) bool { return t.Entries.Find(store.Hash(id.JSON)) == none }
	if slices.ContainsFunc(record.List(preservedLists[0]), isLost) {
		t.Note(place, "the compaction preserves a record that is lost", "preserve the others")
		for _, list := range preservedLists {
			t.Respell(place, list, rawjson.Array(slices.DeleteFunc(record.List(list), isLost)))
		}
	}
}
