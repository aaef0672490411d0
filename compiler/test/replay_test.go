package test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/testrun"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/test/controlplane"
)

const (
	// realDebounce is long enough for the steps within a grace period to fit into it on a busy machine.
	realDebounce = 15 * time.Second
	stepTimeout  = 30 * time.Second
	// readyTimeout allows for every target being set up and synced at once.
	readyTimeout = 3 * time.Minute
	pollInterval = 50 * time.Millisecond
	// startingAtOnce keeps each step quick. With every target's timeline starting together, two steps could outlast a grace period.
	startingAtOnce = 6
)

// TestShippedTimelinesGiveTheSameAnswersOnTheRealOperator plays every step of every shipped timeline
// through a real API server to the manager, and compares its IFOs with those of the virtual clock.
// The script type says how a timeline is fitted to real time.
func TestShippedTimelinesGiveTheSameAnswersOnTheRealOperator(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	settings, err := config.Find(controlplane.Path())
	g.Expect(err).NotTo(HaveOccurred())
	shipped, err := project.Open(project.Options{Config: settings})
	g.Expect(err).NotTo(HaveOccurred())

	// Timelines reuse their subjects' names, so those of one resource take turns.
	lanes := map[schema.GroupResource][]*script{}
	var scripts []*script
	for _, loaded := range testrun.Whole(shipped).RuleTests() {
		g.Expect(loaded.Faults).To(BeEmpty())
		runner := suite.NewRunner(loaded.RuleSet.OperationRuleSet, shipped.Programs)
		for _, test := range loaded.Tests {
			if test.Timeline {
				g.Expect(runner.Run(test).Failure).To(BeNil(), "%s fails on the virtual clock", test.Name)
				s := &script{uidPrefix: fmt.Sprintf("timeline-%d-", len(scripts)), test: test, shipped: shipped, ruleSet: test.Enabled(loaded.RuleSet.OperationRuleSet).DeepCopy()}
				scripts, lanes[s.resource()] = append(scripts, s), append(lanes[s.resource()], s)
			}
		}
	}
	g.Expect(scripts).NotTo(BeEmpty())

	stage := newStage(t, scripts)
	var running sync.WaitGroup
	for _, lane := range lanes {
		running.Go(func() {
			for _, s := range lane {
				if !t.Run(s.ruleSet.Name+"/"+s.test.Name, func(t *testing.T) { stage.replay(t, s) }) {
					return // Each further failure would take as long to time out.
				}
			}
		})
	}
	running.Wait()

	// A step that should change nothing is passed at once. Anything that it did change shows now.
	stage.awaitHeartbeats(t)
	var all v1alpha1.InFlightOperationList
	g.Expect(stage.Client.List(t.Context(), &all)).To(Succeed())
	steps := 0
	for _, s := range scripts {
		if s.finished {
			steps += len(s.test.Events)
			g.Expect(s.answersIn(all.Items)).To(Equal(s.steps[len(s.steps)-1].answers), s.test.Name)
		}
	}
	t.Logf("%d timelines, %d steps, %d operations", len(scripts), steps, len(all.Items))
}

// stage is a cluster with the operator, and a cache of its operations and rulesets to poll.
type stage struct {
	*controlplane.Cluster
	cache cache.Cache
	// starting has an entry for each timeline that has yet to reach its first wait.
	starting chan struct{}
}

func newStage(t *testing.T, scripts []*script) *stage {
	g := NewWithT(t)
	c := controlplane.Start(t)
	c.Apply(t, controlplane.Path("kustomize/operator"), controlplane.Path("testdata/schemas"))

	name := metav1.ObjectMeta{Name: "replay"}
	role := &rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"pods", "configmaps"}, Verbs: []string{"list", "watch"}},
	}}
	for _, s := range scripts {
		role.Rules = append(role.Rules, rbacv1.PolicyRule{
			APIGroups: []string{s.resource().Group}, Resources: []string{s.resource().Resource}, Verbs: []string{"get", "list", "watch"},
		})
	}
	g.Expect(c.Client.Create(t.Context(), role)).To(Succeed())
	g.Expect(c.Client.Create(t.Context(), &rbacv1.ClusterRoleBinding{
		ObjectMeta: name,
		RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: controlplane.OperatorNamespace, Name: controlplane.OperatorName}},
	})).To(Succeed())
	c.ApplyYAML(t, markerRules)
	// Until discovery has named a new ruleset's kind, it might cover any subject of its group, and that restarts
	// the grace periods of other timelines. A ruleset that stays on each target keeps the kinds known.
	for _, s := range scripts {
		target := s.ruleSet.Spec.Target
		g.Expect(client.IgnoreAlreadyExists(c.Client.Create(t.Context(), &v1alpha1.OperationRuleSet{
			ObjectMeta: metav1.ObjectMeta{Name: target.Version + "." + s.resource().String()},
			Spec:       v1alpha1.OperationRuleSetSpec{Target: target, Rules: []v1alpha1.Rule{{Operation: "Never", Expression: "false"}}},
		}))).To(Succeed())
	}
	c.StartManager(t, controlplane.ManagerOptions{Env: []string{"DEBOUNCE_THRESHOLD=" + realDebounce.String(), "RETAIN_COMPLETED_IFOS=true", "EMIT_EVENTS=false"}})
	c.AwaitRuleSets(t)

	objects, err := cache.New(c.Config, cache.Options{Scheme: c.Client.Scheme(), DefaultUnsafeDisableDeepCopy: new(true)})
	g.Expect(err).NotTo(HaveOccurred())
	stopped := make(chan error)
	go func() { stopped <- objects.Start(t.Context()) }()
	t.Cleanup(func() { g.Expect(<-stopped).To(Succeed()) })
	g.Expect(objects.WaitForCacheSync(t.Context())).To(BeTrue())
	return &stage{Cluster: c, cache: objects, starting: make(chan struct{}, startingAtOnce)}
}

func (st *stage) replay(t *testing.T, s *script) {
	g := NewWithT(t)
	// A timeline queues only before its clock starts.
	st.starting <- struct{}{}
	makeRoom := sync.OnceFunc(func() { <-st.starting })
	defer makeRoom()
	s.prepare(t, time.Now())
	g.Expect(st.Client.Create(t.Context(), s.ruleSet)).To(Succeed())
	t.Cleanup(func() {
		st.Unstore(t, s.resource(), s.steps[slices.IndexFunc(s.steps, func(step step) bool { return step.subject != nil })].subject)
		for _, step := range s.steps {
			for _, change := range step.pods {
				st.Unstore(t, podResource, change.pod)
			}
		}
		g.Expect(st.Client.Delete(context.Background(), s.ruleSet)).To(Succeed())
	})
	g.Eventually(func(g Gomega) {
		var stored v1alpha1.OperationRuleSet
		g.Expect(st.cache.Get(t.Context(), client.ObjectKeyFromObject(s.ruleSet), &stored)).To(Succeed())
		g.Expect(stored.UID).To(Equal(s.ruleSet.UID))
		g.Expect(stored.Status.WatchActive && meta.IsStatusConditionTrue(stored.Status.Conditions, v1alpha1.ConditionReady)).To(BeTrue(), "%v", stored.Status)
	}, readyTimeout, pollInterval).Should(Succeed())
	if s.shipped.Programs.Compile(s.ruleSet).NeedsPods() {
		st.changePods(t, s, "start", nil) // Until the watch on pods has synced, nodes would be unknown.
	}

	for i, step := range s.steps {
		switch {
		case len(step.pods) > 0:
			st.changePods(t, s, fmt.Sprintf("step-%d", i), step.pods)
		case step.subject == nil:
			makeRoom()
			time.Sleep(step.wait) // The passing of time is the event.
		case step.delete:
			st.Unstore(t, s.resource(), step.subject)
		default:
			st.Store(t, s.resource(), step.subject)
		}
		g.Eventually(func() ([]answer, error) {
			var list v1alpha1.InFlightOperationList
			err := st.cache.List(t.Context(), &list, client.MatchingLabels{v1alpha1.LabelRuleSet: s.ruleSet.Name})
			return s.answersIn(list.Items), err
		}, stepTimeout, pollInterval).Should(BeComparableTo(step.answers), "after step %d", i+1)
	}
	s.finished = true
}

// awaitHeartbeats returns once the operator has recorded all that happened before the call.
func (st *stage) awaitHeartbeats(t *testing.T) {
	var renewals []time.Time
	NewWithT(t).Eventually(func() ([]time.Time, error) {
		var lease coordinationv1.Lease
		err := st.Client.Get(t.Context(), client.ObjectKey{Namespace: controlplane.OperatorNamespace, Name: v1alpha1.HeartbeatLease}, &lease)
		if err == nil && lease.Spec.RenewTime != nil {
			renewals = slices.CompactFunc(append(renewals, lease.Spec.RenewTime.Time), time.Time.Equal)
		}
		return renewals, err
	}, stepTimeout, pollInterval).Should(HaveLen(3))
}

// answer is all of an IFO that does not depend on the time of day.
type answer struct {
	Name    string
	Labels  map[string]string
	Spec    v1alpha1.InFlightOperationSpec
	Status  v1alpha1.InFlightOperationStatus
	Stalled bool
}

// answersIn returns, by name, the operations that are about the script's subjects.
func (s *script) answersIn(operations []v1alpha1.InFlightOperation) []answer {
	var answers []answer
	for _, o := range operations {
		if !strings.HasPrefix(string(o.Spec.Subject.UID), s.uidPrefix) {
			continue
		}
		a := answer{o.Name, o.Labels, o.Spec, o.Status, meta.IsStatusConditionTrue(o.Status.Conditions, v1alpha1.ConditionStalled)}
		a.Status.Started, a.Status.LastDetected, a.Status.Completed, a.Status.Conditions = nil, nil, nil, nil
		a.Status.SubjectGeneration = 0 // The API server supplies one where a fixture has none.
		if o.Active() {
			// The operator holds these back for a while. They are compared once the operation completes.
			a.Status.Message, a.Status.Progress = "", nil
		}
		answers = append(answers, a)
	}
	slices.SortFunc(answers, func(a, b answer) int { return strings.Compare(a.Name, b.Name) })
	return answers
}
