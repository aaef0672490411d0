package permits

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
	"github.com/inflightops/inflightops/internal/text"
)

// WouldWaitError is what a dry run found in the way.
type WouldWaitError string

func (w WouldWaitError) Error() string { return string(w) }

// Rehearsal is a dry run of Acquire. It runs the operator's own scheduler here, on what a user can read.
type Rehearsal struct {
	Permits *Client
	Reader  *cluster.Client
	Core    kubernetes.Interface
	// Verdict asks whether the node is clear under its policies.
	Verdict func(context.Context) gate.Report
}

// Run returns the permit with the status that it would get, and no error if it would be granted now.
func (r Rehearsal) Run(ctx context.Context, spec v1alpha1.MaintenancePermitSpec) (*Permit, error) {
	request, err := r.Permits.Ask(ctx, Request{Spec: spec, DryRun: true})
	if err != nil || permit.Granted(request) {
		return request, err
	}
	request.Status = v1alpha1.MaintenancePermitStatus{}
	verdict := r.Verdict(ctx)
	input, err := r.read(ctx, request)
	if err != nil {
		return nil, err
	}
	plan := schedule.Decide(input)
	for ; !plan.Missing.Empty(); plan = schedule.Decide(input) {
		r.supply(ctx, input, plan.Missing, spec.Node, verdict)
	}
	for _, update := range slices.Concat(plan.Updates, plan.Notes) {
		if update.Permit.UID == request.UID {
			request.Status = update.Status
		}
	}
	switch reason := Reason(request); {
	case permit.Granted(request), reason == v1alpha1.ReasonChecking && verdict.Verdict == gate.Clear:
		request.Status.Message = "Nothing blocks the node now"
		return request, nil
	case reason == v1alpha1.ReasonNodeNotFound:
		return request, ErrNoSuchNode
	case reason == v1alpha1.ReasonCannotTell, reason == v1alpha1.ReasonInvalidPolicy:
		return request, errors.New(request.Status.Message)
	}
	return request, WouldWaitError(request.Status.Message)
}

// read leaves out the operator's record of slots, which the scheduler then works out from the permits.
func (r Rehearsal) read(ctx context.Context, request *Permit) (schedule.Input, error) {
	input := schedule.Input{Nodes: map[string]*corev1.Node{}, Facts: schedule.NewFacts()}
	others, err := r.Reader.Permits(ctx)
	if err != nil {
		return input, err
	}
	input.Now = r.Reader.Now()
	input.Permits = append(slices.DeleteFunc(others.Items, func(p *Permit) bool { return p.UID == request.UID }), request)
	policies, err := r.Reader.Policies(ctx)
	if err != nil {
		return input, err
	}
	for _, policy := range policies.Items {
		input.Policies = append(input.Policies, permit.Parse(policy))
	}
	nodes, err := r.Core.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return input, fmt.Errorf("cannot list nodes: %w", text.WithoutURL(err))
	}
	for i := range nodes.Items {
		input.Nodes[nodes.Items[i].Name] = &nodes.Items[i]
	}
	return input, nil
}

// supply adds the facts that the scheduler asks for.
// A recovering node is left as recovering, since a dry run cannot wait to see it settle.
func (r Rehearsal) supply(ctx context.Context, input schedule.Input, missing schedule.Missing, node string, verdict gate.Report) {
	facts, notRead := input.Facts, errors.New("not read in a dry run")
	for name := range missing.Leases {
		facts.Leases[name] = schedule.Fact[string]{Err: notRead}
	}
	for name := range missing.DaemonPodsDue {
		facts.DaemonPodsDue[name] = schedule.Fact[bool]{Err: notRead}
	}
	for name := range missing.Pods {
		facts.Pods[name] = r.pods(ctx, input.Nodes[name])
	}
	for question := range missing.Verdicts {
		// Another request goes first only if the operator is already proving its node clear.
		checking := slices.ContainsFunc(input.Permits, func(p *Permit) bool { return p.Spec.Node == question.Node && Reason(p) == v1alpha1.ReasonChecking })
		switch {
		case question.Node == node:
			facts.Verdicts[question] = verdict
		case checking:
			facts.Verdicts[question] = gate.Report{Verdict: gate.Clear}
		default:
			facts.Verdicts[question] = gate.Unanswered(gate.Doubt{Reason: gate.NotProven, Message: notRead.Error()})
		}
	}
}

// pods reads only those of a cordoned node, which uses the budget once it is empty.
func (r Rehearsal) pods(ctx context.Context, node *corev1.Node) schedule.Fact[schedule.Pods] {
	if node == nil || !permit.Cordoned(node) {
		return schedule.Fact[schedule.Pods]{}
	}
	pods, err := r.Core.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", node.Name).String()})
	if err != nil {
		return schedule.Fact[schedule.Pods]{Err: err}
	}
	evictable := slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return permit.Evictable(&pod) })
	return schedule.Fact[schedule.Pods]{Value: schedule.Pods{Evictable: evictable}}
}
