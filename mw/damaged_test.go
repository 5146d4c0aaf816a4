package mw_test

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/mw/internal/ruletest"
)

func TestDamaged(t *testing.T) {
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))))
	for _, c := range []struct {
		kind, file string
		damaged    bool
	}{
		{"image", picture.String(), false},
		{"image", picture.String()[:picture.Len()-20], true},
		{"document", "%PDF-1.4\n%%EOF\n", false},
		{"document", "%PDF-1.4\n1 0 obj", true},
		{"document", "%PDF-1.4\n/Encrypt 2 0 R\n%%EOF", true},
		{"document", "some other format", false},
	} {
		rule := chain.EachBlock(chain.User, chain.AnyKind, func(b *chain.Block) {
			assert.Equal(t, c.damaged, mw.Damaged(t.Context(), b, 1<<20), "%q", c.file)
		})
		data := base64.StdEncoding.EncodeToString([]byte(c.file))
		ruletest.Apply(t, rule, ruletest.Anthropic, `[{"role":"user","content":[{"type":"`+c.kind+`","source":{"data":"`+data+`"}}]}]`)
	}
}
