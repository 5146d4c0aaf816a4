// Package pi reads, finds and copies the sessions of pi and OpenClaw, in versions 1 to 4 of their format.
package pi

import (
	"fmt"
	"strconv"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/span"
)

// Format describes the session files of pi and OpenClaw.
var Format = &store.Format{
	Name: "pi and OpenClaw", Claims: claims, IsRecord: isRecord, ID: "id", Agent: agent,
	New: func(x *store.Index) store.Dialect { return &tree{Index: x} },
}

// latestVersion is OpenClaw's. Its records are those of version 3.
const latestVersion = 4

// The kinds of entry.
const (
	unknownEntry uint8 = iota
	silentEntry        // a known type that is not sent to the model
	modelEntry
	labelEntry
	leafEntry
	editEntry
	removalEntry // an edit that removes its target from the history
	resetEntry
	compactionEntry
	// The kinds from here on are messages of the history.
	systemEntry
	messageEntry
	branchSummaryEntry
	customMessageEntry
)

func kindNamed(name []byte) uint8 {
	switch string(name) {
	case "message":
		return messageEntry
	case "compaction":
		return compactionEntry
	case "branch_summary":
		return branchSummaryEntry
	case "custom_message":
		return customMessageEntry
	case "model_change":
		return modelEntry
	case "custom", "thinking_level_change", "session_info", "usage":
		return silentEntry
	case "label":
		return labelEntry
	case "leaf":
		return leafEntry
	case "context_edit":
		return editEntry
	case "reset":
		return resetEntry
	}
	return unknownEntry
}

// claims also accepts a message, so that a file which has lost its header gets an error that says so.
func claims(line []byte) bool {
	kind := rawjson.Member(line, "type")
	return kind.Is("session") || kind.Is("message") && rawjson.Has(line, "message")
}

// isRecord accepts an object with a type and a parentId. Records of version 1 have a timestamp and no parentId. A
// tool's data may have a type and a timestamp too, so in that case the type must be a known one.
func isRecord(object []byte) bool {
	var typed, known, parented, stamped bool
	for name, value := range span.Members(object) {
		if name.Is("type") && value.IsString() {
			typed, known = true, value.Is("session") || kindNamed(value.Bytes()) != unknownEntry
		}
		parented, stamped = parented || name.Is("parentId"), stamped || name.Is("timestamp")
	}
	return typed && parented || known && stamped
}

// ResultIDs are the names under which a result may store the id of its call.
var ResultIDs = []string{"toolCallId", "toolUseId", "tool_call_id", "tool_use_id", "callId", "call_id"}

func (t *tree) Add(r store.Record) error {
	t.observe(&r)
	if t.version == 0 {
		return t.addHeader(&r)
	}
	e := &r.Entry
	e.Kind = kindNamed(r.Word(r.Root, "type"))
	switch message := r.Get(r.Root, "message"); {
	case e.Kind == branchSummaryEntry && r.Field("summary").Empty():
		e.Kind = silentEntry
	case e.Kind == unknownEntry && r.Kind(message) == '{':
		t.Note(e.Place(), "the entry has a message, but its type is unknown", "skip it")
	case e.Kind == unknownEntry && r.Kind(r.Root) == '{':
		t.NoteUnknown(&r, r.Word(r.Root, "type"))
	case e.Kind == messageEntry:
		switch role := r.Value(r.Get(message, "role")); {
		case !role.IsString() || role.Blank():
			return store.Invalid("the message has no role")
		case role.Is("system"):
			e.Kind = systemEntry
		case t.Repair != nil:
			t.fill(&r, message)
		case role.Is("toolResult"):
			t.Results.Add(r.Value(r.Either(message, ResultIDs...)), int(t.Entries.Len()))
		}
	}
	t.link(&r)
	return nil
}

func (t *tree) addHeader(r *store.Record) error {
	place := r.Entry.Place()
	if id := r.Field("id"); !r.Field("type").Is("session") || !id.IsString() || id.Empty() {
		return t.noHeader(place.Line)
	}
	version := 1
	if stated := r.Word(r.Root, "version"); len(stated) > 0 {
		version, _ = strconv.Atoi(string(stated))
	}
	if version < 1 || version > latestVersion {
		return &codec.SyntaxError{
			Line: int(place.Line), Offset: place.Offset,
			Cause: fmt.Sprintf("the session's version is not one of 1 to %d", latestVersion),
		}
	}
	t.version, t.records = version, []int32{store.None}
	return nil
}

func (t *tree) noHeader(line int32) error {
	if len(t.Notes) > 0 {
		line = t.Notes[0].Line
	}
	const cause = `no session header: the first record must have "type":"session" and an id`
	return &codec.SyntaxError{Line: int(line), Cause: cause}
}

func (t *tree) Finish() error {
	if t.version == 0 {
		return t.noHeader(1)
	}
	t.LinkParents()
	t.CutCycle(t.leaf)
	return nil
}
