package span

import "github.com/turnwash/turnwash/internal/limits"

// What scanVector returns in place of a length.
const declined, noRoom = -1, -2

// vector tries the assembly scanner on the container whose node is the last of s.nodes. It returns
// the index after the container, or a negative number if the portable scanner must do the job. That
// includes documents with unusually many values for their size, since the assembly gives a node to
// every value.
func (s *scanner) vector(input []byte, start int) int {
	const few, bytesPerNode = 64, 16
	end, root := spaceBefore(s.src, len(s.src)), len(s.nodes)-1
	if !hasVectors || input[end-1] != closerOf(input[start]) {
		return declined
	}
	unscanned, most := s.nodes[root], min(root+few+(end-start)/bytesPerNode, limits.Values/4)
	for root < most {
		length := scanVector(input, start, end, s.nodes[:root+1:min(cap(s.nodes), most)])
		if length > 0 {
			s.nodes = s.nodes[:length]
			return end
		}
		s.nodes[root] = unscanned
		if length == declined || cap(s.nodes) >= most {
			break
		}
		s.makeRoom(start, end, most)
	}
	return declined
}

// makeRoom enlarges s.nodes after a scan has run out of nodes and before it starts over. It
// extrapolates from the part that was scanned and adds a quarter. It grows at most sixteenfold,
// because a small part may not be typical.
func (s *scanner) makeRoom(start, end, most int) {
	root, filled := len(s.nodes)-1, s.nodes[:cap(s.nodes)]
	read := max(int(filled[len(filled)-1].start)-start, 1)
	expected := root + int(min(int64(len(filled)-root)*int64(end-start)/int64(read)*5/4, int64(most)))
	s.nodes = append(make([]node, 0, min(max(expected, 3*len(filled)/2+1), 16*len(filled))), s.nodes...)
}
