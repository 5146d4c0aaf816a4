package provider_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

func masking() provider.Option {
	mask := strings.NewReplacer("SECRET", "xxx", "HIDDEN", "xxx")
	return first(chain.EachText(chain.AnyRole, func(_ *chain.Turn, text string) string { return mask.Replace(text) }, "a; b"))
}

var noPreset = provider.WithPreset(func(provider.Target, chain.Chain) chain.Chain { return chain.New() })

// In these bodies SECRET must become xxx. Every other byte must stay, including the word HIDDEN.
func TestRedactionReachesTextAndNothingElse(t *testing.T) {
	block := func(b string) string { return claude("", `{"role":"user","content":[`+b+`]}`) }
	for name, c := range map[string][2]string{
		"an unknown block": {messagesURL, block(`{"type":"HIDDEN","id":"a_HIDDEN", "data" : "SECRET","status":"SECRET","deep":[{"id":"my SECRET"}]}`)},
		"an unknown role":  {chatURL, chatWith("m", "", `{"role":"SECRET","name":"SECRET","content":{"id":"SECRET"},"by":{"SECRET@example.com":1}}`)},
		"a text document":  {messagesURL, block(`{"type":"document","title":"SECRET","source":{"type":"text","media_type":"text/plain","data":"SECRET"}}`)},
		"a link and a name": {responsesURL,
			`{"input":[{"role":"user","content":[{"type":"input_file","filename":"SECRET.pdf","file_url":"https://a.example/?k=SECRET"}]}]}`},
		"a named payload": {responsesURL,
			`{"input":[{"role":"user","content":[{"type":"input_image","image_url":"data:image/png;name=SECRET;base64,AAAAHIDDENAA"}]}]}`},
		"an unknown medium": {messagesURL, block(`{"type":"hologram","mimeType":"model/stl","data":"AAAAHIDDENAA"}`)},
		"arguments": {geminiURL, `{"contents":[{"role":"model","parts":[{"functionCall":{"id":"HIDDEN 1","name":"f",` +
			`"args":{"id":"SECRET","type":"SECRET","data":"SECRET","SECRET":1}}}]}]}`},
		"typed records": {chatURL, chatWith("m", "",
			`{"role":"tool","tool_call_id":"HIDDEN","content":[{"type":"user","id":"SECRET","boss":{"id":"SECRET"}}]}`)},
		"a declared tool": {messagesURL, claude(`"tools":[{"name":"HIDDEN"}],`,
			`{"role":"assistant","content":[{"type":"tool_use","name":"HIDDEN"},{"type":"tool_use","name":"SECRET"}]}`)},
		"variables":        {responsesURL, `{"prompt":{"id":"HIDDEN","variables":{"id":"SECRET","b":{"type":"input_text","text":"SECRET"}}}}`},
		"stored variables": {converseURL, `{"promptVariables":{"input":{"text":"SECRET"}}}`},
		"repeated members": {messagesURL, `{"system":"SECRET","system":"s","messages":[{"content":"SECRET"}],` +
			`"messages":[{"role":"user","content":"SECRET","content":[{"type":"text","text":"SECRET","text":""}]}]}`},
		"both spellings": {geminiURL, `{"systemInstruction":{"parts":[{"text":"SECRET"}]},"system_instruction":"SECRET","contents":[]}`},
		"beside a count": {geminiURL, `{"contents":[{"parts":[{"text":"SECRET"}]}],` +
			`"generateContentRequest":{"systemInstruction":{"parts":{"text":"SECRET"}},"contents":[{"parts":[{"text":"SECRET"}]}]}}`},
		"inside a count": {converseURL, `{"input":{"converse":{"system":[{"guardContent":{"text":{"text":"SECRET"}}}],` +
			`"messages":[{"role":"user","content":[{"text":"SECRET"}]}],"toolConfig":{"a":"HIDDEN"}}}}`},
		"another case":      {ollamaURL, `{"model":"m","Messages":[{"role":"user","Content":"SECRET"}]}`},
		"a list of strings": {responsesURL, `{"input":["SECRET",{"role":"user","content":"q"}]}`},
		"deep nesting":      {messagesURL, block(strings.Repeat(`{"a":[`, 1000) + `"SECRET"` + strings.Repeat(`]}`, 1000))},
	} {
		out, _ := fix(t, c[0], c[1], masking(), noPreset)
		assert.Equal(t, strings.ReplaceAll(c[1], "SECRET", "xxx"), out, name)
	}
}

func TestRedactionUnwrapsText(t *testing.T) {
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	result := func(text string) string {
		return chatWith("m", "", `{"role":"tool","content":`+string(chain.Quote(text))+`}`)
	}
	file := func(text string) string {
		return `{"contents":[{"parts":[{"inlineData":{"mimeType":"text/plain","data":"` + encode(text) + `"}}]}]}`
	}
	count := func(text string) string {
		return `{"input":{"invokeModel":{"body":"` + encode(claude("", `{"role":"user","content":"`+text+`"}`)) + `"}}}`
	}
	names := func(a, b string) string {
		return chatWith("m", "", `{"role":"tool","content":{"`+a+`":1,"`+b+`":2}}`)
	}
	for name, c := range map[string][3]string{
		"JSON among words":     {chatURL, result(`5" disk: {"a":"\u0053ECRET","b":"\u00e9"}`), result(`5" disk: {"a":"xxx","b":"\u00e9"}`)},
		"JSON cut off":         {chatURL, result(`{"a":"\u0053ECRET\u00`), result(`{"a":"xxx\\u00`)},
		"JSON in JSON":         {chatURL, result(`{"a":"{\"b\":\"\\u0053ECRET\"}"}`), result(`{"a":"{\"b\":\"xxx\"}"}`)},
		"escapes stay":         {chatURL, result(`{"a":"\u00e9\/SECRET"}`), result(`{"a":"\u00e9\/xxx"}`)},
		"text in base64":       {geminiURL, file("my SECRET."), file("my xxx.")},
		"a PDF":                {geminiURL, file("%PDF-1.4 SECRET"), file("%PDF-1.4 SECRET")},
		"a counted request":    {converseURL, count("SECRET"), count("xxx")},
		"names stay apart":     {chatURL, names("SECRET", "HIDDEN"), names("xxx", "xxx_2")},
		"also from an old one": {chatURL, names("SECRET", "xxx"), names("xxx_2", "xxx")},
		"in a message too": {
			chatURL, chatWith("m", "", `{"role":"user","content":"q","xxx":1,"SECRET":2}`),
			chatWith("m", "", `{"role":"user","content":"q","xxx":1,"xxx_2":2}`),
		},
	} {
		out, _ := fix(t, c[0], c[1], masking(), noPreset)
		assert.Equal(t, c[2], out, name)
	}

	endless := `"\u0053ECRET`
	for range 20 {
		endless = `"` + strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`).Replace(endless)
	}
	_, _, err := provider.Sanitize(t.Context(), nil, []byte(result(endless)), provider.Target{API: provider.ChatCompletions}, masking())
	require.ErrorAs(t, err, new(*codec.LimitError))
}

func TestRedactionEditsNothingUnderASignature(t *testing.T) {
	const thinking = `{"type":"thinking","thinking":"SECRET","signature":"c2ln"}`
	gemini := func(part, answer string) string {
		return `{"contents":[{"role":"user","parts":[{"text":"q"}]},{"role":"model","parts":[` + part + `]},{"role":"user","parts":[` + answer + `]}]}`
	}
	for name, c := range map[string]struct{ url, body, holds string }{
		"thinking": {messagesURL, claude("",
			ask+`,{"role":"assistant","content":[`+thinking+`,{"type":"thinking","thinking":"hm","signature":"a2VwdA=="},{"type":"text","text":"r"}]},`+ask),
			`[{"type":"thinking","thinking":"hm","signature":"a2VwdA=="},`},
		"an emptied turn": {messagesURL, claude("", ask+`,{"role":"assistant","content":[`+thinking+`]},`+ask), `"q"`},
		"a summary": {messagesURL, claude("",
			ask+`,{"role":"assistant","content":[{"type":"compaction","content":"a SECRET","signature":"c2ln"}]},`+ask), `"a xxx"`},
		"an unknown block": {messagesURL, claude("",
			ask+`,{"role":"assistant","content":[{"type":"future","a":"SECRET","signature":"c2ln"},{"type":"text","text":"r"}]},`+ask),
			`[{"type":"text","text":"r"}]`},
		"in an unknown member": {gatewayURL, chatWith("m", "", ask+`,{"role":"assistant","content":"r","thinking_blocks":[`+thinking+`]},`+ask),
			`"thinking_blocks":[]`},
		"linked items": {responsesURL, `{"model":"gpt-5.2","input":[` + ask +
			`,{"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"SECRET"}],"encrypted_content":"c2ln"},` +
			`{"type":"function_call","id":"fc_c2ln","call_id":"a","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"a","output":"1"}]}`,
			`{"type":"function_call","call_id":"a"`},
		"a call": {geminiBase + "gemini-3-pro-preview:generateContent",
			gemini(`{"functionCall":{"name":"f","args":{"k":"SECRET"}},"thoughtSignature":"c2ln"}`, `{"functionResponse":{"name":"f","response":{}}}`),
			`{"k":"xxx"}},"thoughtSignature":"skip_thought_signature_validator"`},
		"a thought step": {interactionsURL,
			steps(userStep, `{"type":"thought","signature":"c2ln","summary":[{"type":"text","text":"SECRET"}]}`, callStep, resultStep),
			dummyStep + "," + callStep},
		"a reply": {geminiURL, gemini(`{"text":"a SECRET","thought_signature":"c2ln"}`, `{"text":"q"}`), `{"text":"a xxx"}`},
	} {
		out, _ := fix(t, c.url, c.body, masking())
		assert.NotContains(t, out, "SECRET", name)
		assert.NotContains(t, out, "c2ln", name)
		assert.Contains(t, out, c.holds, name)
		require.NoError(t, providertest.Check(c.url, []byte(out)), name)
		again, _ := fix(t, c.url, out, masking())
		assert.Equal(t, out, again, name)
	}
}

func TestEachTextKeepsToItsRolesAndEditsOnce(t *testing.T) {
	suffix := func(roles chain.Role) provider.Option {
		return first(chain.EachText(roles, func(_ *chain.Turn, text string) string { return strings.ReplaceAll(text, "SECRET", "SECRET!") }, "a; b"))
	}
	for rawURL, body := range secretEverywhere {
		for roles, want := range map[chain.Role]int{chain.AnyRole: 5, chain.System: 1, chain.User: 1, chain.Assistant: 1, chain.Result: 2} {
			out, _ := fix(t, rawURL, body, suffix(roles), noPreset)
			assert.Equal(t, want, strings.Count(out, "!"), out)
			assert.True(t, json.Valid([]byte(out)), out)
		}
	}
}

// needLenientScanner skips a test of malformed escapes where the portable scanner runs, which refuses them at once.
func needLenientScanner(t *testing.T) {
	t.Helper()
	if _, _, err := provider.Sanitize(t.Context(), nil, []byte(`{"a":"\q","model":"gpt-5","messages":[]}`), toOpenAIChat); err != nil {
		t.Skip(err)
	}
}

func TestRedactionGoesOnAfterABadEscape(t *testing.T) {
	needLenientScanner(t)
	const start = `{"messages":[{"role":"user","content":[{"type":"text","text":"\u00e9\q"},{"type":"text","text":"`
	out, _ := fix(t, messagesURL, start+`SECRET"}]}]}`, masking(), noPreset)
	assert.Equal(t, `xxx"}]}]}`, strings.TrimPrefix(out, start))
}
