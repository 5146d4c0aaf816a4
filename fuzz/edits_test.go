package fuzz

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
)

const reason = "it is a test; edit it"

var blockEdits = map[string]func(*chain.Block){
	"Drop":            func(b *chain.Block) { b.Drop(reason) },
	"ReplaceWithText": func(b *chain.Block) { b.ReplaceWithText("MARK", reason) },
	"SetText":         func(b *chain.Block) { b.SetText(chain.Quote("MARK"), reason) },
	"SetID":           func(b *chain.Block) { b.SetID(chain.Quote("MARK"), reason) },
	"SetName":         func(b *chain.Block) { b.SetName(chain.Quote("MARK"), reason) },
	"SetArguments":    func(b *chain.Block) { b.SetArguments(chain.Value(`{"MARK":1}`), reason) },
	"SetSignature":    func(b *chain.Block) { b.SetSignature(chain.Quote("MARK"), reason) },
	"SetImage":        func(b *chain.Block) { b.SetImage("image/png", []byte("MARK"), reason) },
	"SetMember":       func(b *chain.Block) { b.SetMember("extra.deep", chain.Quote("MARK"), reason) },
	"EditText":        func(b *chain.Block) { b.EditText(func(s string) string { return s + "MARK" }, reason) },
	"DeleteMember":    func(b *chain.Block) { b.DeleteMember("type", reason) },
	"unset id":        func(b *chain.Block) { b.SetID(nil, reason) },
	"unset signature": func(b *chain.Block) { b.SetSignature(nil, reason) },
	"same text":       func(b *chain.Block) { b.SetText(bytes.Clone(b.Text()), reason) },
	"Take":            func(b *chain.Block) { b.Turn().Take(b, reason) },
}

var turnEdits = map[string]func(*chain.Turn){
	"Drop":             func(t *chain.Turn) { t.Drop(reason) },
	"AppendText":       func(t *chain.Turn) { t.AppendText("MARK", reason) },
	"PrependText":      func(t *chain.Turn) { t.PrependText("MARK", reason) },
	"SetText":          func(t *chain.Turn) { t.SetText("MARK", reason) },
	"SetID":            func(t *chain.Turn) { t.SetID(chain.Quote("MARK"), reason) },
	"SetName":          func(t *chain.Turn) { t.SetName(chain.Quote("MARK"), reason) },
	"SetMember":        func(t *chain.Turn) { t.SetMember("extra", chain.Quote("MARK"), reason) },
	"Recast system":    func(t *chain.Turn) { t.Recast(chain.System, reason) },
	"Recast user":      func(t *chain.Turn) { t.Recast(chain.User, reason) },
	"Recast assistant": func(t *chain.Turn) { t.Recast(chain.Assistant, reason) },
	"Join":             func(t *chain.Turn) { t.Join(reason) },
	"Separate":         func(t *chain.Turn) { t.Separate(reason) },
	"Move":             func(t *chain.Turn) { t.Move(reason) },
}

// mayCancelOut lists the edits that leave the output unchanged in some formats.
const mayCancelOut = "Take Join Separate Move"

// Each edit is tried on every turn and block of a request that uses every shape of its format. The
// output must be valid JSON, and must differ from the input exactly when the report has a change.
func TestEditsAreMadeExactlyWhenReported(t *testing.T) {
	for api, body := range everyShape(t) {
		for name, edit := range blockEdits {
			checkEdit(t, api, body, "Block."+name, func(chosen func() bool) chain.Middleware {
				return chain.EachBlock(chain.AnyRole, chain.AnyKind, func(b *chain.Block) {
					if chosen() {
						edit(b)
					}
				})
			})
		}
		for name, edit := range turnEdits {
			checkEdit(t, api, body, "Turn."+name, func(chosen func() bool) chain.Middleware {
				return chain.EachTurn(chain.AnyRole, func(turn *chain.Turn) {
					if chosen() {
						edit(turn)
					}
				})
			})
		}
	}
}

func checkEdit(t *testing.T, api provider.API, body []byte, name string, rule func(chosen func() bool) chain.Middleware) {
	t.Helper()
	for at, seen := 1, 1; at <= seen; at++ {
		seen = 0
		claimed, place := false, fmt.Sprintf("%s: %s on number %d", api, name, at)
		edit := chain.Rule{Middleware: rule(func() bool { seen++; return seen == at })}
		witness := chain.Rule{Middleware: func(next chain.Stage) chain.Stage { return &witness{next: next, claimed: &claimed} }}
		out, report, err := provider.Sanitize(t.Context(), nil, body, provider.Target{API: api},
			provider.WithPreset(func(provider.Target, chain.Chain) chain.Chain { return chain.New(witness, edit) }))
		require.NoError(t, err, place)
		require.True(t, json.Valid(out), "%s: %s", place, out)
		assert.Equal(t, !bytes.Equal(out, body), report.Changed(), place)
		if _, method, _ := strings.Cut(name, "."); !strings.Contains(mayCancelOut, method) {
			assert.Equal(t, claimed, report.Changed(), "%s was not written", place)
		}
	}
}

// A witness is a stage that records whether the transcript counts as changed when the run ends.
type witness struct {
	next    chain.Stage
	tr      *chain.Transcript
	claimed *bool
}

func (w *witness) ServeTurn(t *chain.Turn) error {
	w.tr = t.Transcript()
	return w.next.ServeTurn(t)
}

func (w *witness) End() error {
	*w.claimed = w.tr.Changed()
	return w.next.End()
}

// everyShape returns a valid request for each API, with all its kinds of turn and block.
func everyShape(t *testing.T) map[provider.API][]byte {
	t.Helper()
	var files map[provider.API]json.RawMessage
	require.NoError(t, json.Unmarshal(readFile(t, "../testdata/every-shape.json"), &files))
	bodies := make(map[provider.API][]byte)
	for api, body := range files {
		bodies[api] = body
	}
	return bodies
}

// FuzzEditText checks the walk over the strings and names of a JSON result against encoding/json.
func FuzzEditText(f *testing.F) {
	f.Add(`{"a":["x\"y",{"b\\":"\u00e9\n"}], "c" : 1e3,"d":":"}`)
	f.Fuzz(func(t *testing.T, result string) {
		var want any
		if json.Unmarshal([]byte(result), &want) != nil || want == nil || strings.ContainsRune(fmt.Sprint(want), '\ufffd') {
			return
		}
		rule := chain.Rule{Middleware: chain.EachText(chain.Result, func(_ *chain.Turn, text string) string { return text + `!"` }, reason)}
		out, _, err := provider.Sanitize(t.Context(), nil, []byte(`{"contents":[{"parts":[{"functionResponse":{"response":`+result+`}}]}]}`),
			provider.Target{API: provider.Gemini}, provider.WithPreset(func(provider.Target, chain.Chain) chain.Chain { return chain.New(rule) }))
		if err != nil {
			return // nested too deep
		}
		var got struct {
			Contents []struct {
				Parts []struct{ FunctionResponse struct{ Response any } }
			}
		}
		require.NoError(t, json.Unmarshal(out, &got))
		require.Equal(t, withSuffix(want, `!"`), got.Contents[0].Parts[0].FunctionResponse.Response)
	})
}

func withSuffix(value any, suffix string) any {
	switch v := value.(type) {
	case string:
		return v + suffix
	case []any:
		for i := range v {
			v[i] = withSuffix(v[i], suffix)
		}
	case map[string]any:
		renamed := make(map[string]any)
		for name := range v {
			renamed[name+suffix] = withSuffix(v[name], suffix)
		}
		return renamed
	}
	return value
}
