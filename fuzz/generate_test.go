package fuzz

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/codec/chat"
	"github.com/turnwash/turnwash/codec/converse"
	"github.com/turnwash/turnwash/codec/gemini"
	"github.com/turnwash/turnwash/codec/interactions"
	"github.com/turnwash/turnwash/codec/ollama"
	"github.com/turnwash/turnwash/codec/responses"
	"github.com/turnwash/turnwash/codec/session"
	"github.com/turnwash/turnwash/provider"
)

// A conversation is a list of episodes. An episode is a list of session messages that starts with a
// user message, and any damage stays within the episode. Each text is a unique word: said1, said2
// and so on. Signed thinking is numbered likewise: thought7 has the signature signed007.
type conversation struct {
	random   *rand.Rand
	api      provider.API
	words    int
	episodes [][]string
}

func generate(seed uint64, api provider.API) *conversation {
	c := &conversation{random: rand.New(rand.NewPCG(seed, 0)), api: api}
	for range 2 + c.random.IntN(3) {
		c.episodes = append(c.episodes, c.damage(c.episode()))
	}
	return c
}

func (c *conversation) oneIn(n int) bool { return c.random.IntN(n) == 0 }

func (c *conversation) text() string {
	c.words++
	return fmt.Sprintf(`{"type":"text","text":"said%d."}`, c.words)
}

func message(role string, blocks ...string) string {
	return `{"role":"` + role + `","content":[` + strings.Join(blocks, ",") + `]}`
}

func (c *conversation) thinking() []string {
	c.words++
	signature := fmt.Sprintf("signed%06d", c.words)
	if c.api == provider.Responses || c.api == provider.CodexResponses {
		signature = fmt.Sprintf(`{\"type\":\"reasoning\",\"id\":\"rs_%d\",\"summary\":[],\"encrypted_content\":\"%s\"}`, c.words, signature)
	}
	switch c.random.IntN(4) {
	case 0:
		return []string{`{"type":"thinking","thinking":"unsigned"}`}
	case 1:
		return []string{fmt.Sprintf(`{"type":"thinking","thinking":"thought%06d","thinkingSignature":"%s"}`, c.words, signature)}
	}
	return nil
}

func (c *conversation) id() string {
	c.words++
	forms := []string{"call_%d", "toolu%04d", "functions.read:%d", "odd id/%d", strings.Repeat("long", 20) + "%d"}
	if c.oneIn(5) {
		return fmt.Sprintf("reused%d", len(c.episodes)%2)
	}
	return fmt.Sprintf(forms[c.random.IntN(len(forms))], c.words)
}

func (c *conversation) episode() []string {
	messages := []string{message("user", c.text())}
	for range c.random.IntN(3) {
		blocks, results := c.thinking(), []string(nil)
		if c.oneIn(2) {
			blocks = append(blocks, c.text())
		}
		for range 1 + c.random.IntN(3) {
			id, name := c.id(), []string{"read", "write", "made.up"}[c.random.IntN(3)]
			blocks = append(blocks, fmt.Sprintf(`{"type":"toolCall","id":%q,"name":%q,"arguments":{"n":%d}}`, id, name, c.words))
			results = append(results, fmt.Sprintf(`{"role":"toolResult","toolCallId":%q,"toolName":%q,"content":[%s]}`, id, name, c.text()))
		}
		messages = append(append(messages, message("assistant", blocks...)), results...)
	}
	return append(messages, message("assistant", append(c.thinking(), c.text())...))
}

// damage breaks an episode in the ways that crashes, trimming and retries do. The episode's first
// turn stays first.
func (c *conversation) damage(messages []string) []string {
	for range c.random.IntN(4) {
		at, to := 1+c.random.IntN(len(messages)), 1+c.random.IntN(len(messages))
		if at == len(messages) {
			continue
		}
		switch victim := messages[at]; c.random.IntN(8) {
		case 0, 1:
			messages = slices.Delete(messages, at, at+1)
		case 2:
			messages = slices.Insert(messages, at, message("user", c.text()), message("assistant", c.text()))
		case 3:
			if strings.Contains(victim, "toolResult") {
				messages = slices.Insert(messages, max(at, to), victim)
			}
		case 4:
			messages = slices.Insert(messages, at, message([]string{"user", "assistant"}[to%2]))
		case 5:
			messages = slices.Insert(messages, at, message([]string{"user", "assistant"}[to%2], `{"type":"text","text":" "}`))
		case 6:
			messages = slices.Insert(messages, at, message("assistant", c.thinking()...))
		default:
			messages = slices.Insert(slices.Delete(messages, at, at+1), min(to, len(messages)-1), victim)
		}
	}
	return messages
}

func stored(messages []string) string {
	text := `{"type":"session","id":"generated"}` + "\n"
	for _, m := range messages {
		text += `{"type":"message","message":` + m + "}\n"
	}
	return text
}

var parsers = map[provider.API]func([]byte) (codec.Request, error){
	provider.AnthropicMessages: anthropic.Parse, provider.ChatCompletions: chat.Parse, provider.Converse: converse.Parse,
	provider.Responses: responses.Parse, provider.CodexResponses: responses.Parse, provider.Gemini: gemini.Parse,
	provider.OllamaChat: ollama.Parse, provider.GeminiInteractions: interactions.Parse,
}

// request writes messages as a request in the route's format, without repairing them.
func (r route) request(t *testing.T, messages []string) []byte {
	t.Helper()
	rest := fmt.Sprintf(`{"model":%q,"tools":[{"name":"read"}]`, r.model)
	switch target := r.target(); {
	case target.API == provider.Converse:
		rest += `,"toolConfig":{"tools":[{"toolSpec":{"name":"read"}}]}`
	case target.Provider == "google-gemini-cli":
		rest += `,"request":{}`
	case target.API == provider.CodexResponses:
		rest += `,"store":false,"stream":true`
	}
	request, err := parsers[r.target().API]([]byte(rest + "}"))
	require.NoError(t, err)
	defer request.Release()
	s, err := session.Open(t.Context(), strings.NewReader(stored(messages)), 0)
	require.NoError(t, err)
	defer s.Close()
	body, err := request.Compose(nil, func(sink chain.Stage) error { return s.Stream(t.Context(), sink, codec.Run{}, session.View{}) }, nil)
	require.NoError(t, err)
	return body
}
