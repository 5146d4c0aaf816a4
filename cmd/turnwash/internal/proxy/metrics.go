package proxy

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// A counter is a Prometheus counter with one label of its own. The label's values are names that
// turnwash chooses, such as those of rules, so there are few of them.
type counter struct {
	name, label string
	perRoute    bool // it also has the labels route and model
	help        string
}

// The counters per route are separate metrics, because adding labels to the others would split
// the series that queries and alerts rely on.
var (
	requests = &counter{"turnwash_requests_total", "outcome", false,
		"Requests: sound, repaired, skipped, other than to an LLM API, or failed without an answer."}
	repairs  = &counter{"turnwash_repairs_total", "rule", false, "Changes made to requests."}
	refusals = &counter{"turnwash_refusals_total", "kind", false, "Refusals that reached the client."}
	retries  = &counter{"turnwash_retries_total", "kind", false, "Attempts after a refusal."}
	searches = &counter{"turnwash_searches_total", "outcome", false,
		"Refused requests: recovered, or exhausted if no form of the history passed."}
	steps    = &counter{"turnwash_recovery_steps_total", "step", false, "Steps in the retries that were accepted."}
	cutBytes = &counter{"turnwash_cut_bytes_total", "rule", false,
		"Bytes that budgets and steps of recovery took out of requests."}

	routeRequests = &counter{"turnwash_route_requests_total", "outcome", true,
		"Requests: sound, tidied, repaired if they had a fault, skipped, other, or failed."}
	routeFaults = &counter{"turnwash_route_faults_total", "rule", true,
		"Changes that mended what the target would refuse."}
	routeTidying  = &counter{"turnwash_route_tidying_total", "rule", true, "All other changes."}
	routeRefusals = &counter{"turnwash_route_refusals_total", "kind", true, "Refusals that reached the client."}
	routeSearches = &counter{"turnwash_route_searches_total", "outcome", true,
		"Refused requests: recovered or exhausted."}

	counters = []*counter{
		requests, repairs, refusals, retries, searches, steps, cutBytes,
		routeRequests, routeFaults, routeTidying, routeRefusals, routeSearches,
	}
)

// A series is the values of a counter's labels. Route and model are empty unless the counter is per route.
type series struct{ route, model, label string }

// maxModels limits the values of the model label, since clients can send any name.
const maxModels = 64

// addedBounds are the upper bounds, in seconds, of the histogram of the latency that the proxy adds.
var addedBounds = [...]float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5}

// Metrics counts what a proxy has done. It is safe for concurrent use.
type Metrics struct {
	mu     sync.Mutex
	counts map[*counter]map[series]int
	models map[string]bool // those that are counted under their own name, and not as "other"

	addedBuckets [len(addedBounds)]int
	addedCount   int
	addedSum     time.Duration
}

func newMetrics() *Metrics {
	m := &Metrics{counts: make(map[*counter]map[series]int), models: make(map[string]bool)}
	for _, c := range counters {
		m.counts[c] = make(map[series]int)
	}
	return m
}

// add adds n to a counter. The caller must not hold the lock.
func (m *Metrics) add(c *counter, x *exchange, label string, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := series{label: label}
	if c.perRoute {
		s.route, s.model = cmp.Or(x.route, "/"), x.report.Target.Model
		if s.model != "" && !m.models[s.model] {
			s.model = "other"
		}
	}
	m.counts[c][s] += n
}

// admit lets a model be counted under its own name. Call it only once an upstream has accepted
// the model, so that misspelled names do not use up maxModels.
func (m *Metrics) admit(model string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.models) < maxModels && isShortName(model, "_.:@/+[]-") {
		m.models[model] = true
	}
}

// countAnswer counts a request that the upstream answered with this status.
func (m *Metrics) countAnswer(x *exchange, status int) {
	if status < http.StatusMultipleChoices {
		m.admit(x.report.Target.Model)
	}
	outcome := x.outcome()
	m.add(routeRequests, x, outcome, 1)
	if outcome == "tidied" { // the overall counter does not tell tidying from repairs
		outcome = "repaired"
	}
	m.add(requests, x, outcome, 1)
	if !x.isLLM {
		return
	}
	for _, change := range x.report.Changes {
		m.add(repairs, x, change.Rule, 1)
		if change.Fault {
			m.add(routeFaults, x, change.Rule, 1)
		} else {
			m.add(routeTidying, x, change.Rule, 1)
		}
		if change.Cut > 0 {
			m.add(cutBytes, x, change.Rule, change.Cut)
		}
	}
	if refused := x.report.Refusal; refused != nil {
		m.add(refusals, x, refused.Kind, 1)
		m.add(routeRefusals, x, refused.Kind, 1)
		if refused.Exhausted {
			m.add(searches, x, "exhausted", 1)
			m.add(routeSearches, x, "exhausted", 1)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.addedCount++
	m.addedSum += x.added
	for i, bound := range addedBounds {
		if x.added.Seconds() <= bound {
			m.addedBuckets[i]++
		}
	}
}

// countRecovery counts a retry that the upstream accepted, and the recovery steps that it had.
func (m *Metrics) countRecovery(x *exchange, names []string) {
	m.admit(x.report.Target.Model)
	m.add(searches, x, "recovered", 1)
	m.add(routeSearches, x, "recovered", 1)
	for _, name := range names {
		m.add(steps, x, name, 1)
	}
}

// countFailure counts a request that got no answer from the upstream.
func (m *Metrics) countFailure(x *exchange) {
	m.add(requests, x, "failed", 1)
	m.add(routeRequests, x, "failed", 1)
}

// Totals are the counts for all routes together. Each map is keyed by the value of its counter's label.
type Totals struct{ Requests, Repairs, Refusals, Retries, Searches, Steps map[string]int }

// Totals returns the current counts.
func (m *Metrics) Totals() Totals {
	m.mu.Lock()
	defer m.mu.Unlock()
	of := func(c *counter) map[string]int {
		byLabel := make(map[string]int)
		for s, n := range m.counts[c] {
			byLabel[s.label] = n
		}
		return byLabel
	}
	return Totals{of(requests), of(repairs), of(refusals), of(retries), of(searches), of(steps)}
}

// text returns the metrics in the text format of Prometheus.
func (m *Metrics) text() (out []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	inOrder := func(a, b series) int {
		return cmp.Or(cmp.Compare(a.route, b.route), cmp.Compare(a.model, b.model), cmp.Compare(a.label, b.label))
	}
	for _, c := range counters {
		out = fmt.Appendf(out, "# HELP %s %s\n# TYPE %[1]s counter\n", c.name, c.help)
		for _, s := range slices.SortedFunc(maps.Keys(m.counts[c]), inOrder) {
			labels := fmt.Sprintf("%s=%q", c.label, s.label)
			if c.perRoute {
				labels = fmt.Sprintf(`route="%s",model=%q,%s`, escaper.Replace(s.route), s.model, labels)
			}
			out = fmt.Appendf(out, "%s{%s} %d\n", c.name, labels, m.counts[c][s])
		}
	}
	const name, help = "turnwash_added_seconds", "Time spent on a request before it goes out, in all its attempts."
	out = fmt.Appendf(out, "# HELP %s %s\n# TYPE %[1]s histogram\n", name, help)
	for i, bound := range addedBounds {
		out = fmt.Appendf(out, "%s_bucket{le=\"%g\"} %d\n", name, bound, m.addedBuckets[i])
	}
	out = fmt.Appendf(out, "%s_bucket{le=\"+Inf\"} %d\n", name, m.addedCount)
	return fmt.Appendf(out, "%s_sum %g\n%[1]s_count %[3]d\n", name, m.addedSum.Seconds(), m.addedCount)
}
