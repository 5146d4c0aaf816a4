package span

import (
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/internal/jsonstring"
)

// validStrings reports whether src[i:end] has no control character and no malformed escape. The
// structure of the JSON must already be known to be valid. A tab or line feed between tokens also
// gives false, so the caller must confirm a false result with skipValue.
//
// Every line of a session is checked this way, which is why validRun is assembly.
func validStrings(src []byte, i, end int) bool {
	const lookahead = 33 // validRun stops when fewer bytes than this remain, so let it see past end
	seen := src[:min(end+lookahead, len(src))]
	for i < end {
		if hasVectors && src[i] != '\\' {
			i = validRun(seen, i)
		}
		switch {
		case i >= end:
		case src[i] == '\\':
			i = skipEscape(src, i)
		case src[i] < ' ':
			return false
		default:
			i = jsonstring.PlainRun(seen, i+1)
		}
		if i < 0 {
			return false
		}
	}
	return true
}

// Pack returns JSON as a string. The result is valid until the next call of Pack or Packed.
func (d *Doc) Pack(json []byte) chain.Value {
	d.scratch = jsonstring.AppendQuoted(d.scratch[:0], json)
	return d.scratch
}

// Packed returns the JSON object inside the string v, or nil. It is valid as long as Pack's result.
func (d *Doc) Packed(v chain.Value) chain.Value {
	if !v.IsString() {
		return nil
	}
	d.scratch = jsonstring.AppendUnquoted(d.scratch[:0], v[1:len(v)-1])
	// The index goes into the spare capacity of d.nodes, whose last node stands in for the zero node.
	check := Doc{input: d.scratch[:cap(d.scratch)], nodes: d.nodes[len(d.nodes)-1:]}
	root, err := check.Parse(0, len(d.scratch), Guide{Strict: true})
	if err != nil || check.Kind(root) != '{' {
		return nil
	}
	return check.Value(root)
}
