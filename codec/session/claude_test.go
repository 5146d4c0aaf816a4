package session_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/codec/session"
)

// claudeRecord returns a line of a Claude Code session. If parent is "", its parentUuid is null.
func claudeRecord(kind, id, parent, members string) string {
	parentID := strings.Replace(`"`+parent+`"`, `""`, "null", 1)
	return fmt.Sprintf(`{"parentUuid":%s,"type":%q,"uuid":%q,"sessionId":"s",%s}`, parentID, kind, id, members)
}

// prompted returns a prompt whose text is its id.
func prompted(id, parent string) string {
	return claudeRecord("user", id, parent, `"message":{"role":"user","content":"`+id+`"}`)
}

// replyLine returns one line of a reply. If block is "", the line has a text block that holds its id.
func replyLine(id, parent, reply, block string) string {
	block = cmp.Or(block, `{"type":"text","text":"`+id+`"}`)
	return claudeRecord("assistant", id, parent, `"message":{"id":"`+reply+`","role":"assistant","model":"claude-x","content":[`+block+`]}`)
}

func toolUse(id string) string { return `{"type":"tool_use","id":"` + id + `","name":"ls","input":{}}` }

// resultLine returns a result whose text is its id.
func resultLine(id, parent, call string) string {
	return claudeRecord("user", id, parent,
		`"message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"`+call+`","content":"`+id+`"}]},"toolUseResult":"a copy"`)
}

func with(member, line string) string { return "{" + member + "," + line[1:] }

func TestClaudeCodeHistory(t *testing.T) {
	a, b, c := prompted("a", ""), replyLine("b", "a", "m", ""), prompted("c", "b")
	call1, call2 := replyLine("c1", "a", "m", toolUse("1")), replyLine("c2", "c1", "m", toolUse("2"))
	const side = `"isSidechain":true`
	boundary := func(metadata string) string {
		return claudeRecord("system", "k", "", `"subtype":"compact_boundary","logicalParentUuid":"c","compactMetadata":{`+metadata+`}`)
	}
	summary := with(`"isCompactSummary":true`, prompted("S", "k"))
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"bookkeeping first and last": {
			[]string{`{"type":"summary","summary":"t","leafUuid":"b"}`, a, b, `{"type":"last-prompt","sessionId":"s"}`}, "user: text(a) | assistant: text(b)",
		},
		"split reply": {
			[]string{a, replyLine("t", "a", "m", `{"type":"thinking","thinking":"x","signature":"s"}`), replyLine("b", "t", "m", "")},
			"user: text(a) | assistant: thinking(x)* text(b)",
		},
		"one reply id for all": {
			[]string{a, b, c, replyLine("d", "c", "m", "")}, "user: text(a) | assistant: text(b) | user: text(c) | assistant: text(d)",
		},
		"results that hang from their calls": {
			[]string{a, call1, call2, resultLine("r2", "c2", "2"), resultLine("r1", "c1", "1"), prompted("d", "r1")},
			"user: text(a) | assistant: call(1) call(2) | result(1): text(r1) | result(2): text(r2) | user: text(d)",
		},
		"a result between the lines of its reply": {
			[]string{a, call1, resultLine("r1", "c1", "1"), replyLine("c2", "r1", "m", toolUse("2")), resultLine("r2", "c2", "2")},
			"user: text(a) | assistant: call(1) call(2) | result(1): text(r1) | result(2): text(r2)",
		},
		"through a progress record": {
			[]string{a, claudeRecord("progress", "p", "a", `"data":{}`), replyLine("b", "p", "m", "")}, "user: text(a) | assistant: text(b)",
		},
		"child before its parent":          {[]string{b, a, c}, "user: text(a) | assistant: text(b) | user: text(c)"},
		"the last child before its parent": {[]string{a, c, b}, "user: text(a) | assistant: text(b) | user: text(c)"},
		"a result that is written last": {
			[]string{a, call1, call2, resultLine("r2", "c2", "2"), replyLine("d", "r2", "n", ""), resultLine("r1", "c1", "1")},
			"user: text(a) | assistant: call(1) call(2) | result(1): text(r1) | result(2): text(r2) | assistant: text(d)",
		},
		"words beside a result that is off the path": {
			[]string{a, call1, call2, strings.Replace(resultLine("r1", "c1", "1"), `"r1"}`, `""},{"type":"text","text":"x"}`, 1), resultLine("r2", "c2", "2")},
			"user: text(a) | assistant: call(1) call(2) | result(1): | result(2): text(r2) | user: text(x)",
		},
		"one reply id across a result": {
			[]string{a, call1, resultLine("r1", "c1", "1"), replyLine("d", "r1", "m", "")},
			"user: text(a) | assistant: call(1) | result(1): text(r1) | assistant: text(d)",
		},
		"a rewind into a preserved segment": {
			[]string{a, b, c, boundary(`"preservedSegment":{"headUuid":"b","tailUuid":"c","anchorUuid":"S"}`), summary, prompted("e", "b")},
			"user: text(S) | assistant: text(b) | user: text(e)",
		},
		"rewind": {
			[]string{a, b, c, replyLine("d", "c", "n", toolUse("1")), resultLine("r", "d", "1"), prompted("e", "b")},
			"user: text(a) | assistant: text(b) | user: text(e)",
		},
		"sidechain":         {[]string{a, b, with(side, prompted("x", "")), with(side, replyLine("y", "x", "n", ""))}, "user: text(a) | assistant: text(b)"},
		"a subagent's file": {[]string{with(side, a), with(side, b)}, "user: text(a) | assistant: text(b)"},
		"API error":         {[]string{a, with(`"isApiErrorMessage":true`, b), c}, "user: text(a) | user: text(c)"},
		"compaction":        {[]string{a, b, c, boundary(""), summary, prompted("d", "S")}, "user: text(S) | user: text(d)"},
		"preserved segment": {
			[]string{a, b, c, boundary(`"preservedSegment":{"headUuid":"b","tailUuid":"c","anchorUuid":"S"}`), summary, replyLine("d", "S", "n", "")},
			"user: text(S) | assistant: text(b) | user: text(c) | assistant: text(d)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			turns, changes := recorded(t, file(c.lines...))
			assert.Equal(t, c.want, strings.Join(turns, " | "))
			assert.Empty(t, changes)
			assert.Zero(t, mend(t, writeSession(t, file(c.lines...)), session.RepairOptions{}), "the file is sound")
		})
	}
}

func TestClaudeCodeRepair(t *testing.T) {
	a, b, c, ca := prompted("a", ""), replyLine("b", "a", "m", ""), prompted("c", "b"), prompted("c", "a")
	side := with(`"isSidechain":true`, prompted("x", ""))
	unanswered := file(a, replyLine("b", "a", "m", toolUse("1")+`,{"type":"text","text":""}`),
		claudeRecord("user", "c", "b", `"message":{"role":"user","content":""}`))
	compacted := func(tail string) string {
		return claudeRecord("system", "k", "", `"compactMetadata":{"preservedSegment":{"headUuid":"a","tailUuid":"`+tail+`","anchorUuid":"S"}}`) +
			"\n" + prompted("S", "k")
	}
	for name, c := range map[string]struct{ in, want, dropped string }{
		"torn end of a preserved segment": {file(a, b, torn(c), compacted("c")), file(a, b, compacted("b")), file(torn(c))},
		"torn line":                       {file(a, torn(b), c), file(a, ca), file(torn(b))},
		"torn first line":                 {file(torn(a), b), file(replyLine("b", "", "m", "")), file(torn(a))},
		"glued to a torn line":            {file(a, torn(b)+c), file(a, ca), file(torn(b))},
		"parent never written":            {file(a, c), file(a, ca), ""},
		"never relinked to a sidechain":   {file(a, side, c), file(a, side, ca), ""},
		"the provider's faults stay":      {unanswered, unanswered, ""},
	} {
		t.Run(name, func(t *testing.T) {
			before, _ := recorded(t, c.in)
			path := writeSession(t, c.in)
			mend(t, path, session.RepairOptions{})
			assert.Equal(t, c.want, onDisk(t, path))
			assert.Equal(t, c.dropped, onDisk(t, path+".dropped"))
			assert.Zero(t, mend(t, path, session.RepairOptions{}), "second run")
			after, _ := recorded(t, c.want)
			assert.Equal(t, before, after, "reading mends the same in memory")
		})
	}
}

func TestClaudeCodeLastModel(t *testing.T) {
	failed := claudeRecord("assistant", "e", "b", `"message":{"role":"assistant","model":"<synthetic>","content":[]}`)
	got, err := open(t, file(prompted("a", ""), replyLine("b", "a", "m", ""), failed)).LastModel()
	require.NoError(t, err)
	assert.Equal(t, session.Model{Provider: "anthropic", API: "anthropic-messages", ID: "claude-x"}, got)
}

func TestClaudeCodesBookkeepingIsKnown(t *testing.T) {
	var lines []string
	for kind := range strings.FieldsSeq("api-request-route atis-latch api-request-shape api-request-blob api-request tools-used cost-state") {
		lines = append(lines, `{"type":"`+kind+`","sessionId":"s"}`)
	}
	assert.True(t, session.Starts([]byte(lines[0])))
	assert.Empty(t, open(t, file(append(lines, prompted("a", ""))...)).Remarks())
}

func TestClaudeCodesPreamble(t *testing.T) {
	shape := func(name string) string {
		return `{"type":"api-request-shape","shapeHash":"` + name + `","shape":{"system":[{"type":"text","text":"Be"},{"type":"text","text":"` + name + `"}],` +
			`"tools":[{"name":"ls","description":"d","input_schema":{"type":"object"}},{"type":"web_search_20250305","name":"web_search"},` +
			`{"name":"DeferredToolPlaceholder","input_schema":{},"defer_loading":true}]}}`
	}
	request := func(id, shape string) string {
		return `{"type":"api-request","id":"` + id + `","shapeHash":"` + shape + `"}`
	}
	answer := func(id, request string) string { return with(`"requestRef":"`+request+`"`, replyLine(id, "a", id, "")) }
	opening := []string{prompted("a", ""), shape("brief"), request("1", "brief"), shape("long"), request("2", "long")}
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"that of the reply":        {[]string{answer("b", "1")}, "brief"},
		"not an abandoned reply's": {[]string{answer("b", "1"), answer("c", "2"), prompted("d", "b")}, "brief"},
		"the latest without one":   {nil, "long"},
		"the request is lost":      {[]string{answer("b", "3")}, "long"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := open(t, file(slices.Concat(opening, c.lines)...)).Preamble()
			require.NoError(t, err)
			assert.Equal(t, session.Preamble{
				System: "Be\n\n" + c.want, Tools: []session.Tool{{Name: "ls", Description: "d", Parameters: []byte(`{"type":"object"}`)}},
			}, got)
		})
	}
	got, err := open(t, file(prompted("a", ""))).Preamble()
	require.NoError(t, err)
	assert.Zero(t, got)
}
