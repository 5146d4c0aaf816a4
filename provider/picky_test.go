package provider_test

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// A dialect holds the templates from which a valid conversation for one API is built. Each template takes
// one string.
type dialect struct{ url, body, question, image, document, reply, loop string }

var dialects = map[string]dialect{
	"anthropic": {
		"https://gateway.test/v1/messages", `{"model":"claude-sonnet-4-6","system":"Be brief.","messages":[%s]}`,
		`{"role":"user","content":[{"type":"text","text":"%s"}%s]}`,
		`,{"type":"image","source":{"type":"base64","media_type":"image/png","data":"%s"}}`,
		`,{"type":"document","source":{"type":"url","url":"https://files.test/%s.pdf"}}`,
		`{"role":"assistant","content":[{"type":"text","text":"%s"}],"trace":1}`,
		`{"role":"assistant","content":[{"type":"thinking","thinking":"t","signature":"SIGN%[1]s"},` +
			`{"type":"tool_use","id":"long%[1]sA","name":"f","input":{}},` +
			`{"type":"tool_use","id":"long%[1]sB","name":"f","input":{}}]},{"role":"user","content":[` +
			`{"type":"tool_result","tool_use_id":"long%[1]sA","content":"said%[1]s"},{"type":"tool_result","tool_use_id":"long%[1]sB","content":"ok"}]}`,
	},
	"chat": {
		"https://gateway.test/v1/chat/completions", `{"model":"house","messages":[{"role":"system","content":"Be brief."},%s]}`,
		`{"role":"user","content":[{"type":"text","text":"%s"}%s]}`,
		`,{"type":"image_url","image_url":{"url":"data:image/png;base64,%s"}}`,
		`,{"type":"file","file":{"file_id":"%s.pdf"}}`,
		`{"role":"assistant","content":[{"type":"text","text":"%s"}],"trace":1}`,
		`{"role":"assistant","content":null,"tool_calls":[{"id":"long%[1]sA","type":"function","function":{"name":"f","arguments":"{}"},` +
			`"extra_content":{"google":{"thought_signature":"SIGN%[1]s"}}},{"id":"long%[1]sB","type":"function","function":{"name":"f","arguments":"{}"}}]},` +
			`{"role":"tool","tool_call_id":"long%[1]sA","content":"said%[1]s"},{"role":"tool","tool_call_id":"long%[1]sB","content":"ok"}`,
	},
	"responses": {
		"https://gateway.test/v1/responses", `{"model":"gpt-5.2","instructions":"Be brief.","input":[%s]}`,
		`{"role":"user","content":[{"type":"input_text","text":"%s"}%s]}`,
		`,{"type":"input_image","image_url":"data:image/png;base64,%s"}`,
		`,{"type":"input_file","file_id":"%s.pdf"}`,
		`{"role":"assistant","content":[{"type":"output_text","text":"%s"}],"trace":1}`,
		`{"type":"reasoning","summary":[],"encrypted_content":"SIGN%[1]s"},{"type":"function_call","call_id":"long%[1]sA","name":"f","arguments":"{}"},` +
			`{"type":"function_call_output","call_id":"long%[1]sA","output":"said%[1]s"}`,
	},
	"gemini": {
		"https://gateway.test/v1beta/models/gemini-2.5-pro:generateContent", `{"contents":[%s]}`,
		`{"role":"user","parts":[{"text":"%s"}%s]}`,
		`,{"inlineData":{"mimeType":"image/png","data":"%s"}}`,
		`,{"fileData":{"mimeType":"application/pdf","fileUri":"%s.pdf"}}`,
		`{"role":"model","parts":[{"text":"%s"}],"trace":1}`,
		`{"role":"model","parts":[{"functionCall":{"id":"long%[1]sA","name":"f","args":{}},"thoughtSignature":"SIGN%[1]s"}]},` +
			`{"role":"user","parts":[{"functionResponse":{"id":"long%[1]sA","name":"f","response":{"a":"said%[1]s"}}}]}`,
	},
	"interactions": {
		"https://gateway.test/v1beta/interactions", `{"model":"gemini-3.8-flash","system_instruction":"Be brief.","input":[%s]}`,
		`{"type":"user_input","content":[{"type":"text","text":"%s"}%s]}`,
		`,{"type":"image","mime_type":"image/png","data":"%s"}`,
		`,{"type":"document","uri":"%s.pdf"}`,
		`{"type":"model_output","content":[{"type":"text","text":"%s"}],"trace":1}`,
		`{"type":"thought","signature":"SIGN%[1]s"},{"type":"function_call","id":"long%[1]sA","name":"f","arguments":{}},` +
			`{"type":"function_call","id":"long%[1]sB","name":"f","arguments":{}},` +
			`{"type":"function_result","call_id":"long%[1]sA","name":"f","result":"said%[1]s"},` +
			`{"type":"function_result","call_id":"long%[1]sB","name":"f","result":""}`,
	},
	"converse": {
		"https://gateway.test/model/anthropic.claude-sonnet-4-6/converse", `{"toolConfig":{"tools":[{"toolSpec":{"name":"f"}}]},"messages":[%s]}`,
		`{"role":"user","content":[{"text":"%s"}%s]}`,
		`,{"image":{"format":"png","source":{"bytes":"%s"}}}`,
		`,{"document":{"format":"pdf","name":"d","source":{"s3Location":{"uri":"%s.pdf"}}}}`,
		`{"role":"assistant","content":[{"text":"%s"}],"trace":1}`,
		`{"role":"assistant","content":[{"reasoningContent":{"reasoningText":{"text":"t","signature":"SIGN%[1]s"}}},` +
			`{"toolUse":{"toolUseId":"long%[1]sA","name":"f","input":{}}}]},` +
			`{"role":"user","content":[{"toolResult":{"toolUseId":"long%[1]sA","content":[{"text":"said%[1]s"}]}}]}`,
	},
}

var dialectNames = []string{"anthropic", "chat", "responses", "gemini", "interactions", "converse"}

// A conversation is a generated history. All conversations open with the same question, and differ from
// there on.
type conversation struct {
	dialect
	tag                   string // eight characters
	messages, said, image []string
}

func newConversation(d dialect, number int) *conversation {
	c := &conversation{dialect: d, tag: fmt.Sprintf("c%07d", number), messages: []string{fmt.Sprintf(d.question, "Hello.", "")}}
	c.grow(fmt.Sprintf(d.document, c.tag))
	c.grow("")
	c.grow("")
	return c
}

func (c *conversation) round(n int) string { return fmt.Sprintf("%sr%03d", c.tag, n) }

// grow adds a tool loop, a reply, and a question with an image.
func (c *conversation) grow(attachment string) {
	round := c.round(len(c.image))
	c.image = append(c.image, picture{12, 1, 0}.labelled(round))
	c.said = append(c.said, "said"+round, "reply"+round, "question"+round)
	c.messages = append(c.messages, fmt.Sprintf(c.loop, round), fmt.Sprintf(c.reply, "reply"+round),
		fmt.Sprintf(c.question, "question"+round, fmt.Sprintf(c.dialect.image, c.image[len(c.image)-1])+attachment))
}

func (c *conversation) String() string { return fmt.Sprintf(c.body, strings.Join(c.messages, ",")) }

// These name what recovery can give up of a conversation.
const (
	words       = "words"
	systemRole  = "the system role"
	reasoning   = "reasoning"
	calls       = "calls"
	olderImages = "older images"
	latestImage = "the latest image"
	document    = "the document"
)

// lostIn names what a body that was made from the conversation no longer has.
func (c *conversation) lostIn(body string) (lost []string) {
	var signatures []string
	for n := range c.image {
		signatures = append(signatures, "SIGN"+c.round(n))
	}
	whole, latest := c.String(), len(c.image)-1
	for name, texts := range map[string][]string{
		words: append([]string{"Be brief.", "Hello."}, c.said...), systemRole: {`"role":"system"`}, reasoning: signatures,
		calls:       {`"tool_use"`, `"tool_calls"`, `"function_call"`, `"functionCall"`, `"toolUse"`},
		olderImages: c.image[:latest], latestImage: c.image[latest:], document: {c.tag + ".pdf"},
	} {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(whole, text) && !strings.Contains(body, text) }) {
			lost = append(lost, name)
		}
	}
	return lost
}

// A dislike is something that a picky upstream refuses in a valid conversation.
type dislike struct {
	refuses func(c *conversation, body string) bool
	costs   []string // what may be given up for it
	// lasting is set if it is about a kind of thing, which later turns and other conversations have too.
	lasting bool
	limit   bool // each turn passes it anew, and so cannot start as the last one did
}

func anyOf(pattern string, costs ...string) dislike {
	compiled := regexp.MustCompile(pattern)
	return dislike{refuses: func(_ *conversation, body string) bool { return compiled.MatchString(body) }, costs: costs, lasting: true}
}

func just(text func(*conversation) string, cost string) dislike {
	return dislike{refuses: func(c *conversation, body string) bool { return strings.Contains(body, text(c)) }, costs: []string{cost}}
}

// and returns both dislikes at once. They may cost more than their sum, but never words.
func (d dislike) and(other dislike) dislike {
	return dislike{
		refuses: func(c *conversation, body string) bool { return d.refuses(c, body) || other.refuses(c, body) },
		costs:   slices.Concat(d.costs, other.costs, []string{systemRole, reasoning, olderImages, latestImage, document}), lasting: true,
	}
}

var dislikes = func() map[string]dislike {
	all := map[string]dislike{
		"long ids":       anyOf(`"(id|call_id|toolUseId)":"long`),
		"a member":       anyOf(`"trace"`),
		"null content":   anyOf(`"content":null`),
		"parallel calls": anyOf(`\{\}\},\{"type":"(tool_use|function_call)"|\},\{"id":"[^"]+","type":"function"`, systemRole),
		"a system role":  anyOf(`"role":"system"`, systemRole),
		"all signatures": anyOf(`SIGN`, reasoning),
		"all images":     anyOf(`iVBOR`, olderImages, latestImage),
		"tool use":       anyOf(`"(tool_result|tool|function_call_output|function_result|functionResponse|toolResult)"`, calls, reasoning),
		"documents":      just(func(*conversation) string { return ".pdf" }, document),
		"one signature":  just(func(c *conversation) string { return "SIGN" + c.round(1) }, reasoning),
		"an old image":   just(func(c *conversation) string { return c.image[0] }, olderImages),
		"a new image":    just(func(c *conversation) string { return c.image[2] }, latestImage),
		"two images": {
			refuses: func(_ *conversation, body string) bool { return strings.Count(body, "iVBOR") > 1 },
			costs:   []string{olderImages}, lasting: true, limit: true,
		},
	}
	all["ids and a signature"] = all["long ids"].and(all["one signature"])
	all["a member and images"] = all["a member"].and(all["all images"])
	all["a signature and document"] = all["one signature"].and(all["documents"])
	all["tool use and images"] = all["tool use"].and(all["all images"])
	return all
}()

type voice struct {
	status int
	body   string
}

var (
	voices = []voice{
		{400, ""}, {400, `{"message":"Improperly formed request."}`}, {422, "<h1>Requête refusée</h1>"},
		{400, `{"error":{"message":"Invalid input: see the image, or the signature."}}`},
		{200, "event: error\ndata: {\"type\":\"error\",\"error\":{\"type\":\"invalid_request_error\"}}\n\n"},
	}
	passingErrors = []voice{
		{400, "context deadline exceeded"}, {400, "Could not process image"}, {500, "Timeout while executing the request"},
		{429, "Slow down."}, {503, ""}, {307, ""}, {200, "data: {\"type\":\"message_start\"}\n\n"},
	}
)

// An upstream is a fake provider. It answers with a function, and records the bodies sent for the caller's
// latest request.
type upstream struct {
	answer func(body string) voice
	got    []string
	last   *http.Request
}

var acceptance = voice{200, `{"output":"accepted"}`}

func (u *upstream) RoundTrip(req *http.Request) (*http.Response, error) {
	defer req.Body.Close()
	body, err := io.ReadAll(req.Body)
	u.got, u.last = append(u.got, string(body)), req
	v := u.answer(string(body))
	return respond(v.status, v.body), err
}

// exchange posts a body through the transport, and returns the response that the caller gets.
func (u *upstream) exchange(tb testing.TB, transport http.RoundTripper, url, body string, edit ...func(*http.Request) *http.Request) voice {
	tb.Helper()
	u.got = nil
	req, err := http.NewRequestWithContext(tb.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(tb, err)
	for _, edit := range edit {
		req = edit(req)
	}
	resp, err := transport.RoundTrip(req)
	require.NoError(tb, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(tb, err)
	return voice{resp.StatusCode, string(text)}
}

// fork returns a conversation that differs from c from its last round on.
func (c *conversation) fork(number int) *conversation {
	other := &conversation{
		dialect: c.dialect, tag: fmt.Sprintf("c%07d", number),
		messages: slices.Clone(c.messages), said: slices.Clone(c.said), image: slices.Clone(c.image),
	}
	other.messages = append(other.messages, fmt.Sprintf(c.question, "I am "+other.tag, ""))
	return other
}

// Recovery never changes a request unless that request was refused, or its conversation was refused on two
// earlier turns. That holds although a fifth of all attempts meet a passing error, and conversations begin alike.
func TestRecoveryChangesNothingWithoutEvidence(t *testing.T) {
	t.Parallel()
	names, passing := slices.Sorted(maps.Keys(dislikes)), slices.Concat(passingErrors, voices)
	for seed := range uint64(60) {
		dice := rand.New(rand.NewPCG(seed, 19))
		d, u := dialects[dialectNames[dice.IntN(len(dialectNames))]], new(upstream)
		allowed := []provider.Option{provider.Minimal(), provider.WithRecovery(), provider.WithFit()}[:1+seed%3]
		transport := provider.NewTransport(u, allowed...)
		type party struct {
			*conversation
			dislike      string // empty for none
			refusedTurns int
		}
		opening, parties := newConversation(d, 9), make([]party, 4)
		for i := range parties {
			if parties[i].conversation = opening.fork(i); i%2 == 1 {
				parties[i].dislike = names[dice.IntN(len(names))]
			}
		}
		for turn := range 16 {
			p, speaks := &parties[dice.IntN(len(parties))], voices[dice.IntN(len(voices))]
			about := fmt.Sprintf("seed %d, turn %d, %q", seed, turn, p.dislike)
			var answers []voice
			u.answer = func(body string) voice {
				answer := acceptance
				if dice.IntN(5) == 0 {
					answer = passing[dice.IntN(len(passing))]
				} else if p.dislike != "" && dislikes[p.dislike].refuses(p.conversation, body) {
					answer = speaks
				}
				answers = append(answers, answer)
				return answer
			}
			got := u.exchange(t, transport, d.url, p.String())
			require.NotContains(t, answers[:len(answers)-1], acceptance, about)
			require.Equal(t, answers[len(answers)-1] == acceptance, got == acceptance, about)
			require.LessOrEqual(t, len(u.got), 16, about)
			if p.refusedTurns < 2 {
				require.Equal(t, p.String(), u.got[0], about)
			}
			if got == acceptance && !strings.Contains(u.accepted(), "to save room") {
				for _, said := range p.said {
					require.Contains(t, u.accepted(), said, about)
				}
			}
			if answers[0] != acceptance {
				p.refusedTurns++
			}
			p.grow("")
		}
	}
}

// upstreamFor returns an upstream with the dislike, which refuses in the given voice.
func (d dislike) upstreamFor(c *conversation, speaks voice) *upstream {
	return &upstream{answer: func(body string) voice {
		if d.refuses(c, body) {
			return speaks
		}
		return acceptance
	}}
}

// BenchmarkAttempts reports how many attempts a recovery takes, including the refused first request. It runs a
// new transport against every combination of dislike, wording of the error, and API.
func BenchmarkAttempts(b *testing.B) {
	var attempts []int
	for b.Loop() {
		attempts = nil
		for _, d := range dialects {
			c := newConversation(d, 1)
			for _, dislike := range dislikes {
				if !dislike.refuses(c, c.String()) {
					continue
				}
				for _, speaks := range voices {
					u := dislike.upstreamFor(c, speaks)
					require.Equal(b, acceptance, u.exchange(b, provider.NewTransport(u, provider.WithRecovery()), d.url, c.String()))
					attempts = append(attempts, len(u.got))
				}
			}
		}
	}
	slices.Sort(attempts)
	b.ReportMetric(float64(len(attempts)), "searches")
	b.ReportMetric(float64(attempts[len(attempts)/2]), "median-attempts")
	b.ReportMetric(float64(slices.Max(attempts)), "worst-attempts")
}
