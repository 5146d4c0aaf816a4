package bench

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/bench/internal/workload"
	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/mw"
)

// BenchmarkManyBlocks reports how many times longer a turn takes when it has ten times as many blocks. After a block is
// replaced or dropped, Turn.Has reads the whole turn again, so a rule that then asks for each block is quadratic.
func BenchmarkManyBlocks(b *testing.B) {
	refuseX := func(chain.Object, bool) []string { return []string{"x"} }
	for _, c := range []struct {
		name   string
		rule   chain.Middleware
		blocks string
	}{
		{"string-content", mw.StringContent(chain.User, false), `{"type":"text","text":"a"},{"type":"image_url","image_url":{"url":"a:b"}},`},
		{"no-member", mw.DeleteMembers(refuseX, mw.Placeholders{}), `{"type":"text","text":"a"},{"x":{"name":"f","args":1}},`},
	} {
		b.Run(c.name, func(b *testing.B) {
			repair := func(pairs int) func() {
				body := `[{"role":"user","content":[` + strings.Repeat(c.blocks, pairs) + `{"type":"text","text":"a"}]}]`
				return func() {
					_, err := codec.Copy(b.Context(), io.Discard, strings.NewReader(body), chat.Parse, chain.New(chain.Rule{Middleware: c.rule}))
					require.NoError(b, err)
				}
			}
			workload.Ratio(b, "x-tenth", repair(5000), repair(500))
		})
	}
}
