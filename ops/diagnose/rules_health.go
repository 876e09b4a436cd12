package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The rules in this file find nodes that have joined, and are unwell.

// mostNodes is how many nodes a cause gives evidence for.
const mostNodes = 6

// site is the nodes of a pool, of a NodePool, or of a pool that AKS hosts.
type site struct {
	poolInquiry // with a zero pool, if Azure does not list it
	name        string
	members     []*ops.Node
}

func (c *inquiry) sites(examined []poolInquiry) []site {
	if !c.Kube.Known() {
		return nil
	}
	var sites []site
	for _, s := range examined {
		if c.concerns(s.pool.Name) && !s.pool.Stopped {
			sites = append(sites, site{s, "pool " + s.pool.Name, s.allNodes()})
		}
	}
	if c.asked != "" {
		return sites
	}
	outside := seq.Filter(c.Kube.Value.Nodes, func(n *ops.Node) bool { return c.poolOf(n) == "" })
	for _, nodes := range seq.Group(outside, (*ops.Node).Group) {
		name := "no pool"
		if n := nodes[0]; n.NodePool != "" {
			name = "NodePool " + n.NodePool
		} else if n.Pool != "" {
			name = "pool " + n.Pool
		}
		sites = append(sites, site{poolInquiry{inquiry: c}, name, nodes})
	}
	return sites
}

// poolOf is empty for a node of no pool that Azure lists.
func (c *inquiry) poolOf(n *ops.Node) string {
	pool, _ := c.Cluster.Pool(n.Pool)
	return pool.Name
}

// findings are those about the nodes that the pool's own findings do not explain.
func (s site) findings(ofPools []finding) (findings []finding) {
	explained := nodesIn(seq.Filter(ofPools, func(f finding) bool { return f.ID == NotJoined || f.ID == Deallocated }))
	parked := s.pool.Deallocates() && (s.pool.State.Busy() || len(s.nodes())+len(s.unjoinedMachines()) >= s.pool.Count)
	var evicted, down, strained, due []*ops.Node
	for _, n := range s.members {
		if !s.concernsNode(n.Name) || explained[n.Name] || n.Deallocated && parked {
			continue
		}
		switch announced := s.scheduledEvent(n); {
		case announced == preempt, n.Deallocated && s.pool.Spot:
			evicted = append(evicted, n)
			continue
		case announced != "":
			due = append(due, n)
		}
		switch {
		case s.changing(n):
		case !n.Ready:
			down = append(down, n)
		case len(problemsOf(n)) > 0:
			strained = append(strained, n)
		}
	}
	for _, cause := range causesOf(s.spotEviction(evicted), s.notReady(down), s.pressure(strained), s.maintenance(due)) {
		cause.Pool = s.pool.Name
		if cause.ID == Maintenance {
			findings = append(findings, finding{Cause: cause})
		} else {
			findings = append(findings, blocking(cause, seq.Filter(s.demands, func(d demand) bool { return !s.hasFreePool(d) })...))
		}
	}
	return findings
}

func nodesIn(findings []finding) map[string]bool {
	named := map[string]bool{}
	for _, f := range findings {
		for _, name := range f.Nodes {
			named[name] = true
		}
	}
	return named
}

// leavingTaints are set by the cluster autoscaler and by Karpenter on a node that they are removing.
var leavingTaints = []string{"ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"}

// changing reports whether a node is not Ready only because it is being started, reimaged or removed.
func (s poolInquiry) changing(n *ops.Node) bool {
	switch {
	case n.Ready || s.starting(n):
		return !n.Ready
	case s.Now.Sub(n.Readiness().Since) >= joinTime:
		return false
	case slices.ContainsFunc(n.Taints, func(t corev1.Taint) bool { return slices.Contains(leavingTaints, t.Key) }):
		return true
	case s.pool.State.Busy() && (n.Cordoned || !n.UnreadySince.IsZero() || slices.Contains([]ops.State{"Deleting", "Stopping", "Starting"}, s.pool.State)):
		return true
	}
	// Kubernetes keeps a node for a while after its machine is gone.
	machines := s.Machines[s.pool.Name]
	return machines.Known() && !slices.ContainsFunc(machines.Value, func(m ops.Machine) bool { return m.Is(n) })
}

// inTransition lists the changing nodes that no other finding names. Most are Ready before they are worth a mention.
func (s site) inTransition(named map[string]bool) *Cause {
	nodes := seq.Filter(s.members, func(n *ops.Node) bool {
		return !named[n.Name] && !n.Deallocated && s.changing(n) && (s.node == n.Name || s.node == "" && s.Now.Sub(n.Readiness().Since) >= grace)
	})
	if len(nodes) == 0 {
		return nil
	}
	cause := s.aboutNodes(NodeChanging, nodes, "is starting or being removed", "are starting or being removed")
	cause.Pool, cause.Fix = s.pool.Name, fmt.Sprintf("Wait. A node that is still not Ready after %s is reported as a fault.", txt.Brief(joinTime))
	return cause
}

// aboutNodes begins a cause with the nodes' faults and latest warnings as its evidence.
func (s site) aboutNodes(id string, nodes []*ops.Node, one, several string) *Cause {
	cause := &Cause{ID: id, Nodes: ops.NodeNames(nodes), Summary: fmt.Sprintf("Node %s of %s %s", nodes[0].Name, s.name, one)}
	if len(nodes) > 1 {
		cause.Summary = fmt.Sprintf("%d nodes of %s %s: %s", len(nodes), s.name, several, txt.Enumerate(cause.Nodes, 2))
	}
	for _, n := range nodes[:min(len(nodes), mostNodes)] {
		cause.Evidence = append(cause.Evidence, s.nodeEvidence(id, n)...)
	}
	return cause
}

func (c *inquiry) nodeEvidence(id string, n *ops.Node) (found []Evidence) {
	faults := n.OtherFaults()
	switch {
	case !n.Ready:
		faults = slices.Insert(faults, 0, n.Readiness())
	case id == Pressure:
		faults = problemsOf(n)
	}
	for _, f := range faults {
		text := fmt.Sprintf("node %s has had %s=%s", n.Name, f.Type, f.Status)
		if !f.Since.IsZero() {
			text += " for " + txt.Brief(c.Now.Sub(f.Since))
		}
		found = append(found, c.fromKube("%s", quoting(text, f.Reason, f.Message)))
	}
	if n.Deallocated {
		found = append(found, c.fromKube("the VM of node %s is stopped or deallocated", n.Name))
	}
	// The event for a change of a condition would only repeat it.
	if e, ok := seq.Find(c.nodeEvents[n.Name], func(e ops.KubeEvent) bool { return e.Warning && !strings.HasPrefix(e.Message, "Node condition ") }); ok {
		found = append(found, fromNodeEvent(e))
	}
	return found
}

func fromNodeEvent(e ops.KubeEvent) Evidence {
	return evidence(facts.NodeEvents.Name, e.At, "%s", quoting("node "+e.Name, e.Reason, e.Message))
}

// quoting adds to a statement what Kubernetes says about it, if anything.
func quoting(statement, reason, message string) string {
	if words := strings.TrimSuffix(coded(reason, message), ": "); words != "" {
		return statement + ": " + words
	}
	return statement
}

func (s site) notReady(nodes []*ops.Node) *Cause {
	if len(nodes) == 0 {
		return nil
	}
	since := slices.MinFunc(seq.Map(nodes, func(n *ops.Node) time.Time { return n.Readiness().Since }), time.Time.Compare)
	cause := s.aboutNodes(NotReady, nodes, "has not been Ready for "+txt.Brief(s.Now.Sub(since)), "are not Ready")
	cause.Brief = txt.Plural(len(nodes), "node") + " not Ready"
	if s.pool.Name != "" {
		cause.Evidence = append(cause.Evidence, s.fromKube("of the pool's nodes, %d of %d are Ready", ops.UsageOf(s.members).Ready, s.pool.Count))
	}
	if pods := seq.Sum(nodes, func(n *ops.Node) int { return seq.Count(n.Pods, (*ops.Pod).Moves) }); pods > 0 {
		cause.Effects = []string{txt.Plural(pods, "pod") + " there cannot be Ready, or finish terminating"}
	}
	// https://learn.microsoft.com/azure/aks/node-auto-repair
	advice := "AKS tries by itself to restart and reimage such a node, which can take an hour."
	switch {
	case len(nodes) > 1 && 2*len(nodes) > len(s.members):
		cause.Fix = "When most nodes fail together, new ones are likely to fail too. Look for a change to the network security group, the routes, " +
			"the firewall or DNS that keeps them from the API server, and check Azure's service health."
		return cause
	case nodes[0].Deallocated:
		advice = "AKS does not repair a VM that is switched off. Start it with `az vmss start`, or replace it."
	case s.Now.Sub(since) > time.Hour:
		advice = "AKS's automatic repair takes up to an hour, so it is unlikely to help now."
	}
	s.replace(cause, nodes, advice)
	return cause
}

// problemsOf are the faults of a Ready node: the kubelet's pressures, the network's, and the node problem detector's.
func problemsOf(n *ops.Node) []ops.Condition {
	return seq.Filter(n.OtherFaults(), func(f ops.Condition) bool { return !scheduledName.MatchString(f.Type) })
}

// https://kubernetes.io/docs/concepts/scheduling-eviction/node-pressure-eviction/
var pressureAdvice = map[string]string{
	"MemoryPressure":     "Find the pods that use more memory than they request, with `kubectl top pods -A`, and raise their requests, or the pressure will return.",
	"DiskPressure":       "Find what fills the disk, usually images, logs or emptyDir volumes. If it fills again, the nodes need a larger OS disk.",
	"PIDPressure":        "Find the pod that leaks processes or threads, or the pressure will return.",
	"NetworkUnavailable": "Check the network plugin's pod on the node and, with kubenet, the route table.",
}

func (s site) pressure(nodes []*ops.Node) *Cause {
	if len(nodes) == 0 {
		return nil
	}
	types := seq.Distinct(seq.Map(slices.Concat(seq.Map(nodes, problemsOf)...), func(f ops.Condition) string { return f.Type }))
	cause := s.aboutNodes(Pressure, nodes, "reports "+txt.Enumerate(types, 3), "report "+txt.Enumerate(types, 3))
	if cause.Brief = txt.Plural(len(nodes), "node") + " with problems"; len(types) == 1 {
		cause.Brief = txt.Plural(len(nodes), "node") + " with " + types[0]
	}
	if slices.ContainsFunc(types, func(t string) bool { return strings.HasSuffix(t, "Pressure") }) {
		cause.Effects = []string{"the kubelet may evict pods, whatever their disruption budgets say"}
	}
	advice := txt.Sentences(seq.Map(types, func(t string) string { return pressureAdvice[t] })...)
	s.replace(cause, nodes, cmp.Or(advice, "Such a condition seldom clears by itself."))
	return cause
}

// replace completes a cause with the way to be rid of the nodes that leaves their pool as large as it should be.
func (s site) replace(cause *Cause, nodes []*ops.Node, advice string) {
	var fix string
	switch scaler := s.pool.Range(); {
	case nodes[0].NodePool != "":
		fix = "Delete the node with `kubectl delete node`, and auto-provisioning makes another if pods need one."
	case s.pool.Name == "" || s.pool.Mode == "ManagedSystem":
		fix = "akspool cannot replace a node that is outside the pools, or that AKS manages. If AKS does not, ask Azure support."
	case s.pool.Claimed || s.pool.State.Busy() || s.Cluster.State.Busy():
		fix = "A node can be replaced once the change that is under way has ended."
	case !scaler.On && len(s.pool.Sizes()) == 1 || s.pool.Autoscaler.On && s.pool.Count+len(nodes) <= scaler.Max:
		fix = fmt.Sprintf("Replacing adds a new node first, and leaves the pool at %s.", txt.Plural(s.pool.Count, "node"))
		cause.Offers = []ops.Offer{s.nodeOffer(ops.RemoveNodes, "Replace", ops.NodeNames(nodes))}
		cause.Offers[0].Change.Replace = true
		if !nodes[0].Ready && !scaler.On { // it frees the quota and the addresses that a replacement may lack
			remove := s.nodeOffer(ops.RemoveNodes, "Remove", ops.NodeNames(nodes))
			remove.Label += fmt.Sprintf(" without a replacement, and scale back to %d yourself", s.pool.Count)
			cause.Offers = append(cause.Offers, remove)
		}
	default:
		fix = s.afterRemoving(len(nodes))
		cause.Offers = []ops.Offer{s.nodeOffer(ops.RemoveNodes, "Remove", ops.NodeNames(nodes))}
	}
	cause.Fix = txt.Sentences(advice, fix)
}

// afterRemoving says what becomes of the pool's count if machines are removed without a replacement.
func (s poolInquiry) afterRemoving(machines int) string {
	if s.pool.Range().On {
		return "After a removal, the autoscaler adds a node only if pods need one."
	}
	return fmt.Sprintf("Removing lowers the pool's count to %d and adds no node, so scale it back to %d afterwards.", max(0, s.pool.Count-machines), s.pool.Count)
}

func (s poolInquiry) nodeOffer(kind ops.ChangeKind, verb string, nodes []string) ops.Offer {
	offer := s.offer(kind, "%s %s", verb, txt.Enumerate(nodes, 2))
	offer.Change.Nodes = nodes
	return offer
}
