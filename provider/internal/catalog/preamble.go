package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/internal/lazyregexp"
	"github.com/turnwash/turnwash/mw"
)

// A Preamble is what a request or a session holds besides its history, on its way into a request of some format.
type Preamble struct {
	session.Preamble
	// Settings are members of that request, in its format.
	Settings []Member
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

// ReadPreamble takes from a request of the format f what a request of the format to can hold as well. It deletes
// all else, so that the report names it.
func (f *Format) ReadPreamble(tr *chain.Transcript, to *Format, needs *Replay, style mw.NameStyle) (p Preamble) {
	if prompt := tr.SystemPrompt(); prompt.Place().Message < 0 {
		p.System = prompt.Text()
		f.LeaveOutExtras(prompt, to)
	}
	names := make(map[string]string)
	for _, tool := range declarations(tr) {
		kind, schema := tool.Member("type").String(), schemaOf(tool)
		isFunction := kind == "" || kind == "function" || kind == "custom" && schema.Member("").Exists()
		if !isFunction || !tool.Member("name").IsString() {
			tool.DeleteMember("", "a tool of the provider's own has no form in another API; leave it out")
			continue
		}
		standardize(tool.At("parameters"), 0)
		name, kept := tool.Member("name").String(), []string{"type|name|description|" + schemaPath}
		if tool.Member("strict").Is("false") {
			kept = append(kept, "strict")
		}
		leaveOut(tool, kept)
		names[name] = string(chain.Quote(style.Fit(name)))
		p.Tools = append(p.Tools, session.Tool{
			Name: name, Description: tool.Member("description").String(),
			Parameters: bytes.Clone(schema.Member("")),
		})
	}
	settings := Settings(tr)
	carried := []string{f.History, f.Prompt, f.Tools.Path, "functions", "model", "request", "anthropic_version"}
	carry := func(from, to, value string) {
		if from != "" && to != "" && value != "" {
			carried, p.Settings = append(carried, from), append(p.Settings, Member{to, value})
		}
	}
	if choice := to.Choice.translate(settings.At(f.Choice.path), names); len(p.Tools) > 0 {
		leaveOutMember(settings, "tool_choice.disable_parallel_tool_use", "a ban on parallel calls"+hasNoForm)
		carry(f.Choice.path, to.Choice.path, choice)
	}
	if limit := f.OutputLimitOf(tr); limit > 0 && !needs.NoOutputLimit {
		carry(f.OutputLimit, cmp.Or(needs.OutputLimit, to.OutputLimit), strconv.Itoa(limit))
	}
	if stream := settings.Member("stream"); to.Streams && (stream.Is("true") || stream.Is("false")) {
		carry("stream", "stream", stream.String())
	} else if to.StreamsByDefault && !f.StreamsByDefault {
		carry("stream", "stream", "false")
	}
	leaveOut(settings, carried)
	return p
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
func leaveOut(o chain.Object, paths []string) {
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
			leaveOut(member, below)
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

// LeaveOutExtras deletes the members of a turn's message and blocks that the format to has no place for.
func (f *Format) LeaveOutExtras(t *chain.Turn, to *Format) {
	if t.HasUnknown() && t.Member("role|content") != nil { // without those, the turn is its own block
		leaveOut(t.Object(), strings.Fields("type id status role content "+f.Strict.Members.Message))
	}
	if t.Facts().Failed && to.FailureMark == "" {
		leaveOutMember(t.Object(), f.FailureMark, "the mark of a failed result"+hasNoForm)
	}
	remove := func(o chain.Object, names []string) {
		if o.Has(names...) {
			leaveOutMember(o, strings.Join(names, "|"), "a cache marker, citation, title or name"+hasNoForm)
		}
	}
	remove(t.Object(), f.MessageExtras)
	for b := range t.Blocks() {
		remove(b.Object(), f.BlockExtras)
		if b.Kind() == chain.Image && !b.Member(f.ImageDetail).Is("auto") {
			leaveOutMember(b.Object(), f.ImageDetail, "an image's level of detail"+hasNoForm)
		}
	}
}

// leaveOutMember deletes the member at path, unless either is empty.
func leaveOutMember(o chain.Object, path, reason string) {
	if path != "" && !o.Member(path).Empty() {
		o.DeleteMember(path, reason)
	}
}

// fitNames rewrites the names of p's tools that do not fit the style, and returns how many those were.
func (p *Preamble) fitNames(style mw.NameStyle) (rewritten int, _ error) {
	origins := make(map[string]string)
	p.Tools = slices.Clone(p.Tools)
	for i, tool := range p.Tools {
		fitted := style.Fit(tool.Name)
		if other, isTaken := origins[fitted]; isTaken && other != tool.Name {
			return 0, errors.New("two tools have the same name once it fits the target; rename one")
		}
		if origins[fitted], p.Tools[i].Name = tool.Name, fitted; fitted != tool.Name {
			rewritten++
		}
	}
	return rewritten, nil
}

// Write gives a request of the format f all of p that the request does not have yet. It returns how many tools it
// renamed to fit the style.
func (f *Format) Write(tr *chain.Transcript, p *Preamble, style mw.NameStyle) (renamed int, err error) {
	if prompt := tr.SystemPrompt(); p.System != "" && prompt.Text() == "" {
		prompt.SetText(p.System, "")
	}
	settings := tr.Object()
	if inner := settings.At("request"); inner.Member("").IsObject() { // unlike in [Settings], it has no history yet
		settings = inner
	}
	hasTools := settings.Member(f.Tools.Path).Exists()
	if len(p.Tools) > 0 && !hasTools {
		if renamed, err = p.fitNames(style); err != nil {
			return 0, err
		}
		settings.SetMember(f.Tools.Path, f.Tools.List(p.Tools), "")
	}
	for _, m := range p.Settings {
		isSet := settings.Member(m.Path).Exists() || strings.Contains(f.OutputLimit, m.Path) && f.OutputLimitOf(tr) > 0
		if !isSet && (m.Path != f.Choice.path || !hasTools) {
			settings.SetMember(m.Path, chain.Value(m.JSON), "")
		}
	}
	return renamed, nil
}
