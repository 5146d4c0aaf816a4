package session

import (
	"fmt"

	"github.com/turnwash/turnwash/chain"
)

// A Remark points out something in a file that is worth knowing, but is not a fault and causes no change. It never
// quotes the conversation.
type Remark struct {
	Text string `json:"text"`
	chain.Place
}

// String gives the remark on one line.
func (r Remark) String() string { return fmt.Sprintf("%v: remark: %s", r.Place, r.Text) }

// Remarks lists the record types that this package does not know, each at its first record. Such records are skipped,
// since agents keep adding types for their own bookkeeping.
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
