package proxy

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnwash/turnwash/chain"
)

func answered(route, model string, changes ...chain.Change) *exchange {
	x := &exchange{route: route, isLLM: true}
	x.report.Target.Model, x.report.Changes = model, changes
	return x
}

func scrape(m *metrics) string {
	return assert.HTTPBody((&Proxy{metrics: m}).admin(context.Background()).ServeHTTP, http.MethodGet, "/metrics", nil)
}

func TestRouteMetricsTellFaultsFromTidying(t *testing.T) {
	m := newMetrics()
	tidying, fault := chain.Change{Rule: "merge-user-turns"}, chain.Change{Rule: "pair-tool-calls", Fault: true}
	for _, x := range []*exchange{answered("/a", "m", tidying), answered("/a", "m", tidying, fault), answered(`/"b`, "m")} {
		m.countAnswer(x, http.StatusOK)
	}
	recovered := answered("", "n")
	m.countRecovery(context.WithValue(t.Context(), exchangeKey{}, recovered), recovered.report)
	assert.Equal(t, map[string]int{"merge-user-turns": 2, "pair-tool-calls": 1}, (&Proxy{metrics: m}).Total(Faults, Tidying))
	assert.Subset(t, strings.Split(scrape(m), "\n"), []string{
		`turnwash_route_requests_total{model="m",outcome="tidied",route="/a"} 1`,
		`turnwash_route_requests_total{model="m",outcome="repaired",route="/a"} 1`,
		`turnwash_route_requests_total{model="m",outcome="sound",route="/\"b"} 1`,
		`turnwash_route_faults_total{model="m",route="/a",rule="pair-tool-calls"} 1`,
		`turnwash_route_tidying_total{model="m",route="/a",rule="merge-user-turns"} 2`,
		`turnwash_route_searches_total{model="n",outcome="recovered",route="/"} 1`,
	})
}

func TestModelLabelsAreBounded(t *testing.T) {
	m := newMetrics()
	m.countAnswer(answered("", "misspelled"), http.StatusNotFound)
	m.countAnswer(answered("", "no\nname"), http.StatusOK)
	for i := range maxModels + 10 {
		m.countAnswer(answered("", fmt.Sprint("m", i)), http.StatusOK)
	}
	text := scrape(m)
	assert.Equal(t, maxModels+1, strings.Count(text, "turnwash_route_requests_total{"))
	assert.Contains(t, text, `model="other",outcome="sound",route="/"} 12`)
}
