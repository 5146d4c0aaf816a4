package span

import (
	"bytes"

	"github.com/turnwash/turnwash/chain"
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
func (d *Doc) Parse(start, end int, guide Guide) (chain.Node, *codec.SyntaxError) {
	s := scanner{src: d.input[:end], nodes: d.nodes, guide: guide}
	root := chain.Node(len(s.nodes))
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
		d.nodes = s.nodes[:root]
		return 0, diagnose(s.src, start)
	}
	d.nodes = s.nodes
	d.nodes[root].end = uint32(stop)
	return root, nil
}

// expand gives nodes to the children of a container that was skipped or added.
func (d *Doc) expand(n chain.Node) {
	buf, base := d.buffer(d.nodes[n].start)
	s := scanner{src: buf[:d.nodes[n].end-base], base: base, nodes: d.nodes}
	s.container(n, int(d.nodes[n].start-base), 1)
	d.nodes = s.nodes
}

// scanner's methods take an index into src, and return the index after what
// they read or a negative number. Only diagnose finds out what was wrong.
type scanner struct {
	src   []byte
	base  uint32
	nodes []node
	guide Guide
}

func (s *scanner) container(parent chain.Node, i, depth int) int {
	src := s.src
	isObject, closer := src[i] == '{', src[i]+2
	s.nodes[parent].flags |= expanded
	if i = skipSpace(src, i+1); i < len(src) && src[i] == closer {
		return i + 1
	}
	for prev := chain.Node(0); ; {
		var name []byte
		child := node{parent: parent}
		if isObject {
			if i >= len(src) || src[i] != '"' {
				return -1
			}
			end := plainRun(src, i+1) + 1
			if end > len(src) || src[end-1] != '"' {
				if end, child.flags = s.leaf(i, depth), escapedName; end < 0 {
					return -1
				}
			}
			name = src[i+1 : end-1]
			child.name, child.nameLen = s.base+uint32(i+1), uint32(len(name))
			if i = skipSpace(src, end); i >= len(src) || src[i] != ':' {
				return -1
			}
			i = skipSpace(src, i+1)
		}
		if i >= len(src) {
			return -1
		}
		child.start, child.kind = s.base+uint32(i), src[i]
		n := chain.Node(len(s.nodes))
		s.nodes = append(s.nodes, child)
		if prev == 0 {
			s.nodes[parent].first = n
		} else {
			s.nodes[prev].next = n
		}
		prev = n

		if isContainer(child.kind) && s.descends(name, isObject, depth) {
			i = s.container(n, i, depth+1)
		} else {
			i = s.leaf(i, depth)
		}
		if i < 0 {
			return -1
		}
		s.nodes[n].end = s.base + uint32(i)
		if i = skipSpace(src, i); i >= len(src) {
			return -1
		}
		switch src[i] {
		case ',':
			i = skipSpace(src, i+1)
		case closer:
			return i + 1
		default:
			return -1
		}
	}
}

func (s *scanner) descends(name []byte, isMember bool, depth int) bool {
	return s.guide.Descend != nil && depth < maxDescent && (!isMember || s.guide.Descend(name))
}

// leaf passes over a value that stands inside depth containers.
func (s *scanner) leaf(i, depth int) int {
	src := s.src
	switch c := src[i]; {
	case c == '"':
		// A call into the fast skipper costs as much as reading a short string here.
		const short = 48
		if end := plainRun(src[:min(i+short, len(src))], i+1); end < len(src) && src[end] == '"' {
			return end + 1
		}
	case !isContainer(c):
		return skipScalar(src, i)
	}
	if !s.guide.Strict {
		if end := fastSkip(src, i); end >= 0 && (src[i] == '"' || shallow(src[i:end], depth)) {
			return end
		}
	}
	return skipValue(src, i, depth)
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
