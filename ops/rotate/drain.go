package rotate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// drain empties the outgoing nodes. Its whole state is in the annotations of those nodes.
type drain struct {
	*Memory
	seen     Observed
	subject  string // the pool or the nodes, for titles
	incoming string // the pool that is to take the pods, if there is one
	leaving  bool   // the nodes will be deleted
	batch    int
	opts     ops.DrainOptions
	accept   ops.Consents
	// makeRoom may answer pods that do not fit with more nodes.
	makeRoom func(shortage) *Decision

	progress
}

// progress groups the outgoing nodes by how far their drain has got.
type progress struct {
	toCordon           []*node // not yet cordoned, or tainted
	active             []*node // begun, with pods still to go
	balancerPending    []*node // drained, and perhaps on the wrong side of the load balancer
	waiting            int     // nodes that have not begun
	drained            int     // nodes
	drainedOfWorkloads int     // those of them that had workloads
	returns            bool    // a pod has come back to one of them
	remaining          int     // pods
}

// withProgress returns the drain with its progress filled in, which every decision needs.
func (d drain) withProgress() drain {
	d.Memory = d.seen.Memory
	for _, n := range d.outgoing {
		if !n.cordoned || d.needAvoidTaint > 0 && !n.avoided && !d.seen.FixedLabels {
			d.toCordon = append(d.toCordon, n)
		}
		d.remaining += len(n.toEvict)
		switch {
		case !n.begun:
			d.waiting++
			continue
		case !d.empty(n):
			d.active = append(d.active, n)
			continue
		case d.leaving && !d.seen.FixedLabels && n.leftBalancer == (len(n.returned) > 0):
			d.balancerPending = append(d.balancerPending, n)
		}
		d.drained, d.returns = d.drained+1, d.returns || len(n.returned) > 0
		if n.hadWorkloads {
			d.drainedOfWorkloads++
		}
	}
	return d
}

// next is nil once every node is drained and every workload has recovered. between is asked after each batch.
func (d drain) next(between ...func() *Decision) *Decision {
	if decision := first(d.cordon, d.updateBalancer); decision != nil {
		return decision
	}
	if d.continuous() {
		evict := func() *Decision {
			decision, _ := d.evict()
			return decision
		}
		return first(d.stopIfStalled, d.beginAll, evict, d.gate)
	}
	eviction, stuck := d.evict()
	if eviction != nil && !stuck {
		return eviction
	}
	if decision := first(append([]func() *Decision{d.gate}, between...)...); decision != nil {
		return decision
	}
	// The pods that are left wait for an operator or a budget, which may in turn wait for pods on other nodes.
	if stuck && d.opts.Surge > 0 {
		d.makeRoom = nil // the machines that cannot be deleted yet still use their quota
	}
	if begin := d.beginBatch(); begin != nil && (!stuck || begin.Verb != Wait) {
		return begin
	}
	return cmp.Or(d.evictSiblings(), eviction)
}

func (d drain) automatic() bool { return d.opts.Batch.Auto && d.opts.Surge == 0 && !d.seen.predicted }

// continuous reports whether --batch auto may drain all nodes at once. Until a pod has been Ready on the new pool it
// takes one node at a time, so that a pool on which nothing can run does not receive part of every workload.
func (d drain) continuous() bool {
	if !d.automatic() {
		return false
	}
	return d.incoming == "" || d.drainedOfWorkloads+len(d.active) > 1 || slices.ContainsFunc(d.pools[d.incoming], func(n *node) bool { return n.runsReadyPod })
}

func (d drain) empty(n *node) bool {
	return len(n.toEvict) == 0 || knownToBeOff(n.Node, d.accept) &&
		!slices.ContainsFunc(n.toEvict, func(p *pod) bool { return !p.Terminating })
}

// withoutAnnotation removes akspool's annotation and taint, and its label if it was akspool that set it.
func withoutAnnotation(n *ops.Node, cordoned bool) ops.NodeChange {
	return ops.NodeChange{Node: n, Cordoned: cordoned, Excluded: n.Excluded() && (n.DrainAnnotation == nil || !n.DrainAnnotation.Excluded)}
}

// cordonChange cordons a node and gives it this drain's annotation. It leaves everything else as it is.
func (d drain) cordonChange(n *node) ops.NodeChange {
	mark := ops.DrainAnnotation{Version: ops.DrainAnnotationVersion, Owner: d.scope.owner}
	if n.DrainAnnotation != nil && n.DrainAnnotation.Owner == mark.Owner {
		mark = *n.DrainAnnotation
	} else if n.DrainAnnotation != nil {
		mark.Excluded = n.DrainAnnotation.Excluded
	}
	mark.Cordoned = mark.Cordoned || !n.Cordoned
	return ops.NodeChange{Node: n.Node, Cordoned: true, Excluded: n.Excluded(), Avoided: n.Avoided() || d.needAvoidTaint > 0, DrainAnnotation: &mark}
}

// cordon cordons all the nodes before any is drained, because a pod could otherwise move twice.
func (d drain) cordon() *Decision {
	if len(d.toCordon) == 0 {
		return nil
	}
	decision := &Decision{Verb: ChangeNodes, Step: cordonStep(d.scope.pool, d.subject), Changes: seq.Map(d.toCordon, d.cordonChange)}
	if reopened := names(seq.Filter(d.toCordon, d.uncordonedByOthers)); reopened != nil {
		decision.Warning = fmt.Sprintf("someone has uncordoned %s, so akspool cordons it again", txt.Enumerate(reopened, 3))
	}
	return cmp.Or(d.stopIfUncordoned(), decision)
}

// uncordonedByOthers reports whether someone has undone the cordon. A view may not show akspool's own write yet.
func (d drain) uncordonedByOthers(n *node) bool {
	before, marked := d.annotated[idOf(n.Node)]
	return !n.cordoned && marked && n.ResourceVersion != before
}

// stopIfUncordoned stops a drain of named nodes after `akspool uncordon`, which unlike kubectl removes the annotation.
func (d drain) stopIfUncordoned() *Decision {
	at := slices.IndexFunc(d.toCordon, func(n *node) bool { return d.uncordonedByOthers(n) && n.DrainAnnotation == nil })
	if at < 0 || d.scope.owner != manualOwner {
		return nil
	}
	return blocked("Find out why before you continue, because akspool will then cordon the node again.", "someone has uncordoned %s meanwhile", d.toCordon[at].Name)
}

func cordonStep(pool, subject string) ops.Step {
	return line(ops.CordonNodes, "cordon", pool, "Cordon %s", subject)
}

func drainStep(pool, subject string, opts ops.DrainOptions, batch int) ops.Step {
	pace := txt.Plural(batch, "node") + " at a time"
	if opts.Batch.Auto && opts.Surge == 0 {
		pace = "as fast as budgets and room allow"
	}
	step := line(ops.EvictPods, "drain", pool, "Drain %s, %s, waiting for workloads to recover", subject, pace)
	step.Disrupts = true
	return step
}

// untimedStage is the stage of waits that end by themselves and so need no timeout.
const untimedStage = "brief"

// decide assigns a decision to the plan's drain step. The timeout starts again whenever a pod has left.
func (d drain) decide(stage string, decision Decision) *Decision {
	decision.Step = drainStep(d.scope.pool, d.subject, d.opts, d.batch)
	decision.Finished, decision.Total = d.drained, len(d.outgoing)
	decision.Stage = fmt.Sprintf("%s:%s:%d:%d", stage, d.scope.pool, d.waiting, d.remaining)
	if stage != untimedStage {
		decision.Timeout = timeout(d.opts)
	}
	return &decision
}

// beginBatch picks the next nodes, if their pods may be evicted and fit elsewhere.
func (d drain) beginBatch() *Decision {
	batch, occupied := d.nextBatch()
	if len(batch) == 0 {
		return nil
	}
	if obstacle := d.obstacle(batch...); obstacle != nil {
		if batch = d.otherZone(); batch == nil {
			return obstacle
		}
	}
	decision := d.begin(batch...)
	decision.Step.Estimate = ops.EstimateBatch * ops.Duration(ceilDiv(occupied, d.batch))
	return decision
}

// beginAll begins every node, so that each workload's own budget sets the pace. Room is checked at each eviction.
func (d drain) beginAll() *Decision {
	if d.waiting == 0 {
		return nil
	}
	nodes := d.notBegun()
	return cmp.Or(needsConsent(podsToEvict(nodes), d.accept), d.begin(nodes...))
}

// begin records in the nodes' annotations how available their workloads are, and which pods could come back.
func (d drain) begin(nodes ...*node) *Decision {
	changes := make([]ops.NodeChange, len(nodes))
	leaving := map[*workload]int{}
	for i, n := range nodes {
		changes[i] = d.cordonChange(n)
		mark := changes[i].DrainAnnotation
		mark.Version, mark.Began, mark.Again, mark.Found = ops.DrainAnnotationVersion, d.seen.Now.UTC().Truncate(time.Second), n.begun, nil
		mark.Workloads = slices.Clone(mark.Workloads)
		for _, p := range n.pods {
			noted := slices.ContainsFunc(mark.Workloads, func(was ops.Availability) bool { return was.WorkloadID == p.Owner })
			if p.Replaced() && !noted {
				mark.Workloads = append(mark.Workloads, d.baseline(p.workload))
			}
			if ignoresCordon(d.kube, p.Pod) {
				mark.Found = append(mark.Found, p.UID)
			}
		}
		// Under --batch auto, all of a pool would leave the load balancer long before its pods have.
		if d.leaving && !n.Excluded() && !n.begun && (!d.continuous() || d.empty(n)) && canLeaveBalancer(n, leaving) {
			changes[i].Excluded, mark.Excluded = true, true
		}
	}
	return d.decide("drain", Decision{Verb: ChangeNodes, Changes: changes, Reason: "the drain of " + txt.Enumerate(names(nodes), 3) + " to begin"})
}

func podsToEvict(nodes []*node) (pods []*pod) {
	for _, n := range nodes {
		pods = append(pods, n.toEvict...)
	}
	return pods
}

func (d drain) obstacle(batch ...*node) *Decision {
	pods := podsToEvict(batch)
	return first(func() *Decision { return needsConsent(pods, d.accept) }, func() *Decision { return d.needsRoom(d.shortage(pods)) })
}

// otherZone finds a node that can be drained now, or nil. A small --surge covers few zones, and a disk cannot leave its
// zone.
func (d drain) otherZone() []*node {
	tried := map[string]bool{}
	for _, n := range d.outgoing {
		if d.opts.Surge > 0 && !n.begun && !tried[n.Zone] {
			if tried[n.Zone] = true; d.obstacle(n) == nil {
				return []*node{n}
			}
		}
	}
	return nil
}

func (d drain) notBegun() []*node {
	return slices.DeleteFunc(slices.Clone(d.outgoing), func(n *node) bool { return n.begun })
}

// nextBatch is every empty node, and then the least busy ones.
func (d drain) nextBatch() (batch []*node, occupied int) {
	if d.waiting == 0 {
		return nil, 0
	}
	size := d.batch
	switch {
	case d.seen.predicted && d.opts.Surge == 0:
		size = d.waiting // all batches are alike, so a preview takes them in one go
	case d.opts.Batch.Auto && d.opts.Surge == 0:
		size = 1
	}
	var least []*node
	for _, n := range d.notBegun() {
		if d.empty(n) {
			batch = append(batch, n)
			continue
		}
		at := len(least)
		for at > 0 && len(n.pods) < len(least[at-1].pods) {
			at--
		}
		if at < size {
			least = slices.Insert(least[:min(len(least), size-1)], at, n)
		}
	}
	return append(batch, least...), len(least)
}
