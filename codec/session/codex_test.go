package session_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session"
)

var codexHeader = wrapped("session_meta", `{"id":"s","model_provider":"openai","base_instructions":{"text":"Be brief."}}`)

func wrapped(kind, payload string) string {
	return `{"timestamp":"2026-01-05T10:00:00Z","type":"` + kind + `","payload":` + payload + `}`
}

func messageItem(role, text string) string {
	return `{"type":"message","role":"` + role + `","content":[{"type":"input_text","text":"` + text + `"}]}`
}

func asked(text string) string    { return wrapped("response_item", messageItem("user", text)) }
func answered(text string) string { return wrapped("response_item", messageItem("assistant", text)) }

func TestCodexHistory(t *testing.T) {
	item := func(payload string) string { return wrapped("response_item", payload) }
	rollBack := func(turns string) string {
		return wrapped("event_msg", `{"type":"thread_rolled_back","num_turns":`+turns+`}`)
	}
	h, a, b, c := codexHeader, asked("a"), answered("b"), asked("c")
	compacted := wrapped("compacted", `{"message":"","replacement_history":[`+messageItem("user", "K")+`]}`)
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"events repeat items": {
			[]string{h, a, wrapped("event_msg", `{"type":"user_message","message":"a"}`), b}, "user: text(a) | assistant: text(b)",
		},
		"a reply of several items": {
			[]string{
				h, a, item(`{"type":"reasoning","summary":[{"type":"summary_text","text":"x"}],"encrypted_content":"e"}`),
				item(`{"type":"function_call","call_id":"1","name":"ls","arguments":"{}"}`),
				item(`{"type":"custom_tool_call","call_id":"2","name":"patch","input":"p"}`),
				item(`{"type":"function_call_output","call_id":"1","output":"r1"}`),
				item(`{"type":"custom_tool_call_output","call_id":"2","output":{"content":"r2"}}`),
			},
			"user: text(a) | assistant: thinking(x)* call(1) call(2) | result(1): text(r1) | result(2): text(r2)",
		},
		"compaction":                 {[]string{h, a, b, compacted, c}, "user: text(K) | user: text(c)"},
		"rollback":                   {[]string{h, a, b, c, answered("d"), rollBack("1")}, "user: text(a) | assistant: text(b)"},
		"rollbacks add up":           {[]string{h, a, b, c, asked("d"), rollBack("1"), rollBack("1")}, "user: text(a) | assistant: text(b)"},
		"rollback of more than all":  {[]string{h, a, b, rollBack("9"), c}, "user: text(c)"},
		"rollback of a compaction":   {[]string{h, a, b, c, compacted, rollBack("1")}, "user: text(a) | assistant: text(b)"},
		"rollback after compaction":  {[]string{h, a, compacted, c, rollBack("1")}, "user: text(K)"},
		"a notice is no user's turn": {[]string{h, a, b, c, asked("<turn_aborted>"), rollBack("1")}, "user: text(a) | assistant: text(b)"},
		"bare items": {
			[]string{`{"id":"s","timestamp":"t","instructions":null}`, `{"record_type":"state"}`, messageItem("user", "a"), messageItem("assistant", "b")},
			"user: text(a) | assistant: text(b)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			turns, changes := recorded(t, file(c.lines...))
			assert.Equal(t, c.want, strings.Join(turns, " | "))
			assert.Empty(t, changes)
		})
	}
}

func TestCodexSummaryWithoutAHistory(t *testing.T) {
	out, _ := rewrite(t, file(codexHeader, asked("a"), wrapped("compacted", `{"message":"so far"}`)), session.View{AsUser: true})
	assert.Equal(t, 1, strings.Count(out, "\n"))
	assert.Contains(t, out, "so far")
}

func TestCodexModelAndPrompt(t *testing.T) {
	s := open(t, file(codexHeader, wrapped("turn_context", `{"model":"m"}`), asked("a"), wrapped("turn_context", `{"model":"n"}`), asked("b")))
	model, err := s.LastModel()
	require.NoError(t, err)
	assert.Equal(t, session.Model{Provider: "openai", API: "openai-responses", ID: "n"}, model)
	preamble, err := s.Preamble()
	require.NoError(t, err)
	assert.Equal(t, session.Preamble{System: "Be brief."}, preamble)
}

func TestCodexFilesAreReadButNeverRepaired(t *testing.T) {
	content := file(codexHeader, asked("a"), torn(answered("b")), asked("c"))
	turns, changes := recorded(t, content)
	assert.Equal(t, []string{"user: text(a)", "user: text(c)"}, turns)
	assert.Len(t, changes, 1)

	path := writeSession(t, content)
	_, err := session.Repair(t.Context(), path, session.RepairOptions{})
	require.ErrorContains(t, err, "byte offsets")
	assert.Equal(t, content, onDisk(t, path))
	assert.Empty(t, siblings(t, path))
}

func TestCodexRollbackTakesOnlyItsOwnTurn(t *testing.T) {
	s := file(codexHeader, wrapped("turn_context", `{"model":"m"}`), asked("a"), answered("b"),
		wrapped("turn_context", `{"model":"n"}`), torn(asked("c")), answered("d"), wrapped("event_msg", `{"type":"thread_rolled_back","num_turns":1}`))
	turns, _ := recorded(t, s)
	assert.Equal(t, []string{"user: text(a)", "assistant: text(b)"}, turns)
	model, err := open(t, s).LastModel()
	require.NoError(t, err)
	assert.Equal(t, "m", model.ID)
}
