package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// reimage makes the last step one for which Azure drains and reimages so many nodes. spare extra nodes exist already.
func (d *draft) reimage(which ops.Reimage, nodes, spare int) {
	d.Plan.Reimage = which
	pool := *d.To
	surge, batch := min(pool.UpgradeSurge(), nodes), pool.UpgradeBatch()
	d.States = slices.Insert(d.States, len(d.States)-1, ops.WithPool(d.Cluster.Pools, pool.Grown(max(0, surge-spare))))

	step := &d.Plan.Steps[d.lastWrite()]
	step.Disrupts, step.Estimate = true, max(ops.EstimateUpdate, ops.EstimateReimage*ops.Duration((nodes+batch-1)/batch))
	affected := "every node"
	if which == ops.ReimageRest {
		affected = "the " + txt.Plural(nodes, "remaining node")
	}
	switch {
	case nodes == 0:
		d.Note("%s has no node to reimage.", pool.Name)
	case pool.Spot: // https://learn.microsoft.com/azure/aks/spot-node-pool#upgrade-a-spot-node-pool
		d.Note("Azure reimages %s. A spot pool gets no extra node meanwhile, and Azure may evict its nodes without a drain.", affected)
	case surge == 0:
		d.Note("Azure drains and reimages %s, %d at a time. No extra node is added, so their pods need room on the others.", affected, batch)
	default:
		d.Note("Azure drains and reimages %s, with %s meanwhile.", affected, txt.Plural(surge, "extra node"))
	}
}

func (d *draft) lastWrite() int {
	at := len(d.Plan.Steps) - 1
	for d.Plan.Steps[at].Kind == ops.AwaitNodes {
		at--
	}
	return at
}

// reimageAll is reimage for a write that changes every node.
func (d *draft) reimageAll() { d.reimage(ops.ReimageAll, d.To.Count, 0) }

// resumeFailedUpgrade gives a write the checks of an upgrade if the pool failed in one, because any write makes Azure go on
// with it.
// https://learn.microsoft.com/troubleshoot/azure/azure-kubernetes/availability-performance/cluster-node-virtual-machine-failed-state
func (d *draft) resumeFailedUpgrade() {
	if d.From == nil || !d.From.State.Broken() || d.Plan.Upgrades() || d.Effects.StopsNodes || d.To != nil && d.To.Count == 0 && d.Intent == nil {
		return
	}
	pool := *d.From
	write := slices.IndexFunc(d.Plan.Steps, func(s ops.Step) bool { return s.Kind == ops.UpdatePool && s.Pool == pool.Name })
	if write < 0 {
		return
	}
	var kube *ops.Kube
	misses := d.Facts.Track(func() { kube = d.Kube() })
	if misses.Loading() {
		d.Plan.Pending = append(d.Plan.Pending, check.Upgrade)
		return
	}
	var nodes, behind []*ops.Node
	if kube != nil {
		nodes, behind = ops.Running(kube.NodesOf(pool.Name)), d.notUpgraded(kube)
	}
	if len(behind) == 0 && !failedInUpgrade(pool) {
		if len(misses) > 0 {
			d.Report(ops.Finding{Check: check.Upgrade, Severity: ops.Unknown, Fix: misses[0].Err.Fix,
				Message: fmt.Sprintf("whether this write makes Azure go on with an unfinished upgrade is not known, because %s", misses[0])})
		}
		return
	}
	left := cmp.Or(len(behind), pool.Count)
	if d.Intent != nil || len(d.Change.Nodes) > 0 {
		d.warnOfResumedUpgrade(&d.Plan.Steps[write], left)
		return
	}
	d.Note("The last upgrade of %s did not finish, and this write makes Azure go on with it.", pool.Name)
	if d.To.Count >= pool.Count { // in a scale-in, Azure may pick any node
		d.Nodes = behind
	}
	which := ops.ReimageRest
	if len(behind) == 0 {
		which = ops.ReimageAll
	}
	d.reimage(which, left, max(0, len(nodes)-pool.Count))
}

// notUpgraded ignores the image under the security patch channel, which changes the image of running nodes.
func (d *draft) notUpgraded(kube *ops.Kube) []*ops.Node {
	if strings.EqualFold(d.Cluster.NodeOSChannel, "SecurityPatch") && !failedInUpgrade(*d.From) {
		return kube.OnOtherVersion(*d.From)
	}
	return seq.Filter(ops.Running(kube.NodesOf(d.From.Name)), func(n *ops.Node) bool { return !d.From.IsCurrent(n) })
}

// warnOfResumedUpgrade is for a change whose checks are about its own drain. Those of a rotation or a deletion cover every pod
// of the pool, and those of a change to some nodes do not.
func (d *draft) warnOfResumedUpgrade(step *ops.Step, nodes int) {
	step.Disrupts = true
	f := check.OverridableBlocker("Finish the upgrade with `akspool reconcile`, or undo it with `akspool rollback-upgrade`, first.",
		"the last upgrade of %s did not finish, so the step %q makes Azure drain and reimage %s, beyond what the impact shows", step.Pool, step.Title, txt.Plural(nodes, "node"))
	if d.Intent != nil {
		f.Severity, f.Overridable = ops.Warning, false
	}
	d.Refuse(check.Upgrade, f, d.OfferOther(ops.Reconcile, "Finish the upgrade"))
}

// failedInUpgrade is what can be told without the nodes.
func failedInUpgrade(p ops.Pool) bool {
	err := p.LastError()
	return ops.OlderThan(p.Version, p.Spec.Text(props.Version)) || err != nil && strings.Contains(strings.ToLower(err.Code), "upgrade")
}

// withoutSnapshot adds the edit that frees a pool from its snapshot, whose image would not suit the other edits.
func (d *draft) withoutSnapshot(edits props.Edits) props.Edits {
	if !d.From.Spec.Has(props.SourceSnapshot) {
		return edits
	}
	d.Note("The nodes no longer get the image of snapshot %s.", path.Base(d.From.Spec.Text(props.SourceSnapshot)))
	return append(edits, props.Unset(props.SourceSnapshot))
}
