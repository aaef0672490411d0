package events_test

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/record"

	"github.com/inflightops/inflightops/runtime/internal/events"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

func TestAStormOfOperationsIsRateLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder := record.NewFakeRecorder(1000)
		emitter := events.NewEmitter(recorder)
		for _, want := range []int{50, 55} {
			for range 200 {
				emitter.Opened(lifecycle.Record{Operation: "Busy"}, "name")
			}
			NewWithT(t).Expect(recorder.Events).To(HaveLen(want))
			time.Sleep(time.Second)
		}
	})
}
