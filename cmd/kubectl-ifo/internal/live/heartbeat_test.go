package live

import (
	"cmp"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

// at returns the time that many seconds into a test.
func at(second int) time.Time {
	return gatetest.Now().Add(time.Duration(second) * time.Second)
}

// read is a state of the Lease. With no holder it is that of an operator which makes no rounds.
type read struct {
	second, renewed int
	holder          string
	begun, ended    int64
}

func heard(reads ...read) *heartbeat {
	h := &heartbeat{trust: &cluster.Trust{Namespace: "ifo-system", Named: true}}
	for _, r := range reads {
		lease := &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Namespace: "ifo-system",
				Annotations: v1alpha1.Rounds{Holder: r.holder, Begun: r.begun, Ended: r.ended, Interval: 30 * time.Second}.Annotations()},
			Spec: coordinationv1.LeaseSpec{HolderIdentity: &r.holder, RenewTime: &metav1.MicroTime{Time: at(r.renewed)}},
		}
		h.observe(lease, at(r.second), at(r.second), at(r.second))
	}
	return h
}

func TestWhatTheHeartbeatProves(t *testing.T) {
	const never = -1
	for name, c := range map[string]struct {
		reads []read
		// asOf is how current the copies are, and proven the time that is then proven.
		asOf, proven int
	}{
		"a round that ended before the first read proves nothing": {[]read{{0, 0, "a", 7, 7}, {1, 1, "a", 7, 7}}, 1, never},
		"nor does one that had begun":                             {[]read{{0, 0, "a", 7, 6}, {1, 1, "a", 7, 7}}, 1, never},
		"a round proves the last read before it began":            {[]read{{0, 0, "a", 7, 7}, {1, 1, "a", 7, 7}, {2, 2, "a", 8, 7}, {3, 3, "a", 8, 8}}, 3, 1},
		"not to copies from before its end":                       {[]read{{0, 0, "a", 7, 7}, {2, 2, "a", 8, 7}, {3, 3, "a", 8, 8}}, 2, never},
		"those have the round before":                             {[]read{{0, 0, "a", 7, 7}, {1, 1, "a", 8, 8}, {2, 2, "a", 9, 9}}, 1, 0},
		"of rounds that overlap, only one that has ended counts":  {[]read{{0, 0, "a", 7, 7}, {1, 1, "a", 8, 7}, {2, 2, "a", 9, 8}}, 2, 0},
		"another process starts afresh":                           {[]read{{0, 0, "a", 7, 7}, {1, 1, "a", 8, 8}, {2, 2, "b", 9, 9}}, 2, never},
		"so does a store that was restored":                       {[]read{{0, 0, "a", 7, 7}, {1, 1, "a", 8, 8}, {2, 2, "a", 8, 0}}, 2, never},
		"silence cancels a round":                                 {[]read{{0, 0, "a", 7, 7}, {1, 1, "a", 8, 8}, {12, 1, "a", 8, 8}, {13, 13, "a", 8, 8}}, 13, never},
		"with no rounds, one renewal is too few":                  {[]read{{0, 0, "", 0, 0}, {2, 2, "", 0, 0}, {3, 2, "", 0, 0}}, 3, never},
		"and two are enough":                                      {[]read{{0, 0, "", 0, 0}, {1, 0, "", 0, 0}, {2, 2, "", 0, 0}, {4, 4, "", 0, 0}}, 4, 1},
	} {
		operator, _ := heard(c.reads...).operator(at(c.asOf), at(c.reads[len(c.reads)-1].second))
		want := at(c.proven)
		if c.proven == never {
			want = time.Time{}
		}
		NewWithT(t).Expect(operator.proven).To(Equal(want), name)
	}
}

func TestWhenTheHeartbeatIsADoubt(t *testing.T) {
	noRoundEnds := []read{{0, 0, "a", 7, 7}, {1, 1, "a", 8, 8}}
	for second := 2; second < 90; second++ {
		noRoundEnds = append(noRoundEnds, read{second, second, "a", 9, 8})
	}
	for name, c := range map[string]struct {
		reads []read
		now   int
		want  gate.Reason
	}{
		"a Lease that is old at first sight": {[]read{{60, 0, "a", 7, 7}}, 60, gate.NoHeartbeat},
		"is none once it is renewed":         {[]read{{60, 0, "a", 7, 7}, {62, 2, "a", 7, 7}}, 62, ""},
		"no renewal for ten seconds":         {[]read{{0, 0, "a", 7, 7}, {2, 2, "a", 7, 7}, {13, 2, "a", 7, 7}}, 13, gate.NoHeartbeat},
		"no answer from the API server":      {[]read{{0, 0, "a", 7, 7}}, 6, gate.Unreachable},
		"a round that is slow":               {noRoundEnds[:60], 59, ""},
		"a round that never ends":            {noRoundEnds, 89, gate.NotProven},
	} {
		operator, _ := heard(c.reads...).operator(at(c.now), at(c.now))
		var got gate.Reason
		if doubt := cmp.Or(operator.blind, operator.overdue); doubt != nil {
			got = doubt.Reason
		}
		NewWithT(t).Expect(got).To(Equal(c.want), name)
	}
}
