package session_test

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/mw"
)

const header = `{"type":"session","version":3,"id":"s"}`

func file(lines ...string) string { return strings.Join(lines, "\n") + "\n" }

// record returns a line of a pi session. If parent is "", its parentId is null.
func record(kind, id, parent, members string) string {
	parentID := "null"
	if parent != "" {
		parentID = `"` + parent + `"`
	}
	return fmt.Sprintf(`{"type":%q,"id":%q,"parentId":%s,%s}`, kind, id, parentID, members)
}

// said returns a user message whose text is its id.
func said(id, parent string) string {
	return record("message", id, parent, `"message":{"role":"user","content":"`+id+`"}`)
}

func open(t *testing.T, content string) *session.Session {
	t.Helper()
	s, err := session.Open(t.Context(), strings.NewReader(content), 0)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func rewrite(t *testing.T, content string, view session.View, rules ...chain.Rule) (out string, changes []chain.Change) {
	t.Helper()
	var w strings.Builder
	run := codec.Run{Chain: chain.New(rules...), OnChange: func(c chain.Change) { changes = append(changes, c) }}
	require.NoError(t, open(t, content).Rewrite(t.Context(), &w, run, view))
	return w.String(), changes
}

// replayed returns the text of each message in the history. Messages that predate a compaction are in parentheses.
func replayed(t *testing.T, content string) (texts string, changes []chain.Change) {
	t.Helper()
	_, changes = rewrite(t, content, session.View{}, chain.Rule{Middleware: chain.EachTurn(chain.AnyRole, func(turn *chain.Turn) {
		text := turn.Member("content|summary").String()
		if turn.Facts().BeforeCompaction {
			text = "(" + text + ")"
		}
		texts += " " + text
	})})
	return strings.TrimSpace(texts), changes
}

// recorded returns the turns as a model would receive them.
func recorded(t *testing.T, content string) (turns []string, changes []chain.Change) {
	t.Helper()
	var recorder chain.Recorder
	run := codec.Run{OnChange: func(c chain.Change) { changes = append(changes, c) }}
	require.NoError(t, open(t, content).Stream(t.Context(), &recorder, run, session.View{AsUser: true}))
	return recorder.Turns, changes
}

func TestActiveContext(t *testing.T) {
	a, b, c := said("a", ""), said("b", "a"), said("c", "b")
	compaction := func(id, parent, kept string) string {
		return record("compaction", id, parent, `"summary":"`+id+`","firstKeptEntryId":"`+kept+`"`)
	}
	edit := func(id, parent, target, replacement string) string {
		return record("context_edit", id, parent, `"targetId":"`+target+`","replacement":`+replacement)
	}
	flat := func(text string) string {
		return `{"type":"message","message":{"role":"user","content":"` + text + `"}}`
	}
	for name, c := range map[string]struct{ content, want string }{
		"header only":                 {file(header), ""},
		"linear":                      {file(header, a, b, c), "a b c"},
		"abandoned branch":            {file(header, a, b, said("c", "a")), "a c"},
		"new root":                    {file(header, a, said("b", "")), "b"},
		"leaf":                        {file(header, a, b, c, record("leaf", "l", "c", `"targetId":"b"`)), "a b"},
		"null leaf":                   {file(header, a, record("leaf", "l", "a", `"targetId":null`)), ""},
		"leaf with an unknown target": {file(header, a, b, record("leaf", "l", "b", `"targetId":"x"`)), "a b"},
		"leaf with an append point":   {file(header, a, b, record("leaf", "l", "b", `"targetId":"a","appendParentId":"b"`), c), "a c"},
		"side entry":                  {file(header, a, record("message", "b", "a", `"appendMode":"side","message":{"role":"user"}`), c), "a c"},
		"silent entries": {
			file(header, a, record("label", "l", "a", `"targetId":"a"`), record("usage", "n", "l", `"x":1`), said("b", "n")), "a b",
		},
		"compaction":                 {file(header, a, b, compaction("K", "b", "b"), said("c", "K")), "(K) (b) c"},
		"compaction keeping nothing": {file(header, a, compaction("K", "a", "x"), said("b", "K")), "(K) b"},
		"last compaction counts":     {file(header, a, b, compaction("K", "b", "a"), said("c", "K"), compaction("L", "c", "b")), "(L) (b) (c)"},
		"compaction off the branch":  {file(header, a, compaction("K", "a", "a"), b), "a b"},
		"branch summaries": {
			file(header, a, record("branch_summary", "s", "a", `"summary":"S"`), record("branch_summary", "e", "s", `"summary":""`)), "a S",
		},
		"reset":                    {file(header, a, record("reset", "r", "a", `"reason":"new"`), said("b", "r")), "b"},
		"reset after a compaction": {file(header, a, compaction("K", "a", "a"), record("reset", "r", "K", `"reason":"new"`), said("b", "r")), "b"},
		"removed by an edit":       {file(header, a, b, edit("e", "b", "b", "null"), said("c", "e")), "a c"},
		"replaced by an edit":      {file(header, a, b, edit("e", "b", "a", `{"content":"A"}`)), "A b"},
		"last edit counts":         {file(header, a, b, edit("e", "b", "a", "null"), edit("f", "e", "a", `{"content":"A"}`)), "A b"},
		"edit off the branch":      {file(header, a, edit("e", "a", "a", "null"), b), "a b"},
		"edit of a kept entry":     {file(header, a, b, compaction("K", "b", "a"), edit("e", "K", "a", "null")), "(K) (b)"},
		"version 1": {
			file(`{"type":"session","id":"s"}`, flat("a"), flat("b"), `{"type":"compaction","summary":"K","firstKeptEntryIndex":2}`, flat("c")), "(K) (b) c",
		},
		"BOM":              {"\ufeff" + file(header, a, b), "a b"},
		"CRLF":             {strings.ReplaceAll(file(header, a, b), "\n", "\r\n"), "a b"},
		"blank lines":      {file("", header, " ", a, "", b, ""), "a b"},
		"no final newline": {file(header, a) + b, "a b"},
	} {
		t.Run(name, func(t *testing.T) {
			got, changes := replayed(t, c.content)
			assert.Equal(t, c.want, got)
			assert.Empty(t, changes)
		})
	}
}

func TestDamageIsReportedAndHidesNoHistory(t *testing.T) {
	a, b, c := said("a", ""), said("b", "a"), said("c", "b")
	for name, c := range map[string]struct {
		content, want string
		line          int32
	}{
		"torn line":            {file(header, a, b[:50], c), "a c", 3},
		"torn before its id":   {file(header, a, b[:10], c), "a c", 3},
		"torn last line":       {file(header, a, b) + c[:50], "a b", 4},
		"torn branch point":    {file(header, a, said("x", "a"), b[:50], c), "a c", 4},
		"glued to a torn line": {file(header, a, b[:50]+c), "a c", 3},
		"NUL padding":          {file(header, a, "\x00\x00"+b, c), "a b c", 3},
		"no role":              {file(header, a, record("message", "b", "a", `"message":{}`), c), "a c", 3},
		"parent never written": {file(header, a, c), "a c", 3},
		"cycle":                {file(header, said("a", "b"), b), "a b", 2},
	} {
		t.Run(name, func(t *testing.T) {
			got, changes := replayed(t, c.content)
			assert.Equal(t, c.want, got)
			require.NotEmpty(t, changes)
			assert.Equal(t, c.line, changes[0].Line)
		})
	}
}

func TestAnUnknownTypeIsOneRemarkAndNoChange(t *testing.T) {
	for name, content := range map[string]string{
		"pi":          file(header, said("a", ""), record("novel", "n", "a", `"x":1`), record("novel", "m", "n", `"x":1`), said("b", "m")),
		"Claude Code": file("", prompted("a", ""), claudeRecord("novel", "n", "a", `"x":1`), claudeRecord("novel", "m", "n", `"x":1`), prompted("b", "m")),
		"Codex":       file(codexHeader, asked("a"), wrapped("novel", "{}"), wrapped("novel", "{}"), asked("b")),
	} {
		t.Run(name, func(t *testing.T) {
			turns, changes := recorded(t, content)
			assert.Equal(t, []string{"user: text(a)", "user: text(b)"}, turns)
			assert.Empty(t, changes)
			remarks := open(t, content).Remarks()
			require.Len(t, remarks, 1)
			assert.Regexp(t, `^line 3: remark: .*"novel"`, remarks[0].String())
		})
	}
}

func TestPreambleFoldsSystemMessages(t *testing.T) {
	system := func(id, parent, members string) string {
		return record("message", id, parent, `"message":{"role":"system",`+members+`}`)
	}
	content := file(header,
		system("s", "", `"content":"Be brief.","sections":{"cwd":"In /a.","tone":"Be kind."},"toolsAdded":[{"name":"ls"},{"name":"rm"}]`),
		said("a", "s"),
		system("dead", "a", `"content":"Be long."`),
		system("t", "a", `"content":"","sections":{"cwd":"In /b.","tone":null},`+
			`"toolsRemoved":[{"name":"rm"}],"toolsAdded":[{"name":"cat","description":"d","parameters":{}}]`),
		said("b", "t"))
	got, err := open(t, content).Preamble()
	require.NoError(t, err)
	assert.Equal(t, session.Preamble{
		System: "Be brief.\n\nIn /b.",
		Tools:  []session.Tool{{Name: "ls"}, {Name: "cat", Description: "d", Parameters: []byte("{}")}},
	}, got)
	turns, _ := recorded(t, content)
	assert.Equal(t, []string{"user: text(a)", "user: text(b)"}, turns)
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	for content, want := range map[string]string{
		"":                   "line 1: the file is empty",
		"\xff\xfe{\x00}\x00": "UTF-16",
		"{\n  \"type\": \"session\",\n  \"id\": \"s\"\n}\n": "pretty-printed",
		said("a", ""): "line 1: no session header",
		file("", `{"a":1}`, `{"b":2}`): "line 2: no session header or known record: " +
			"the formats read are those of pi and OpenClaw, Claude Code, Codex, Gemini CLI, opencode",
		`{"type":"session","id":"s","version":5}`: "version is not one of 1 to 4",
	} {
		_, err := session.Open(t.Context(), strings.NewReader(content), 0)
		var syntax *codec.SyntaxError
		require.ErrorAs(t, err, &syntax)
		assert.Contains(t, syntax.Error(), want)
	}
}

func TestLineLimit(t *testing.T) {
	line := said("a", "")
	for name, wrap := range map[string]func(io.Reader) io.Reader{"file": func(r io.Reader) io.Reader { return r }, "pipe": iotest.OneByteReader} {
		t.Run(name, func(t *testing.T) {
			s, err := session.Open(t.Context(), wrap(strings.NewReader(file(header, line))), len(line))
			require.NoError(t, err)
			require.NoError(t, s.Close())
			_, err = session.Open(t.Context(), wrap(strings.NewReader(file(header, line))), len(line)-1)
			var limit *codec.LimitError
			require.ErrorAs(t, err, &limit)
			assert.Equal(t, codec.LimitError{Line: 2, Limit: len(line) - 1}, *limit)
		})
	}
}

func TestMessagesComeOutAsStored(t *testing.T) {
	const message = `{ "content":"\u00e9\/", "n":1.0E0, "role":"hookMessage" }`
	content := file(header, record("message", "a", "", `"message":`+message))
	out, _ := rewrite(t, content, session.View{})
	assert.Equal(t, file(message), out)
	out, _ = rewrite(t, strings.Replace(content, `"version":3`, `"version":2`, 1), session.View{})
	assert.Equal(t, file(strings.Replace(message, "hookMessage", "custom", 1)), out)
}

func TestOtherRoles(t *testing.T) {
	const hidden = `{"role":"bashExecution","excludeFromContext":true}`
	const shell = `{"role":"bashExecution","command":"ls","output":"no","exitCode":2}`
	content := file(header,
		record("custom_message", "a", "", `"timestamp":"1970-01-01T00:00:01.500Z","customType":"t","content":"note"`),
		record("message", "b", "a", `"message":`+hidden), record("message", "c", "b", `"message":`+shell))
	out, _ := rewrite(t, content, session.View{})
	assert.Equal(t, file(`{"role":"custom","customType":"t","content":"note","timestamp":1500}`, hidden, shell), out)
	out, _ = rewrite(t, content, session.View{AsUser: true})
	assert.Equal(t, file(`{"role":"user","content":"note"}`, `{"role":"user","content":"The user ran a shell command:\n$ ls\nno\n[Exit status 2.]"}`), out)
}

func TestAliasSpellings(t *testing.T) {
	content := file(header,
		record("message", "a", "", `"message":{"role":"assistant","content":[{"type":"thinking","thinking":"x","signature":"s"},`+
			`{"type":"thinking","thinking":"y","thinkingSignature":"reasoning"},{"type":"redacted_thinking","data":"s"},`+
			`{"type":"toolUse","id":"1"},{"type":"function_call","call_id":"2","thought_signature":"s"}]}`),
		record("message", "b", "a", `"message":{"role":"toolResult","toolCallId":"","tool_use_id":"1","isError":true,"content":{"type":"text","text":"no"}}`))
	var recorder chain.Recorder
	require.NoError(t, open(t, content).Stream(t.Context(), &recorder, codec.Run{}, session.View{}))
	assert.Equal(t, []string{"assistant: thinking(x)* thinking(y) thinking()* call(1) call(2)*", "result(1)!: text(no)"}, recorder.Turns)
}

func TestLastModel(t *testing.T) {
	reply := record("message", "a", "", `"message":{"role":"assistant","provider":"p","api":"x","model":"m"}`)
	for last, want := range map[string]session.Model{
		said("b", "a"): {Provider: "p", API: "x", ID: "m"},
		record("message", "b", "a", `"message":{"role":"assistant","provider":"openclaw","model":"delivery-mirror"}`): {Provider: "p", API: "x", ID: "m"},
		record("model_change", "b", "a", `"provider":"q","modelId":"n"`):                                              {Provider: "q", ID: "n"},
	} {
		got, err := open(t, file(header, reply, last)).LastModel()
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

// The turns between the call and its result take too much memory to hold, so unedited ones are released and read again.
// Edited turns must stay in memory and keep their edits.
func TestLongSessionWithItsFirstResultLast(t *testing.T) {
	const call = `{"role":"assistant","content":[{"type":"toolCall","id":"first"}]}`
	const result = `{"role":"toolResult","toolCallId":"first","content":"late"}`
	var between []string
	for i := range 1200 {
		padding := strings.Repeat("x", 18<<10)
		if i == 700 {
			padding = strings.Repeat("x", 1<<20) // longer than the read window
		}
		between = append(between,
			fmt.Sprintf(`{"role":"assistant","content":[{"type":"toolCall","id":"%d"}]}`, i),
			fmt.Sprintf(`{"role":"toolResult","toolCallId":"%d","content":"%s"}`, i, padding),
			fmt.Sprintf(`{"role":"user","content":"%d"}`, i%100))
	}
	lines := []string{header}
	for i, message := range slices.Concat([]string{call}, between, []string{result}) {
		lines = append(lines, fmt.Sprintf(`{"type":"message","id":"%d","message":%s}`, i, message))
	}
	content := file(lines...)
	require.Greater(t, len(content), 20<<20)

	edit := chain.EachBlock(chain.User, chain.Text, func(b *chain.Block) {
		if b.Text().Is("7") {
			b.SetText(chain.Quote("seven"), "a digit; spell it")
		}
	})
	out, changes := rewrite(t, content, session.View{}, chain.Rule{Middleware: edit}, chain.Rule{Middleware: mw.PairToolCalls(mw.Pairing{})})
	want := strings.ReplaceAll(file(call, result)+file(between...), `"content":"7"`, `"content":"seven"`)
	require.Len(t, changes, 13)
	assert.Equal(t, chain.Moved, changes[12].Action)
	assert.Zero(t, strings.Compare(want, out), "the output differs") // a diff would run to megabytes
}
