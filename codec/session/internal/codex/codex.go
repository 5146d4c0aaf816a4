// Package codex reads, finds and copies the sessions of Codex.
package codex

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/span"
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
type side uint8

const (
	notSent side = iota
	prompt       // the user's own words, which start a turn
	notice       // text that Codex adds for the model, such as instructions
	model
	output
	compaction // a whole record of type "compacted"
)

// An item locates an item of the Responses API. If part is wholeRecord, the item is the payload of the record at entry.
// Otherwise that record is a compaction, and part is an index into its replacement_history.
type item struct {
	entry, part int32
	settings    int32 // the entry of the turn_context record that applies to the item
	side        side
}

const wholeRecord = -1

// A rollout is the dialect for one file. "Rollout" is Codex's word for a session file.
type rollout struct {
	*store.Index
	// The items of the history are those in left, which the last compaction produced, and then one for each entry in
	// items. Such an entry has the item's side as its Kind, and the item's settings as its Link.
	left           []item
	items          []int32
	prompts        []int32 // the index in items at which each turn starts
	meta, settings int32   // the entries of the header and of the latest turn_context
	// Results has the results that are records, and kept has those inside the last compaction.
	kept wire.Results

	provider, headerModel, title string
	window                       int
	// threads has the ids of the thread and of its bases, as JSON. lacksBase is set if a base was not found.
	threads   []chain.Value
	lacksBase bool
	// failure is the latest error event, and failedAt has for each error the number of the first entry that follows it.
	failure  chain.Value
	failedAt []int32
	// skipped has the compactions that are passed over because the index is Unsealed.
	skipped              []int32
	hasItemIDs, isSealed bool
	// numbered is set if any line has an ordinal, and lastNumbered if the last line has one.
	numbered, lastNumbered bool

	starts []int32 // the first item of each message, and then the number of items
	// model caches the model that the turn_context at entry modelOf names.
	model   string
	modelOf int32
}

func (r *rollout) Add(record store.Record) error {
	payload := record.Get(record.Root, "payload")
	r.lastNumbered = record.Get(record.Root, "ordinal") != 0
	r.numbered = r.numbered || r.lastNumbered
	switch kind := record.Word(record.Root, "type"); string(kind) {
	case "session_meta", "":
		// A header counts if it is the first, or if what came before was its base. In an older kind of fork, the header
		// of the original session follows that of the fork.
		hasBase := record.Field(basePath).IsObject()
		if r.meta == store.None && hasBase {
			r.lacksBase = true
			r.Note(record.Entry.Place(), "the file with the first part of the history is missing", "start the history here")
		}
		if hasBase || r.meta == store.None && (len(kind) > 0 || record.Field("id") != nil) {
			r.meta = r.Entries.Add(record.Entry)
			r.threads = append(r.threads, bytes.Clone(record.Member(cmp.Or(payload, record.Root), "id")))
			r.provider = record.Member(payload, "model_provider").String()
			r.headerModel = record.Member(payload, "model").String()
		}
	case "turn_context":
		r.settings = r.Entries.Add(record.Entry)
	case "compacted":
		isSealed := false
		for n := range record.Items(record.Find(record.Root, historyPath)) {
			isSealed = isSealed || bytes.HasPrefix(record.Word(n, "type"), []byte("compaction"))
		}
		if r.isSealed = isSealed && len(r.prompts) > 0; r.isSealed && r.Unsealed {
			r.skipped = append(r.skipped, r.Entries.Add(record.Entry))
		} else {
			r.list(record.Entry, compaction)
		}
	case "response_item":
		r.addItem(&record, payload)
	case "event_msg":
		r.observe(&record)
		if record.Member(payload, "type").Is("thread_rolled_back") {
			r.rollBack(store.Number(record.Member(payload, "num_turns")))
		}
	default:
		if payload == 0 {
			r.addItem(&record, record.Root)
		} else if !slices.Contains(bookkeeping, string(kind)) {
			r.NoteUnknown(&record, kind)
		}
	}
	return nil
}

func (r *rollout) addItem(record *store.Record, n driver.Node) {
	whose := sideOf(record.Doc, n)
	if kind := record.Word(n, "type"); whose == notSent {
		if !slices.Contains(bookkeeping, string(kind)) {
			r.NoteUnknown(record, kind)
		}
		return
	}
	if whose == prompt {
		r.prompts = append(r.prompts, int32(len(r.items)))
	}
	r.list(record.Entry, whose)
	r.hasItemIDs = r.hasItemIDs || whose == model && record.Get(n, "id") != 0
	if whose == output {
		r.Results.Add(record.Member(n, "call_id"), int(r.Entries.Len()))
	}
}

func (r *rollout) list(e store.Entry, whose side) {
	e.Kind, e.Link = uint8(whose), r.settings
	r.items = append(r.items, r.Entries.Add(e))
}

func (r *rollout) item(i int32) item {
	if int(i) < len(r.left) {
		return r.left[i]
	}
	entry := r.items[int(i)-len(r.left)]
	e := r.Entries.At(entry)
	return item{entry, wholeRecord, e.Link, side(e.Kind)}
}

// agentText matches the start of a user message that Codex wrote itself.
var agentText = store.LazyRegexp(`^"\s*(<(environment_context|user_instructions|turn_aborted|user_shell_command|` +
	`subagent_notification|skill)>|# AGENTS\.md instructions)`)

func sideOf(doc *span.Doc, n driver.Node) side {
	switch kind, role := doc.Word(n, "type"), string(doc.Word(n, "role")); {
	case role == "assistant", string(kind) == "reasoning",
		bytes.HasPrefix(kind, []byte("compaction")), bytes.HasSuffix(kind, []byte("_call")):
		return model
	case bytes.HasSuffix(kind, []byte("_output")):
		return output
	case doc.Get(n, "content") == 0:
		return notSent
	case role == "user" && !agentText().Match(doc.Member(doc.Next(doc.Get(n, "content"), 0), "text")):
		return prompt
	}
	return notice
}

// rollBack removes the user's last turns from the history, along with any compaction made during them.
func (r *rollout) rollBack(turns int) {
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
