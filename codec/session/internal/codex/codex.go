// Package codex reads, finds and copies the sessions of Codex.
package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// Format describes the session files of Codex.
var Format = &store.Format{
	Name: "Codex", Claims: claims, IsRecord: isWrapped, Agent: agent,
	Unrepairable: "Codex keeps byte offsets into its files in a database, which a repair would spoil; " +
		"turnwash heal writes a cured copy",
	New: func(x *store.Index) store.Dialect { return &rollout{Index: x} },
}

// bookkeeping lists the known types of records and items that are not sent to the model.
var bookkeeping = strings.Fields("event_msg world_state token_usage_record ghost_snapshot")

func isWrapped(object []byte) bool {
	return rawjson.Has(object, "type", "payload", "timestamp")
}

func claims(line []byte) bool {
	switch rawjson.Member(line, "type").String() {
	case "session_meta", "response_item", "compacted", "turn_context", "event_msg":
		return true
	case "": // the oldest files have a header without a type, and items without a wrapping record
		return rawjson.Has(line, "record_type") ||
			rawjson.Has(line, "id", "timestamp", "instructions") || rawjson.Has(line, "id", "timestamp", "git")
	case "message":
		return rawjson.Has(line, "role", "content")
	}
	return false
}

// A side says where an item comes from.
type side = uint8

const (
	notSent side = iota
	prompt       // the user's own words, which start a turn
	notice       // text that Codex adds for the model, such as instructions
	model
	output
	compaction // a whole record of type "compacted"
)

// A rollout is the dialect for one file. "Rollout" is Codex's word for a session file.
type rollout struct {
	*store.Index
	// The history is made of items of the Responses API, each the payload of a record or a part of a compaction. An
	// item's entry has its side as its Kind, the turn_context that applies as its Link, and any compaction as its Parent.
	items          []int32
	prompts        []int32 // the index in items at which each turn starts
	meta, settings int32   // the entries of the header and of the latest turn_context

	provider, headerModel, title string
	window                       int
	// threads has the ids of the thread and of its bases, as JSON. lacksBase is set if a base was not found.
	threads   []chain.Value
	lacksBase bool
	// answered is the last entry that is an item of the model or a compaction, and failures counts the errors since.
	// failure is the latest error event, and failedAt the first entry that follows it.
	answered, failedAt int32
	failures           int
	failure            chain.Value
	// skipped has the compactions that are passed over because the index is Unsealed.
	skipped              []int32
	hasItemIDs, isSealed bool
	// numbered is set if any line has an ordinal, and lastNumbered if the last line has one.
	numbered, lastNumbered bool

	starts []int32 // the first item of each message, and then the number of items
	// compaction is the entry of the last one. Its summary and timestamp are kept, since its record may be large.
	compaction         int32
	summary, timestamp chain.Value
	// model caches the model that the turn_context at entry modelOf names.
	model   string
	modelOf int32
}

func (r *rollout) Add(record store.Record) (problem string) {
	payload := payloadOf(record.Object)
	r.lastNumbered = record.Get("ordinal") != nil
	r.numbered = r.numbered || r.lastNumbered
	switch kind := record.Get("type").Bytes(); string(kind) {
	case "session_meta", "":
		// A header counts if it is the first, or if what came before was its base. In an older kind of fork, the header
		// of the original session follows that of the fork.
		hasBase := record.Get(basePath).IsObject()
		if r.meta == store.None && hasBase {
			r.lacksBase = true
			r.Note(record.Entry.Place(), "the file with the first part of the history is missing", "start the history here")
		}
		if hasBase || r.meta == store.None && (len(kind) > 0 || record.Get("id") != nil) {
			r.meta = r.Entries.Add(record.Entry)
			r.threads = append(r.threads, bytes.Clone(payload.Get("id")))
			r.provider, r.headerModel = record.Text("payload.model_provider"), record.Text("payload.model")
		}
	case "turn_context":
		r.settings = r.Entries.Add(record.Entry)
	case "compacted":
		r.addCompaction(&record)
	case "event_msg":
		r.addEvent(payload)
	default:
		whose := notSent
		if string(kind) == "response_item" || record.Get("payload") == nil {
			kind = payload.Get("type").Bytes()
			whose = sideOf(payload, kind)
		}
		if whose != notSent {
			if whose == prompt {
				r.prompts = append(r.prompts, int32(len(r.items)))
			}
			r.hasItemIDs = r.hasItemIDs || whose == model && payload.Get("id") != nil
			r.list(record.Entry, payload, whose)
		} else if !slices.Contains(bookkeeping, string(kind)) {
			r.NoteUnknown(&record, kind)
		}
	}
	return ""
}

// payloadOf returns a record's payload, or else the record itself: the oldest files store items without a wrapper.
func payloadOf(record rawjson.Object) rawjson.Object {
	if payload := record.In("payload"); payload.JSON != nil {
		return payload
	}
	return record
}

// historyPath is where the record of a compaction has the items that replace the earlier history.
const historyPath = "payload.replacement_history"

// addCompaction adds an entry for a compaction, followed by one for each of its parts.
func (r *rollout) addCompaction(record *store.Record) {
	parts := record.List(historyPath)
	hasSealed := slices.ContainsFunc(parts, func(part rawjson.Object) bool { return isSealed(part.Get("type").Bytes()) })
	if r.isSealed = hasSealed && len(r.prompts) > 0; r.isSealed && r.Unsealed {
		r.skipped = append(r.skipped, r.Entries.Add(record.Entry))
		return
	}
	parent := r.list(record.Entry, record.Object, compaction)
	for _, part := range parts {
		e := record.Part(part).Entry
		e.Parent = parent
		r.list(e, part, sideOf(part, part.Get("type").Bytes()))
	}
}

func isSealed(kind []byte) bool { return bytes.HasPrefix(kind, []byte("compaction")) }

// list adds an item's entry, and returns its number.
func (r *rollout) list(e store.Entry, item rawjson.Object, whose side) int32 {
	e.Kind, e.Link = whose, r.settings
	entry := r.Entries.Add(e)
	if whose != notSent {
		r.items = append(r.items, entry)
	}
	switch whose {
	case model, compaction:
		r.answered, r.failures = entry, 0
	case output:
		r.Results.Add(item.Get("call_id"), int(entry))
	}
	return entry
}

// agentText matches the start of a user message that Codex wrote itself.
const agentText = lazyregexp.Regexp(`^"\s*(<(environment_context|user_instructions|turn_aborted|user_shell_command|` +
	`subagent_notification|skill)>|# AGENTS\.md instructions)`)

// sideOf returns the side of an item that has this type.
func sideOf(item rawjson.Object, kind []byte) side {
	switch {
	case bytes.HasSuffix(kind, []byte("_output")):
		return output
	case string(kind) == "reasoning", isSealed(kind), bytes.HasSuffix(kind, []byte("_call")), item.Is("role", "assistant"):
		return model
	case item.Get("content") == nil:
		return notSent
	case item.Is("role", "user") && !agentText.Match(item.First("content").Get("text")):
		return prompt
	}
	return notice
}

// rollBack removes the user's last turns from the history, along with any compaction made during them.
func (r *rollout) rollBack(turns int64) {
	for ; turns > 0 && len(r.prompts) > 0; turns-- {
		last := len(r.prompts) - 1
		r.items, r.prompts = r.items[:r.prompts[last]], r.prompts[:last]
	}
	if len(r.items) > 0 {
		r.settings = cmp.Or(r.Entries.At(r.items[len(r.items)-1]).Link, r.settings)
	}
}

// Lose counts a torn prompt as the start of a turn. Otherwise a rollback of that turn would remove an intact turn too.
func (r *rollout) Lose(piece []byte) {
	_, payload, ok := bytes.Cut(piece, []byte(`"response_item","payload":`))
	if ok && rawjson.Member(payload, "role").Is("user") {
		r.prompts = append(r.prompts, int32(len(r.items)))
	}
}
