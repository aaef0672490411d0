package permits

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

var (
	permitsDesc = prometheus.NewDesc("ifo_permits", "Permits that are not Completed, by phase and the reason for it.", []string{"phase", "reason"}, nil)
	overdueDesc = prometheus.NewDesc("ifo_permits_overdue", "Permits that have outlasted their duration, by node.", []string{"node"}, nil)
	slotsDesc   = prometheus.NewDesc("ifo_permit_slots", "Nodes that hold a slot.", nil, nil)
)

// metrics is safe for concurrent use.
type metrics struct {
	grants *prometheus.CounterVec
	waited prometheus.Histogram
	// gauges are replaced all at once, so that a scrape never sees half of them. A standby has none.
	gauges atomic.Pointer[[]prometheus.Metric]
}

func newMetrics(registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	m := &metrics{
		grants: factory.NewCounterVec(prometheus.CounterOpts{Name: "ifo_permit_grants_total", Help: "Permits granted, by reason."}, []string{"reason"}),
		waited: factory.NewHistogram(prometheus.HistogramOpts{Name: "ifo_permit_wait_seconds", Help: "Time from a request to its grant.",
			Buckets: []float64{5, 15, 60, 300, 900, 3600, 4 * 3600, 24 * 3600}}),
	}
	// A counter that appeared with the value 1 would hide the first grant from increase().
	for _, reason := range []string{v1alpha1.ReasonClear, v1alpha1.ReasonForced, v1alpha1.ReasonRepair} {
		m.grants.WithLabelValues(reason)
	}
	m.gauges.Store(new([]prometheus.Metric))
	registry.MustRegister(m)
	return m
}

// written counts a status that has been stored.
func (m *metrics) written(update schedule.Update) {
	if update.Permit.Status.Granted == nil && update.Status.Granted != nil {
		m.grants.WithLabelValues(schedule.Reason(update.Status)).Inc()
		m.waited.Observe(max(update.Status.Granted.Sub(update.Permit.CreationTimestamp.Time).Seconds(), 0))
	}
}

// observe sets the gauges.
func (m *metrics) observe(input schedule.Input) {
	open, overdue := map[[2]string]float64{}, map[string]float64{}
	for _, request := range input.Permits {
		if phase := permit.Phase(request); phase != v1alpha1.PermitCompleted {
			open[[2]string{string(phase), schedule.Reason(request.Status)}]++
		}
		if schedule.Overdue(request.Status) {
			overdue[request.Spec.Node]++
		}
	}
	gauges := []prometheus.Metric{prometheus.MustNewConstMetric(slotsDesc, prometheus.GaugeValue, float64(len(input.State.Slots)))}
	for labels, count := range open {
		gauges = append(gauges, prometheus.MustNewConstMetric(permitsDesc, prometheus.GaugeValue, count, labels[:]...))
	}
	for node, count := range overdue {
		gauges = append(gauges, prometheus.MustNewConstMetric(overdueDesc, prometheus.GaugeValue, count, node))
	}
	m.gauges.Store(&gauges)
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- permitsDesc
	descriptions <- overdueDesc
	descriptions <- slotsDesc
}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(collected chan<- prometheus.Metric) {
	for _, gauge := range *m.gauges.Load() {
		collected <- gauge
	}
}
