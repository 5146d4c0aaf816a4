package main

import (
	"encoding/json"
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
