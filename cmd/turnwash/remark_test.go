package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

func TestAnUnknownRecordIsOnlyRemarkedOn(t *testing.T) {
	stored := soundSession + `{"type":"novel","id":"n","parentId":"1"}` + "\n"
	for _, args := range []string{"check", "check --json", "fix", "history -", "replay --provider anthropic -"} {
		got := turnwash(t, stored, strings.Fields(args)...)
		assert.Zero(t, got.code, args)
		assert.Contains(t, got.stderr, `<stdin>: line 4: remark: the record's type "novel" is unknown`, args)
	}
	assert.Empty(t, turnwash(t, stored, "check").stdout)

	var report provider.Report
	require.NoError(t, json.Unmarshal([]byte(turnwash(t, stored, "check", "--json").stdout), &report))
	assert.False(t, report.Changed())
	require.Len(t, report.Remarks, 1)
	assert.EqualValues(t, 4, report.Remarks[0].Line)
}

// claudeSessionOf returns a Claude Code session. It adds to each record the ids that link it to the one before.
func claudeSessionOf(records ...string) string {
	file, parent := "", "null"
	for i, members := range records {
		file += fmt.Sprintf(`{"parentUuid":%s,"uuid":"%d",%s}`+"\n", parent, i, members)
		parent = fmt.Sprintf(`"%d"`, i)
	}
	return file
}

func TestRepairWarnsOnlyOfWhatTheAgentHasNotCured(t *testing.T) {
	const (
		asks     = `"type":"user","message":{"content":"hi"}`
		shows    = `"type":"user","message":{"content":[{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}]}`
		answers  = `"type":"assistant","message":{"model":"claude-sonnet-4-6","content":"hello"}`
		unsigned = `"type":"assistant","message":{"model":"claude-sonnet-4-6","content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"hello"}]}`
		refused  = `"type":"assistant","isApiErrorMessage":true,"message":{"model":"<synthetic>","content":"API Error: 400"}`
		stripped = `"type":"attachment","attachment":{"type":"thinking_stripped","scope":"all"}`
		removed  = `"apiError":"media_removed",` + refused

		piUnsigned = `{"role":"assistant","provider":"anthropic","model":"claude-sonnet-4-6",` +
			`"content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"a"}]}`
		piFailed = `{"role":"assistant","provider":"anthropic","model":"claude-sonnet-4-6","stopReason":"error","content":[{"type":"text","text":"a"}]}`
		piOther  = `{"role":"assistant","provider":"openai","model":"gpt-5.2","content":[{"type":"text","text":"a"}]}`
	)
	for name, c := range map[string]struct{ stored, fault string }{
		"refused":                    {claudeSessionOf(asks, unsigned, asks, refused), "unsigned-thinking 1"},
		"went on":                    {claudeSessionOf(asks, unsigned, asks, refused, asks, answers), ""},
		"stripped its thinking":      {claudeSessionOf(asks, unsigned, asks, stripped), ""},
		"a new fault after the cure": {claudeSessionOf(asks, unsigned, asks, stripped, unsigned), "unsigned-thinking 1"},
		"a bad image":                {claudeSessionOf(asks, answers, shows, refused), "images 1"},
		"removed the image":          {claudeSessionOf(asks, answers, shows, removed), ""},
		"went on after an image":     {claudeSessionOf(shows, answers, asks), ""},
		"one more image":             {claudeSessionOf(shows, answers, shows), "images 2"},
		"pi went on":                 {sessionOf(question, piUnsigned, question, reply), ""},
		"pi failed":                  {sessionOf(question, piUnsigned, question, piFailed), "unsigned-thinking 1"},
		"pi went on elsewhere":       {sessionOf(question, piUnsigned, question, piOther, question, piFailed), "unsigned-thinking 1"},
	} {
		t.Run(name, func(t *testing.T) {
			got := turnwash(t, "", "repair", "--dry-run", write(t, c.stored))
			assert.Zero(t, got.code)
			if c.fault == "" {
				assert.NotContains(t, got.stderr, "refuse")
			} else {
				assert.Contains(t, got.stderr, "("+c.fault+")")
			}
		})
	}
}
