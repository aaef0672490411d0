// Package metrics defines the operator's Prometheus metrics. None has a label per subject.
package metrics

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// Metrics is a ledger.Observer and a subjects.Meter. It is safe for concurrent use.
type Metrics struct {
	created, completed, outcomes *prometheus.CounterVec
	duration                     *prometheus.HistogramVec

	evaluationErrors   *prometheus.CounterVec
	evaluationDuration *prometheus.HistogramVec
	ready, degraded    *prometheus.GaugeVec

	activeWatches, activeRuleSets, cacheSize prometheus.Gauge
	// heartbeat is a vector of no labels so that it is absent until the first beat, as it is on a standby.
	heartbeat *prometheus.GaugeVec
	rounds    prometheus.Observer

	mutex sync.Mutex
	// labelled has the rulesets that have series. An evaluation can end after its ruleset is deleted, and bring them back.
	labelled sets.Set[string]
}

// RuleSetState is what the gauges say of one ruleset.
type RuleSetState struct {
	Ready, Degraded, Watching bool
}

// New registers the metrics.
func New(registry prometheus.Registerer) *Metrics {
	factory := promauto.With(registry)
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauges := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return factory.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	histograms := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return factory.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Metrics{
		created:   counters("ifo_inflight_operations_created_total", "Operations recorded.", "kind", "operation"),
		completed: counters("ifo_inflight_operations_completed_total", "Operations completed.", "kind", "operation"),
		outcomes:  counters("ifo_inflight_operation_outcomes_total", "Operations completed, by outcome.", "kind", "operation", "outcome"),
		duration: histograms("ifo_inflight_operation_duration_seconds", "Time from an operation's start to its completion.",
			[]float64{1, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400}, "kind", "operation"),

		evaluationErrors: counters("ifo_ruleset_evaluation_errors_total", "Expressions that failed, those for details included.", "ruleset"),
		evaluationDuration: histograms("ifo_ruleset_evaluation_duration_seconds", "Time to evaluate a ruleset on one subject.",
			prometheus.ExponentialBuckets(1e-5, 10, 6), "ruleset"),
		ready:    gauges("ifo_ruleset_ready", "1 if the ruleset is Ready, else 0.", "ruleset"),
		degraded: gauges("ifo_ruleset_degraded", "1 if the ruleset is Degraded, else 0.", "ruleset"),

		activeWatches:  gauges("ifo_active_watches", "Watches on targets that are synced and healthy.").WithLabelValues(),
		activeRuleSets: gauges("ifo_active_rulesets", "Rulesets whose watches are all synced and healthy.").WithLabelValues(),
		cacheSize:      gauges("ifo_program_cache_size", "Compiled expressions held.").WithLabelValues(),
		heartbeat:      gauges("ifo_heartbeat_timestamp_seconds", "When this process last renewed the heartbeat Lease."),
		rounds:         histograms("ifo_proof_round_duration_seconds", "Time from the beginning of a round of proof to its end.", []float64{1, 2, 3, 5, 10, 20}).WithLabelValues(),

		labelled: sets.New[string](),
	}
}

// Opened counts an operation.
func (m *Metrics) Opened(record lifecycle.Record, _ string) {
	m.created.WithLabelValues(record.Subject.Kind, record.Operation).Inc()
}

// Stalled counts nothing: stalled operations are a gauge.
func (m *Metrics) Stalled(lifecycle.Record, string) {}

// Completed counts a completion.
func (m *Metrics) Completed(record lifecycle.Record, _ string) {
	kind := record.Subject.Kind
	m.completed.WithLabelValues(kind, record.Operation).Inc()
	m.outcomes.WithLabelValues(kind, record.Operation, string(record.Outcome)).Inc()
	m.duration.WithLabelValues(kind, record.Operation).Observe(max(record.Completed.Sub(record.Started).Seconds(), 0))
}

// Evaluated counts one evaluation of a ruleset.
func (m *Metrics) Evaluated(ruleSet string, took time.Duration, failures int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.labelled.Insert(ruleSet)
	m.evaluationDuration.WithLabelValues(ruleSet).Observe(took.Seconds())
	if failures > 0 {
		m.evaluationErrors.WithLabelValues(ruleSet).Add(float64(failures))
	}
}

// Beat notes a renewal of the heartbeat.
func (m *Metrics) Beat() {
	m.heartbeat.WithLabelValues().SetToCurrentTime()
}

// RoundEnded counts a round of proof.
func (m *Metrics) RoundEnded(took time.Duration) {
	m.rounds.Observe(took.Seconds())
}

// SetRuleSets sets the gauges, and drops the series of rulesets that are gone.
func (m *Metrics) SetRuleSets(states map[string]RuleSetState, watches, cachedExpressions int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for name := range m.labelled {
		if _, exists := states[name]; !exists {
			for _, series := range []*prometheus.MetricVec{m.ready.MetricVec, m.degraded.MetricVec, m.evaluationErrors.MetricVec, m.evaluationDuration.MetricVec} {
				series.DeleteLabelValues(name)
			}
		}
	}
	m.labelled = sets.KeySet(states)

	watching := 0.0
	for name, state := range states {
		m.ready.WithLabelValues(name).Set(number(state.Ready))
		m.degraded.WithLabelValues(name).Set(number(state.Degraded))
		// A series that starts at zero lets rate() see the first error.
		m.evaluationErrors.WithLabelValues(name)
		watching += number(state.Watching)
	}
	m.activeRuleSets.Set(watching)
	m.activeWatches.Set(float64(watches))
	m.cacheSize.Set(float64(cachedExpressions))
}

func number(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
