package session_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
)

func TestASecondCloseLeavesOtherSessionsAlone(t *testing.T) {
	saying := func(text string) *session.Session {
		stored := `{"type":"session","id":"s"}` + "\n" + `{"type":"message","message":{"role":"user","content":"` + text + `"}}` + "\n"
		s, err := session.Open(t.Context(), strings.NewReader(stored), 0)
		require.NoError(t, err)
		return s
	}
	first := saying("first")
	require.NoError(t, first.Close())
	require.NoError(t, first.Close())
	second, third := saying("second"), saying("third")
	defer second.Close()
	defer third.Close()
	var out strings.Builder
	require.NoError(t, second.Rewrite(t.Context(), &out, codec.Run{}, session.View{}))
	assert.Contains(t, out.String(), "second")
	assert.Error(t, first.Rewrite(t.Context(), &out, codec.Run{}, session.View{}))
}

func TestARunLeavesTheSessionAsItWas(t *testing.T) {
	content := file(header, said("a", ""), said("b", "a"))
	want, _ := rewrite(t, content, session.View{})
	s := open(t, content)
	edit := chain.EachTurn(chain.AnyRole, func(turn *chain.Turn) { turn.SetText("edited", "a test; edit it") })
	var edited, again strings.Builder
	require.NoError(t, s.Rewrite(t.Context(), &edited, codec.Run{Chain: chain.New(chain.Rule{Middleware: edit})}, session.View{}))
	require.NoError(t, s.Rewrite(t.Context(), &again, codec.Run{}, session.View{}))
	assert.Contains(t, edited.String(), "edited")
	assert.Equal(t, want, again.String())
}
