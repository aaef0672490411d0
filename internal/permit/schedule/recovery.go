package schedule

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

// watchRecovery advances use.Recovery, and returns what the node is still waiting for, or "" once it has recovered.
// overdue are the permits that their holders have not released.
func (p *planner) watchRecovery(node *corev1.Node, use *Use, overdue []*v1alpha1.MaintenancePermit) string {
	if !ready(node) {
		use.Recovery = Recovery{}
		return "the node to be Ready"
	}
	// An outage between two reads still changes the transition time or the boot ID. A late release may follow a reboot command.
	parts := []string{stamp(readiness(node).LastTransitionTime.Time), node.Status.NodeInfo.BootID}
	for _, request := range overdue {
		parts = append(parts, string(request.UID))
	}
	if mark := strings.Join(parts, " "); use.Recovery.Mark != mark {
		use.Recovery = Recovery{Mark: mark, Since: p.Now}
	}

	use.Recovery.Done = false
	if awaited := p.unhealthy(node, use, len(overdue) > 0); awaited != "" {
		use.Recovery.Lease = nil
		return awaited
	}

	// A node reads Ready for about 50 s after it goes down. A renewal seen from now on shows that it is really up.
	lease := lookUp(p.Facts.Leases, node.Name, p.plan.Missing.Leases)
	switch {
	case lease.Err != nil:
		return "the node's Lease to be readable: " + lease.Err.Error()
	case use.Recovery.Lease == nil:
		use.Recovery.Lease = &lease.Value
	case lease.Value != "" && lease.Value != *use.Recovery.Lease:
		use.Recovery.Done = true
		return ""
	}
	return "the node to renew its Lease in " + corev1.NamespaceNodeLease
}

// unhealthy returns what a Ready node is still waiting for, apart from a renewal of its Lease.
func (p *planner) unhealthy(node *corev1.Node, use *Use, unreleased bool) string {
	if permit.Cordoned(node) && (unreleased || !use.BeganCordoned) {
		return "the node to be uncordoned"
	}
	if settled := use.Recovery.Since.Add(p.settleFor(node)); p.Now.Before(settled) {
		return "the node to stay Ready until " + stamp(settled)
	}
	if len(use.DaemonSets) == 0 {
		return ""
	}
	pods := p.pods(node.Name)
	if pods.Err != nil {
		return "the node's pods to be readable: " + pods.Err.Error()
	}
	for _, name := range use.DaemonSets {
		isReady, present := pods.Value.DaemonSets[name]
		if !present {
			// A DaemonSet that has been deleted, or no longer wants this node, will never bring its pod back.
			podDue := lookUp(p.Facts.DaemonPodsDue, node.Name+"/"+name, p.plan.Missing.DaemonPodsDue)
			if podDue.Err != nil {
				return fmt.Sprintf("DaemonSet %s to be readable: %v", name, podDue.Err)
			}
			isReady = !podDue.Value
		}
		if !isReady {
			return "the pod of DaemonSet " + name + " to be ready"
		}
	}
	return ""
}

func (p *planner) settleFor(node *corev1.Node) time.Duration {
	policies := p.policiesOf(node)
	if len(policies) == 0 {
		return v1alpha1.DefaultSettleFor
	}
	var longest time.Duration
	for _, policy := range policies {
		longest = max(longest, policy.SettleFor)
	}
	return longest
}
