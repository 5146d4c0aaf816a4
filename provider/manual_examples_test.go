package provider_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/turnwash/turnwash/chain"
	"github.com/turnwash/turnwash/codec"
	"github.com/turnwash/turnwash/codec/anthropic"
	"github.com/turnwash/turnwash/mw"
	"github.com/turnwash/turnwash/provider"
	"github.com/turnwash/turnwash/provider/providertest"
)

type shortResults struct{ chain.Stage }

func (s shortResults) ServeTurn(t *chain.Turn) error {
	if t.Role() == chain.Result && t.Size() > 10_000 {
		t.SetText("[too long]", "the result is long; leave it out")
	}
	return s.Stage.ServeTurn(t)
}

// These functions hold the examples of the manual, so that they are compiled.

func _() {
	httpClient := &http.Client{Transport: provider.NewTransport(nil)}
	_ = httpClient
}

func _(ctx context.Context, w io.Writer, r io.Reader) {
	rules := chain.New(
		chain.Rule{Name: "short", Middleware: func(next chain.Stage) chain.Stage { return shortResults{next} }},
		chain.Rule{Name: "pair", Middleware: mw.PairToolCalls(mw.Pairing{})},
	)
	report, err := codec.Copy(ctx, w, r, anthropic.Parse, rules) // from an io.Reader to an io.Writer
	_, _ = report, err
}

func _() {
	logReport := provider.LogTo(slog.Default())
	transport := provider.NewTransport(nil, provider.OnReport(logReport), provider.OnRefusal(logReport))
	_ = transport
}

func _() {
	transport := provider.NewTransport(nil, provider.WithBudget(provider.Budget{Tokens: 100_000, KeepImages: 5}))
	_ = transport
}

func _() {
	secret := regexp.MustCompile(`\bsk-[\w-]+`)
	redact := chain.Rule{
		Name: "redact",
		Middleware: chain.EachText(chain.AnyRole, func(_ *chain.Turn, text string) string {
			return secret.ReplaceAllString(text, "***")
		}, "the text holds a secret; mask it"),
	}
	transport := provider.NewTransport(nil, provider.WithRulesFirst(redact))
	_ = transport
}

func _(summarize func(string) string) {
	shorten := chain.Rule{Name: "shorten-logs", Middleware: chain.EachTurn(chain.Result, func(t *chain.Turn) {
		if t.Tool() == "read_log" && t.Size() > 2000 {
			t.SetText(summarize(t.Text()), "the log is long; summarize it")
		}
	})}
	_ = shorten
}

func _() {
	clock := mw.RuntimeContext(func(context.Context) string { return "Today is " + time.Now().Format(time.DateOnly) })
	transport := provider.NewTransport(nil, provider.WithRules(chain.Rule{Name: "runtime-context", Middleware: clock}))
	_ = transport
}

func _(ctx context.Context, stored []byte) {
	repaired, report, err := provider.Sanitize(ctx, nil, stored, provider.Target{}, provider.ForStorage())
	_, _, _ = repaired, report, err
}

func _() {
	transport := provider.NewTransport(nil, provider.WithTarget(provider.Target{Provider: "anthropic", Model: "claude-sonnet-4-6"}))
	_ = transport
}

func _(ctx context.Context) {
	ctx = chain.WithHints(ctx, chain.Hints{
		BeforeCompaction: 12, // the first 12 messages were written before the last compaction
		OtherModel:       40, // the first 40 were written before the switch to this model
	})
	_ = ctx
}

func _(t *testing.T, resumeAgent func(*testing.T, string)) {
	server := providertest.NewServer()
	defer server.Close()

	resumeAgent(t, server.URL) // your code, with this base URL and any key

	for _, request := range server.Requests() {
		if request.Err != nil {
			t.Errorf("%s: %v", request.URL, request.Err)
		}
	}
}

func _(server *providertest.Server) {
	server.Script(
		providertest.Answer{Text: "Let me look.", Calls: []providertest.Call{{Name: "weather", Arguments: `{"city":"Oslo"}`}}},
		providertest.Answer{Refusal: &providertest.Refusal{Status: 429, Message: "Slow down."}},
		providertest.Answer{Refusal: &providertest.Refusal{Status: 529, Message: "Overloaded"}, InStream: true},
		providertest.Answer{Text: "It is raining."},
	)
}
