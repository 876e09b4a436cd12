package diagnose

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The rules in this file find what Azure has announced for a node's VM. AKS sets the condition VMEventScheduled, with a message
// such as "Preempt Scheduled: Wed, 26 Feb 2025 10:13:13 GMT", and emits events such as PreemptScheduled. Older nodes have
// a condition for each kind.
// https://learn.microsoft.com/azure/aks/node-problem-detector
// https://github.com/maksim-paskal/aks-node-termination-handler/issues/98

const (
	preempt, freeze, unnamedEvent = "Preempt", "Freeze", "maintenance"
	// notice is how long an event without a condition is taken to be pending.
	notice = 15 * time.Minute
)

var (
	scheduledName = regexp.MustCompile(`^(VMEvent|Preempt|Terminate|Redeploy|Reboot|Freeze)Scheduled$`)
	scheduledKind = regexp.MustCompile(`Preempt|Terminate|Redeploy|Reboot|Freeze`)
)

// https://learn.microsoft.com/azure/aks/node-auto-drain
var maintenanceEffects = map[string]string{
	freeze:      "a Freeze pauses the VM for a few seconds",
	"Reboot":    "a Reboot stops the node's pods, and AKS does not drain it first",
	"Redeploy":  "a Redeploy moves the VM and loses its ephemeral disks; AKS tries to drain it first",
	"Terminate": "a Terminate deletes the VM",
}

// announcedIn is the kind of scheduled event that a condition or an event names, if it names one.
func announcedIn(name, details string) string {
	if !scheduledName.MatchString(name) {
		return ""
	}
	if kind := scheduledKind.FindString(name + details); kind != "" {
		return kind
	}
	return unnamedEvent
}

// scheduledEvent is the kind of event that is pending for the node, or empty.
func (c *inquiry) scheduledEvent(n *ops.Node) string {
	var cleared time.Time
	for _, condition := range n.Conditions {
		switch kind := announcedIn(condition.Type, condition.Reason+condition.Message); {
		case kind != "" && condition.Bad():
			return kind
		case kind != "" && condition.Since.After(cleared):
			cleared = condition.Since
		}
	}
	for _, e := range c.nodeEvents[n.Name] {
		if kind := announcedIn(e.Reason, e.Message); kind != "" && e.Warning && e.At.After(cleared) && (c.Now.Sub(e.At) < notice || kind == preempt && !n.Ready) {
			return kind
		}
	}
	return ""
}

func (s site) maintenance(nodes []*ops.Node) *Cause {
	if len(nodes) == 0 {
		return nil
	}
	announced := seq.Distinct(seq.Map(nodes, s.scheduledEvent))
	what := "an event scheduled by Azure (" + txt.Enumerate(announced, 4) + ")"
	cause := s.aboutNodes(Maintenance, nodes, "has "+what, "have "+what)
	cause.Effects = seq.Filter(seq.Map(announced, func(kind string) string { return maintenanceEffects[kind] }), func(e string) bool { return e != "" })
	disrupted := seq.Filter(nodes, func(n *ops.Node) bool { return s.scheduledEvent(n) != freeze })
	if len(disrupted) == 0 {
		cause.Fix = "Nothing is needed, unless a pod cannot bear a pause of a few seconds. If so, drain the node before the time that Azure gives."
		return cause
	}
	cause.Severity = ops.Degraded
	open := seq.Filter(disrupted, func(n *ops.Node) bool {
		return n.Ready && (!n.Cordoned || slices.ContainsFunc(n.Pods, (*ops.Pod).Moves))
	})
	moving := seq.Filter(slices.Concat(seq.Map(open, func(n *ops.Node) []*ops.Pod { return n.Pods })...), (*ops.Pod).Moves)
	switch {
	case len(open) == 0:
		cause.Fix = "Wait for the event to pass, then uncordon the node if it is still cordoned."
	case fit.Place(s.Kube.Value, moving, ops.NodeNames(open), nil).Fits():
		cause.Fix = "Drain the node before the time that Azure gives, and uncordon it afterwards."
		cause.Offers = []ops.Offer{s.nodeOffer(ops.DrainNodes, "Drain", ops.NodeNames(open))}
	default:
		s.replace(cause, open, "The other nodes have no room for its pods, so a drain alone would leave them Pending.")
	}
	return cause
}

// spotEviction also finds the evictions of the last hour whose nodes are gone, since their events outlive them.
func (s site) spotEviction(nodes []*ops.Node) *Cause {
	cause := &Cause{ID: SpotEviction}
	if len(nodes) > 0 {
		cause = s.aboutNodes(SpotEviction, nodes, "is being evicted by Azure, as a Spot VM", "are being evicted by Azure, as Spot VMs")
		cause.Severity = ops.Degraded
	}
	gone := s.evictedEarlier()
	for i, e := range gone {
		if cause.Nodes = append(cause.Nodes, e.Name); i < mostNodes {
			cause.Evidence = append(cause.Evidence, fromNodeEvent(e))
		}
	}
	if len(cause.Nodes) == 0 {
		return nil
	}
	if len(nodes) == 0 {
		cause.Summary = fmt.Sprintf("Azure has evicted %s of %s in the last hour", txt.Plural(len(gone), "Spot node"), s.name)
	}
	if len(s.demands) > 0 || len(s.members) < s.pool.Count {
		cause.Severity = ops.Degraded
	}
	next := "Nothing replaces an evicted node in a pool without an autoscaler, so scale the pool back once it is gone."
	if s.pool.Name == "" || s.pool.Range().On {
		next = "Another node is added if pods need one and Azure has Spot capacity."
	}
	cause.Fix = txt.Sentences("An eviction cannot be stopped.", next, "Let pods that must keep running also run on regular nodes.")
	return cause
}

func (s site) evictedEarlier() (found []ops.KubeEvent) {
	if !s.pool.Spot {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.nodeEvents)) {
		e, ok := seq.Find(s.nodeEvents[name], func(e ops.KubeEvent) bool { return e.Warning && announcedIn(e.Reason, e.Message) == preempt })
		if ok && s.nodeNamed[name] == nil && s.concernsNode(name) && s.Now.Sub(e.At) < recent && names(name, s.pool) {
			found = append(found, e)
		}
	}
	return found
}
