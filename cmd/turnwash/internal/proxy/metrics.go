package proxy

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/turnwash/turnwash/provider"
)

// A Counter has the labels route and model, and one of its own. The values of that one are names that
// turnwash chooses, such as those of rules, so there are few of them.
type Counter struct{ name, label, help string }

// These are the proxy's counters.
var (
	Requests = Counter{"turnwash_route_requests_total", "outcome",
		"Requests: sound, tidied, repaired if they had a fault, skipped, other, or failed."}
	Faults   = Counter{"turnwash_route_faults_total", "rule", "Changes that mended what the target would refuse."}
	Tidying  = Counter{"turnwash_route_tidying_total", "rule", "All other changes."}
	Refusals = Counter{"turnwash_route_refusals_total", "kind", "Refusals that reached the client."}
	Searches = Counter{"turnwash_route_searches_total", "outcome", "Refused requests: recovered or exhausted."}
	Retries  = Counter{"turnwash_retries_total", "kind", "Attempts after a refusal."}
	Steps    = Counter{"turnwash_recovery_steps_total", "step", "Steps in the retries that were accepted."}
	CutBytes = Counter{"turnwash_cut_bytes_total", "rule", "Bytes that budgets and recovery took out of requests."}
)

// maxModels limits the values of the model label, since clients can send any name.
const maxModels = 64

// metrics counts what a proxy has done. It is safe for concurrent use.
type metrics struct {
	registry *prometheus.Registry
	counters map[Counter]*prometheus.CounterVec
	added    prometheus.Histogram

	mu     sync.Mutex
	models map[string]bool // those that are counted under their own name, and not as "other"
}

func newMetrics() *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(), counters: map[Counter]*prometheus.CounterVec{}, models: map[string]bool{},
	}
	factory := promauto.With(m.registry)
	for _, c := range []Counter{Requests, Faults, Tidying, Refusals, Searches, Retries, Steps, CutBytes} {
		labels := []string{"route", "model", c.label}
		m.counters[c] = factory.NewCounterVec(prometheus.CounterOpts{Name: c.name, Help: c.help}, labels)
	}
	m.added = factory.NewHistogram(prometheus.HistogramOpts{
		Name: "turnwash_added_seconds", Help: "Time spent on a request before it goes out, in all its attempts.",
		Buckets: []float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5},
	})
	return m
}

// add counts n under the exchange's route and model.
func (m *metrics) add(c Counter, x *exchange, label string, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	model := x.report.Target.Model
	if model != "" && !m.models[model] {
		model = "other"
	}
	m.counters[c].WithLabelValues(cmp.Or(x.route, "/"), model, label).Add(float64(n))
}

// admit lets a model be counted under its own name. Call it only once an upstream has accepted
// the model, so that misspelled names do not use up maxModels.
func (m *metrics) admit(model string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.models) < maxModels && isShortName(model, "_.:@/+[]-") {
		m.models[model] = true
	}
}

// countAnswer counts a request that the upstream answered with this status.
func (m *metrics) countAnswer(x *exchange, status int) {
	if status < http.StatusMultipleChoices {
		m.admit(x.report.Target.Model)
	}
	if x.isLLM {
		m.add(Requests, x, x.report.Outcome(), 1)
		m.added.Observe(x.added.Seconds())
	} else {
		m.add(Requests, x, "other", 1)
	}
	for _, change := range x.report.Changes {
		if change.Fault {
			m.add(Faults, x, change.Rule, 1)
		} else {
			m.add(Tidying, x, change.Rule, 1)
		}
		if change.Cut > 0 {
			m.add(CutBytes, x, change.Rule, change.Cut)
		}
	}
	if refused := x.report.Refusal; refused != nil {
		m.add(Refusals, x, refused.Kind, 1)
		if refused.Exhausted {
			m.add(Searches, x, "exhausted", 1)
		}
	}
}

// countRecovery receives the report of a retry that the upstream accepted.
func (m *metrics) countRecovery(ctx context.Context, r provider.Report) {
	m.admit(r.Target.Model)
	m.add(Searches, exchangeOf(ctx), "recovered", 1)
	for _, name := range r.Steps {
		m.add(Steps, exchangeOf(ctx), name, 1)
	}
}

// Total adds up counters over all routes and models, by the value of their own label.
func (p *Proxy) Total(counters ...Counter) map[string]int {
	families, _ := p.metrics.registry.Gather() // counters and a histogram cannot fail
	totals := make(map[string]int)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			for _, label := range series.GetLabel() {
				if slices.Contains(counters, Counter{family.GetName(), label.GetName(), family.GetHelp()}) {
					totals[label.GetValue()] += int(series.GetCounter().GetValue())
				}
			}
		}
	}
	return totals
}
