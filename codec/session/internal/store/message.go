package store

import (
	"bytes"
	"cmp"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session/internal/rawjson"
)

// A Builder writes messages in the common form, one at a time, and reuses its buffers.
type Builder struct {
	Facts           chain.Facts
	members, blocks []byte
	tools           map[string]chain.Value // the tool's name for each call id of the latest reply
	// reply caches how the replies of a model start.
	reply chain.Value
	model Model
}

// Start begins a message with the members of a template, which is filled as by [rawjson.Fill].
func (b *Builder) Start(template string, values ...chain.Value) {
	members := rawjson.AppendFill(b.members[:0], template, values...)
	b.Facts, b.members, b.blocks = chain.Facts{}, members[:len(members)-len("}")], b.blocks[:0]
}

// StartReply begins an assistant message, and names the model that wrote it.
func (b *Builder) StartReply(m Model) {
	if b.reply == nil || m != b.model {
		const reply = `{"role":"assistant","provider":%s,"api":%s,"model":%s}`
		b.model, b.reply = m, rawjson.Fill(reply, chain.Quote(m.Provider), chain.Quote(m.API), chain.Quote(m.ID))
	}
	b.Start("%s", b.reply)
	b.tools = make(map[string]chain.Value)
}

// NoteCall remembers the tool of a call until the next reply, for formats whose results do not name their tool.
func (b *Builder) NoteCall(id, tool chain.Value) {
	if b.tools != nil && !tool.Empty() {
		b.tools[id.String()] = bytes.Clone(rawjson.AsString(tool))
	}
}

// StartResult begins the result of a call. If tool is nil, the name given to NoteCall is used.
func (b *Builder) StartResult(callID, tool chain.Value) {
	if tool == nil {
		tool = b.tools[string(callID.Bytes())]
	}
	b.Start(`{"role":"toolResult","toolCallId":%s,"toolName":%s}`, callID, tool)
}

// Set adds a member to the message, unless the value is absent or null.
func (b *Builder) Set(name string, v chain.Value) {
	if v.Exists() {
		b.members = append(append(append(append(b.members, `,"`...), name...), `":`...), v...)
	}
}

// Add adds a block, given as a template and its values as for [rawjson.Fill].
func (b *Builder) Add(template string, values ...chain.Value) {
	b.blocks = append(rawjson.AppendFill(b.blocks, template, values...), ',')
}

// Block adds a block that is already in the common form.
func (b *Builder) Block(block rawjson.Object) {
	b.blocks = append(append(b.blocks, block.JSON...), ',')
}

// Text adds a text block, unless the value is absent or null. A value that is not a string is shown as its JSON.
func (b *Builder) Text(v chain.Value) {
	if v.Exists() {
		b.Add(`{"type":"text","text":%s}`, rawjson.AsString(v))
	}
}

// Inline adds an attachment in base64. The kind is "image" or "document".
func (b *Builder) Inline(kind string, mediaType, data chain.Value) {
	b.Add(Attachment, chain.Quote(kind), rawjson.AsString(mediaType), rawjson.AsString(data))
}

// Link adds an attachment that is given by its URL. The kind is "linkedImage" or "document". An image that the provider
// keeps under a file id has no URL.
func (b *Builder) Link(kind string, url chain.Value) {
	if !url.IsString() {
		url = nil
	}
	b.Add(Attachment, chain.Quote(kind), nil, nil, url)
}

// Full reports whether the message has passed the size limit of a line, so that Finish will refuse it.
// The limit also applies to a message that is joined from many lines.
func (b *Builder) Full(x *Index) bool { return len(b.blocks) > x.maxLine }

// Finish returns the message as [Dialect.Message] does. The message starts in the given entry, and has the timestamp
// unless that is nil.
func (b *Builder) Finish(x *Index, entry int32, timestamp chain.Value) (Loaded, error) {
	start := x.Entries.At(entry)
	if x.err != nil || b.Full(x) {
		return Loaded{}, cmp.Or[error](x.err, &codec.LimitError{Line: int(start.line), Limit: x.maxLine})
	}
	b.Set("timestamp", timestamp)
	b.members = append(append(append(b.members, `,"content":[`...), bytes.TrimSuffix(b.blocks, []byte(","))...), "]}"...)
	doc, root, err := x.parse(b.members)
	return Loaded{doc, root, start, b.Facts}, err
}

// Timestamp converts an RFC 3339 time to Unix milliseconds, as the common form has it. Other values give nil.
func Timestamp(stamp chain.Value) chain.Value {
	at, err := time.Parse(time.RFC3339, stamp.String())
	if err != nil {
		return nil
	}
	return rawjson.Int(at.UnixMilli())
}
