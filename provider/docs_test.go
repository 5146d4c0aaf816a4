package provider

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider/internal/policy"
)

var update = flag.Bool("update", false, "rewrite the generated matrix in docs/providers.md")

// documented has a target for each row of the matrix and each notable exception.
var documented = []struct {
	name   string
	target Target
}{
	{"P1 OpenAI Responses", Target{Provider: "openai", API: Responses, Model: "gpt-5.2"}},
	{"P1 Codex", Target{Provider: "openai-codex", Model: "gpt-5.5"}},
	{"P2 OpenAI Chat", Target{Provider: "openai", API: ChatCompletions, Model: "gpt-4.1"}},
	{"P2 other Chat", Target{API: ChatCompletions, Model: "gemma-4"}},
	{"P2 DeepSeek", Target{Provider: "deepseek", Model: "deepseek-v4-pro"}},
	{"P2 Kimi", Target{Provider: "moonshot", Model: "kimi-k2.6"}},
	{"P2 Gemma 3 on vLLM", Target{Provider: "vllm", Model: "gemma-3-27b"}},
	{"P3 Gemini 3.8", Target{Provider: "google", Model: "gemini-3.8-flash"}},
	{"P3 Gemini 2.5 on Vertex", Target{Provider: "google-vertex", Model: "gemini-2.5-pro"}},
	{"P3 Claude on Antigravity", Target{Provider: "google-antigravity", Model: "claude-sonnet-4-5"}},
	{"P4 Claude 4", Target{Provider: "anthropic", Model: "claude-sonnet-4-20250514"}},
	{"P4 MiniMax", Target{Provider: "minimax", Model: "MiniMax-M2.5"}},
	{"P5 Claude on Converse", Target{Provider: "amazon-bedrock", Model: "us.anthropic.claude-sonnet-4-6"}},
	{"P5 Llama on Converse", Target{Provider: "amazon-bedrock", Model: "us.meta.llama4-maverick"}},
	{"P6 Mistral", Target{Provider: "mistral", Model: "mistral-large-latest"}},
	{"P7 Gemini on OpenRouter", Target{Provider: "openrouter", Model: "google/gemini-3-pro-preview"}},
	{"P8 Claude on OpenRouter", Target{Provider: "openrouter", Model: "anthropic/claude-sonnet-4.6"}},
	{"P9 anything else", Target{Provider: "unknown", API: "unknown"}},
}

func ruleNames(target Target, opts ...Option) (names []string) {
	for _, rule := range Preset(target, opts...).Rules() {
		if !slices.Contains(names, rule.Name) && (target.API != "unknown" || rule.Scope != chain.Requests) {
			names = append(names, rule.Name)
		}
	}
	return names
}

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../docs/" + name)
	require.NoError(t, err)
	return string(text)
}

func TestProvidersPageMatchesTheTable(t *testing.T) {
	matrix := "| Target | In both modes | By default only |\n|---|---|---|\n"
	for _, d := range documented {
		minimal := ruleNames(d.target, Minimal())
		extra := slices.DeleteFunc(ruleNames(d.target), func(name string) bool { return slices.Contains(minimal, name) })
		matrix += fmt.Sprintf("| %s | %s | %s |\n", d.name, strings.Join(minimal, ", "), strings.Join(extra, ", "))
	}
	page := readDoc(t, "providers.md")
	want := regexp.MustCompile(`(?s)(<!-- matrix -->\n).*(<!-- /matrix -->)`).ReplaceAllString(page, "${1}"+matrix+"${2}")
	if *update {
		require.NoError(t, os.WriteFile("../docs/providers.md", []byte(want), 0o600))
		return
	}
	require.Contains(t, page, "<!-- matrix -->")
	assert.Equal(t, want, page, "run go test ./provider -run ProvidersPage -update")
}

func TestRulesPageMatchesTheTable(t *testing.T) {
	page := readDoc(t, "rules.md")
	var want, got []string
	for _, name := range RuleNames() {
		mode := "unused"
		for _, d := range documented {
			if slices.Contains(ruleNames(d.target, Minimal()), name) {
				mode = "minimal"
			} else if slices.Contains(ruleNames(d.target), name) && mode == "unused" {
				mode = "default"
			}
		}
		want = append(want, name+" "+mode)
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|.*\\| (\\w+) \\|$").FindAllStringSubmatch(page, -1) {
		got = append(got, row[1]+" "+row[2])
	}
	assert.Equal(t, want, got)

	for field, text := range reflect.ValueOf(policy.DefaultTexts.Value()).Fields() {
		assert.Contains(t, page, fmt.Sprintf("| `%s` | `%q` |", field.Name, text.String()))
	}
}
