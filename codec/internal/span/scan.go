package span

import (
	"bytes"

	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec"
)

// maxDescent is deeper than any format keeps a field.
const maxDescent = 12

// A Guide tells the scanner how to read a format.
type Guide struct {
	// Descend reports whether the array or object in a member of this name is
	// sure to be looked into. Others are skipped at full speed, and scanned only
	// if they are asked for.
	Descend func(name []byte) bool
	// Strict also refuses bad escapes and control characters inside strings,
	// which the fast skipper lets through.
	Strict bool
}

// Parse scans the one value that input[start:end] must hold, spacing aside.
func (d *Doc) Parse(start, end int, guide Guide) (driver.Node, *codec.SyntaxError) {
	s := scanner{src: d.input[:end], nodes: d.nodes, guide: guide}
	root := driver.Node(len(s.nodes))
	start = skipSpace(s.src, start)
	stop := -1
	if start < end {
		s.nodes = append(s.nodes, node{start: uint32(start), kind: s.src[start]})
		if isContainer(s.src[start]) {
			stop = s.container(root, start, 1)
		} else {
			stop = s.leaf(start, 0)
		}
	}
	if stop < 0 || skipSpace(s.src, stop) != end {
		d.nodes, d.full = s.nodes[:root], len(s.nodes) > codec.MaxValues
		return 0, diagnose(s.src, start)
	}
	d.nodes = s.nodes
	d.nodes[root].end = uint32(stop)
	return root, nil
}

// expand gives nodes to the children of a container that was skipped or added.
func (d *Doc) expand(n driver.Node) {
	buf, base := d.buffer(d.nodes[n].start)
	s := scanner{src: buf[:d.nodes[n].end-base], base: base, nodes: d.nodes}
	if s.container(n, int(d.nodes[n].start-base), 1) < 0 {
		s.nodes[n].first = 0 // a name with a fault that the fast skipper let through: it stays opaque
	}
	d.nodes, d.full = s.nodes, d.full || len(s.nodes) > codec.MaxValues
}

// scanner's methods take an index into src, and return the index after what
// they read or a negative number. Only diagnose finds out what was wrong.
type scanner struct {
	src   []byte
	base  uint32
	nodes []node
	guide Guide
}

// container is the hot loop. Its common cases, compact JSON with plain names and
// short plain strings, take no call.
func (s *scanner) container(parent driver.Node, i, depth int) int {
	src, base := s.src, s.base
	isObject, closer := src[i] == '{', src[i]+2
	s.nodes[parent].flags |= expanded
	i = skipSpace(src, i+1)
	if i < len(src) && src[i] == closer {
		return i + 1
	}
	s.nodes[parent].first = driver.Node(len(s.nodes))
	var names uint64 // a bit for each name so far, which shows most objects to have no repeat
	for {
		var nameStart, nameEnd int
		var found flags
		if isObject {
			if i >= len(src) || src[i] != '"' {
				return -1
			}
			nameStart, nameEnd = i+1, plainRun(src, i+1)
			i = nameEnd + 2
			if i >= len(src) || src[nameEnd] != '"' || src[nameEnd+1] != ':' {
				i = skipName(src, nameStart-1)
				if i < 0 {
					return -1
				}
				nameEnd, found = skipString(src, nameStart-1)-1, escapedName
			}
			bit := uint64(1) << ((uint(src[nameStart]) + 7*uint(nameEnd-nameStart)) % 64)
			if names&bit != 0 || found != 0 {
				s.nodes[parent].flags |= mayRepeat
			}
			names |= bit
			i = skipSpace(src, i)
		}
		if i >= len(src) || len(s.nodes) == cap(s.nodes) && !s.grow() {
			return -1
		}
		n, start, kind := len(s.nodes), i, src[i]
		s.nodes = append(s.nodes, node{})
		switch {
		case kind == '"':
			// A call into the fast skipper costs as much as reading a short string here.
			const short = 40
			i = plainRun(src[:min(i+short, len(src))], i+1)
			if i < len(src) && src[i] == '"' {
				i, found = i+1, found|plainText
			} else {
				i = s.leaf(start, depth)
			}
		case isContainer(kind) && s.descends(src[nameStart:nameEnd], isObject, depth):
			i = s.container(driver.Node(n), i, depth+1)
		default:
			i = s.leaf(i, depth)
		}
		if i < 0 {
			return -1
		}
		child := &s.nodes[n]
		child.parent, child.kind, child.start, child.end = parent, kind, base+uint32(start), base+uint32(i)
		child.flags |= found
		if isObject {
			child.name, child.nameLen = base+uint32(nameStart), uint32(nameEnd-nameStart)
		}
		i = skipSpace(src, i)
		switch {
		case i >= len(src):
			return -1
		case src[i] == ',':
			child.next, i = driver.Node(len(s.nodes)), skipSpace(src, i+1)
		case src[i] == closer:
			return i + 1
		default:
			return -1
		}
	}
}

// grow makes room for nodes in a few large steps, which leave less garbage than those of
// append. It reports false at the limit.
func (s *scanner) grow() bool {
	if len(s.nodes) > codec.MaxValues {
		return false
	}
	s.nodes = append(make([]node, 0, min(max(3*len(s.nodes), 64), codec.MaxValues+1)), s.nodes...)
	return true
}

func (s *scanner) descends(name []byte, isMember bool, depth int) bool {
	return s.guide.Descend != nil && depth < maxDescent && (!isMember || s.guide.Descend(name))
}

// leaf passes over a value that stands inside depth containers.
func (s *scanner) leaf(i, depth int) int {
	src := s.src
	if src[i] != '"' && !isContainer(src[i]) {
		return skipScalar(src, i)
	}
	end := fastSkip(src, i)
	if end < 0 || src[i] != '"' && !shallow(src[i:end], depth) || s.guide.Strict && !s.wellFormed(i, end) {
		return skipValue(src, i, depth)
	}
	return end
}

// wellFormed reports whether src[start:end] certainly has no fault inside a string.
func (s *scanner) wellFormed(start, end int) bool {
	// Looking past its end covers the value's last bytes too.
	const lookahead = 17
	return wellFormedPrefix(s.src[start:min(end+lookahead, len(s.src))]) >= end-start
}

// shallow reports whether a container is certain to respect the nesting limit.
func shallow(value []byte, depth int) bool {
	room := codec.MaxDepth - depth
	return len(value) <= 2*room || bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= room
}

func isContainer(c byte) bool { return c|0x20 == '{' }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipSpace(src []byte, i int) int {
	for i < len(src) && isSpace(src[i]) {
		i++
	}
	return i
}
