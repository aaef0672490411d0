package metrics

import (
	"iter"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// Operations are the open operations.
type Operations interface {
	Adopted() <-chan struct{}
	Active() iter.Seq[lifecycle.Record]
}

// activeCollector counts the open operations when it is scraped.
type activeCollector struct {
	operations              Operations
	active, stalled, oldest *prometheus.Desc
}

// NewActiveCollector returns the gauges of open operations. They are absent
// until the operations are known, so that a standby does not report none.
func NewActiveCollector(operations Operations) prometheus.Collector {
	return &activeCollector{
		operations: operations,
		active:     prometheus.NewDesc("ifo_inflight_operations_active", "Active operations.", []string{"class"}, nil),
		stalled:    prometheus.NewDesc("ifo_inflight_operations_stalled", "Active operations that have outlasted stallAfter.", []string{"kind", "operation"}, nil),
		oldest:     prometheus.NewDesc("ifo_inflight_operation_oldest_age_seconds", "Age of the oldest Active operation, or 0.", []string{"class"}, nil),
	}
}

func (c *activeCollector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- c.active
	descriptions <- c.stalled
	descriptions <- c.oldest
}

func (c *activeCollector) Collect(samples chan<- prometheus.Metric) {
	select {
	case <-c.operations.Adopted():
	default:
		return
	}
	type operation struct{ kind, name string }
	active, oldest := map[v1alpha1.Class]float64{}, map[v1alpha1.Class]float64{}
	stalled := map[operation]float64{}
	for record := range c.operations.Active() {
		active[record.Class]++
		oldest[record.Class] = max(oldest[record.Class], time.Since(record.Started).Seconds())
		stalled[operation{record.Subject.Kind, record.Operation}] += number(record.Stalled)
	}
	for _, class := range v1alpha1.Classes() {
		samples <- prometheus.MustNewConstMetric(c.active, prometheus.GaugeValue, active[class], string(class))
		samples <- prometheus.MustNewConstMetric(c.oldest, prometheus.GaugeValue, oldest[class], string(class))
	}
	for key, count := range stalled {
		samples <- prometheus.MustNewConstMetric(c.stalled, prometheus.GaugeValue, count, key.kind, key.name)
	}
}
