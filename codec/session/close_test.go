package session_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
