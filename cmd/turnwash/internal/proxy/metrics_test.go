package proxy

import (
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

func TestRouteMetricsTellFaultsFromTidying(t *testing.T) {
	m := newMetrics()
	tidying, fault := chain.Change{Rule: "merge-user-turns"}, chain.Change{Rule: "pair-tool-calls", Fault: true}
	for _, x := range []*exchange{answered("/a", "m", tidying), answered("/a", "m", tidying, fault), answered(`/"b`, "m")} {
		m.countAnswer(x, http.StatusOK)
	}
	m.countRecovery(answered("", "n"), nil)
	m.countFailure(answered("/a", "m"))
	assert.Subset(t, strings.Split(string(m.text()), "\n"), []string{
		`turnwash_requests_total{outcome="repaired"} 2`,
		`turnwash_route_requests_total{route="/a",model="m",outcome="tidied"} 1`,
		`turnwash_route_requests_total{route="/a",model="m",outcome="repaired"} 1`,
		`turnwash_route_requests_total{route="/a",model="m",outcome="failed"} 1`,
		`turnwash_route_requests_total{route="/\"b",model="m",outcome="sound"} 1`,
		`turnwash_route_faults_total{route="/a",model="m",rule="pair-tool-calls"} 1`,
		`turnwash_route_tidying_total{route="/a",model="m",rule="merge-user-turns"} 2`,
		`turnwash_route_searches_total{route="/",model="n",outcome="recovered"} 1`,
	})
}

func TestModelLabelsAreBounded(t *testing.T) {
	m := newMetrics()
	m.countAnswer(answered("", "misspelled"), http.StatusNotFound)
	m.countAnswer(answered("", "no\nname"), http.StatusOK)
	for i := range maxModels + 10 {
		m.countAnswer(answered("", fmt.Sprint("m", i)), http.StatusOK)
	}
	text := string(m.text())
	assert.Equal(t, maxModels+1, strings.Count(text, "turnwash_route_requests_total{"))
	assert.Contains(t, text, `model="other",outcome="sound"} 12`)
}
