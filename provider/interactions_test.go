package provider_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

const (
	interactionsURL = "https://generativelanguage.googleapis.com/v1beta/interactions"

	userStep     = `{"type":"user_input","content":[{"type":"text","text":"q"}]}`
	outputStep   = `{"type":"model_output","content":[{"type":"text","text":"r"}]}`
	thoughtStep  = `{"type":"thought","signature":"c2ln"}`
	dummyStep    = `{"type":"thought","signature":"skip_thought_signature_validator"}`
	callStep     = `{"type":"function_call","id":"a","name":"f","arguments":{}}`
	resultStep   = `{"type":"function_result","call_id":"a","name":"f","result":"1"}`
	namelessStep = `{"type":"function_result","call_id":"a","result":"1"}`
	unsignedStep = `{"type":"thought","summary":[{"type":"text","text":"hm"}]}`
)

func withInput(input string) string { return `{"model":"gemini-3.8-flash","input":` + input + `}` }

func steps(list ...string) string { return withInput("[" + strings.Join(list, ",") + "]") }

func TestInteractionsSignsTheOpenLoopWithAThought(t *testing.T) {
	signed := strings.Replace(unsignedStep, "]}", `],"signature":"skip_thought_signature_validator"}`, 1)
	for name, c := range map[string][2]string{
		"no thought":          {steps(userStep, outputStep, callStep, resultStep), steps(userStep, dummyStep, outputStep, callStep, resultStep)},
		"an unsigned thought": {steps(userStep, unsignedStep, callStep, resultStep), steps(userStep, signed, callStep, resultStep)},
	} {
		require.ErrorContains(t, providertest.Check(interactionsURL, []byte(c[0])), "interactions/signature-missing", name)
		out, _ := fix(t, interactionsURL, c[0], provider.Minimal())
		assert.Equal(t, c[1], out, name)
		require.NoError(t, providertest.Check(interactionsURL, []byte(out)), name)
	}
}

func TestInteractionsKeepsWhatGoogleAllows(t *testing.T) {
	for name, body := range map[string]string{
		"a finished loop without thoughts": steps(userStep, callStep, resultStep, outputStep, userStep),
		"a dummy after an unsigned one":    steps(userStep, unsignedStep, dummyStep, callStep, resultStep),
		"a result without a name":          steps(userStep, thoughtStep, callStep, namelessStep),
		"an id in two turns":               steps(userStep, thoughtStep, callStep, resultStep, thoughtStep, callStep, resultStep),
		"text between call and result":     steps(userStep, thoughtStep, callStep, outputStep, resultStep),
		"unknown steps":                    steps(userStep, thoughtStep, `{"type":"novel"}`, callStep, resultStep, `{"type":"novel","content":[]}`),
		"a last reply":                     steps(userStep, outputStep),
		"the turns of the first beta":      steps(`{"role":"user","content":"q"}`, `{"role":"model","content":[`+callStep+`]}`),
		"an older model":                   strings.Replace(steps(userStep, callStep, resultStep), "3.8", "2.5", 1),
		"a bitmap": steps(`{"type":"image","mime_type":"image/bmp",` +
			`"data":"Qk06AAAAAAAAADYAAAAoAAAAAQAAAAEAAAABABgAAAAAAAQAAAAAAAAAAAAAAAAAAAAAAAAAAAD/AA=="}`),
	} {
		out, _ := fix(t, interactionsURL, body, provider.Minimal())
		assert.Equal(t, body, out, name)
		if name != "unknown steps" { // Google may add them, but has not
			require.NoError(t, providertest.Check(interactionsURL, []byte(body)), name)
		}
	}
}

func TestInteractionsNamesAResultOnlyIfItKnowsTheCall(t *testing.T) {
	out, _ := fix(t, interactionsURL, steps(userStep, thoughtStep, callStep, namelessStep))
	assert.JSONEq(t, steps(userStep, thoughtStep, callStep, resultStep), out)

	stateful := `{"previous_interaction_id":"v1_a",` + steps(namelessStep)[1:]
	out, report := fix(t, interactionsURL, stateful)
	assert.Equal(t, stateful, out)
	assert.Empty(t, report.Changes)
}

func TestInteractionsKeepsAShortInputUntilItNeedsSteps(t *testing.T) {
	const text = `{"type":"text","text":"SECRET"}`
	acknowledge := first(func(next chain.Stage) chain.Stage { return replier{next} })
	for _, input := range []string{`"SECRET"`, text, "[" + text + "]"} {
		out, _ := fix(t, interactionsURL, withInput(input), masking())
		assert.Equal(t, withInput(strings.Replace(input, "SECRET", "xxx", 1)), out)

		out, _ = fix(t, interactionsURL, withInput(input), acknowledge, noPreset)
		assert.JSONEq(t, steps(`{"type":"user_input","content":[`+text+`]}`, outputStep), out)
	}
}

// A replier is a stage that inserts an assistant turn after each turn.
type replier struct{ chain.Stage }

func (s replier) ServeTurn(t *chain.Turn) error {
	reply := t.Transcript().NewTurn(chain.Assistant, "r", "a; b")
	if err := s.Stage.ServeTurn(t); err != nil {
		return err
	}
	return s.Stage.ServeTurn(reply)
}

func TestInteractionsRecoversFromAStaleThought(t *testing.T) {
	t.Parallel()
	fake := providertest.NewServer()
	defer fake.Close()
	fake.MarkStale("c2ln")
	transport := provider.NewTransport(nil, provider.WithRecovery())
	resp, err := transport.RoundTrip(post(t, fake.URL+"/v1beta/interactions", strings.NewReader(steps(userStep, thoughtStep, callStep, resultStep))))
	require.NoError(t, err)
	defer resp.Body.Close()
	assert.Equal(t, http.StatusOK, resp.StatusCode)
	requests := fake.Requests()
	assert.Equal(t, steps(userStep, dummyStep, callStep, resultStep), string(requests[len(requests)-1].Body))
}

func TestStepsAreNotTakenForResponsesItems(t *testing.T) {
	body := steps(userStep, callStep, resultStep)
	sent, report := trip(t, post(t, privateURL, strings.NewReader(body)), provider.WithTarget(provider.Target{API: provider.Responses}))
	require.ErrorAs(t, report.Skipped, new(*provider.TargetError))
	assert.Equal(t, body, sent)
}
