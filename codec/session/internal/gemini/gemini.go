// Package gemini reads, finds and copies the chats of Gemini CLI.
//
// A chat file is a log of changes to a list of stored messages. Older versions wrote a single document with that list.
// The first pass replays the log. The history is then built from the list in the way that the agent, Gemini CLI, builds
// it when it resumes.
package gemini

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// Format describes the chat files of Gemini CLI.
var Format = &store.Format{
	Name: "Gemini CLI", Claims: claims, ClaimsDocument: claimsDocument, IsRecord: isRecord,
	Unrepairable: "Gemini CLI's files are not repaired in place; turnwash heal writes a cured copy",
	New:          func(x *store.Index) store.Dialect { return &chat{Index: x, byID: make(map[string]*slot)} },
	Agent:        agent,
}

func isHeader(object []byte) bool { return rawjson.Has(object, "sessionId", "projectHash") }

func isChange(object []byte) bool {
	return rawjson.Has(object, "$set") || rawjson.Has(object, "$patch") || rawjson.Has(object, "$rewindTo")
}

func claims(line []byte) bool {
	return isHeader(line) || isChange(line) || rawjson.Member(line, "type").Is("gemini")
}

// claimsDocument reports whether a file that starts with these bytes is a pretty-printed chat.
// A chat on a single line is not claimed, since it can be read as JSONL with one record.
func claimsDocument(start []byte) bool {
	first, _, _ := bytes.Cut(start, []byte("\n"))
	return string(bytes.TrimSpace(first)) == "{" && isHeader(start)
}

func isRecord(object []byte) bool {
	return isHeader(object) || isChange(object) || rawjson.Has(object, "id", "timestamp", "type")
}

// A slot is one position in the list of stored messages.
type slot struct {
	id      string
	at      int // its index in the list
	byUser  bool
	entry   int32   // the record with the message's latest version
	patches []int32 // the entries that have changed that version
}

// A chat is the dialect for one file.
type chat struct {
	*store.Index
	last int32 // the entry of the last valid line, or of the single document
	// The list has nil where a message was removed or moved away.
	list []*slot
	byID map[string]*slot

	sessionID, projectHash, title string
	// takenBack counts the prompts since the last reply that Gemini CLI removed again. With -p, that is all that shows a
	// failed request.
	takenBack int

	// These are set by History.
	stored []message
	turns  []turn
}

// Add applies one line of the log. It tests for the kinds of record in the same order as Gemini CLI.
func (c *chat) Add(r store.Record) (problem string) {
	switch patch, set := r.In("$patch"), r.In("$set"); {
	case !r.JSON.IsObject():
		return "the line is no JSON object"
	case r.Get("$rewindTo").IsString():
		c.rewind(r.Text("$rewindTo"))
	case patch.JSON.IsObject():
		c.patch(&r, patch)
	case r.Get("id").IsString():
		c.put(&r)
	case set.JSON.IsObject():
		if set.Get("messages").IsArray() {
			c.truncate(0)
		}
		c.update(&r, set)
	case r.Get("sessionId").IsString() && r.Get("projectHash").IsString():
		c.update(&r, r.Object)
	default:
		kind := r.Text("type")
		for _, name := range r.Names() {
			if kind == "" && strings.HasPrefix(name, "$") {
				kind = name[1:]
			}
		}
		c.NoteUnknown(&r, []byte(kind))
	}
	c.last = c.Entries.Add(r.Entry)
	return ""
}

// update applies the metadata and the messages of a header or of a $set record.
func (c *chat) update(r *store.Record, object rawjson.Object) {
	c.sessionID = cmp.Or(object.Text("sessionId"), c.sessionID)
	c.projectHash = cmp.Or(object.Text("projectHash"), c.projectHash)
	if title := object.Get("summary"); title != nil {
		if c.title = title.String(); strings.HasPrefix(c.title, store.Label) {
			c.takenBack = 0
		}
	}
	for element := range object.Items("messages") {
		c.put(r.Part(element))
	}
}

// put appends a message to the list. If the list has a message with the same id, put replaces that one in place.
func (c *chat) put(r *store.Record) {
	id, kind := r.Get("id"), r.Text("type")
	if !id.IsString() {
		return
	}
	switch kind {
	case "gemini":
		c.takenBack = 0
	case "user", "info", "warning", "error":
	default:
		c.NoteUnknown(r, []byte(kind))
	}
	s := c.byID[id.String()]
	if s == nil {
		s = &slot{id: id.String()}
		c.push(s)
	}
	s.entry, s.patches, s.byUser = c.Entries.Add(r.Entry), nil, kind == "user"
}

func (c *chat) push(s *slot) {
	s.at, c.byID[s.id] = len(c.list), s
	c.list = append(c.list, s)
}

func (c *chat) remove(s *slot) {
	if s != nil {
		c.list[s.at] = nil
		delete(c.byID, s.id)
	}
}

func (c *chat) truncate(length int) {
	for _, s := range c.list[length:] {
		c.remove(s)
	}
	c.list = c.list[:length]
}

// rewind removes a message and all that follow it. For an unknown id it removes all messages, as Gemini CLI does.
func (c *chat) rewind(id string) {
	if s := c.byID[id]; s != nil {
		if s.byUser && s.at == len(c.list)-1 {
			c.takenBack++
		}
		c.truncate(s.at)
	} else {
		c.truncate(0)
	}
}

// patch applies a $patch record, which can update messages, remove messages, and move messages to the end.
func (c *chat) patch(r *store.Record, patch rawjson.Object) {
	change := func(element rawjson.Object) {
		if s := c.byID[element.Text("id")]; s != nil {
			s.patches = append(s.patches, c.Entries.Add(r.Part(element).Entry))
		}
	}
	change(patch)
	for element := range patch.Items("updates") {
		change(element)
	}
	for element := range patch.Items("removeIds") {
		c.remove(c.byID[element.JSON.String()])
	}
	end := len(c.list)
	for element := range patch.Items("orderIds") {
		if s := c.byID[element.JSON.String()]; s != nil && s.at < end {
			c.remove(s)
			c.push(s)
		}
	}
}
