package mw_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/mw"
)

// After a block is replaced or dropped, Turn.Has reads the whole turn again. A rule must not do that for each block.
func TestATurnOfManyBlocksTakesLinearTime(t *testing.T) {
	refuseX := func(chain.Object, bool) []string { return []string{"x"} }
	for name, c := range map[string]struct {
		rule   chain.Middleware
		blocks string
	}{
		"StringContent": {mw.StringContent(chain.User, false), `{"type":"text","text":"a"},{"type":"image_url","image_url":{"url":"a:b"}},`},
		"DeleteMembers": {mw.DeleteMembers(refuseX, mw.Placeholders{}), `{"type":"text","text":"a"},{"x":{"name":"f","args":1}},`},
	} {
		request, err := chat.Parse([]byte(`[{"role":"user","content":[` + strings.Repeat(c.blocks, 100_000) + `{"type":"text","text":"a"}]}]`))
		require.NoError(t, err)
		start := time.Now()
		_, _, err = request.Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(chain.Rule{Middleware: c.rule})})
		require.NoError(t, err)
		assert.Less(t, time.Since(start), 20*time.Second, name) // minutes if it is quadratic
		request.Release()
	}
}
