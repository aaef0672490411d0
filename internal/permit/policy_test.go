package permit

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
)

func parse(t *testing.T, spec string) *Policy {
	t.Helper()
	object := &v1alpha1.MaintenancePolicy{ObjectMeta: metav1.ObjectMeta{Name: "p"}}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(spec), &object.Spec)).To(Succeed())
	return Parse(object)
}

func TestAnInvalidPolicyNamesTheField(t *testing.T) {
	for spec, want := range map[string]string{
		`{nodeSelector: {matchExpressions: [{key: a, operator: Near}]}}`: "spec.nodeSelector.matchExpressions[0].operator",
		`{maxUnavailable: -1}`:                                                "spec.maxUnavailable",
		`{maxUnavailable: "2"}`:                                               "spec.maxUnavailable",
		`{maxUnavailable: 101%}`:                                              "spec.maxUnavailable",
		`{topologyKey: "a b"}`:                                                "spec.topologyKey",
		`{classes: [Busy]}`:                                                   "spec.classes[0]",
		`{ignore: [{}]}`:                                                      "would ignore every operation",
		`{ignore: [{matchLabels: {a: "b c"}}]}`:                               "spec.ignore[0].matchLabels",
		`{settleFor: 1d}`:                                                     "spec.settleFor",
		`{settleFor: -1s}`:                                                    "spec.settleFor",
		`{windows: [{schedule: "0 25 * * *", duration: 1h}]}`:                 "spec.windows[0].schedule",
		`{windows: [{schedule: "@every 1h", duration: 1h}]}`:                  "five fields",
		`{windows: [{schedule: "TZ=UTC", duration: 1h}]}`:                     "set timeZone",
		`{windows: [{schedule: "0 0 30 2 *", duration: 1h}]}`:                 "names no time that exists",
		`{windows: [{schedule: ", 0 * * *", duration: 1h}]}`:                  "names no time that exists",
		`{windows: [{schedule: "0 0 * * *", duration: 0s}]}`:                  "above zero",
		`{windows: [{schedule: "0 0 * * *", duration: 1h, timeZone: X}]}`:     "spec.windows[0].timeZone",
		`{windows: [{schedule: "0 0 * * *", duration: 1h, timeZone: Local}]}`: "spec.windows[0].timeZone",
	} {
		g := NewWithT(t)
		p := parse(t, spec)
		g.Expect(p.Err()).To(MatchError(And(HavePrefix("policy p is invalid: "), ContainSubstring(want))), spec)
		g.Expect(p.Selects(nil)).To(BeTrue(), spec)
		g.Expect(p.Budget(10)).To(BeZero(), spec)
		g.Expect(Question([]*Policy{p})).Error().To(HaveOccurred(), spec)
	}
}

func TestAPercentageRoundsDownButNotToZero(t *testing.T) {
	for spec, want := range map[string]int{
		`{}`: 1, `{maxUnavailable: 0}`: 0, `{maxUnavailable: 3}`: 3,
		`{maxUnavailable: 0%}`: 0, `{maxUnavailable: 1%}`: 1, `{maxUnavailable: 39%}`: 3, `{maxUnavailable: 100%}`: 10,
	} {
		NewWithT(t).Expect(parse(t, spec).Budget(10)).To(Equal(want), spec)
	}
}

func TestPoliciesMustAgreeToLeaveAnOperationOut(t *testing.T) {
	g := NewWithT(t)
	op := func(team string) *v1alpha1.InFlightOperation {
		return &v1alpha1.InFlightOperation{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"team": team}}}
	}
	lax := parse(t, `{classes: [Failing], ignoreStalled: true, ignore: [{matchLabels: {team: ci}}, {matchLabels: {team: dev}}]}`)
	strict := parse(t, `{nodeSelector: {matchLabels: {pool: db}}, ignore: [{matchLabels: {team: ci}}]}`)
	merge := func(policies ...*Policy) gate.Question {
		merged, err := Question(policies)
		g.Expect(err).NotTo(HaveOccurred())
		return merged
	}

	none := merge()
	g.Expect(none.Filter.Classes).To(ConsistOf(v1alpha1.ClassWorking))
	g.Expect(none.IgnoreStalled || none.IgnoreSelectors != nil).To(BeFalse())

	one := merge(Selecting([]*Policy{lax, strict}, map[string]string{"pool": "web"})...)
	g.Expect(one.Filter.Classes).To(ConsistOf(v1alpha1.ClassFailing))
	g.Expect(one.IgnoreStalled && one.IgnoreSelectors.Matches(op("dev").Labels)).To(BeTrue())

	both := merge(Selecting([]*Policy{lax, strict}, map[string]string{"pool": "db"})...)
	g.Expect(both.Filter.Classes).To(ConsistOf(v1alpha1.ClassWorking, v1alpha1.ClassFailing))
	g.Expect(both.IgnoreStalled || both.IgnoreSelectors.Matches(op("dev").Labels)).To(BeFalse())
	g.Expect(both.IgnoreSelectors.Matches(op("ci").Labels)).To(BeTrue())
}

// In 2026 Oslo goes from UTC+1 to UTC+2 on 29 March at 01:00 UTC, and back on 25 October at 01:00 UTC.
func TestWindowsFollowTheLocalClock(t *testing.T) {
	for _, c := range []struct{ name, schedule, duration, now, next string }{
		{"it opens on the minute", "0 22 * * *", "6h", "03-27T21:00:00", ""},
		{"it is shut a second earlier", "0 22 * * *", "6h", "03-27T20:59:59", "03-27T21:00:00"},
		{"it lasts six elapsed hours across the change in spring", "0 22 * * *", "6h", "03-29T02:59:59", ""},
		{"the next opens an hour earlier in UTC", "0 22 * * *", "6h", "03-29T03:00:00", "03-29T20:00:00"},
		{"it lasts six elapsed hours across the change in autumn", "0 22 * * *", "6h", "10-25T01:59:59", ""},
		{"the next opens an hour later in UTC", "0 22 * * *", "6h", "10-25T02:00:00", "10-25T21:00:00"},
		{"a start in the missing hour is skipped", "30 2 * * *", "20m", "03-29T00:00:00", "03-30T00:30:00"},
		{"a start in the repeated hour opens once", "30 2 * * *", "20m", "10-25T00:40:00", ""},
		{"and shuts", "30 2 * * *", "20m", "10-25T00:55:00", "10-25T01:30:00"},
		{"and opens again", "30 2 * * *", "20m", "10-25T01:40:00", ""},
		{"Friday's window runs into Saturday", "0 22 * * 1-5", "6h", "06-06T01:00:00", ""},
		{"and then the next is on Monday", "0 22 * * 1-5", "6h", "06-06T02:00:00", "06-08T20:00:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			p := parse(t, fmt.Sprintf(`{windows: [{schedule: %q, duration: %s, timeZone: Europe/Oslo}]}`, c.schedule, c.duration))
			now, err := time.Parse(time.RFC3339, "2026-"+c.now+"Z")
			g.Expect(err).NotTo(HaveOccurred())
			open, next := p.WindowOpen(now)
			g.Expect(open).To(Equal(c.next == ""))
			if !open {
				g.Expect(next.UTC().Format("01-02T15:04:05")).To(Equal(c.next))
			}
		})
	}
}

func TestAnyOneWindowWillDoAndTheZoneIsUTC(t *testing.T) {
	g := NewWithT(t)
	p := parse(t, `{windows: [{schedule: "0 20 * * *", duration: 1h}, {schedule: "0 8 * * *", duration: 1h}]}`)
	at := func(hour int) time.Time {
		return time.Date(2026, 6, 1, hour, 0, 0, 0, time.UTC).In(time.FixedZone("east", 5*3600))
	}
	open, next := p.WindowOpen(at(3))
	g.Expect(open).To(BeFalse())
	g.Expect(next).To(BeTemporally("==", at(8)))
	open, _ = p.WindowOpen(at(8))
	g.Expect(open).To(BeTrue())
}
