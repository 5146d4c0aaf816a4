package catalog

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/internal/lazyregexp"
	"github.com/turnwash/turnwash/mw"
)

// A Preamble is what a request or a session holds besides its history, on its way into a request for some target.
type Preamble struct {
	session.Preamble
	Opening []string // the texts of the system turns that open the history, which join the prompt
	To      *Format
	Needs   *Replay
	Names   mw.NameStyle // of the tools that the target lets a request declare
	Model   string
	InURL   bool // the URL names the model

	from     *Format
	settings []Member // in the target's format
}

// onServer lists the members by which a request continues a history that a server stores.
var onServer = []string{
	"previous_response_id", "conversation", "prompt.id", "previous_interaction_id", "cachedContent", "cached_content",
	"promptVariables", "thread",
}

// CheckWhole returns an error that names the member, if a request refers to history on a server.
func CheckWhole(tr *chain.Transcript) error {
	const stored = "the request has %q, so part of its history is on a server and cannot be carried"
	for _, path := range onServer {
		if member := Settings(tr).At(path); !member.Member("").Empty() && !member.Member("type").Is("create") {
			return fmt.Errorf(stored, strings.TrimSuffix(path, ".id"))
		}
	}
	if tr.Stateful() {
		return fmt.Errorf(stored, "item_reference")
	}
	return nil
}

// Read takes from a request of the format f what the target's can hold as well. It deletes all else, so that the
// report names it.
func (p *Preamble) Read(tr *chain.Transcript, f *Format) {
	p.from = f
	if prompt := tr.SystemPrompt(); prompt.Place().Message < 0 {
		p.System = prompt.Text()
		p.LeaveOutExtras(prompt)
	}
	for _, tool := range declarations(tr) {
		p.readTool(tool)
	}
	settings, to := Settings(tr), p.To
	carried := []string{f.History, f.Prompt, f.Tools.Path, "functions", "model", "request", "anthropic_version"}
	carry := func(from, to, value string) {
		if from != "" && to != "" && value != "" {
			carried, p.settings = append(carried, from), append(p.settings, Member{to, value})
		}
	}
	if len(p.Tools) > 0 {
		carry(f.Choice.path, to.Choice.path, p.translate(settings.At(f.Choice.path)))
		leaveOutMember(settings, "tool_choice.disable_parallel_tool_use", "a ban on parallel calls")
	}
	if limit := f.OutputLimitOf(tr); limit > 0 && !p.Needs.NoOutputLimit {
		carry(f.OutputLimit, cmp.Or(p.Needs.OutputLimit, to.OutputLimit), strconv.Itoa(limit))
	}
	if stream := settings.Member("stream"); to.Streams && (stream.Is("true") || stream.Is("false")) {
		carry("stream", "stream", stream.String())
	} else if to.StreamsByDefault && !f.StreamsByDefault {
		carry("stream", "stream", "false")
	}
	leaveOut(settings, carried...)
}

func (p *Preamble) readTool(tool chain.Object) {
	kind, schema := tool.Member("type").String(), schemaOf(tool)
	isFunction := kind == "" || kind == "function" || kind == "custom" && schema.Member("").Exists()
	if !isFunction || !tool.Member("name").IsString() {
		tool.DeleteMember("", "a tool of the provider's own has no form in another API; leave it out")
		return
	}
	standardize(tool.At("parameters"), 0)
	kept := "type|name|description|" + schemaPath
	if tool.Member("strict").Is("false") {
		kept += "|strict"
	}
	leaveOut(tool, kept)
	name, about := tool.Member("name").String(), tool.Member("description").String()
	p.Tools = append(p.Tools, session.Tool{Name: name, Description: about, Parameters: bytes.Clone(schema.Member(""))})
}

// standardize writes a schema as JSON Schema does. Gemini's own dialect has types in capitals, and numbers in strings.
func standardize(schema chain.Object, depth int) {
	const deepest = 32 // opening each level scans all that is below it
	const reason = "the schema is in Gemini's dialect; write it as JSON Schema does"
	unquote := func(o chain.Object) {
		if v := o.Member(""); v.IsString() && number.Match(v.Bytes()) {
			o.SetMember("", bytes.Clone(v.Bytes()), reason)
		}
	}
	if kind := schema.Member("type"); kind.IsString() {
		schema.SetMember("type", bytes.ToLower(kind), reason)
	}
	for _, bound := range [...]string{"minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties"} {
		unquote(schema.At(bound))
	}
	for value := range schema.Elements("enum") {
		if kind := schema.Member("type"); kind.Is("integer") || kind.Is("number") {
			unquote(value)
		}
	}
	if depth == deepest || !schema.Member("").IsObject() {
		return
	}
	standardize(schema.At("items"), depth+1)
	for _, property := range schema.At("properties").Members() {
		standardize(property, depth+1)
	}
	for choice := range schema.Elements("anyOf|any_of") {
		standardize(choice, depth+1)
	}
}

// leaveOut deletes the members of o that are not at one of the paths, unless they are empty.
func leaveOut(o chain.Object, paths ...string) {
	for name, member := range o.Members() {
		var below []string
		for _, path := range paths {
			if step, rest, _ := strings.Cut(path, "."); slices.Contains(strings.Split(step, "|"), name) {
				below = append(below, rest)
			}
		}
		switch value := member.Member(""); {
		case slices.Contains(below, ""), value.Empty():
		case below != nil:
			leaveOut(member, below...)
		default:
			if !identifier.MatchString(name) {
				name = "…" // a report quotes nothing that could be text
			}
			member.DeleteMember("", `the member "`+name+`"`+hasNoForm)
		}
	}
}

const (
	identifier lazyregexp.Regexp = `^\w{1,40}$`
	number     lazyregexp.Regexp = `^-?(0|[1-9]\d*)(\.\d+)?$`
	hasNoForm                    = " has no form in the target's API; leave it out"
)

// LeaveOutExtras deletes the members of a turn's message and blocks that the target has no place for.
func (p *Preamble) LeaveOutExtras(t *chain.Turn) {
	f := p.from
	if t.HasUnknown() && t.Member("role|content") != nil { // without those, the turn is its own block
		leaveOut(t.Object(), strings.Fields("type id status role content "+f.Strict.Members.Message)...)
	}
	if t.Facts().Failed && p.To.FailureMark == "" {
		leaveOutMember(t.Object(), f.FailureMark, "the mark of a failed result")
	}
	remove := func(o chain.Object, names []string) {
		if o.Has(names...) {
			leaveOutMember(o, strings.Join(names, "|"), "a cache marker, citation, title or name")
		}
	}
	remove(t.Object(), f.MessageExtras)
	for b := range t.Blocks() {
		remove(b.Object(), f.BlockExtras)
		if b.Kind() == chain.Image && !b.Member(f.ImageDetail).Is("auto") {
			leaveOutMember(b.Object(), f.ImageDetail, "an image's level of detail")
		}
	}
}

// leaveOutMember deletes the member at path, unless either is empty.
func leaveOutMember(o chain.Object, path, what string) {
	if path != "" && !o.Member(path).Empty() {
		o.DeleteMember(path, what+hasNoForm)
	}
}

// Write gives the target's request all of p, and all that the target demands, unless the request has it already.
func (p *Preamble) Write(tr *chain.Transcript, onChange func(chain.Change)) error {
	parts := slices.DeleteFunc(append([]string{p.System}, p.Opening...), func(text string) bool { return text == "" })
	if prompt := tr.SystemPrompt(); len(parts) > 0 && prompt.Text() == "" {
		prompt.SetText(strings.Join(parts, "\n\n"), "")
	}
	if p.Needs.Envelope != "" || p.Needs.ModelInBody {
		tr.SetMember("model", chain.Quote(p.Model), "")
	}
	f, settings, members := p.To, tr.Object(), slices.Concat(p.settings, p.Needs.Members)
	if p.InURL {
		members = append(members, p.Needs.CloudMembers...)
	}
	if inner := settings.At("request"); inner.Member("").IsObject() { // unlike in [Settings], it has no history yet
		settings = inner
	}
	hasTools := settings.Member(f.Tools.Path).Exists()
	if len(p.Tools) > 0 && !hasTools {
		tools, err := p.declare(onChange)
		if err != nil {
			return err
		}
		settings.SetMember(f.Tools.Path, tools, "")
	}
	for _, m := range members {
		isSet := settings.Member(m.Path).Exists() || strings.Contains(f.OutputLimit, m.Path) && f.OutputLimitOf(tr) > 0
		if !isSet && (m.Path != f.Choice.path || !hasTools) {
			settings.SetMember(m.Path, chain.Value(m.JSON), "")
		}
	}
	if p.InURL {
		settings.DeleteMember(cmp.Or(p.Needs.NotInCloud, "model"), "")
	}
	return nil
}
