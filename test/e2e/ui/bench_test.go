package ui

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	"github.com/inflightops/inflightops/test/controlplane"
)

// The scripts run in the page.
const (
	// update changes one operation, as a message from the plugin does.
	update = `const op = store.operations.rows[i];
		receive({status: store.status, nodes: {}, operations: {set: [{...op, progress: i}]}, permits: {}});
		dispatchEvent(new Event('resize'));`
	scroll = `const list = document.querySelector('.windowed, .scroll');
		list.scrollTop += 300;
		list.dispatchEvent(new Event('scroll'));`
)

// BenchmarkPage measures the browser's work in each view of a large cluster, beside that of a small one.
func BenchmarkPage(b *testing.B) {
	r := newRig(b)
	r.startManager("PROOF_INTERVAL=5s", "MAX_ACTIVE_IFOS=20000")
	_, address := r.serve(r.Cluster)
	var nodes, tasks int
	for _, size := range []struct{ nodes, tasks int }{{50, 100}, {500, 10_000}} {
		for ; nodes < size.nodes; nodes++ {
			r.addNodes(fmt.Sprint("zone-", nodes%3), fmt.Sprint("n", nodes))
		}
		var creating errgroup.Group
		creating.SetLimit(16)
		for ; tasks < size.tasks; tasks++ {
			task := controlplane.Decode(b, fmt.Sprintf("apiVersion: example.com/v1\nkind: Task\nmetadata: {namespace: shop, name: t%d}\n"+
				"spec: {nodes: [n%d], progress: 50, message: halfway}", tasks, tasks%(nodes/2)))[0]
			creating.Go(func() error { return r.Client.Create(b.Context(), task) })
		}
		r.Expect(creating.Wait()).To(Succeed())
		r.open(address + "?view=operations")
		r.Eventually(evaluated[int](r.page, "import('./js/store.js').then(({store}) => store.operations.rows.length)"), 10*time.Minute, time.Second).Should(Equal(tasks))

		for _, view := range []string{"nodes", "operations", "timeline"} {
			r.open(address + "?view=" + view)
			r.awaitText("#proof", "Live")
			b.Run(fmt.Sprintf("%s/%d nodes/%d operations", view, nodes, tasks), func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(r.cost(update), "cpu-ms/update")
					b.ReportMetric(r.cost(scroll), "cpu-ms/scroll")
				}
				b.ReportMetric(value[float64](r.page, "document.querySelectorAll('*').length"), "elements")
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// cost returns the milliseconds of CPU that the page's main thread spends on one run of a script and the layout after it.
// Unlike elapsed time, that changes little when the machine is busy.
func (p *page) cost(script string) float64 {
	const runs = 30
	before := p.threadTime()
	value[bool](p, fmt.Sprintf(`import('./js/store.js').then(({store, receive}) => {
		for (let i = 0; i < %d; i++) {
			%s
			document.body.offsetHeight;
		}
		return true;
	})`, runs, script))
	return (p.threadTime() - before) * 1000 / runs
}

func (p *page) threadTime() (seconds float64) {
	var result struct {
		Metrics []struct {
			Name  string  `json:"name"`
			Value float64 `json:"value"`
		} `json:"metrics"`
	}
	p.do(command("Performance.enable", struct{}{}), chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		return target.Call(ctx, "Performance.getMetrics", nil, &result)
	}))
	for _, metric := range result.Metrics {
		if metric.Name == "ThreadTime" {
			seconds = metric.Value
		}
	}
	p.Expect(seconds).NotTo(BeZero())
	return seconds
}
