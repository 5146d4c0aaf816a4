package session_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/codec/session/internal/opencode"
	"github.com/turnwash/turnwash/codec/session/internal/store"
)

const opencode2Sample = `{"info":{"id":"ses_1","location":{"directory":"/shop"},"model":{"id":"claude-sonnet-4-6","providerID":"anthropic"}},"messages":[
{"id":"msg_1","type":"user","text":"hidden"},
{"id":"msg_2","type":"user","text":"kept"},
{"id":"msg_3","type":"compaction","status":"completed","summary":"S","metadata":{"keepID":"msg_2"}},
{"id":"msg_4","type":"user","text":"q","files":[{"data":"AAAA","mime":"image/png","name":"a.png"}]},
{"id":"msg_5","type":"assistant","model":{"id":"claude-sonnet-4-6","providerID":"anthropic"},"finish":"tool-calls","content":[
  {"type":"reasoning","text":"hm","native":{"signature":"c2ln"}},
  {"type":"tool","id":"1","name":"read","state":{"status":"completed","input":{},
    "content":[{"type":"text","text":"ok"},{"type":"file","uri":"data:image/png;base64,BBBB","mime":"image/png"}]}},
  {"type":"tool","id":"2","name":"read","state":{"status":"error","input":{},"error":{"type":"tool.execution","message":"no"}}}]},
{"id":"msg_6","type":"idle","outcome":"succeeded"},
{"id":"msg_7","type":"user","text":"again"},
{"id":"msg_8","type":"assistant","content":[],"finish":"error","error":{"message":"m","status":400,"response":{"body":"BODY"}}},
{"id":"msg_9","type":"idle","outcome":"failed","error":{"message":"m"}}]}`

func TestOpencode2(t *testing.T) {
	const summary, prompt = "user: S [user]: kept | ", "user: q image(AAAA) | "
	const round = "assistant: thinking(hm)* call(1) call(2) | result 1: ok image(BBBB) | result 2!: no"
	s := mustIndex(t, opencode.Format2, opencode2Sample)
	assert.Equal(t, summary+prompt+round+" | user: again", s.String())
	assert.Equal(t, store.Summary{ID: "ses_1", Folder: "/shop", Failure: "BODY", Status: 400, Failures: 1}, s.Summary())
	for name, c := range map[string]struct {
		edits []store.Edit
		want  string
	}{
		"no edit":  {nil, s.String()},
		"a rewind": {[]store.Edit{drop(5)}, summary + prompt + round},
		"a note":   {[]store.Edit{replace(1, userMessage(sameBlock(0), textBlock(1, "note"))), drop(5)}, summary + "user: q\nnote | " + round},
		"no reasoning, a new id and a smaller image": {
			[]store.Edit{replace(2, replyMessage(textBlock(0, "hm"), callBlock(1, "new", "read"), sameBlock(2))),
				replace(3, resultMessage("new", "read", sameBlock(0), imageBlock(1, "JPEG"))), drop(5)},
			summary + prompt + "assistant: hm call(new) call(2) | result new: ok image(JPEG) | result 2!: no",
		},
		"no summary": {[]store.Edit{drop(0), drop(5)}, prompt + round},
	} {
		t.Run(name, func(t *testing.T) {
			copied := mustIndex(t, opencode.Format2, opencode2Sample).copied(t, "ses_2", c.edits...)
			assert.Equal(t, c.want, mustIndex(t, opencode.Format2, copied).String())
			assert.NotRegexp(t, `BODY|"msg_\d"|callID|attachments`, copied)
		})
	}
}

func FuzzOpencode2Copy(f *testing.F) {
	for _, script := range []string{"012345", "523014", "222222", "315420", "004400"} {
		f.Add(opencode2Sample, []byte(script))
	}
	f.Fuzz(func(t *testing.T, content string, script []byte) { checkCopy(t, opencode.Format2, content, script) })
}
