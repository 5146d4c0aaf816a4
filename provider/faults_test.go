package provider_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

const (
	twoCalls = `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}},{"type":"tool_use","id":"b","name":"g","input":{}}]}`
	resultA  = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"1"}]}`
	resultB  = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"b","content":"2"}]}`
	reply    = `{"role":"assistant","content":"r"}`
	// parallelResults is a valid request, but each of its results is in a separate message.
	parallelResults = ask + "," + twoCalls + "," + resultA + "," + resultB
)

type sample struct {
	name   string
	target provider.Target
	body   []byte
}

// manyRequests returns a large set of requests: those in testdata/cases, a request with every sort of damage
// for each target of the matrix, and any recorded in TURNWASH_CORPUS. It adds variants of each in which
// messages are lost, repeated or swapped.
func manyRequests(t *testing.T) (samples []sample) {
	t.Helper()
	add := func(name string, from io.Reader) {
		for captures := json.NewDecoder(from); captures.More(); {
			var c struct {
				URL      string
				Body     json.RawMessage
				BodyText string `json:"body_text"`
			}
			require.NoError(t, captures.Decode(&c))
			if c.BodyText != "" {
				c.Body = []byte(c.BodyText)
			}
			u, err := url.Parse(c.URL)
			require.NoError(t, err)
			if target, known := provider.Detect(u); known && c.Body != nil {
				samples = append(samples, sample{fmt.Sprint(name, " ", len(samples)), target, c.Body})
			}
		}
	}
	paths, err := filepath.Glob("../testdata/cases/*.json")
	require.NoError(t, err)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		add(path, bytes.NewReader(data))
	}
	if corpus := os.Getenv("TURNWASH_CORPUS"); corpus != "" {
		data, err := os.ReadFile(filepath.Join(corpus, "recorded.jsonl.gz"))
		require.NoError(t, err)
		recorded, err := gzip.NewReader(bytes.NewReader(data))
		require.NoError(t, err)
		add("recorded", recorded)
	}
	for _, c := range matrix {
		if c.target.API.Known() {
			samples = append(samples, sample{c.row, c.target, asRequest(t, everyDamage, c.target.API)})
		}
	}
	random, variants := rand.New(rand.NewPCG(1, 2)), max(3000/len(samples), 2)
	for _, s := range samples {
		for range variants {
			if body := shuffled(t, s.body, random); body != nil {
				samples = append(samples, sample{s.name + ", damaged", s.target, body})
			}
		}
	}
	return samples
}

// shuffled returns the body with a message dropped or repeated, or with two messages swapped. It returns nil
// if the history is too short or the body too large.
func shuffled(t *testing.T, body []byte, random *rand.Rand) []byte {
	t.Helper()
	var top map[string]json.RawMessage
	if len(body) > 64<<10 || json.Unmarshal(body, &top) != nil {
		return nil
	}
	for _, member := range []string{"messages", "input", "contents"} {
		var history []json.RawMessage
		if json.Unmarshal(top[member], &history) != nil || len(history) < 3 {
			continue
		}
		for range 2 {
			switch i, j := random.IntN(len(history)), random.IntN(len(history)); random.IntN(3) {
			case 0:
				history = slices.Delete(history, i, i+1)
			case 1:
				history = slices.Insert(history, i, history[j])
			default:
				history[i], history[j] = history[j], history[i]
			}
		}
		var err error
		top[member], err = json.Marshal(history)
		require.NoError(t, err)
		body, err = json.Marshal(top)
		require.NoError(t, err)
		return body
	}
	return nil
}

func (s sample) sanitize(t *testing.T, opts ...provider.Option) ([]byte, provider.Report) {
	t.Helper()
	out, report, err := provider.Sanitize(t.Context(), nil, s.body, s.target, opts...)
	require.NoError(t, err, s.name)
	return out, report
}

// faultsByRule says for each rule that fired whether it mended a fault.
func faultsByRule(r provider.Report) map[string]bool {
	rules := make(map[string]bool)
	for _, c := range r.Changes {
		rules[c.Rule] = rules[c.Rule] || c.Fault
	}
	return rules
}

// Minimal mode repairs only what a target refuses, so a run in it says which changes mend faults. The two can
// differ where tidying causes a fault, or cures one on the way.
func TestLabelsAgreeWithARunInMinimalMode(t *testing.T) {
	var faulty, tidied, changes, overLabelled, disagreeing int
	samples := manyRequests(t)
	for _, s := range samples {
		_, minimal := s.sanitize(t, provider.Minimal())
		_, full := s.sanitize(t)
		require.Len(t, minimal.Changes, minimal.Faults(), s.name)
		for _, c := range full.Changes {
			needed := slices.ContainsFunc(minimal.Changes, func(m chain.Change) bool { return m.Rule == c.Rule && m.Place == c.Place })
			if needed {
				assert.True(t, c.Fault, "%s: %s", s.name, c)
			} else if c.Fault {
				overLabelled++
			}
		}
		changes += len(full.Changes)
		if (minimal.Changed() && full.Changed()) != (full.Faults() > 0) {
			disagreeing++
		}
		if full.Faults() > 0 {
			faulty++
		} else if full.Changed() {
			tidied++
		}
	}
	t.Logf("%d requests: %d with faults, %d only tidied, %d in doubt; %d of %d changes are faults only after tidying",
		len(samples), faulty, tidied, disagreeing, overLabelled, changes)
	assert.Greater(t, faulty, 500)
	assert.Greater(t, tidied, 50)
	assert.LessOrEqual(t, overLabelled, changes/200)
	assert.LessOrEqual(t, disagreeing, len(samples)/500)
}

func TestFaultsAndTidyingInOneRequest(t *testing.T) {
	_, report := fix(t, messagesURL, claude("", ask+","+ask+","+twoCalls+","+resultA))
	assert.Equal(t, map[string]bool{"merge-user-turns": false, "pair-tool-calls": true}, faultsByRule(report))
}

func TestAnImageIsAFaultOnlyPastTheTargetsLimit(t *testing.T) {
	for width, isFault := range map[int]bool{1500: false, 8200: true} {
		image := `{"type":"image","source":{"type":"base64","media_type":"image/png","data":"` + widePNG(t, width) + `"}}`
		_, report := fix(t, messagesURL, claude("", `{"role":"user","content":[`+image+`]}`))
		assert.Equal(t, map[string]bool{"images": isFault}, faultsByRule(report), width)
	}
}

func TestBudgetsAndOwnRulesAreTidyingAndRunOnce(t *testing.T) {
	runs := 0
	own := first(chain.Once(func(tr *chain.Transcript) {
		runs++
		tr.SetMember("temperature", chain.Value("0"), "a; b")
	}))
	long := strings.Replace(resultA, `"1"`, `"`+strings.Repeat("x", 5000)+`"`, 1)
	_, report := fix(t, messagesURL, claude("", ask+","+twoCalls+","+long), provider.Minimal(), own, provider.WithBudget(provider.Budget{ResultBytes: 500}))
	assert.Equal(t, map[string]bool{"own": false, "clip-results": false, "pair-tool-calls": true}, faultsByRule(report))
	assert.Equal(t, 1, runs)
}

func TestStepsOfRecoveryMendFaults(t *testing.T) {
	var last provider.Report
	p := newPicky("STALE", http.StatusBadRequest, foreignError, provider.WithRecovery(),
		provider.OnRecovered(func(_ context.Context, r provider.Report) { last = r }))
	resp, err := p.transport.RoundTrip(post(t, messagesURL, strings.NewReader(thinkingRequest("", "STALE"))))
	require.NoError(t, err)
	require.NoError(t, resp.Body.Close())
	assert.Equal(t, map[string]bool{"no-reasoning": true}, faultsByRule(last))
}

func TestStepsThatAlwaysApplyMendFaults(t *testing.T) {
	_, report := fix(t, messagesURL, claude("", parallelResults), provider.Always("short-ids"))
	assert.Equal(t, map[string]bool{"short-ids": true, "gather-results": false}, faultsByRule(report))
}

func TestReplayLabelsItsChanges(t *testing.T) {
	target := provider.Target{Provider: "anthropic", API: provider.AnthropicMessages, Model: "claude-sonnet-4-6"}
	_, report, err := provider.Replay(t.Context(), nil, strings.NewReader(everyDamage), target, provider.Continuation{})
	require.NoError(t, err)
	assert.Subset(t, faultsByRule(report), map[string]bool{"pair-tool-calls": true, "bookkeeping-turns": false})
}

func TestASessionsChangesAreLabelled(t *testing.T) {
	for _, c := range matrix {
		minimal, err := provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(everyDamage), c.target, provider.Minimal())
		require.NoError(t, err)
		full, err := provider.SanitizeSession(t.Context(), io.Discard, strings.NewReader(everyDamage), c.target)
		require.NoError(t, err)
		rules := faultsByRule(full)
		assert.False(t, rules["bookkeeping-turns"], c.row)
		for rule := range faultsByRule(minimal) {
			if isFault, fired := rules[rule]; fired {
				assert.True(t, isFault, "%s: %s", c.row, rule)
			}
		}
	}
}
