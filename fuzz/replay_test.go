package fuzz

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"net/url"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

// An endpoint is one of the seven APIs, with a model and a URL at which the fake knows it.
type endpoint struct{ url, model string }

var endpoints = []endpoint{
	{"https://api.anthropic.com/v1/messages", "claude-sonnet-4-6"},
	{"https://api.openai.com/v1/chat/completions", "gpt-4.1"},
	{"https://api.openai.com/v1/responses", "gpt-5.2"},
	{"https://generativelanguage.googleapis.com/v1beta/models/gemini-3-pro-preview:generateContent", ""},
	{"https://generativelanguage.googleapis.com/v1beta/interactions", "gemini-3.8-flash"},
	{"https://bedrock-runtime.us-east-1.amazonaws.com/model/us.anthropic.claude-haiku-4-5/converse", ""},
	{"http://localhost:11434/api/chat", "qwen3.5:9b"},
}

func (e endpoint) target() provider.Target {
	u, _ := url.Parse(e.url)
	target, _ := provider.Detect(u)
	target.Model = cmp.Or(target.Model, e.model)
	return target
}

func (e endpoint) replay(ctx context.Context, input []byte) ([]byte, error) {
	body, _, err := provider.Replay(ctx, nil, bytes.NewReader(input), e.target(), provider.Continuation{ModelInURL: e.model == ""})
	return body, err
}

// mustCarry replays the input, and checks that the fake accepts the result.
func (e endpoint) mustCarry(t *testing.T, input []byte) []byte {
	t.Helper()
	body, err := e.replay(t.Context(), input)
	require.NoError(t, err, "%s", input)
	require.NoError(t, providertest.Check(e.url, body), "%s\n%s", input, body)
	return body
}

// A dialogue is a valid Anthropic request, with the strings that must survive in it.
type dialogue struct {
	random  *rand.Rand
	withPDF bool
	body    []byte
	kept    []string
	calls   int
}

func (d *dialogue) keep(s string) string {
	d.kept = append(d.kept, s)
	return s
}

func (d *dialogue) word() string { return d.keep(fmt.Sprintf("w%dw", d.random.Uint32())) }

func (d *dialogue) content(t *testing.T) string {
	t.Helper()
	blocks := fmt.Sprintf(`{"type":"text","text":"%s \"é\"\n"}`, d.word())
	const attachment = `,{"type":%q,"source":{"type":"base64","media_type":%q,"data":%q}}`
	switch d.random.IntN(5) {
	case 0:
		var file bytes.Buffer
		require.NoError(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 40+len(d.kept), 40))))
		blocks += fmt.Sprintf(attachment, "image", "image/png", d.keep(base64.StdEncoding.EncodeToString(file.Bytes())))
	case 1:
		if d.withPDF { // only one, since Converse takes few
			blocks += fmt.Sprintf(attachment, "document", "application/pdf", d.keep(base64.StdEncoding.EncodeToString([]byte("%PDF-1.4 a"))))
			d.withPDF = false
		}
	}
	return blocks
}

func newDialogue(t *testing.T, seed uint64, withPDF bool) *dialogue {
	t.Helper()
	d := &dialogue{random: rand.New(rand.NewPCG(seed, 0)), withPDF: withPDF}
	messages := []string{`{"role":"user","content":[` + d.content(t) + `]}`}
	for range 1 + d.random.IntN(5) {
		reply, answers := []string{fmt.Sprintf(`{"type":"text","text":%q}`, d.word())}, []string(nil)
		for range d.random.IntN(4) {
			d.calls++
			reply = append(reply, fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":"read","input":{"path":%q}}`, d.calls, d.word()))
			answers = append(answers, fmt.Sprintf(`{"type":"tool_result","tool_use_id":"toolu_%d","content":[%s]}`, d.calls, d.content(t)))
		}
		if answers == nil || d.random.IntN(3) == 0 {
			answers = append(answers, d.content(t))
		}
		messages = append(messages, `{"role":"assistant","content":[`+strings.Join(reply, ",")+`]}`,
			`{"role":"user","content":[`+strings.Join(answers, ",")+`]}`)
	}
	d.body = fmt.Appendf(nil, `{"model":"claude-opus-4-1","max_tokens":%s,"system":%q,"messages":[%s],`+
		`"tools":[{"name":"read","description":%q,"input_schema":{"type":"object","properties":{%q:{"type":"string"}}}}]}`,
		d.keep("1234"), d.word(), strings.Join(messages, ","), d.word(), d.word())
	return d
}

// requireAllIn checks that a request of the API has each of the strings once, and each call with its result.
func (d *dialogue) requireAllIn(t *testing.T, body []byte, api provider.API) {
	t.Helper()
	for _, s := range d.kept {
		require.Contains(t, string(body), s)
		if s[0] == 'w' {
			require.Equal(t, 1, bytes.Count(body, []byte(s)), "%s in %s", s, body)
		}
	}
	request, err := parsers[api](body)
	require.NoError(t, err)
	defer request.Release()
	var recorder chain.Recorder
	require.NoError(t, request.Stream(t.Context(), &recorder, codec.Run{}))
	turns := "\n" + strings.Join(recorder.Turns, "\n")
	require.Equal(t, d.calls, strings.Count(turns, " call("), turns)
	require.Equal(t, d.calls, strings.Count(turns, "\nresult("), turns)
}

func TestAConversationSurvivesBeingCarriedToEachAPIAndBack(t *testing.T) {
	t.Parallel()
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			full, plain := newDialogue(t, seed, true), newDialogue(t, seed, false)
			for _, from := range endpoints {
				starts := make(map[*dialogue][]byte)
				for _, to := range endpoints {
					if from == to {
						continue
					}
					d, here, there := full, from.target().API, to.target().API
					if here == provider.OllamaChat || there == provider.OllamaChat { // Ollama takes no documents
						d = plain
					}
					t.Run(fmt.Sprint(here, " to ", there), func(t *testing.T) {
						if starts[d] == nil {
							starts[d] = from.mustCarry(t, d.body)
						}
						carried := to.mustCarry(t, starts[d])
						d.requireAllIn(t, carried, there)
						d.requireAllIn(t, from.mustCarry(t, carried), here)
					})
				}
			}
		})
	}
}

// speech returns the texts in the system prompt and the history of a request to the URL.
func speech(t *testing.T, body []byte, url string) (texts []string) {
	t.Helper()
	read := func(turn *chain.Turn) {
		for b := range turn.Blocks() {
			if b.Kind()&(chain.Text|chain.Data) != 0 {
				b.EditText(func(text string) string {
					texts = append(texts, strings.TrimSpace(strings.ToValidUTF8(text, "")))
					return text
				}, "")
			}
		}
	}
	rules := chain.New(chain.Rule{Middleware: chain.EachTurn(chain.AnyRole, read)},
		chain.Rule{Middleware: chain.Once(func(tr *chain.Transcript) { read(tr.SystemPrompt()) })})
	_, err := codec.Copy(t.Context(), io.Discard, bytes.NewReader(body), parsers[route{url: url}.target().API], rules)
	require.NoError(t, err)
	return texts
}

// The samples use every block, item and role of the official SDKs, and the cases have every sort of damage.
func TestEverySampleAndCaseIsCarriedToEveryAPI(t *testing.T) {
	for _, input := range samples(t) {
		for _, to := range endpoints {
			body, err := to.replay(t.Context(), input.body)
			if err != nil {
				assert.Regexp(t, "^the request has .* on a server", err.Error(), "%s", input.body)
				continue
			}
			if input.url != to.url { // what is for the same API and model keeps even its unknown blocks
				require.NoError(t, providertest.Check(to.url, body), "%s\n%s", input.body, body)
			}
			carried := strings.Join(speech(t, body, to.url), "\n")
			for _, text := range speech(t, input.body, input.url) {
				assert.Contains(t, carried, text, "%s\n%s", input.body, body)
			}
		}
	}
}

// FuzzReplay checks that whatever request or list Replay accepts comes out as JSON in the target's form.
func FuzzReplay(f *testing.F) {
	const seed = `{"system":"s","tool_choice":{"type":"any"},"tools":[{"name":"f","input_schema":{}}],"messages":[` +
		`{"role":"user","content":[{"type":"image","source":{"type":"url","url":"https://a.example/b.png"}}]},` +
		`{"role":"assistant","content":[{"type":"thinking","thinking":"t","signature":"c2ln"},{"type":"tool_use","id":"a","name":"f","input":{}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"r"}]}]}`
	for i, e := range endpoints {
		body, err := e.replay(f.Context(), []byte(seed))
		require.NoError(f, err)
		f.Add(body, uint8(i+1))
	}
	f.Add([]byte(`[{"role":"model","parts":[{"executableCode":{"code":"1"}}]},{"parts":[{"functionResponse":{"response":{"a":1}}}]}]`), uint8(0))
	f.Fuzz(func(t *testing.T, input []byte, choice uint8) {
		to := endpoints[int(choice)%len(endpoints)]
		body, err := to.replay(t.Context(), input)
		require.NotErrorAs(t, err, new(runtime.Error))
		if err != nil {
			require.NotContains(t, err.Error(), "panicked")
		} else if json.Valid(input) {
			require.True(t, json.Valid(body), "%s", body)
			_, _, err = provider.Sanitize(t.Context(), nil, body, to.target())
			require.NoError(t, err, "%s", body)
		}
	})
}
