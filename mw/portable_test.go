package mw_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/mw"
)

// illustrated returns a document of an image and some more blocks.
func illustrated(more string) string {
	return `{"type":"document","source":{"type":"content","content":[{"type":"image","source":{"type":"url","url":"u:"}}` + more + `]}}`
}

func TestPortableMovesEachBlockOnce(t *testing.T) {
	const documents = 100
	request, err := anthropic.Parse([]byte(`[{"role":"user","content":[` + strings.Repeat(illustrated("")+",", documents) + `{"type":"text","text":"a"}]}]`))
	require.NoError(t, err)
	defer request.Release()
	var report chain.Report
	_, _, err = request.Rewrite(t.Context(), nil, codec.Run{Chain: chain.New(chain.Rule{Middleware: mw.Portable(mw.Placeholders{})}), Report: &report})
	require.NoError(t, err)
	assert.Len(t, report.Changes, 3*documents, "each document moves, lets its image go, and is dropped")
}

func TestPortable(t *testing.T) {
	for name, c := range map[string]struct{ block, want string }{
		"a search result":      {`{"type":"search_result","title":"a","content":[{"type":"text","text":"b"}]}`, "text(a\nb)"},
		"a document of text":   {`{"type":"document","source":{"type":"base64","media_type":"text/csv","data":"YSxi"}}`, "text(a,b)"},
		"a PDF":                {`{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"JVBE"}}`, "file"},
		"a summary":            {`{"type":"compaction","content":"so far"}`, "text(so far)"},
		"a provider's call":    {`{"type":"server_tool_use","id":"s","input":{"query":"the news"}}`, "text([Tool call] {\"query\":\"the news\"})"},
		"a block without text": {`{"type":"container_upload","file_id":"f"}`, "text(NOTE)"},
		"a call of a function": {`{"type":"tool_use","id":"a","name":"f","input":{}}`, "call(a)"},
		"documents with images": {
			illustrated(`,{"type":"text","text":"a"}`) + `,{"type":"text","text":"b"},` + illustrated("") + `,{"type":"text","text":"c"}`,
			"text(a) image text(b) image text(c)",
		},
	} {
		request, err := anthropic.Parse([]byte(`[{"role":"assistant","content":[` + c.block + `]}]`))
		require.NoError(t, err)
		var got chain.Recorder
		rule := chain.Rule{Middleware: mw.Portable(mw.Placeholders{ToolOutput: "OUT", CutMedium: "NOTE"})}
		require.NoError(t, request.Stream(t.Context(), &got, codec.Run{Chain: chain.New(rule)}))
		assert.Equal(t, []string{"assistant: " + c.want}, got.Turns, name)
		request.Release()
	}
}
