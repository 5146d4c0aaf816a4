package budget

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/turnwash/turnwash/chain"
)

// ClipText cuts the middle out of each turn with one of these roles that has more than limit bytes of text. In a
// JSON result it cuts the longest strings. If that is not enough, the result becomes text.
func ClipText(roles chain.Role, limit int, cuts Cuts) chain.Middleware {
	cuts = cuts.withDefaults()
	return chain.EachTurn(roles, func(t *chain.Turn) {
		if t.Size() > limit {
			cuts.clipText(t, limit, "the text is too long; keep its head and tail")
		}
	})
}

// ClipArguments shortens the arguments of each call that is larger than limit bytes. The arguments
// remain a JSON object.
func ClipArguments(limit int, cuts Cuts) chain.Middleware {
	cuts = cuts.withDefaults()
	return chain.EachBlock(chain.Assistant, chain.Call, func(b *chain.Block) {
		// The call has already run, so the model needs only enough of it to see what it was.
		const enough = 4000
		if b.Size() > limit {
			cuts.clipCall(b, min(limit, enough), "the arguments are too long; keep their head and tail")
		}
	})
}

// isText reports whether clipText may rewrite b.
func isText(b *chain.Block) bool {
	if b.Kind()&(chain.File|chain.OtherKind) != 0 {
		return b.Turn().Role() != chain.Assistant && !b.IsMedium() && textOf(b) != ""
	}
	return b.Kind()&(chain.Text|chain.Data) != 0 && b.Signature().Blank()
}

func textOf(b *chain.Block) string {
	switch b.Kind() {
	case chain.Text:
		return b.Text().String()
	case chain.Data:
		return string(b.Text())
	}
	var pieces []string
	b.EditText(func(text string) string {
		pieces = append(pieces, text)
		return text
	}, "")
	return strings.Join(pieces, "\n")
}

// clipText replaces all the text blocks of t with one block of at most limit bytes of JSON.
func (c Cuts) clipText(t *chain.Turn, limit int, reason string) {
	var blocks []*chain.Block
	var pieces []string
	for b := range t.Blocks() {
		if isText(b) {
			blocks, pieces = append(blocks, b), append(pieces, textOf(b))
		}
	}
	whole := strings.Join(pieces, "\n")
	if len(blocks) == 1 && blocks[0].Kind() == chain.Data {
		if len(whole) <= limit || c.clipStrings(blocks[0], len(whole), limit, reason) {
			return
		}
	}
	const wrapping = len(`{"output":""}`) // added in formats where a result must be an object
	clipped := c.headAndTail(whole, limit-wrapping)
	if len(clipped) >= len(whole) || len(chain.Quote(whole)) <= limit+len(`""`) {
		return
	}
	t.Transcript().CountCut(len(whole) - len(clipped))
	if first := blocks[0]; first.Kind() == chain.Text {
		first.SetText(chain.Quote(clipped), reason)
	} else {
		first.ReplaceWithText(clipped, reason)
	}
	for _, b := range blocks[1:] {
		b.Drop(reason)
	}
}

// clipStrings cuts the longest strings in b to a common length, so that its JSON shrinks from size to
// limit bytes. If the strings would become too short to be useful, it cuts nothing and returns false.
func (c Cuts) clipStrings(b *chain.Block, size, limit int, reason string) bool {
	var lengths []int
	b.EditText(func(text string) string {
		lengths = append(lengths, len(chain.Quote(text))-len(`""`))
		return text
	}, "")
	slices.Sort(lengths)
	room, share := limit-max(size-sum(lengths), 0), 0
	for i, length := range lengths {
		share = room / (len(lengths) - i)
		if length > share {
			break
		}
		room -= length
	}
	if share < 2*len(c.Middle) {
		return false
	}
	b.EditText(func(text string) string {
		clipped := c.headAndTail(text, share)
		b.Turn().Transcript().CountCut(len(text) - len(clipped))
		return clipped
	}, reason)
	return true
}

func (c Cuts) clipCall(b *chain.Block, limit int, reason string) {
	old := b.Arguments()
	limit /= 2 // escapes double when JSON stands inside a string
	if (holdsObject(old) || old == nil) && c.clipStrings(b, len(old.Bytes()), limit, reason) {
		return
	}
	clipped := chain.Value(`{"value":` + string(chain.Quote(c.headAndTail(old.String(), limit))) + "}")
	if old.IsString() {
		clipped = chain.Quote(string(clipped))
	}
	if len(clipped) < len(old) && !bytes.Contains(old, []byte(c.Middle)) {
		b.Turn().Transcript().CountCut(len(old) - len(clipped))
		b.SetArguments(clipped, reason)
	}
}

func holdsObject(v chain.Value) bool {
	return chain.Value(v.Bytes()).IsObject() && json.Valid(v.Bytes())
}

// headAndTail replaces the middle of text with a note, so that it takes at most limit bytes as JSON.
// If the limit is too small for the note, the result is the note alone.
func (c Cuts) headAndTail(text string, limit int) string {
	note, clipped := "\n"+c.Middle+"\n", text
	for keep := len(text); len(clipped) > len(note); {
		size := len(chain.Quote(clipped)) - len(`""`)
		if size <= limit {
			break
		}
		keep = max(min(keep-1, int(int64(len(clipped))*int64(limit)/int64(size))-len(note)), 0)
		head, tail := keep-keep/2, len(text)-keep/2
		for head > 0 && !utf8.RuneStart(text[head]) {
			head--
		}
		for tail < len(text) && !utf8.RuneStart(text[tail]) {
			tail++
		}
		clipped = text[:head] + note + text[tail:]
	}
	return clipped
}
