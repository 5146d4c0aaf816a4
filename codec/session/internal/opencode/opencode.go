// Package opencode reads, finds and copies the sessions of opencode.
//
// The agent keeps them in SQLite. What is read and written here is the document that
// `opencode export` prints: the session's info, and its messages, each with its info and its
// parts. A part of type tool holds a call together with its result.
package opencode

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/codec/internal/wire"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

// Format is the format of its exports.
var Format = &store.Format{
	Name: "opencode", ClaimsDocument: claimsDocument,
	Unrepairable: "opencode keeps its sessions in a database, which repairing an export would not change; " +
		"turnwash heal imports a cured copy",
	New:   func(x *store.Index) store.Dialect { return &export{Index: x} },
	Agent: agent,
}

var opening = store.LazyRegexp(`^\{\s*"info"\s*:\s*\{`)

func claimsDocument(start []byte) bool {
	return opening().Match(start) && bytes.Contains(start, []byte(`"ses_`))
}

// partTypes are the known types of part. Those from step-finish on have nothing for the model.
var partTypes = strings.Fields(`text reasoning file tool compaction subtask step-start
	step-finish snapshot patch agent retry`)

// An outline is what the first pass keeps of a message.
type outline struct {
	entry      int32
	id, parent string
	byUser     bool
	// A prompt with a compaction part asks for a summary, and may keep the messages from tail on.
	compaction bool
	tail       string
	// summary is set for a reply that is one, and succeeded for a reply that came to its end.
	summary, succeeded bool
	// failed is set if the reply ended in an error, other than being stopped by the user.
	failed bool
}

type export struct {
	*store.Index
	info     rawjson.Object
	outlines []outline
	// A revert starts at this message, or at this part of it.
	revertedMessage, revertedPart string

	// These are set by History.
	active     []*message // in the order of the history
	compaction compaction
	model      model
	api        string
	turns      []turn
	results    wire.Results
	builder    store.Builder
}

func (x *export) Add(r store.Record) error {
	switch r.Key() {
	case "info":
		x.info = rawjson.Split(bytes.Clone(r.Value(r.Root)))
	case store.MessagesKey:
		return x.addMessage(&r)
	default:
		x.NoteUnknown(&r, []byte(r.Key()))
	}
	return nil
}

func (x *export) addMessage(r *store.Record) error {
	info := r.Get(r.Root, "info")
	role, failure := r.Word(info, "role"), r.Member(info, "error")
	if !r.Member(info, "id").IsString() || len(role) == 0 {
		return store.Invalid("the message has no id or no role")
	}
	o := outline{
		entry: x.Entries.Add(r.Entry),
		id:    r.Member(info, "id").String(), parent: r.Member(info, "parentID").String(),
		byUser: string(role) == "user", summary: r.Member(info, "summary").Is("true"),
		succeeded: !r.Member(info, "finish").Empty() && !failure.Exists(),
		failed:    failure.Exists() && !r.Member(info, "error.name").Is(aborted),
	}
	if !o.byUser && string(role) != "assistant" {
		x.NoteUnknown(r, role)
	}
	for part := range r.Items(r.Get(r.Root, "parts")) {
		switch kind := r.Word(part, "type"); {
		case string(kind) == "compaction" && o.byUser:
			o.compaction, o.tail = true, r.Member(part, "tail_start_id").String()
		case !slices.Contains(partTypes, string(kind)):
			x.NoteUnknown(r, kind)
		}
	}
	x.outlines = append(x.outlines, o)
	return nil
}

// aborted is the name of the error of a reply that the user stopped.
const aborted = "MessageAbortedError"

// Lose has nothing to do, since nothing depends on a message that cannot be read.
func (*export) Lose([]byte) {}

// Finish takes away the messages that are reverted, as the agent does before the next prompt.
func (x *export) Finish() error {
	revert := x.info.In("revert")
	x.revertedMessage, x.revertedPart = revert.Text("messageID"), revert.Text("partID")
	if at := x.find(x.revertedMessage); at >= 0 {
		if x.revertedPart != "" {
			at++ // load cuts this one short
		}
		x.outlines = x.outlines[:at]
	}
	return nil
}

// find returns the place of the message with an id, or -1.
func (x *export) find(id string) int {
	if id == "" {
		return -1
	}
	return slices.IndexFunc(x.outlines, func(o outline) bool { return o.id == id })
}

// A message is a stored message that has been loaded. One that an edit adds has no entry and no info.
type message struct {
	outline
	info  rawjson.Object
	parts []rawjson.Object
	// In a copy, the prompt of the last compaction has the first message that it keeps.
	keeps *message
}

func (x *export) load(o outline) (*message, error) {
	data, err := x.JSON(x.Entries.At(o.entry))
	if err != nil {
		return nil, err
	}
	stored := rawjson.Split(data)
	m := &message{outline: o, info: stored.In("info"), parts: rawjson.Elements(stored.Get("parts"))}
	if o.id == x.revertedMessage {
		isReverted := func(part rawjson.Object) bool { return part.Text("id") == x.revertedPart }
		if at := slices.IndexFunc(m.parts, isReverted); at >= 0 {
			m.parts = m.parts[:at]
		}
	}
	return m, nil
}

func (x *export) loadAll(outlines []outline) ([]*message, error) {
	var list []*message
	for _, o := range outlines {
		m, err := x.load(o)
		if err != nil {
			return nil, err
		}
		list = append(list, m)
	}
	return list, nil
}
