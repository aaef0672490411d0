package poll_test

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
)

func TestWhatIsRetried(t *testing.T) {
	forbidden, own := apierrors.NewForbidden(schema.GroupResource{}, "", io.EOF), errors.New("own")
	for name, c := range map[string]struct {
		answers []error
		want    error
	}{
		"an outage":                  {[]error{io.EOF, apierrors.NewServiceUnavailable(""), apierrors.NewTooManyRequests("", 1), nil}, nil},
		"a conflict":                 {[]error{apierrors.NewConflict(schema.GroupResource{}, "", io.EOF), nil}, nil},
		"not a refusal":              {[]error{forbidden, nil}, forbidden},
		"a refusal during start-up":  {[]error{io.EOF, forbidden, nil}, nil},
		"but not one that outlasts":  {[]error{io.EOF, forbidden}, forbidden},
		"not the attempt's own word": {[]error{poll.Final(own), nil}, own},
	} {
		synctest.Test(t, func(t *testing.T) {
			attempts := 0
			err := poll.Do(t.Context(), func(string) {}, func() error {
				attempts++
				return c.answers[min(attempts, len(c.answers))-1]
			})
			if !errors.Is(err, c.want) {
				t.Errorf("%s: got %v, want %v", name, err, c.want)
			}
		})
	}
}

func TestATimeoutSaysWhatWasWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		giveUp := func(attempt poll.Attempt) error {
			ctx, cancel := poll.WithTimeout(t.Context(), "--timeout", time.Minute)
			defer cancel()
			return poll.Until(ctx, func(string) {}, attempt)
		}
		g.Expect(giveUp(func() (string, error) { return "a Job", nil })).
			To(And(MatchError("timed out after --timeout 1m0s: a Job"), HaveField("Unsure", false)))
		g.Expect(giveUp(func() (string, error) { return "", io.EOF })).
			To(And(MatchError(HaveSuffix("the API server does not answer: EOF")), HaveField("Unsure", true)))
	})
}

func TestOvertimeEndsAfterItsParent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parent, interrupt := context.WithCancel(t.Context())
		ctx, cancel := poll.WithOvertime(parent)
		defer cancel()
		time.Sleep(time.Hour)
		interrupt()
		interrupted := time.Now()
		<-ctx.Done()
		NewWithT(t).Expect(time.Since(interrupted)).To(Equal(poll.Overtime))
	})
}
