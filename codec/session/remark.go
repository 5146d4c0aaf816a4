package session

import (
	"fmt"

	"github.com/turnwash/turnwash/chain"
)

// A Remark is something in a file that is worth knowing, but is no fault and changes nothing.
// It holds no text of the conversation.
type Remark struct {
	Text string `json:"text"`
	chain.Place
}

// String gives the remark on one line.
func (r Remark) String() string { return fmt.Sprintf("%v: remark: %s", r.Place, r.Text) }

// Remarks names the first record of each type that this package does not know. Agents keep
// adding types for their own bookkeeping, so such records are passed over.
func (s *Session) Remarks() []Remark {
	if s.index == nil {
		return nil
	}
	var remarks []Remark
	for _, u := range s.index.UnknownTypes {
		text := fmt.Sprintf("the record's type %q is unknown, so all records of that type are passed over", u.Name)
		remarks = append(remarks, Remark{text, u.First})
	}
	return remarks
}
