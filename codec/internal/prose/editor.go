package prose

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

// maxQuoting is how many levels deep JSON may be nested inside the strings of other JSON. The limit
// keeps the time linear in the input.
const maxQuoting = 16

var errQuoting = &codec.LimitError{Limit: maxQuoting, Of: "levels of JSON inside strings"}

// An editor applies an edit function to text, which may be wrapped in escaped JSON or in base64.
type editor struct {
	edit    func(string) string
	renamed map[string]string // the new name of each renamed member, by its old name
	uses    map[string]int    // how often each new name has been tried
	Err     error             // set, and never cleared, once some text could not be edited in full
}

// text returns s edited. If s contains JSON, as a tool's output often does, an escape such as
// \u0040 can hide a match from the edit function. So text first edits each quoted piece of s with
// its escapes decoded, and then edits s as a whole. The JSON may be cut off or surrounded by words,
// so a piece is whatever lies between one quotation mark and the next.
func (e *editor) text(s string, depth int) string {
	if !strings.Contains(s, `\`) {
		return e.edit(s)
	}
	var out strings.Builder
	copied := 0
	for start := strings.IndexByte(s, '"') + 1; start > 0 && start < len(s); {
		end := jsonstring.ClosingQuote(s, start)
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

// piece decodes the escapes of raw, edits the result, and escapes it again. It reports false if
// that changes nothing, or if editing raw directly has the same effect. The caller's edit of the
// whole text then does the job, and the piece is not edited twice.
func (e *editor) piece(raw string, depth int) (string, bool) {
	plain := unescape(raw)
	if plain == raw {
		return "", false
	}
	if depth == maxQuoting {
		e.Err = errQuoting
		return "", false
	}
	edited := e.text(plain, depth+1)
	if edited == plain || edited == unescape(e.edit(raw)) {
		return "", false
	}
	quoted := chain.Quote(edited)
	return string(quoted[1 : len(quoted)-1]), true
}

// arguments edits the arguments of a call. If they are valid JSON, they stay valid JSON.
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
	siblings := names{json: v}
	for start, end := range jsonstring.Spans(v) {
		old := unescape(s[start+1 : end-1])
		var text string
		if isName(v, end) {
			text = e.name(old, siblings.has)
		} else {
			text = e.text(old, 0)
		}
		if text != old {
			edited, copied = append(append(edited, s[copied:start]...), chain.Quote(text)...), end
		}
	}
	if edited == nil {
		return nil
	}
	return append(edited, s[copied:]...)
}

// isName reports whether the string that ends before v[end] is the name of a member.
func isName(v chain.Value, end int) bool {
	return bytes.HasPrefix(bytes.TrimLeft(v[end:], " \t\r\n"), []byte(":"))
}

// names is the set of the members' names in some JSON, at any depth. It is built on first use.
type names struct {
	json chain.Value
	set  map[string]bool
}

func (n *names) has(name string) bool {
	if n.set == nil {
		n.set = make(map[string]bool)
		for start, end := range jsonstring.Spans(n.json) {
			if isName(n.json, end) {
				n.set[n.json[start:end].String()] = true
			}
		}
	}
	return n.set[name]
}

// name edits the name of a member. If the new name is taken, or another name has become it, it gets a suffix
// such as "_2", since a server would refuse repeated names or read only one of them.
func (e *editor) name(old string, isTaken func(string) bool) string {
	if name, ok := e.renamed[old]; ok && !isTaken(name) {
		return name
	}
	edited := e.text(old, 0)
	if edited == old {
		return old
	}
	if e.renamed == nil {
		e.renamed, e.uses = make(map[string]string), make(map[string]int)
	}
	for {
		name := edited
		if e.uses[edited]++; e.uses[edited] > 1 {
			name += "_" + strconv.Itoa(e.uses[edited])
		}
		if !isTaken(name) {
			e.renamed[old] = name
			return name
		}
	}
}
