package ask

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

// policyInterval is how often a wait looks for an edit to the policies while something blocks.
const policyInterval = 10 * time.Second

// Take says which settings of a question are taken from the MaintenancePolicies that select its nodes.
type Take struct {
	Classes, Ignore, IgnoreStalled bool
}

// WithPolicies has the asker read the policies along with the evidence, and take those settings from them.
func (a *Asker) WithPolicies(take Take) *Asker {
	a.take = take
	return a
}

// policies are those that select each node of a question.
type policies struct {
	byNode    map[string][]*permit.Policy
	forbidden bool
	// version changes when a policy is edited, or when a node's labels change so that other policies select it.
	version string
}

// readPolicies finds none in a cluster that does not serve them, and for a user who may not list them.
// Both then get the answer that they got before policies existed. Any other failure is an error.
func (a *Asker) readPolicies(ctx context.Context) (policies, error) {
	nodes := a.question.Filter.Nodes
	if a.take == (Take{}) || len(nodes) == 0 {
		return policies{}, nil
	}
	listed, err := a.client.Policies(ctx)
	if err != nil {
		if reason := cluster.DoubtOf(err).Reason; reason == gate.NotInstalled || reason == gate.AccessDenied {
			return policies{forbidden: reason == gate.AccessDenied}, nil
		}
		return policies{}, err
	}
	if len(listed.Items) == 0 {
		return policies{}, nil
	}
	labels, err := a.client.NodeLabels(ctx, nodes, a.nodesListed)
	if err != nil {
		return policies{}, err
	}
	var all []*permit.Policy
	versions := map[string]string{}
	for _, object := range listed.Items { // The API server sorts them by name.
		all, versions[object.Name] = append(all, permit.Parse(object)), fmt.Sprint(object.UID, object.Generation)
	}
	p := policies{byNode: map[string][]*permit.Policy{}}
	var version strings.Builder
	for _, node := range nodes {
		p.byNode[node] = permit.Selecting(all, labels[node])
		for _, policy := range p.byNode[node] {
			fmt.Fprintln(&version, node, versions[policy.Name])
		}
	}
	p.version = version.String()
	return p, nil
}

// apply returns the question with the settings of the policies that select its nodes, and a summary of them for the
// report. An operation is ignored only if it is ignored for every one of those nodes. It returns a gap if a policy is
// invalid.
func (p policies) apply(question gate.Question, take Take) (gate.Question, *gate.FromPolicies, []gate.Gap) {
	var selecting []*permit.Policy
	from := &gate.FromPolicies{Forbidden: p.forbidden}
	for _, node := range question.Filter.Nodes {
		if len(p.byNode[node]) == 0 {
			selecting = append(selecting, &permit.Policy{}) // It has the defaults.
		}
		for _, policy := range p.byNode[node] {
			if !slices.Contains(selecting, policy) {
				selecting, from.Names = append(selecting, policy), append(from.Names, policy.Name)
			}
		}
	}
	var merged gate.Question
	var gaps []gate.Gap
	if len(from.Names) > 0 {
		var err error
		if merged, err = permit.Question(selecting); err != nil {
			gaps = []gate.Gap{{Doubt: gate.Doubt{Reason: gate.InvalidPolicy, Message: err.Error(), Remedy: "Correct the policy, or ask with --no-policies."}}}
		}
	}
	if take.Classes {
		question.Filter.Classes, from.Classes = merged.Filter.Classes, merged.Filter.Classes
	}
	if take.IgnoreStalled {
		question.IgnoreStalled, from.IgnoreStalled = merged.IgnoreStalled, merged.IgnoreStalled
	}
	if take.Ignore {
		question.IgnoreSelectors, from.Ignore = merged.IgnoreSelectors, selectorTexts(merged.IgnoreSelectors)
	}
	if len(from.Names) == 0 && !from.Forbidden {
		from = nil
	}
	return question, from, gaps
}

func selectorTexts(all gate.PolicySelectors) (texts [][]string) {
	for _, selectors := range all {
		var ofPolicy []string
		for _, selector := range selectors {
			ofPolicy = append(ofPolicy, selector.String())
		}
		texts = append(texts, ofPolicy)
	}
	return texts
}

// groups sorts nodes into those that have the same policies, so that each group is decided at once.
func (p policies) groups(nodes []string) map[string][]string {
	groups := map[string][]string{}
	for _, node := range nodes {
		var names []string
		for _, policy := range p.byNode[node] {
			names = append(names, policy.Name)
		}
		key := strings.Join(names, " ")
		groups[key] = append(groups[key], node)
	}
	return groups
}

// policiesChanged reports whether a new reading is due. A failure to read them shows in that reading.
func (a *Asker) policiesChanged(ctx context.Context, since policies) bool {
	now, err := a.readPolicies(ctx)
	return err != nil || now.version != since.version
}
