package span

import (
	"bytes"
	"math"

	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/internal/driver"
	"github.com/turnwash/turnwash/internal/jsonstring"
	"github.com/turnwash/turnwash/internal/limits"
)

// maxDescent is how deep the portable scanner indexes on its first pass. No format keeps a field
// deeper.
const maxDescent = 12

// A Guide tells the scanner how to read a format.
type Guide struct {
	// Descend reports whether the codec always looks into the array or object in a member of this
	// name. The depth is 1 at the top. The portable scanner skips other containers, and indexes them only on demand.
	Descend func(name []byte, depth int) bool
	// Strict makes Parse refuse malformed escapes and control characters inside strings. The fast
	// scanners do not check for them.
	Strict bool
}

// Parse indexes the JSON in input[start:end], which must be exactly one value with optional white
// space around it.
func (d *Doc) Parse(start, end int, guide Guide) (driver.Node, *codec.SyntaxError) {
	s := scanner{src: d.input[:end], nodes: d.nodes, guide: guide}
	root := driver.Node(len(s.nodes))
	start = skipSpace(s.src, start)
	stop := -1
	if start < end {
		s.nodes = append(s.nodes, node{start: uint32(start), kind: s.src[start]})
		stop = s.root(d.input, start)
	}
	if stop >= 0 && guide.Strict && !validStrings(d.input, start, stop) {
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
		s.nodes[n].first = 0 // a malformed name that the first pass did not check; treat the container as childless
	}
	d.nodes, d.full = s.nodes, d.full || len(s.nodes) > limits.Values
}

// A scanner is the portable scanner. Its methods take an index into src, and return the index after
// what they read, or a negative number on failure. The caller then uses diagnose to find out what
// was wrong.
type scanner struct {
	src   []byte
	base  uint32 // the Doc offset of src[0]
	nodes []node
	guide Guide
}

// root scans the value at src[start], whose node is the last of s.nodes. It also takes the whole
// input, because the vector scanner loads bytes beyond the end of src.
func (s *scanner) root(input []byte, start int) int {
	if !isContainer(s.src[start]) {
		return s.skip(start, 0)
	}
	if stop := s.vector(input, start); stop >= 0 {
		return stop
	}
	return s.container(driver.Node(len(s.nodes)-1), start, 1)
}

// container gives a node to each child of the array or object that starts at src[i].
func (s *scanner) container(parent driver.Node, i, depth int) int {
	closer := closerOf(s.src[i])
	s.nodes[parent].flags |= expanded
	i = skipSpace(s.src, i+1)
	if i < len(s.src) && s.src[i] == closer {
		return i + 1
	}
	s.nodes[parent].first = driver.Node(len(s.nodes))
	var seen nameSet
	for {
		if len(s.nodes) == cap(s.nodes) && !s.grow() {
			return -1
		}
		n := driver.Node(len(s.nodes))
		s.nodes = append(s.nodes, node{parent: parent})
		var name []byte
		if closer == '}' {
			name, i = s.name(&s.nodes[n], i, &seen)
		}
		if i < 0 || i >= len(s.src) {
			return -1
		}
		s.nodes[n].kind, s.nodes[n].start = s.src[i], s.base+uint32(i)
		if isContainer(s.src[i]) && s.descends(name, depth) {
			i = s.container(n, i, depth+1)
		} else {
			i = s.skip(i, depth)
		}
		if i < 0 {
			return -1
		}
		s.nodes[n].end = s.base + uint32(i)
		i = skipSpace(s.src, i)
		if i < len(s.src) && s.src[i] == closer {
			s.nodes[parent].names = seen.folded()
			return i + 1
		}
		if i >= len(s.src) || s.src[i] != ',' {
			return -1
		}
		s.nodes[n].next, i = driver.Node(len(s.nodes)), skipSpace(s.src, i+1)
	}
}

// A nameSet has one bit for the hash of each member name seen in an object. If no bit is hit twice,
// no name is repeated. The assembly computes the same hash.
type nameSet uint64

// lengthWeight is the factor of a name's length in its hash.
const lengthWeight = 7

func (s nameSet) folded() uint16 { return uint16(s | s>>16 | s>>32 | s>>48) }

// foldedBit returns the bit of a name in a folded nameSet.
func foldedBit(name string) uint16 {
	if name == "" {
		return math.MaxUint16
	}
	return 1 << ((uint(name[0]+name[len(name)-1]) + lengthWeight*uint(len(name))) % 16)
}

// name reads a member's name and colon. It returns the name, and the index of the member's value.
func (s *scanner) name(member *node, i int, seen *nameSet) (name []byte, next int) {
	src := s.src
	if i >= len(src) || src[i] != '"' {
		return nil, -1
	}
	start, end := i+1, jsonstring.PlainRun(src, i+1)
	next = end + len(`":`)
	if next >= len(src) || src[end] != '"' || src[end+1] != ':' {
		if next = skipName(src, i); next < 0 {
			return nil, -1
		}
		// An escaped name hashes differently from its plain spelling, so it may repeat any name.
		end, member.flags, *seen = skipString(src, i)-1, escapedName, math.MaxUint64
	}
	bit := nameSet(1) << ((uint(src[start]+src[end-1]) + lengthWeight*uint(end-start)) % 64)
	if *seen&bit != 0 {
		s.nodes[member.parent].flags |= mayRepeat
	}
	*seen |= bit
	member.name, member.nameLen = s.base+uint32(start), uint32(end-start)
	return src[start:end], skipSpace(src, next)
}

// grow triples the capacity for nodes, which leaves less garbage than the smaller steps of append.
// It reports false once there are too many values.
func (s *scanner) grow() bool {
	const fewest = 16 // each turn that a rule adds to a session has a document of its own
	if len(s.nodes) > limits.Values {
		return false
	}
	s.nodes = append(make([]node, 0, min(max(3*len(s.nodes), fewest), limits.Values+1)), s.nodes...)
	return true
}

func (s *scanner) descends(name []byte, depth int) bool {
	return s.guide.Descend != nil && depth < maxDescent && (name == nil || s.guide.Descend(name, depth))
}

// skip passes over a value without giving nodes to its children. The value is inside depth
// containers.
func (s *scanner) skip(i, depth int) int {
	src := s.src
	if src[i] == '"' {
		const short = 40 // up to this length, reading a string here is cheaper than calling sonic
		if end := jsonstring.PlainRun(src[:min(i+short, len(src))], i+1); end < len(src) && src[end] == '"' {
			return end + 1
		}
	} else if !isContainer(src[i]) {
		return skipScalar(src, i)
	}
	end := fastSkip(src, i)
	if end < 0 || src[i] != '"' && !shallow(src[i:end], depth) {
		return skipValue(src, i, depth)
	}
	return end
}

// shallow reports whether a container at this depth has too few brackets to exceed
// [codec.MaxDepth]. If it returns false, the container may or may not be too deep.
func shallow(value []byte, depth int) bool {
	room := codec.MaxDepth - depth
	return len(value) <= 2*room || bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) <= room
}

func isContainer(c byte) bool { return c == '{' || c == '[' }

// closerOf returns '}' for '{' and ']' for '['. In ASCII, each is two after its opener.
func closerOf(opener byte) byte { return opener + 2 }

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t') }

func skipSpace(src []byte, i int) int {
	for uint(i) < uint(len(src)) && isSpace(src[i]) {
		i++
	}
	return i
}
