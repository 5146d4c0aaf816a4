package proxy

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// These counters have the labels route and model before their own. They are separate metrics
// because a new label would split the series of the others, which queries and alerts rely on.
var (
	routeRequests = &counter{"turnwash_route_requests_total", "outcome", "Requests: sound, tidied, repaired if they had a fault, skipped, other, or failed."}
	routeFaults   = &counter{"turnwash_route_faults_total", "rule", "Changes that mended what the target would refuse."}
	routeTidying  = &counter{"turnwash_route_tidying_total", "rule", "All other changes."}
	routeRefusals = &counter{"turnwash_route_refusals_total", "kind", "Refusals that reached the client."}
	routeSearches = &counter{"turnwash_route_searches_total", "outcome", "Refused requests: recovered or exhausted."}
	routeCounters = []*counter{routeRequests, routeFaults, routeTidying, routeRefusals, routeSearches}
)

// Clients choose the model, so only so many, and only of this form, get a label of their own.
const maxModels = 64

type series struct{ route, model, label string }

// routeMetrics counts by route and model. It is safe for concurrent use.
type routeMetrics struct {
	mu       sync.Mutex
	counters map[*counter]map[series]int
	models   map[string]bool
}

// admit gives a model its label. It is for one that an upstream has accepted, so that
// misspelled names do not use up the labels.
func (m *routeMetrics) admit(model string) {
	if m.models == nil {
		m.models = make(map[string]bool)
	}
	if !m.models[model] && len(m.models) < maxModels && isShortName(model, "_.:@/+[]-") {
		m.models[model] = true
	}
}

func (m *routeMetrics) add(c *counter, route, model, label string) {
	if model != "" && !m.models[model] {
		model = "other"
	}
	if m.counters == nil {
		m.counters = make(map[*counter]map[series]int)
		for _, c := range routeCounters {
			m.counters[c] = make(map[series]int)
		}
	}
	m.counters[c][series{cmp.Or(route, "/"), model, label}]++
}

// count adds a request that was answered with this status.
func (m *routeMetrics) count(x *exchange, status int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := &x.report
	if status < http.StatusMultipleChoices {
		m.admit(r.Target.Model)
	}
	add := func(c *counter, label string) { m.add(c, x.route, r.Target.Model, label) }
	add(routeRequests, x.outcome())
	for _, change := range r.Changes {
		if change.Fault {
			add(routeFaults, change.Rule)
		} else {
			add(routeTidying, change.Rule)
		}
	}
	if r.Refusal != nil {
		add(routeRefusals, r.Refusal.Kind)
		if r.Refusal.Exhausted {
			add(routeSearches, "exhausted")
		}
	}
}

func (x *exchange) outcome() string {
	switch r := &x.report; {
	case !x.isLLM:
		return "other"
	case r.Skipped != nil:
		return "skipped"
	case r.Faults() > 0:
		return "repaired"
	case r.Changed():
		return "tidied"
	}
	return "sound"
}

func (m *routeMetrics) countRecovery(route, model string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.admit(model)
	m.add(routeSearches, route, model, "recovered")
}

func (m *routeMetrics) countFailure(x *exchange) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.add(routeRequests, x.route, x.report.Target.Model, "failed")
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// appendText appends the counters in the format of Prometheus.
func (m *routeMetrics) appendText(out []byte) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	inOrder := func(a, b series) int {
		return cmp.Or(cmp.Compare(a.route, b.route), cmp.Compare(a.model, b.model), cmp.Compare(a.label, b.label))
	}
	for _, c := range routeCounters {
		out = fmt.Appendf(out, "# HELP %s %s\n# TYPE %[1]s counter\n", c.name, c.help)
		for _, s := range slices.SortedFunc(maps.Keys(m.counters[c]), inOrder) {
			out = fmt.Appendf(out, "%s{route=\"%s\",model=%q,%s=%q} %d\n", c.name, labelEscaper.Replace(s.route), s.model, c.label, s.label, m.counters[c][s])
		}
	}
	return out
}
