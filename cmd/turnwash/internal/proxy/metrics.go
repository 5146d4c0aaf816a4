package proxy

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

// A counter has one label, whose values are names of our own and so few.
type counter struct{ name, label, help string }

var (
	requests = &counter{"turnwash_requests_total", "outcome", "Requests: sound, repaired, skipped, other than to an LLM API, or failed without an answer."}
	repairs  = &counter{"turnwash_repairs_total", "rule", "Changes made to requests."}
	refusals = &counter{"turnwash_refusals_total", "kind", "Refusals that reached the client."}
	retries  = &counter{"turnwash_retries_total", "kind", "Attempts after a refusal."}
	searches = &counter{"turnwash_searches_total", "outcome", "Refused requests: recovered, or exhausted if no form of the history passed."}
	steps    = &counter{"turnwash_recovery_steps_total", "step", "Steps in the retries that were accepted."}
	cutBytes = &counter{"turnwash_cut_bytes_total", "rule", "Bytes that budgets and steps of recovery took out of requests."}
	counters = []*counter{requests, repairs, refusals, retries, searches, steps, cutBytes}
)

// addedBounds are the upper bounds of the histogram, in seconds.
var addedBounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5}

// Metrics counts what a proxy has done. It is safe for concurrent use.
type Metrics struct {
	mu       sync.Mutex
	counters map[*counter]map[string]int
	within   [len(addedBounds)]int
	timed    int
	added    time.Duration

	byRoute routeMetrics
}

func (m *Metrics) add(c *counter, label string) { m.addMany(c, label, 1) }

func (m *Metrics) addMany(c *counter, label string, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counters == nil {
		m.counters = make(map[*counter]map[string]int)
		for _, c := range counters {
			m.counters[c] = make(map[string]int)
		}
	}
	m.counters[c][label] += n
}

// count adds a request that has been answered.
func (m *Metrics) count(x *exchange) {
	switch r := &x.report; {
	case !x.isLLM:
		m.add(requests, "other")
		return
	case r.Skipped != nil:
		m.add(requests, "skipped")
	case r.Changed():
		m.add(requests, "repaired")
	default:
		m.add(requests, "sound")
	}
	for _, change := range x.report.Changes {
		m.add(repairs, change.Rule)
		if change.Cut > 0 {
			m.addMany(cutBytes, change.Rule, change.Cut)
		}
	}
	if refused := x.report.Refusal; refused != nil {
		m.add(refusals, refused.Kind)
		if refused.Exhausted {
			m.add(searches, "exhausted")
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.timed, m.added = m.timed+1, m.added+x.added
	for i, bound := range addedBounds {
		if x.added.Seconds() <= bound {
			m.within[i]++
		}
	}
}

// countFailure adds a request that got no answer.
func (m *Metrics) countFailure(x *exchange) {
	m.add(requests, "failed")
	m.byRoute.countFailure(x)
}

// Totals are the counters, each by its label.
type Totals struct{ Requests, Repairs, Refusals, Retries, Searches, Steps map[string]int }

// Totals returns a copy of the counters.
func (m *Metrics) Totals() Totals {
	m.mu.Lock()
	defer m.mu.Unlock()
	of := func(c *counter) map[string]int { return maps.Clone(m.counters[c]) }
	return Totals{of(requests), of(repairs), of(refusals), of(retries), of(searches), of(steps)}
}

// text returns the metrics in the format of Prometheus.
func (m *Metrics) text() []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	var out []byte
	for _, c := range counters {
		out = fmt.Appendf(out, "# HELP %s %s\n# TYPE %[1]s counter\n", c.name, c.help)
		for _, label := range slices.Sorted(maps.Keys(m.counters[c])) {
			out = fmt.Appendf(out, "%s{%s=%q} %d\n", c.name, c.label, label, m.counters[c][label])
		}
	}
	out = m.byRoute.appendText(out)
	const name = "turnwash_added_seconds"
	out = fmt.Appendf(out, "# HELP %s Time spent on a request before it goes out, in all its attempts.\n# TYPE %[1]s histogram\n", name)
	for i, bound := range addedBounds {
		out = fmt.Appendf(out, "%s_bucket{le=\"%g\"} %d\n", name, bound, m.within[i])
	}
	return fmt.Appendf(out, "%s_bucket{le=\"+Inf\"} %d\n%[1]s_sum %[3]g\n%[1]s_count %[2]d\n", name, m.timed, m.added.Seconds())
}
