package prose

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
)

// maxQuoting is how often JSON may stand inside a string of other JSON. It keeps time linear.
const maxQuoting = 16

var errQuoting = &codec.LimitError{Limit: maxQuoting, Of: "levels of JSON inside strings"}

// An editor applies one edit to text, however that is wrapped.
type editor struct {
	edit    func(string) string
	renamed map[string]string // the new name of each member that has got one
	uses    map[string]int    // how many old names each result of edit stands for
	err     error
}

// text edits s as a whole. Before that it edits the quoted pieces of s in which escapes
// hide something, as they do in JSON that a tool has printed. That JSON may be cut off or
// stand among words, so a piece is whatever follows a quotation mark, up to the next.
func (e *editor) text(s string, depth int) string {
	if !strings.Contains(s, `\`) {
		return e.edit(s)
	}
	var out strings.Builder
	copied := 0
	for start := strings.IndexByte(s, '"') + 1; start > 0 && start < len(s); {
		end := closingQuote(s, start)
		if edited, ok := e.piece(s[start:end], depth); ok {
			out.WriteString(s[copied:start])
			out.WriteString(edited)
			copied = end
		}
		start = end + 1
	}
	if copied > 0 {
		s = out.String() + s[copied:]
	}
	return e.edit(s)
}

// piece edits what an escaped piece of text stands for. It reports false if editing the piece
// as it is spelled comes to the same, so that no edit is applied twice without need.
func (e *editor) piece(raw string, depth int) (string, bool) {
	plain := unescape(raw)
	if plain == raw {
		return "", false
	}
	if depth == maxQuoting {
		e.err = errQuoting
		return "", false
	}
	edited := e.text(plain, depth+1)
	if edited == plain || edited == unescape(e.edit(raw)) {
		return "", false
	}
	quoted := chain.Quote(edited)
	return string(quoted[1 : len(quoted)-1]), true
}

// arguments edits s so that it stays JSON, if it is.
func (e *editor) arguments(s string) string {
	v := chain.Value(s)
	if !json.Valid(v) {
		return e.text(s, 0)
	}
	if edited := e.data(v); edited != nil {
		return string(edited)
	}
	return s
}

// data returns v with all its strings and names edited, or nil if none changes.
func (e *editor) data(v chain.Value) (edited chain.Value) {
	s, copied := string(v), 0
	for start, end := range Strings(s) {
		old := unescape(s[start:end])
		var text string
		if strings.HasPrefix(strings.TrimLeft(s[end+1:], " \t\r\n"), ":") {
			text = e.name(old)
		} else {
			text = e.text(old, 0)
		}
		if text != old {
			edited, copied = append(append(edited, s[copied:start-1]...), chain.Quote(text)...), end+1
		}
	}
	if edited == nil {
		return nil
	}
	return append(edited, s[copied:]...)
}

// name edits the name of a member. Names that the edit makes alike get numbers, since a
// server would refuse them, or read only one.
func (e *editor) name(old string) string {
	if name, ok := e.renamed[old]; ok {
		return name
	}
	name := e.text(old, 0)
	if name == old {
		return old
	}
	if e.renamed == nil {
		e.renamed, e.uses = make(map[string]string), make(map[string]int)
	}
	if e.uses[name]++; e.uses[name] > 1 {
		name += "_" + strconv.Itoa(e.uses[name])
	}
	e.renamed[old] = name
	return name
}
