package span

import "github.com/turnwash/turnwash/codec"

// What scanWhole returns in place of a length.
const declined, noRoom = -1, -2

// whole tries vector code on the container of the last node, and returns the index after it
// or a negative number. Giving a node to every value costs that code less than the skipper
// takes to pass over some. It leaves to scanner.container what has far more values than usual.
func (s *scanner) whole(input []byte, start int) int {
	const few, bytesPerNode = 64, 16
	end, root := spaceBefore(s.src, len(s.src)), len(s.nodes)-1
	if !hasVectors || input[end-1] != input[start]+2 {
		return declined
	}
	unscanned, most := s.nodes[root], min(root+few+(end-start)/bytesPerNode, codec.MaxValues/4)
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
		s.nodes = append(make([]node, 0, min(3*cap(s.nodes)+few, root+most)), s.nodes...)
	}
	return declined
}
