package fuzz

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

var seeds = flag.Uint64("seeds", 40, "how many conversations each property is tried on, for each route")

// forAll runs a property on generated conversations for every route.
func forAll(t *testing.T, property func(t *testing.T, r route, c *conversation)) {
	t.Helper()
	for _, r := range routes {
		t.Run(fmt.Sprint(r.target().Provider, "/", r.target().Model), func(t *testing.T) {
			t.Parallel()
			for seed := range *seeds {
				property(t, r, generate(seed, r.target().API))
			}
		})
	}
}

func (r route) sanitize(t *testing.T, body []byte, opts ...provider.Option) ([]byte, provider.Report) {
	t.Helper()
	out, report, err := provider.Sanitize(t.Context(), nil, body, r.target(), opts...)
	require.NoError(t, err)
	return out, report
}

// historyOf returns the messages of a request in any format.
func historyOf(t *testing.T, body []byte) []json.RawMessage {
	t.Helper()
	var request struct {
		Messages, Input, Contents []json.RawMessage
		Request                   struct{ Contents []json.RawMessage }
	}
	require.NoError(t, json.Unmarshal(body, &request))
	return slices.Concat(request.Messages, request.Input, request.Contents, request.Request.Contents)
}

var (
	said    = regexp.MustCompile(`said\d+\.`)
	thought = regexp.MustCompile(`thought(\d+)`)
	signed  = regexp.MustCompile(`signed(\d+)`)
	callID  = regexp.MustCompile(`"type":"(?:tool_use|function_call|toolCall)","(?:call_)?id":("[^"]*")|"toolUse":\{"toolUseId":("[^"]*")` +
		`|\{"id":("[^"]*"),"type":"function"|"functionCall":\{"id":("[^"]*")`)
)

func requireNothingLost(t *testing.T, in, out []byte) {
	t.Helper()
	for _, word := range said.FindAll(in, -1) {
		require.Contains(t, string(out), string(word), "in: %s", in)
	}
}

func TestRequestsComeOutAcceptedWholeAndNeedNoSecondRepair(t *testing.T) {
	forAll(t, func(t *testing.T, r route, c *conversation) {
		in := r.request(t, slices.Concat(c.episodes...))
		for _, minimal := range []bool{false, true} {
			out, _ := r.sanitize(t, in, modeOf(minimal)...)
			where := fmt.Sprintf("minimal: %v\nin:  %s\nout: %s", minimal, in, out)
			// Mistral's hosted API is known to accept ids of other forms, so minimal mode does not
			// rewrite them.
			if !minimal || r.target().Provider != "mistral" {
				require.NoError(t, r.check(out), where)
			}
			requireNothingLost(t, in, out)
			again, report := r.sanitize(t, out, modeOf(minimal)...)
			require.Empty(t, report.Changes, "a second run changes it\n%s", where)
			require.Equal(t, string(out), string(again))
		}
	})
}

// The contents of a message must come out byte for byte, unless the report has a change for that
// message.
func TestEveryChangedByteIsReported(t *testing.T) {
	forAll(t, func(t *testing.T, r route, c *conversation) {
		in := r.request(t, slices.Concat(c.episodes...))
		out, report := r.sanitize(t, in)
		require.Equal(t, report.Changed(), !bytes.Equal(in, out))
		history := historyOf(t, in)
		for _, change := range report.Changes {
			require.NotEqual(t, "chain", change.Rule, "no rule declared %v in %s", change, in)
			if change.Message >= 0 {
				history[change.Message] = []byte("{}")
			}
		}
		for _, m := range history {
			var members map[string]json.RawMessage
			require.NoError(t, json.Unmarshal(m, &members))
			if slices.ContainsFunc(report.Changes, func(c chain.Change) bool { return c.Action == chain.Merged }) {
				delete(members, "reasoning_content") // a merge appends to this member, since a message can have only one
			}
			for _, value := range members {
				var blocks []json.RawMessage
				if json.Unmarshal(value, &blocks) != nil {
					blocks = []json.RawMessage{value}
				}
				for _, block := range blocks {
					require.Contains(t, string(out), string(block), "in: %s", in)
				}
			}
		}
	})
}

func TestSignedBlocksStayWholeAndInOrder(t *testing.T) {
	numbers := func(pattern *regexp.Regexp, body []byte) (found []string) {
		for _, match := range pattern.FindAllSubmatch(body, -1) {
			found = append(found, string(match[1]))
		}
		return found
	}
	forAll(t, func(t *testing.T, r route, c *conversation) {
		in := r.request(t, slices.Concat(c.episodes...))
		out, _ := r.sanitize(t, in)
		kept := numbers(signed, out)
		require.True(t, slices.Equal(kept, slices.DeleteFunc(numbers(signed, in), func(n string) bool { return !slices.Contains(kept, n) })), "in: %s", in)
		if slices.Equal(numbers(signed, in), numbers(thought, in)) { // the format has both the text and the signature
			require.Equal(t, kept, numbers(thought, out), "in: %s", in)
		}
	})
}

func TestIDsAreUnique(t *testing.T) {
	forAll(t, func(t *testing.T, r route, c *conversation) {
		target := r.target()
		if target.API == provider.ChatCompletions && !slices.Contains([]string{"mistral", "moonshot"}, target.Provider) {
			return // the other servers accept the same id again in a later turn
		}
		out, _ := r.sanitize(t, r.request(t, slices.Concat(c.episodes...)))
		seen := make(map[string]bool)
		for _, match := range callID.FindAllSubmatch(out, -1) {
			id := string(bytes.Join(match[1:], nil))
			require.False(t, seen[id], "%s is used twice in %s", id, out)
			seen[id] = true
		}
	})
}

// Adding turns must not change how earlier turns are sent. The test leaves out the documented
// exceptions: the rules that treat the current tool loop specially, the last message, and results
// that arrive in a later episode.
func TestTurnsAlreadySentStayTheSame(t *testing.T) {
	exceptions := provider.Without("earlier-reasoning", "dummy-signature")
	forAll(t, func(t *testing.T, r route, c *conversation) {
		var messages []string
		var sent []json.RawMessage
		for i, episode := range c.episodes {
			for j, m := range episode {
				episode[j] = strings.ReplaceAll(m, `"reused`, fmt.Sprintf(`"reused%d`, i))
			}
			out, _ := r.sanitize(t, r.request(t, append(slices.Clone(messages), episode[0])), exceptions)
			now := historyOf(t, out)
			require.GreaterOrEqual(t, len(now), len(sent))
			require.Equal(t, fmt.Sprintf("%s", sent), fmt.Sprintf("%s", now[:len(sent)]))
			messages, sent = append(messages, episode...), now[:len(now)-1]
		}
	})
}

func TestSessionsComeOutWholeAndNeedNoSecondRepair(t *testing.T) {
	forAll(t, func(t *testing.T, r route, c *conversation) {
		in := stored(slices.Concat(c.episodes...))
		var out, again bytes.Buffer
		_, err := provider.SanitizeSession(t.Context(), &out, strings.NewReader(in), r.target())
		require.NoError(t, err)
		requireNothingLost(t, []byte(in), out.Bytes())
		lines := strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n")
		report, err := provider.SanitizeSession(t.Context(), &again, strings.NewReader(stored(lines)), r.target())
		require.NoError(t, err)
		require.Empty(t, report.Changes, "in: %s\nout: %s", in, &out)
		require.Equal(t, out.String(), again.String())

		replayed, _, err := provider.Replay(t.Context(), nil, strings.NewReader(in), r.target(), provider.Continuation{})
		require.NoError(t, err)
		require.NoError(t, r.check(replayed), "in: %s\nout: %s", in, replayed)
		requireNothingLost(t, []byte(in), replayed)
	})
}
