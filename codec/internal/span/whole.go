package span

import "github.com/turnwash/turnwash/internal/limits"

// What scanWhole returns in place of a length.
const declined, noRoom = -1, -2

// whole tries vector code on the container of the last node, and returns the index after it
// or a negative number. Giving a node to every value costs that code less than the skipper
// takes to pass over some. It leaves to scanner.container what has far more values than usual.
func (s *scanner) whole(input []byte, start int) int {
	const few, bytesPerNode = 64, 16
	end, root := spaceBefore(s.src, len(s.src)), len(s.nodes)-1
	if !hasVectors || input[end-1] != closerOf(input[start]) {
		return declined
	}
	unscanned, most := s.nodes[root], min(root+few+(end-start)/bytesPerNode, limits.Values/4)
	for root < most {
		length := scanWhole(input, start, end, s.nodes[:root+1:min(cap(s.nodes), most)])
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

// makeRoom is for a scan that has filled the nodes and will start over. It expects the rest
// to be a little denser than what was read, but trusts no small sample.
func (s *scanner) makeRoom(start, end, most int) {
	root, filled := len(s.nodes)-1, s.nodes[:cap(s.nodes)]
	read := max(int(filled[len(filled)-1].start)-start, 1)
	expected := root + int(min(int64(len(filled)-root)*int64(end-start)/int64(read)*5/4, int64(most)))
	s.nodes = append(make([]node, 0, min(max(expected, 3*len(filled)/2+1), 16*len(filled))), s.nodes...)
}
