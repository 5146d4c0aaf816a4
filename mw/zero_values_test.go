package mw_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider/providertest"
)

func TestRulesWorkWithZeroValues(t *testing.T) {
	const damaged = `{"model":"claude-sonnet-4-6","max_tokens":9,"messages":[` +
		`{"role":"assistant","content":[{"type":"thinking","thinking":"t"}]},{"role":"user","content":[]},` +
		`{"role":"assistant","content":[{"type":"tool_use","id":"a.b","input":{}}]},{"role":"user","content":" "},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"z","content":[` +
		`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}]}]}`
	var none mw.Placeholders
	var rules chain.Chain
	for _, m := range []chain.Middleware{
		mw.UnsignedThinking(none), mw.BlankText(mw.Blanks{}, none), mw.EmptyTurns(mw.Emptiness{}, none), mw.PairToolCalls(mw.Pairing{}),
		mw.CallNames(mw.NameStyle{}, none), mw.Images(mw.ImageLimits{}, nil, none), mw.UserFirst(none, false),
		mw.ReplyAfterResults(none), mw.Prefill(mw.PrefillPolicy{}, none), mw.CallIDs(mw.IDStyle{}),
	} {
		rules = rules.Append(chain.Rule{Middleware: m})
	}
	var out bytes.Buffer
	_, err := codec.Copy(t.Context(), &out, strings.NewReader(damaged), anthropic.Parse, rules)
	require.NoError(t, err)
	require.NoError(t, providertest.Check("https://api.anthropic.com/v1/messages", out.Bytes()), out.String())
	texts := none.WithDefaults()
	for _, text := range []string{
		texts.OmittedReasoning, texts.OmittedContent, texts.MissingResult, texts.ToolName, texts.ToolOutput,
		texts.BadImage, texts.Opening, texts.Acknowledgement,
	} {
		assert.Contains(t, out.String(), text)
	}
}
