package feed_test

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/storage"

	"github.com/inflightops/inflightops/runtime/internal/apitest"
)

func isExact(request apitest.Request) bool {
	return request.Query.Get("resourceVersionMatch") == "Exact"
}

func TestAListCountsOnlyIfTheStoreHasReachedItsVersion(t *testing.T) {
	notReached := storage.NewTooLargeResourceVersionError(101, 50, 1)
	for name, test := range map[string]struct {
		answer     error
		aggregated bool
		failure    string
	}{
		"not reached":              {answer: notReached, failure: "restart every API server"},
		"not reached, before 1.34": {answer: apierrors.NewInternalError(errors.New("etcdserver: mvcc: required revision is a future revision")), failure: "restart every API server"},
		"no answer":                {answer: apierrors.NewInternalError(errors.New("etcd is down")), failure: "etcd is down"},
		"compacted since":          {answer: apierrors.NewResourceExpired("too old")},
		"not understood":           {answer: apierrors.NewBadRequest("no such parameter")},
		"an aggregated API":        {answer: notReached, aggregated: true},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(w *world) {
				if test.aggregated {
					w.Put("apiservices", "{metadata: {name: v1.test}, spec: {service: {namespace: ns, name: extension}}}")
				}
				w.put("widgets", "a")
				w.Refuse(isExact, test.answer)
				f := w.follow("widgets")
				if test.failure != "" {
					w.Expect(f.Health()).To(And(HaveField("Live", false), HaveField("Err", MatchError(ContainSubstring(test.failure)))))
					w.Expect(f.names()).To(BeEmpty())
					w.SetFault(nil)
					apitest.Pass(3 * time.Second)
				}
				w.Expect(f.Health().Live).To(BeTrue())
				w.Expect(f.names()).To(ConsistOf("a"))
			})
		})
	}
}
