package permits

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// BenchmarkTimeToGrant measures from the creation of a permit for a clear node until a read shows it Granted.
func BenchmarkTimeToGrant(b *testing.B) {
	for _, size := range []int{50, 1000} {
		b.Run(fmt.Sprint(size, " nodes"), func(b *testing.B) {
			r := newRig(b)
			nodes := r.addBareNodes(size)
			r.setPolicy("all", "{maxUnavailable: 100%}")
			r.startManager(nil)
			r.AwaitRuleSets(b)

			var took []time.Duration
			for b.Loop() {
				if len(took) == size {
					b.Fatal("every node has been granted: use a smaller -benchtime")
				}
				began := time.Now()
				r.await(r.ask(nodes[len(took)]), `^Granted/Clear`)
				took = append(took, time.Since(began))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)/2].Seconds(), "median-s")
			b.ReportMetric(took[len(took)-1].Seconds(), "max-s")
		})
	}
}
