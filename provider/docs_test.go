package provider

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The documented targets together get every rule.
var documented = []Target{
	{Provider: "anthropic", Model: "claude-sonnet-4-6"},
	{Provider: "anthropic", Model: "claude-sonnet-4-20250514"},
	{Provider: "amazon-bedrock", Model: "us.anthropic.claude-sonnet-4-6"},
	{Provider: "amazon-bedrock", Model: "us.meta.llama4-maverick"},
	{Provider: "openai", API: Responses, Model: "gpt-5.2"},
	{Provider: "openai", API: ChatCompletions, Model: "gpt-4.1"},
	{Provider: "google", Model: "gemini-3.8-flash"},
	{Provider: "google", API: GeminiInteractions, Model: "gemini-3.8-flash"},
	{Provider: "google-vertex", Model: "gemini-2.5-pro"},
	{Provider: "google-antigravity", Model: "claude-sonnet-4-5"},
	{Provider: "mistral", Model: "mistral-large-latest"},
	{Provider: "moonshot", Model: "kimi-k2.6"},
	{Provider: "vllm", Model: "gemma-3-27b"},
	{Provider: "llama.cpp", API: Responses, Model: "gpt-oss-20b"},
	{API: OllamaChat, Model: "qwen3.5"},
}

// budgetOnly lists the rules that run only when the caller sets a budget.
var budgetOnly = []string{"fit-tokens", "clip-results", "keep-images"}

// modeOf returns "minimal" if any of the targets gets the rule in minimal mode, "default" if one
// gets it only in default mode, and "" if none gets it.
func modeOf(rule string) (mode string) {
	for _, target := range documented {
		if slices.Contains(ruleNames(target, Minimal()), rule) {
			return "minimal"
		}
		if slices.Contains(ruleNames(target), rule) {
			mode = "default"
		}
	}
	return mode
}

func ruleNames(target Target, opts ...Option) (names []string) {
	for _, rule := range Preset(target, opts...).Rules() {
		names = append(names, rule.Name)
	}
	return names
}

func readDoc(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../docs/" + name)
	require.NoError(t, err)
	return string(text)
}

func TestRulesPageMatchesTheTable(t *testing.T) {
	page := readDoc(t, "rules.md")
	var want, got []string
	for _, name := range RuleNames() {
		mode := modeOf(name)
		if slices.Contains(budgetOnly, name) {
			mode += "budget"
		}
		want = append(want, name+" "+mode)
	}
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|.*\\| (\\w+) \\|$").FindAllStringSubmatch(page, -1) {
		got = append(got, row[1]+" "+row[2])
	}
	assert.Equal(t, want, got,
		"rules.md needs a row for each rule, in running order; if a mode is missing here, add the rule's target to documented")

	for field, text := range reflect.ValueOf(Placeholders{}.WithDefaults()).Fields() {
		if field.Name != "Aborted" { // its default depends on the target
			assert.Contains(t, page, fmt.Sprintf("| `%s` | `%q` |", field.Name, text))
		}
	}
}

func TestRecoveryPageNamesEveryStep(t *testing.T) {
	_, page, _ := strings.Cut(readDoc(t, "recovery.md"), "## The steps")
	quoted := regexp.MustCompile("`[a-z-]+`").FindAllString(page, -1)
	for _, step := range builtInSteps() {
		assert.Contains(t, quoted, "`"+step.Name+"`", "recovery.md needs a row for each step")
	}
}
