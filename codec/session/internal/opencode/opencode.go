// Package opencode reads, finds and copies the sessions of opencode.
//
// opencode keeps its sessions in SQLite. This package reads and writes the document that `opencode export` prints: the
// session's info, and its messages, each with an info and parts. A part of type "tool" holds both a call and its
// result. A reply has one step for each request to the model, which begins with a part of type "step-start".
package opencode

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// Format describes the documents that `opencode export` prints, and Format2 those of `opencode session export` in
// opencode 2. A message there is one object with a type. Its content is converted to the parts of version 1 when it is
// loaded, and back if it is edited.
var (
	Format  = formatOf("opencode", 1)
	Format2 = formatOf("opencode 2", 2)
)

func formatOf(name string, version int) *store.Format {
	s := schemas[version-1]
	return &store.Format{
		Name: name, ClaimsDocument: func(start []byte) bool { return versionOf(start) == version },
		Unrepairable: "opencode keeps its sessions in a database, which repairing an export would not change; " +
			"turnwash heal imports a cured copy",
		New: func(x *store.Index) store.Dialect { return &export{Index: x, isV2: version == 2} },
		Agent: store.Agent{
			Name: "opencode", Find: find, InDatabase: inDatabase, NewID: newID, Import: s.importCopy, Register: s.register,
			Resume: func(id, _ string) []string { return []string{"opencode", "--session", id} },
		},
	}
}

const opening = lazyregexp.Regexp(`^\{\s*"info"\s*:\s*(\{)`)

// versionOf returns the version of opencode that exported the document which starts with these bytes, or zero.
func versionOf(start []byte) int {
	at := opening.Compiled().FindSubmatchIndex(start)
	if at == nil || !bytes.Contains(start, []byte(`"ses_`)) {
		return 0
	} else if rawjson.Has(start[at[2]:], "location") {
		return 2
	}
	return 1
}

// partTypes lists the known types of part. Those in the second line are never sent to the model.
var partTypes = strings.Fields(`text reasoning file tool compaction subtask step-start
	step-finish snapshot patch agent retry`)

// An outline is what the first pass keeps of a message.
type outline struct {
	entry      int32
	id, parent string
	byUser     bool
	// compaction is set for a prompt that asks for a summary. tail, if set, is the id of the first earlier message that
	// stays in the history after the summary.
	compaction bool
	tail       string
	// summary is set if a reply is a summary, and succeeded if it finished without an error.
	summary, succeeded bool
	// failed is set if a reply ended in an error. Being stopped by the user does not count.
	failed bool
	// synthetic is set for a prompt that opencode wrote.
	synthetic bool
}

// An export is the dialect for one exported session.
type export struct {
	*store.Index
	isV2     bool
	info     rawjson.Object
	outlines []outline

	// These are set by History.
	active     []*message // in the order of the history
	compaction compaction
	summary    []rawjson.Object // in version 2, the parts of that compaction
	model      model
	api        string
	turns      []turn
}

func (x *export) Add(r store.Record) (problem string) {
	x.info = rawjson.Split(r.Get("info"))
	for stored := range r.Items("messages") {
		m, info, role, describe := r.Part(stored), stored.In("info"), stored.Text("info.role"), x.describe
		if x.isV2 {
			info, role, describe = stored, stored.Text("type"), x.describeV2
		}
		o := outline{id: info.Text("id"), succeeded: !info.Get("finish").Empty() && !info.Get("error").Exists()}
		if !info.Get("id").IsString() || role == "" {
			x.Note(m.Entry.Place(), "the message has no id or no role", "skip it")
		} else if !x.Unsealed || m.Get(sealedPath) == nil || role != "compaction" {
			o.entry = x.Entries.Add(m.Entry)
			x.outlines = append(x.outlines, describe(o, m, role))
		}
	}
	return ""
}

// describe completes the outline of a message.
func (x *export) describe(o outline, m *store.Record, role string) outline {
	o.parent, o.byUser, o.summary = m.Text("info.parentID"), role == "user", m.Is("info.summary", "true")
	o.failed = m.Get("info.error").Exists() && !m.Is("info.error.name", "MessageAbortedError")
	if !o.byUser && role != "assistant" {
		x.NoteUnknown(m, []byte(role))
	}
	for part := range m.Items("parts") {
		if is(part, "compaction") && o.byUser {
			o.compaction, o.synthetic, o.tail = true, true, part.Text("tail_start_id")
		} else if !slices.ContainsFunc(partTypes, part.Get("type").Is) {
			x.NoteUnknown(m, part.Get("type").Bytes())
		}
	}
	return o
}

// Finish removes the messages that the user has undone, as opencode does before the next prompt.
func (x *export) Finish() {
	if at := x.find(x.info.Text("revert.messageID")); at >= 0 {
		if x.info.Text("revert.partID") != "" && !x.isV2 {
			at++ // keep this message: load removes its undone parts
		}
		x.outlines = x.outlines[:at]
	}
}

// find returns the index of the message with an id, or -1.
func (x *export) find(id string) int {
	if id == "" {
		return -1
	}
	return slices.IndexFunc(x.outlines, func(o outline) bool { return o.id == id })
}

// A message is a stored message that has been loaded. A message that an edit adds has no entry and no info.
type message struct {
	outline
	info  rawjson.Object
	parts []rawjson.Object
	// keeps is set only in a copy, on the prompt of the last compaction. It is the first message that the compaction
	// keeps.
	keeps *message
}

func (x *export) load(o outline) *message {
	stored := x.Stored(o.entry)
	m := &message{outline: o, info: stored.In("info"), parts: stored.List("parts")}
	if x.isV2 {
		m.info = stored
		m.parts, _ = partsOfV2(stored)
	} else if x.info.Is("revert.messageID", o.id) {
		isReverted := func(part rawjson.Object) bool { return x.info.Is("revert.partID", part.Text("id")) }
		if at := slices.IndexFunc(m.parts, isReverted); at >= 0 {
			m.parts = m.parts[:at]
		}
	}
	return m
}

func (x *export) loadAll(outlines []outline) (messages []*message) {
	for _, o := range outlines {
		messages = append(messages, x.load(o))
	}
	return messages
}
