package mw

import (
	"bytes"
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// DeleteMembers deletes the members at the paths that refused returns for each message and each block. A
// Responses item counts as both, and in some formats so does a result. It never deletes the id, name,
// arguments, text or attachment of a block. If a deleted member held part of the conversation, that is kept as text.
func DeleteMembers(refused func(o chain.Object, isMessage bool) []string, texts Placeholders) chain.Middleware {
	const inBlocks, inMessages = false, true
	texts = texts.WithDefaults()
	return chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		var said []string
		var medium []byte // the start of the latest attachment's data or link
		contents, own := []chain.Value{t.ID(), t.Name()}, turnTexts{turn: t, hasCalls: t.Has(chain.Call)}
		remove := func(o chain.Object, isMessage bool, needed ...chain.Value) {
			for _, path := range refused(o, isMessage) {
				v := o.Member(path)
				sameBytes := func(field chain.Value) bool { return len(field) > 0 && &field[0] == &v[0] }
				switch {
				case len(v) == 0, slices.ContainsFunc(needed, sameBytes), medium != nil && bytes.Contains(v, medium):
					continue
				case isMessage && path == "name" && t.Role() != chain.Result:
					own.load() // before the name becomes part of the text
					moveNameIntoText(t)
				default:
					if text := texts.heldBy(&own, o.At(path), path); text != "" {
						said = append(said, text)
					}
				}
				o.DeleteMember(path, "the target refuses the member; delete it")
			}
		}
		for b := range t.AllBlocks() {
			needed := []chain.Value{b.ID(), b.Name(), b.Arguments(), t.ID(), t.Name()}
			if b.Kind()&(chain.Text|chain.Data) != 0 {
				needed, contents = append(needed, b.Text()), append(contents, b.Text())
			}
			if _, data, link := b.Attachment(); data != nil || link != "" {
				const enough = 64
				medium = append([]byte(link), data[:min(len(data), enough)]...)
			}
			remove(b.Object(), inBlocks, needed...)
			if b.OpensMessage() && t.Role() == chain.Assistant {
				remove(b.Message(), inMessages, needed...)
			}
			if b.Kind() == chain.OtherKind && b.Member("").Empty() {
				b.Drop("nothing is left of the block; drop it")
			}
		}
		if t.Role() != chain.Assistant || t.First() == nil {
			remove(t.Message(), inMessages, contents...)
		}
		if t.Role() == chain.Result {
			remove(t.Object(), inBlocks, contents...)
		}
		if said != nil && t.Role() != chain.OtherRole {
			t.AppendText(strings.Join(said, "\n"), "the member held text; keep that")
		}
	})
}

// turnTexts is the text of a turn and of each of its blocks, as a set that is built when it is first needed.
type turnTexts struct {
	turn     *chain.Turn
	texts    map[string]bool
	hasCalls bool // asked once, since Has reads the whole turn again after each dropped block
}

func (s *turnTexts) load() map[string]bool {
	if s.texts == nil {
		s.texts = map[string]bool{s.turn.Text(): true}
		for b := range s.turn.BlocksOf(chain.Text) {
			s.texts[b.Text().String()] = true
		}
	}
	return s.texts
}

// heldBy returns the text that stands for a member of a turn or of one of its blocks, or "" if the member holds no
// part of the conversation.
func (p *Placeholders) heldBy(own *turnTexts, member chain.Object, path string) string {
	t, v, name := own.turn, member.Member(""), path[strings.LastIndexByte(path, '.')+1:]
	switch text := readable(v); {
	case v.Empty():
	case holdsCall(member):
		if !own.hasCalls { // or else it only repeats the turn's own calls
			return p.ToolCall + " " + string(v)
		}
	case mediaName.MatchString(name) && (v.IsArray() || v.IsObject()):
		return p.CutMedium
	case t.Role() == chain.Result && outcomeName.MatchString(name):
		return outcome(wrapInObject(name, v))
	case speechName.MatchString(name) && !own.load()[text], hasWords(text) && !notSpeech.MatchString(path):
		return text
	}
	return ""
}

// holdsCall reports whether o is a call of a tool, or a list that starts with one.
func holdsCall(o chain.Object) bool {
	for first := range o.Elements("") {
		o = first
		break
	}
	return o.Member("function.name").IsString() ||
		o.Member("name|toolName").IsString() && o.Member("arguments|args").Exists()
}

// These match the names of members that hold attachments, the outcome of a call, and speech, and of those whose text
// is not part of the conversation.
const (
	mediaName   lazyregexp.Regexp = `(?i)^(images|files|(experimental_)?attachments|inline_?data|file_?data)$`
	outcomeName lazyregexp.Regexp = `(?i)^((is_?)?error|status|output|result)$`
	speechName  lazyregexp.Regexp = `^(text|content|parts|refusal)$`
	notSpeech   lazyregexp.Regexp = `(?i)reason|think|thought|citation|annotation|meta|provider|option|name|` +
		`model|agent|time|\bdate|_date|_at$|usage|tool|function|partial`
)
