package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCompletion(t *testing.T) {
	assert.Regexp(t, `\n +completion `, turnwash(t, "", "--help").stdout)
	for typed, want := range map[string]string{
		"fix --provider mistra":              "mistral\n",
		"policy --api ollama":                "ollama-chat\n",
		"check --without pair-tool":          "pair-tool-calls\n",
		"proxy --always short-ids,alt":       "short-ids,alternate-roles\n",
		"proxy --always short-ids,short-ids": "",
		"run --log-level w":                  "warn\n",
		"heal --step no-doc":                 "no-documents\n",
	} {
		const noFiles = ":4\n"
		assert.Equal(t, want+noFiles, turnwash(t, "", strings.Fields("__complete "+typed)...).stdout, typed)
	}
}
