// Package pi reads, finds and copies the sessions of pi and OpenClaw, in versions 1 to 4 of their format.
package pi

import (
	"fmt"
	"strconv"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// Format describes the session files of pi and OpenClaw.
var Format = &store.Format{
	Name: "pi and OpenClaw", Claims: claims, IsRecord: isRecord, ID: "id", Agent: agent,
	New: func(x *store.Index) store.Dialect { return &tree{Index: x, edits: make(map[int32]int32)} },
}

// latestVersion is OpenClaw's. Its records are those of version 3.
const latestVersion = 4

// The kinds of entry.
const (
	unknownEntry uint8 = iota
	silentEntry        // a known type that is not sent to the model
	titleEntry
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
	hookEntry // a message with the role that version 3 calls custom
	branchSummaryEntry
	customMessageEntry
)

var kinds = map[string]uint8{
	"message": messageEntry, "branch_summary": branchSummaryEntry, "custom_message": customMessageEntry,
	"compaction": compactionEntry, "reset": resetEntry, "context_edit": editEntry,
	"model_change": modelEntry, "label": labelEntry, "leaf": leafEntry, "session_info": titleEntry,
	"custom": silentEntry, "thinking_level_change": silentEntry, "usage": silentEntry,
}

// claims also accepts a message, so that a file which has lost its header gets an error that says so.
func claims(line []byte) bool {
	kind := rawjson.Member(line, "type")
	return kind.Is("session") || kind.Is("message") && rawjson.Has(line, "message")
}

// isRecord accepts an object with a type and a parentId. Records of version 1 have a timestamp and no parentId. A
// tool's data may have a type and a timestamp too, so in that case the type must be a known one.
func isRecord(object []byte) bool {
	kind := rawjson.Member(object, "type")
	isKnown := kind.Is("session") || kinds[kind.String()] != unknownEntry
	return kind.IsString() && rawjson.Has(object, "parentId") || isKnown && rawjson.Has(object, "timestamp")
}

// ResultID is the path of the id of a result's call, in all its spellings.
const ResultID = "toolCallId|toolUseId|tool_call_id|tool_use_id|callId|call_id"

func (t *tree) Add(r store.Record) (problem string) {
	if t.version == 0 {
		t.Fail(t.addHeader(&r))
		return ""
	}
	e, kind, message := &r.Entry, r.Get("type").Bytes(), r.In("message")
	switch e.Kind = kinds[string(kind)]; {
	case e.Kind == titleEntry:
		t.summary.Title = r.Text("name")
	case e.Kind == branchSummaryEntry && r.Get("summary").Empty():
		e.Kind = silentEntry
	case e.Kind == unknownEntry && message.JSON.IsObject():
		t.Note(e.Place(), "the entry has a message, but its type is unknown", "skip it")
	case e.Kind == unknownEntry && r.JSON.IsObject():
		t.NoteUnknown(&r, kind)
	case e.Kind == messageEntry:
		switch role := message.Get("role"); {
		case !role.IsString() || role.Blank():
			return "the message has no role"
		case role.Is("system"):
			e.Kind = systemEntry
		case t.version < 3 && role.Is("hookMessage"):
			e.Kind = hookEntry
		case t.Repair != nil:
			t.fill(e.Place(), message)
		case role.Is("toolResult"):
			t.Results.Add(message.Get(ResultID), int(t.Entries.Len()))
		}
	}
	t.link(&r)
	return ""
}

func (t *tree) addHeader(r *store.Record) error {
	place := r.Entry.Place()
	if id := r.Get("id"); !r.Is("type", "session") || !id.IsString() || id.Empty() {
		return t.noHeader(place.Line)
	}
	version := 1
	if stated := r.Text("version"); stated != "" {
		version, _ = strconv.Atoi(stated)
	}
	if version < 1 || version > latestVersion {
		return &codec.SyntaxError{
			Line: int(place.Line), Offset: place.Offset,
			Cause: fmt.Sprintf("the session's version is not one of 1 to %d", latestVersion),
		}
	}
	t.version, t.records = version, []int32{store.None}
	t.summary.ID, t.summary.Folder = r.Text("id"), r.Text("cwd")
	return nil
}

func (t *tree) noHeader(line int32) error {
	if len(t.Notes) > 0 {
		line = t.Notes[0].Line
	}
	const cause = `no session header: the first record must have "type":"session" and an id`
	return &codec.SyntaxError{Line: int(line), Cause: cause}
}

func (t *tree) Finish() {
	if t.version == 0 {
		t.Fail(t.noHeader(1))
	}
	t.LinkParents()
	t.CutCycle(t.leaf)
}
