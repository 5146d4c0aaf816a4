// Package workload generates the conversations that the benchmarks run on. They
// have the proportions of a real coding session: about 1.7 KB for a round of
// one call and its result, most of it source code with its escapes.
package workload

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/codec/converse"
	"github.com/turnwash/turnwash/codec/gemini"
	"github.com/turnwash/turnwash/codec/interactions"
	"github.com/turnwash/turnwash/codec/responses"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// MegabyteRounds is how many rounds make a request of about 1 MB.
const MegabyteRounds = 590

// A Shape says what is wrong with a conversation.
type Shape string

// The shapes.
const (
	Clean      Shape = "clean"
	Damaged    Shape = "damaged"  // every tenth round: a lost result, a late one, or blank text
	Unsigned   Shape = "unsigned" // every tenth round has thinking without a signature
	Long       Shape = "long"     // clean, with results ten times as long
	FirstLost  Shape = "first-lost"
	Unanswered Shape = "all-unanswered"
	Late       Shape = "all-late"
	OneID      Shape = "one-id"
	OneTurn    Shape = "one-turn" // every call in one turn, answered in reverse
)

// A Format is an API, with a target that uses it.
type Format struct {
	Name   string
	Target provider.Target
	parse  func([]byte) (codec.Request, error)
	rest   string // the body without its history
}

// The formats.
var (
	Anthropic = Format{
		Name: "anthropic", parse: anthropic.Parse,
		rest:   `{"max_tokens":4096,"tools":[{"name":"read","input_schema":{"type":"object"}}]}`,
		Target: provider.Target{Provider: "anthropic", API: provider.AnthropicMessages, Model: "claude-sonnet-4-6"},
	}
	Chat = Format{
		Name: "chat", parse: chat.Parse, rest: `{"tools":[{"type":"function","function":{"name":"read"}}]}`,
		Target: provider.Target{Provider: "openai", API: provider.ChatCompletions, Model: "gpt-4.1"},
	}
	Responses = Format{
		Name: "responses", parse: responses.Parse, rest: `{"tools":[{"type":"function","name":"read"}]}`,
		Target: provider.Target{Provider: "openai", API: provider.Responses, Model: "gpt-5.2"},
	}
	Gemini = Format{
		Name: "gemini", parse: gemini.Parse, rest: `{"tools":[{"functionDeclarations":[{"name":"read"}]}]}`,
		Target: provider.Target{Provider: "google", API: provider.Gemini, Model: "gemini-2.5-pro"},
	}
	Interactions = Format{
		Name: "interactions", parse: interactions.Parse, rest: `{"store":false,"tools":[{"type":"function","name":"read"}]}`,
		Target: provider.Target{Provider: "google", API: provider.GeminiInteractions, Model: "gemini-3.8-flash"},
	}
	Converse = Format{
		Name: "converse", parse: converse.Parse, rest: `{"toolConfig":{"tools":[{"toolSpec":{"name":"read"}}]}}`,
		Target: provider.Target{
			Provider: "amazon-bedrock", API: provider.Converse, Model: "us.anthropic.claude-sonnet-4-6",
		},
	}
	Mistral = Format{
		Name: "mistral", parse: chat.Parse, rest: `{}`,
		Target: provider.Target{Provider: "mistral", API: provider.ChatCompletions, Model: "mistral-large-latest"},
	}

	Formats = []Format{Anthropic, Chat, Responses, Gemini, Interactions, Converse}
)

// Request returns a request with this many rounds.
func (f Format) Request(shape Shape, rounds int) ([]byte, error) {
	return f.FromSession(Session(shape, rounds))
}

// FromSession converts a session to a request without repairing it. Members are sorted by name, as
// the official SDKs send them.
func (f Format) FromSession(stored []byte) ([]byte, error) {
	s, err := session.Open(context.Background(), bytes.NewReader(stored), 0)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	request, err := f.parse([]byte(f.rest))
	if err != nil {
		return nil, err
	}
	defer request.Release()
	body, err := request.Compose(nil, func(sink chain.Stage) error {
		return s.Stream(context.Background(), sink, codec.Run{}, session.View{AsUser: true})
	}, nil)
	if err != nil {
		return nil, err
	}
	var sorted any
	if err := json.Unmarshal(body, &sorted); err != nil {
		return nil, err
	}
	return json.Marshal(sorted)
}

// Session returns a pi session, version 3, with this many rounds.
func Session(shape Shape, rounds int) []byte {
	g := generator{out: new(bytes.Buffer), random: rand.New(rand.NewPCG(1, 2)), shape: shape}
	fmt.Fprintln(g.out, `{"type":"session","version":3,"id":"workload",`+
		`"timestamp":"2026-01-05T10:00:00.000Z","cwd":"/project"}`)
	g.user()
	switch shape {
	case OneTurn:
		calls := make([]string, rounds)
		for i := range calls {
			calls[i] = g.call(i)
		}
		g.assistant(calls...)
		for i := range rounds {
			g.result(rounds - 1 - i)
		}
	case Late:
		for i := range rounds {
			g.assistant(g.call(i))
			g.user()
		}
		for i := range rounds {
			g.result(i)
		}
	default:
		for i := range rounds {
			g.round(i)
		}
	}
	return g.out.Bytes()
}

type generator struct {
	out     *bytes.Buffer
	random  *rand.Rand
	entries int
	shape   Shape
}

func (g *generator) round(i int) {
	shape, damage := g.shape, -1
	if shape == Damaged && i%10 == 0 {
		damage = i / 10 % 3
	}
	switch {
	case damage == 0:
		g.assistant(`{"type":"text","text":" "}`, g.call(i))
	case shape == Unsigned && i%10 == 0:
		g.assistant(`{"type":"thinking","thinking":"`+g.lines(3)+`"}`, g.text(2), g.call(i))
	case i%2 == 0:
		g.assistant(g.text(2), g.call(i))
	default:
		g.assistant(g.call(i))
	}
	if damage == 1 {
		g.user()
	}
	if damage != 2 && shape != Unanswered && (shape != FirstLost || i > 0) {
		g.result(i)
	}
	if i%5 == 4 {
		g.assistant(g.text(6))
		g.user()
	}
}

var words = strings.Fields(`const let return function import export if else for await theme render component
	options result value index buffer the a of to in is that with = => { } ( ) ; . \"name\" \"id\" > <`)

// lines returns n lines of made-up source code, escaped for use inside a JSON string.
func (g *generator) lines(n int) string {
	var text strings.Builder
	for range n {
		text.WriteString(strings.Repeat(`\t`, g.random.IntN(3)))
		for range 3 + g.random.IntN(9) {
			text.WriteString(words[g.random.IntN(len(words))] + " ")
		}
		text.WriteString(`\n`)
	}
	return text.String()
}

func (g *generator) text(lines int) string {
	return `{"type":"text","text":"So ` + g.lines(1+g.random.IntN(2*lines)) + `"}`
}

func (g *generator) id(i int) string {
	if g.shape == OneID {
		i = 0
	}
	return fmt.Sprintf("call%024d", i)
}

func (g *generator) call(i int) string {
	return fmt.Sprintf(`{"type":"toolCall","id":%q,"name":"edit","arguments":{"path":"src/file%d.ts","newText":"%s"}}`,
		g.id(i), i, g.lines(g.random.IntN(16)))
}

func (g *generator) user() { g.message(`"role":"user","content":[` + g.text(3) + `]`) }

func (g *generator) assistant(blocks ...string) {
	g.message(`"role":"assistant","content":[` + strings.Join(blocks, ",") +
		`],"api":"anthropic-messages","provider":"anthropic","model":"claude-sonnet-4-6","usage":{"input":3,"output":191,` +
		`"cacheRead":0,"cacheWrite":1684,"cost":{"input":0.000009,"output":0.002865,"total":0.009189}},` +
		`"stopReason":"toolUse"`)
}

func (g *generator) result(i int) {
	lines := 22
	if g.shape == Long {
		lines *= 10
	}
	g.message(fmt.Sprintf(`"role":"toolResult","toolCallId":%q,"toolName":"edit","content":[%s],"isError":false`,
		g.id(i), g.text(lines)))
}

func (g *generator) message(members string) {
	parent := "null"
	if g.entries > 0 {
		parent = fmt.Sprintf(`"%08x"`, g.entries)
	}
	g.entries++
	fmt.Fprintf(g.out, `{"type":"message","id":"%08x","parentId":%s,"timestamp":"2026-01-05T10:00:00.000Z",`+
		`"message":{%s,"timestamp":1767607200000}}`+"\n", g.entries, parent, members)
}
