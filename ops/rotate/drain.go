package rotate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/fit"
)

// drain empties a set of nodes, batch by batch. Its state is the marks on those nodes.
type drain struct {
	seen    Observed
	owner   string
	pool    string
	subject string // the pool or the nodes, for titles
	nodes   []*ops.Node
	leaving bool // the nodes will be deleted
	batch   int
	opts    ops.DrainOptions
	accept  ops.Consents
	// makeRoom may answer pods that do not fit with more nodes.
	makeRoom func(pods []*ops.Pod, closed []string, unplaced int) *Decision
}

func (d drain) marked(n *ops.Node) bool { return n.Mark != nil && n.Mark.Owner == d.owner }
func (d drain) begun(n *ops.Node) bool  { return d.marked(n) && !n.Mark.Began.IsZero() }

// occupants are the pods that a drain still has to see off a node.
func occupants(n *ops.Node, accept ops.Consents) []*ops.Pod {
	return slices.DeleteFunc(slices.Clone(n.Pods), func(p *ops.Pod) bool {
		return !p.Moves() || p.Terminating && !n.Ready && accept.CoversAll(ops.CheckDeadNode) || returned(p, n, accept)
	})
}

func (d drain) empty(n *ops.Node) bool { return len(occupants(n, d.accept)) == 0 }

func names(nodes []*ops.Node) []string {
	out := make([]string, len(nodes))
	for i, n := range nodes {
		out[i] = n.Name
	}
	return out
}

func excluded(n *ops.Node) bool {
	_, has := n.Labels[ops.ExcludeLabel]
	return has
}

// unmarked removes akspool's annotation, and its label if it was akspool that set it.
func unmarked(n *ops.Node, cordoned bool) ops.NodeChange {
	return ops.NodeChange{Node: n, Cordoned: cordoned, Excluded: excluded(n) && (n.Mark == nil || !n.Mark.Excluded)}
}

// mark is this drain's annotation for a node that is about to be cordoned, or already is.
func (d drain) mark(n *ops.Node) *ops.Mark {
	mark := ops.Mark{Version: ops.MarkVersion, Owner: d.owner}
	if d.marked(n) {
		mark = *n.Mark
	} else if n.Mark != nil {
		mark.Excluded = n.Mark.Excluded
	}
	mark.Cordoned = mark.Cordoned || !n.Cordoned
	return &mark
}

// cordon closes all the nodes before any is drained, or a pod could move twice.
func (d drain) cordon() *Decision {
	var changes []ops.NodeChange
	for _, n := range d.nodes {
		if !n.Cordoned {
			changes = append(changes, ops.NodeChange{Node: n, Cordoned: true, Excluded: excluded(n), Mark: d.mark(n)})
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return &Decision{Verb: ChangeNodes, Step: cordonStep(d.pool, d.subject), Changes: changes}
}

func cordonStep(pool, subject string) ops.Step {
	return line(ops.CordonNodes, "cordon", pool, "Cordon %s", subject)
}

func drainStep(pool, subject string, batch int) ops.Step {
	step := line(ops.EvictPods, "drain", pool, "Drain %s, %s at a time, waiting for workloads to recover", subject, ops.Plural(batch, "node"))
	step.Disrupts = true
	return step
}

// decide files a decision under the drain's line of the plan. The stage is the set of nodes still to do, so that
// the timeout is each batch's.
func (d drain) decide(stage string, decision Decision) *Decision {
	decision.Step = drainStep(d.pool, d.subject, d.batch)
	decision.Total = len(d.nodes)
	for _, n := range d.nodes {
		if d.begun(n) && d.empty(n) {
			decision.Finished++
		}
	}
	decision.Stage = fmt.Sprintf("%s:%s:%d", stage, d.pool, decision.Total-decision.Finished)
	decision.Patience = timeout(d.opts)
	return &decision
}

// beginBatch picks the next nodes, and notes on them how available their workloads are.
//
// Nodes leave the load balancer here and not when they are cordoned: a Service with externalTrafficPolicy Local
// would have no backend left while all its pods were still on the outgoing pool.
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
	available := availability(d.seen.Kube)
	changes := make([]ops.NodeChange, len(batch))
	for i, n := range batch {
		mark := d.mark(n)
		mark.Began, mark.Workloads = d.seen.Now.UTC().Truncate(time.Second), baseline(n, available)
		mark.Excluded = mark.Excluded || d.leaving && !excluded(n)
		changes[i] = ops.NodeChange{Node: n, Cordoned: true, Excluded: d.leaving || excluded(n), Mark: mark}
	}
	decision := d.decide("drain", Decision{Verb: ChangeNodes, Changes: changes, Reason: "the drain of " + ops.Enumerate(names(batch), 3) + " to begin"})
	decision.Step.Estimate = ops.EstimateBatch * ops.Duration(ceilDiv(occupied, d.batch))
	return decision
}

func (d drain) obstacle(batch ...*ops.Node) *Decision {
	var pods []*ops.Pod
	for _, n := range batch {
		pods = append(pods, occupants(n, d.accept)...)
	}
	return cmp.Or(d.needsConsent(pods), d.needsRoom(pods))
}

// otherZone is a node that can go now, or nil. A small surge has nodes in few zones, and disks stay in theirs.
func (d drain) otherZone() []*ops.Node {
	tried := map[string]bool{}
	for _, n := range d.nodes {
		if d.opts.Surge > 0 && !d.begun(n) && !tried[n.Zone] {
			if tried[n.Zone] = true; d.obstacle(n) == nil {
				return []*ops.Node{n}
			}
		}
	}
	return nil
}

// nextBatch is every empty node, and then the least busy ones.
func (d drain) nextBatch() (batch []*ops.Node, occupied int) {
	waiting := slices.DeleteFunc(slices.Clone(d.nodes), d.begun)
	slices.SortStableFunc(waiting, func(a, b *ops.Node) int { return len(a.Pods) - len(b.Pods) })
	// Without --surge all batches are alike, so a preview takes them in one go.
	all := d.seen.predicted && d.opts.Surge == 0
	for _, n := range waiting {
		if d.empty(n) {
			batch = append(batch, n)
		} else if occupied < d.batch || all {
			batch = append(batch, n)
			occupied++
		}
	}
	return batch, occupied
}

// needsConsent catches pods that have appeared since the plan.
func (d drain) needsConsent(pods []*ops.Pod) *Decision {
	for _, p := range pods {
		if obstacle := unconsentedLoss(p, d.accept); obstacle != nil {
			return obstacle
		}
	}
	return nil
}

func unconsentedLoss(p *ops.Pod, accept ops.Consents) *Decision {
	switch {
	case p.Terminating:
	case p.Bare() && !accept.CoversAll(ops.CheckBarePod):
		return blocked(orAccept("Move it yourself", ops.CheckBarePod), "pod %s on %s has no controller, so evicting it would lose it", p, p.Node)
	case len(p.LocalData) > 0 && !accept.CoversAll(ops.CheckLocalData):
		return blocked(orAccept("Save the data", ops.CheckLocalData), "evicting pod %s would lose its %s", p, strings.Join(p.LocalData, ", "))
	}
	return nil
}

func orAccept(remedy string, check ops.Check) string {
	return fmt.Sprintf("%s, or go on with --accept %s.", remedy, check)
}

// needsRoom holds pods back until each has somewhere to go, beside those that are already looking for a node.
func (d drain) needsRoom(pods []*ops.Pod) *Decision {
	if d.accept.CoversAll(ops.CheckPodFit) || d.seen.predicted {
		return nil
	}
	// Only a StatefulSet waits for the old pod to end before it makes the new one.
	pods = slices.DeleteFunc(slices.Clone(pods), func(p *ops.Pod) bool {
		return p.Bare() || p.Terminating && p.Owner.Kind != "StatefulSet"
	})
	if len(pods) == 0 {
		return nil
	}
	closed := names(d.nodes)
	// A pod that fits nowhere today takes no room from these.
	rivals := slices.Clone(d.seen.Kube.Unbound)
	if len(rivals) > 0 {
		for _, v := range fit.Place(d.seen.Kube, d.seen.Kube.Unbound, closed, nil).Unplaced {
			rivals = slices.DeleteFunc(rivals, func(p *ops.Pod) bool { return p == v.Pod })
		}
	}
	pods = append(pods, rivals...)
	unplaced := fit.Place(d.seen.Kube, pods, closed, nil).Unplaced
	if len(unplaced) == 0 {
		return nil
	}
	if d.makeRoom != nil {
		if grow := d.makeRoom(pods, closed, len(unplaced)); grow != nil {
			return grow
		}
	}
	return d.decide("room", Decision{
		Verb: Wait, Reason: fmt.Sprintf("room for pod %s: %s", unplaced[0].Pod, unplaced[0].Reason),
		Remedy: orAccept("Add nodes that suit it", ops.CheckPodFit),
	})
}
