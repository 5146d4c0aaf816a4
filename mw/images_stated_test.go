package mw_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/responses"
	"github.com/turnwash/turnwash/mw"
)

func TestAnImageKeepsItsStatedSize(t *testing.T) {
	image := `{"type":"input_image","image_url":"data:image/png;base64,` + pngData(t, 200) + `"}`
	text := func(s string) string { return `{"type":"input_text","text":"` + s + `"}` }
	user := func(blocks ...string) string { return `{"role":"user","content":[` + strings.Join(blocks, ",") + `]}` }
	result := `{"type":"function_call_output","call_id":"a","output":[` + image + `]}`
	stated := text("[Image: original 300x150, displayed at 200x100. Multiply coordinates by 1.50 to map to original image.]")
	const reply, shrunk = `{"role":"assistant","content":"ok"}`, "image/jpeg 100x50"
	for name, c := range map[string]struct {
		items   []string
		maxSide int
		want    string // empty if the bytes must stay
	}{
		"after it":          {items: []string{user(image, stated)}},
		"before it":         {items: []string{user(text(`A screenshot of 200 \u00d7 100 px:`), image)}},
		"in words":          {items: []string{user(text("height: 100, width: 200"), image)}},
		"rounded otherwise": {items: []string{user(text("200x101"), image)}},
		"in the next turn":  {items: []string{result, user(stated), reply}},
		"in the last turn":  {items: []string{reply, user(stated), user(image)}},
		"another size":      {items: []string{user(image, text("Make it 1200x100, or 20x10."))}, want: shrunk},
		"numbers far apart": {items: []string{user(image, text("It gave 200 the day before, and now it has only 100."))}, want: shrunk},
		"after a reply":     {items: []string{user(image), reply, user(stated)}, want: shrunk},
		"in a reply":        {items: []string{user(image), `{"role":"assistant","content":"200x100"}`}, want: shrunk},
		"in another round":  {items: []string{user(), reply, user(image, stated), reply, user(image)}, want: "image/png 200x100, " + shrunk},
		"in the first turn": {items: []string{user(stated), reply, user(image)}},
		"past a hard limit": {items: []string{user(image, stated)}, maxSide: 150, want: "image/jpeg 150x75"},
	} {
		t.Run(name, func(t *testing.T) {
			request, err := responses.Parse([]byte(`{"input":[` + strings.Join(c.items, ",") + `]}`))
			require.NoError(t, err)
			defer request.Release()
			rule := chain.Rule{Name: "images", Middleware: mw.Images(mw.ImageLimits{PreferredSide: 100, MaxSide: c.maxSide}, nil, mw.Placeholders{})}
			out, _, err := request.Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(rule)})
			require.NoError(t, err)
			assert.Equal(t, c.want, describeImages(out))
		})
	}
}
