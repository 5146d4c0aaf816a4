package provider_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/provider"
)

// A requestCase is a file in one of the folders of testdata that these tests name. Its texts and patterns
// may hold payloads; see [expand] and [unroll].
type requestCase struct {
	About, Source, URL string
	Headers            map[string]string
	Body               json.RawMessage

	// These describe the body that comes out, or that the upstream accepts.
	Same         bool              // it has the bytes that went in
	Keep         []string          // texts that it has
	Holds, Lacks []string          // patterns that it matches, and that it does not
	Implies      map[string]string // if it has the one text, it has the other
	AtLeast      int               `json:"at_least"` // how much is left of the first refusal's measure
	Minimal      bool              // all this holds in minimal mode too; true unless stated

	Refusals []objection
	Flags    []string // the proxy's flags
	Fit      bool     // only WithFit gets the request accepted
	PassOn   bool     `json:"pass_on"`  // the refusal must reach the caller
	OneTurn  bool     `json:"one_turn"` // the refusals would be wrong for a later turn
	Attempts int      // the most that the request may take
	Tries    int      // how often the client sends it, as SDKs do after a 5xx

	body string // Body, expanded
}

func eachCaseIn(t *testing.T, folder string, check func(*requestCase, *testing.T)) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("../testdata", folder, "*.json"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".json"), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			decoder := json.NewDecoder(strings.NewReader(canonical(t, string(data))))
			decoder.DisallowUnknownFields() // a misspelt check would pass unseen
			c := &requestCase{Minimal: true}
			require.NoError(t, decoder.Decode(c))
			t.Log(c.About)
			c.body = expand(t, unroll(t, string(c.Body)))
			check(c, t)
		})
	}
}

// Shapes are requests from SDK sources and bug reports: valid ones that must keep their bytes, and broken
// ones whose repair is spelled out.
func TestShapes(t *testing.T) { eachCaseIn(t, "shapes", (*requestCase).checkRepair) }

// Guesses are requests that a rule would get wrong by guessing.
func TestGuesses(t *testing.T) { eachCaseIn(t, "guesses", (*requestCase).checkRepair) }

// Refusals are conversations that only the provider's error shows to be at fault.
func TestRefusals(t *testing.T) { eachCaseIn(t, "refusals", (*requestCase).checkRecovery) }

// Reports are cases of either kind, from public reports and providers' documents.
func TestReports(t *testing.T) {
	eachCaseIn(t, "reports", func(c *requestCase, t *testing.T) {
		if c.Refusals == nil {
			c.checkRepair(t)
		} else {
			c.checkRecovery(t)
		}
	})
}

// Field cases are conversations from public reports, which mostly must pass with no option.
func TestField(t *testing.T) { eachCaseIn(t, "field", (*requestCase).checkWithItsFlags) }

func (c *requestCase) checkRepair(t *testing.T) {
	modes := map[string][]provider.Option{"default": nil}
	if c.Minimal {
		modes["minimal"] = []provider.Option{provider.Minimal()}
	}
	for mode, opts := range modes {
		t.Run(mode, func(t *testing.T) {
			out, _ := fix(t, c.URL, c.body, opts...)
			require.True(t, json.Valid([]byte(out)))
			c.checkOutcome(t, out)
			again, _ := fix(t, c.URL, out, opts...)
			assert.Equal(t, out, again, "a second run changes it")
		})
	}
}

func (c *requestCase) checkRecovery(t *testing.T) {
	if c.PassOn {
		c.checkPassedOn(t, 1, provider.WithFit())
		return
	}
	allowed := provider.WithRecovery()
	if c.Fit {
		c.checkPassedOn(t, 1, allowed)
		allowed = provider.WithFit()
	}
	client := c.newClient(t, allowed)
	accepted := client.mustPass(c.body, cmp.Or(c.Attempts, 5), "the first turn")
	c.checkOutcome(t, accepted)

	assertSamePrefix(t, withoutNoise(accepted), withoutNoise(client.mustPass(c.withTurns(t, 1), 2, "the next turn")))
}

// assertSamePrefix checks that the later request starts with the messages of the earlier one, but for its last.
func assertSamePrefix(t *testing.T, earlier, later string) {
	t.Helper()
	before, after := messagesOf(t, earlier), messagesOf(t, later)
	require.GreaterOrEqual(t, len(after), len(before)-1)
	for i, message := range before[:len(before)-1] {
		assert.True(t, bytes.Equal(message, after[i]), "message %d has changed since it was sent", i)
	}
}

func (c *requestCase) checkWithItsFlags(t *testing.T) {
	var opts []provider.Option
	for _, flag := range c.Flags {
		opt, isKnown := map[string]provider.Option{"--recover": provider.WithRecovery(), "--fit": provider.WithFit()}[flag]
		require.True(t, isKnown, flag)
		opts = append(opts, opt)
	}
	if c.PassOn {
		c.checkPassedOn(t, cmp.Or(c.Attempts, 1), opts...)
		return
	}
	client := c.newClient(t, opts...)
	answer := client.send(c.body)
	for try := 1; try < c.Tries && answer != c.output(); try++ {
		answer = client.send(c.body)
	}
	require.Equal(t, c.output(), answer)
	assert.LessOrEqual(t, len(client.got), cmp.Or(c.Attempts, 8), "attempts")
	c.checkOutcome(t, client.got[len(client.got)-1])
	if !c.OneTurn {
		client.mustPass(c.withTurns(t, 1), 3, "the second turn")
		client.mustPass(c.withTurns(t, 2), 1, "the third turn")
	}
}

func (c *requestCase) checkPassedOn(t *testing.T, attempts int, opts ...provider.Option) {
	t.Helper()
	client := c.newClient(t, opts...)
	answer := client.send(c.body)
	assert.NotEqual(t, c.output(), answer)
	assert.Equal(t, c.Refusals[0].Status, answer.status)
	assert.Equal(t, client.answers[0], answer, "the caller gets the refusal as it is")
	assert.LessOrEqual(t, len(client.got), attempts, "attempts")
}

func (c *requestCase) checkOutcome(t *testing.T, body string) {
	t.Helper()
	if c.Same {
		assert.Equal(t, c.body, body)
	}
	for _, text := range c.Keep {
		isKept := strings.Contains(body, expand(t, text)) // a failure of assert.Contains would print megabytes
		assert.True(t, isKept, "%q is lost", text)
	}
	for _, pattern := range c.Holds {
		assert.Regexp(t, expand(t, pattern), canonical(t, body))
	}
	for _, pattern := range c.Lacks {
		assert.NotRegexp(t, expand(t, pattern), canonical(t, body))
	}
	for text, implied := range c.Implies {
		if strings.Contains(body, text) {
			assert.Contains(t, body, implied)
		}
	}
	if c.AtLeast > 0 {
		assert.GreaterOrEqual(t, c.Refusals[0].amountIn(t, body), c.AtLeast, "too much is cut")
	}
}

// withTurns returns the body as it is after n more turns of the user.
func (c *requestCase) withTurns(t *testing.T, n int) string {
	t.Helper()
	turn := `,{"role":"assistant","content":"Done."},{"role":"user","content":"Thanks."}`
	if strings.HasSuffix(c.URL, "/converse") {
		turn = `,{"role":"assistant","content":[{"text":"Done."}]},{"role":"user","content":[{"text":"Thanks."}]}`
	} else if strings.HasSuffix(c.URL, ":generateContent") {
		turn = `,{"role":"model","parts":[{"text":"Done."}]},{"role":"user","parts":[{"text":"Thanks."}]}`
	}
	body := string(c.Body)
	messages := messagesOf(t, body)
	last := string(messages[len(messages)-1]) + "]"
	require.Equal(t, 1, strings.Count(body, last))
	return expand(t, unroll(t, strings.Replace(body, last, last[:len(last)-1]+strings.Repeat(turn, n)+"]", 1)))
}

// messagesOf returns the history of a request to any API.
func messagesOf(t *testing.T, body string) []json.RawMessage {
	t.Helper()
	var request struct{ Messages, Input, Contents []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(body), &request))
	return slices.Concat(request.Messages, request.Input, request.Contents)
}

// canonical spells JSON as the patterns of the cases expect it: compact, and in ASCII.
func canonical(t *testing.T, text string) string {
	t.Helper()
	var compact bytes.Buffer
	require.NoError(t, json.Compact(&compact, []byte(text)))
	ascii := make([]byte, 0, compact.Len())
	for _, r := range compact.String() {
		if r < utf8.RuneSelf {
			ascii = append(ascii, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return string(ascii)
}
