package span

import (
	"bytes"
	"math"

	"github.com/turnwash/turnwash/chain/driver"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/limits"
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
		stop = s.root(d.input, start)
	}
	if stop >= 0 && guide.Strict && !soundStrings(d.input, start, stop) {
		stop = skipValue(s.src, start, 0)
	}
	if stop < 0 || skipSpace(s.src, stop) != end {
		d.nodes, d.full = s.nodes[:root], len(s.nodes) > limits.Values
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
	d.nodes, d.full = s.nodes, d.full || len(s.nodes) > limits.Values
}

// scanner's methods take an index into src, and return the index after what
// they read or a negative number. Only diagnose finds out what was wrong.
type scanner struct {
	src   []byte
	base  uint32
	nodes []node
	guide Guide
}

// root reads the value of the last node. The vector code may look at the input beyond it.
func (s *scanner) root(input []byte, start int) int {
	if !isContainer(s.src[start]) {
		return s.leaf(start, 0)
	}
	if stop := s.whole(input, start); stop >= 0 {
		return stop
	}
	return s.container(driver.Node(len(s.nodes)-1), start, 1)
}

// container writes each fact to the node at once, so that little has
// to be kept across a call.
func (s *scanner) container(parent driver.Node, i, depth int) int {
	closer := s.src[i] + 2
	s.nodes[parent].flags |= expanded
	i = skipSpace(s.src, i+1)
	if i < len(s.src) && s.src[i] == closer {
		return i + 1
	}
	s.nodes[parent].first = driver.Node(len(s.nodes))
	var names uint64 // a bit for each name so far, which shows most objects to have no repeat
	for {
		n := len(s.nodes)
		if n == cap(s.nodes) && !s.grow() {
			return -1
		}
		s.nodes = s.nodes[:n+1]
		src, child := s.src, &s.nodes[n]
		*child = node{parent: parent}
		var name []byte
		if closer == '}' {
			if uint(i) >= uint(len(src)) || src[i] != '"' {
				return -1
			}
			nameStart, nameEnd := i+1, plainRun(src, i+1)
			i = nameEnd + 2
			if i >= len(src) || src[nameEnd] != '"' || src[nameEnd+1] != ':' {
				i = skipName(src, nameStart-1)
				if i < 0 {
					return -1
				}
				nameEnd, child.flags, names = skipString(src, nameStart-1)-1, escapedName, math.MaxUint64
				s.nodes[parent].flags |= oddNames
			}
			bit := uint64(1) << (nameHash(src[nameStart], src[nameEnd-1], nameEnd-nameStart) % 64)
			if names&bit != 0 {
				s.nodes[parent].flags |= mayRepeat
			}
			names, name = names|bit, src[nameStart:nameEnd]
			child.name, child.nameLen = s.base+uint32(nameStart), uint32(len(name))
		}
		i = skipSpace(src, i)
		if uint(i) >= uint(len(src)) {
			return -1
		}
		child.kind, child.start = src[i], s.base+uint32(i)
		switch {
		case child.kind == '"':
			i = s.text(child, i)
		case isContainer(child.kind) && s.descends(name, depth):
			i = s.container(driver.Node(n), i, depth+1)
			child = &s.nodes[n]
		default:
			i = s.leaf(i, depth)
		}
		if i < 0 {
			return -1
		}
		child.end = s.base + uint32(i)
		src = s.src
		i = skipSpace(src, i)
		switch {
		case uint(i) >= uint(len(src)):
			return -1
		case src[i] == ',':
			child.next, i = driver.Node(len(s.nodes)), skipSpace(src, i+1)
		case src[i] == closer:
			s.nodes[parent].names = uint16(names | names>>16 | names>>32 | names>>48)
			return i + 1
		default:
			return -1
		}
	}
}

const lengthWeight = 7

func nameHash(first, last byte, length int) uint { return uint(first+last) + lengthWeight*uint(length) }

// text passes over the string of a node.
func (s *scanner) text(v *node, i int) int {
	// A call into the fast skipper costs as much as reading a short string here.
	const short = 40
	if end := plainRun(s.src[:min(i+short, len(s.src))], i+1); end < len(s.src) && s.src[end] == '"' {
		v.flags |= plainText
		return end + 1
	}
	return s.leaf(i, 0)
}

// grow makes room for nodes in a few large steps, which leave less garbage than those of
// append. It reports false at the limit.
func (s *scanner) grow() bool {
	if len(s.nodes) > limits.Values {
		return false
	}
	s.nodes = append(make([]node, 0, min(max(3*len(s.nodes), 64), limits.Values+1)), s.nodes...)
	return true
}

func (s *scanner) descends(name []byte, depth int) bool {
	return s.guide.Descend != nil && depth < maxDescent && (name == nil || s.guide.Descend(name))
}

// leaf passes over a value that stands inside depth containers.
func (s *scanner) leaf(i, depth int) int {
	src := s.src
	if src[i] != '"' && !isContainer(src[i]) {
		return skipScalar(src, i)
	}
	end := fastSkip(src, i)
	if end < 0 || src[i] != '"' && !shallow(src[i:end], depth) {
		return skipValue(src, i, depth)
	}
	return end
}

// shallow reports whether a container is certain to respect the nesting limit.
func shallow(value []byte, depth int) bool {
	room := codec.MaxDepth - depth
	return len(value) <= 2*room || bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= room
}

func isContainer(c byte) bool { return c|0x20 == '{' }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipSpace(src []byte, i int) int {
	for uint(i) < uint(len(src)) && isSpace(src[i]) {
		i++
	}
	return i
}
