package mw

import (
	"slices"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/lazyregexp"
)

// DeleteMembers deletes the members at the paths that refused returns for each message and each block. A
// Responses item counts as both, and in some formats so does a result. It never deletes the id, name,
// arguments or text of a block, nor a turn's only calls, even if they are in another API's form. If a deleted
// member held part of the conversation, that is kept as text.
func DeleteMembers(refused func(o chain.Object, isMessage bool) []string) chain.Middleware {
	const inBlocks, inMessages = false, true
	return chain.EachTurn(chain.AnyRole, func(t *chain.Turn) {
		var said []string
		contents := []chain.Value{t.ID(), t.Name()}
		remove := func(o chain.Object, isMessage bool, needed ...chain.Value) {
			for _, path := range refused(o, isMessage) {
				v := o.Member(path)
				sameBytes := func(field chain.Value) bool { return len(field) > 0 && &field[0] == &v[0] }
				if len(v) == 0 || slices.ContainsFunc(needed, sameBytes) || !t.Has(chain.Call) && holdsCall(o.At(path)) {
					continue
				}
				text := readable(v)
				isSpeech := path == "refusal" || t.First() == nil && (path == "content" || path == "parts")
				if (hasWords(text) || text != "" && isSpeech) && !notSpeech.MatchString(path) {
					said = append(said, text)
				}
				o.DeleteMember(path, "the target refuses the member; delete it")
			}
		}
		for b := range t.AllBlocks() {
			needed := []chain.Value{b.ID(), b.Name(), b.Arguments(), t.ID(), t.Name()}
			if b.Kind()&(chain.Text|chain.Data) != 0 {
				needed, contents = append(needed, b.Text()), append(contents, b.Text())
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

// holdsCall reports whether o is a call of a tool, or a list that starts with one.
func holdsCall(o chain.Object) bool {
	for first := range o.Elements("") {
		o = first
		break
	}
	return o.Member("function.name").IsString() || o.Member("name").IsString() && o.Member("arguments|args").Exists()
}

// notSpeech matches the names of members whose text is not part of the conversation.
const notSpeech lazyregexp.Regexp = `(?i)reason|think|thought|citation|annotation|meta|provider|option|name|` +
	`model|agent|time|\bdate|_date|_at$|usage|tool|function|partial`
