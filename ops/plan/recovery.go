package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/txt"
)

// countExistingMachines counts a broken pool by its machines, since those that it lacks take no quota yet.
func (d *draft) countExistingMachines() {
	if d.countsMachines = d.from.State.Broken(); !d.countsMachines {
		return
	}
	if machines := d.machines(); machines.Known() && len(machines.Value) < d.from.Count {
		d.states[0] = withPool(d.cluster.Pools, grown(*d.from, len(machines.Value)-d.from.Count))
	}
}

func (d *draft) reconcile() {
	pool := *d.from
	d.countExistingMachines()
	d.setResultingPool(pool)
	d.step(ops.Step{Kind: ops.UpdatePool, Estimate: ops.EstimateGrow}, "Retry the change that left %s %s, towards %s", pool.Name, pool.State, txt.Plural(pool.Count, "node"))
	if pool.Count > 0 && !pool.Stopped {
		d.awaitNodes()
	}
	if err := pool.LastError(); err != nil {
		d.note("It fails again unless the cause is gone: %s.", err.Summary())
	}
}

// reached counts the machines that work: those with a node or, without Kubernetes, all that Azure lists.
func (s *subject) reached() int {
	machines := s.machines()
	if s.kube() == nil {
		return len(machines.Value)
	}
	nodes := s.kube().NodesOf(s.from.Name)
	if machines.Known() {
		nodes = slices.DeleteFunc(nodes, func(n *ops.Node) bool {
			return !slices.ContainsFunc(machines.Value, func(m ops.Machine) bool { return m.Is(n) })
		})
	}
	return len(nodes)
}

func (d *draft) settle() {
	pool := *d.from
	var reached int
	switch misses := d.facts.Track(func() { reached = d.reached() }); {
	case misses.Loading():
		d.plan.Pending = append(d.plan.Pending, checkState)
		return
	case d.machines().Err != nil && d.kube() == nil:
		d.refuse(checkState, blocker("Scale it to a count of your choice.", "the count that %s reached is unknown, as %s", pool.Name, misses[0]))
		return
	case len(pool.Sizes()) > 1:
		d.refuse(checkState, blocker("Scale the size that failed.", "pool %s has several sizes, so it has no one count to settle at", pool.Name))
		return
	}
	count := min(reached, pool.Count)
	if pool.System() {
		count = max(count, 1)
	}
	d.countExistingMachines()
	edits := props.Edits{resized(pool, "", count)}
	after, scaler := pool.With(edits...), pool.Autoscaler
	if !scaler.On {
		d.step(ops.Step{Kind: ops.UpdatePool, Edits: edits, Estimate: ops.EstimateShrink}, "Settle %s at %s", pool.Name, txt.Plural(count, "node"))
	} else {
		scaler.Min = min(scaler.Min, count)
		after = after.With(scaler.Edits()...)
		// Whether the write that switches the autoscaler off can also set the count is not documented.
		d.step(ops.Step{Kind: ops.UpdatePool, Edits: append(edits, ops.Autoscaler{}.Edits()...), Twice: true, Estimate: ops.EstimateShrink},
			"Settle %s at %s, with the autoscaler off", pool.Name, txt.Plural(count, "node"))
		d.step(ops.Step{Kind: ops.UpdatePool, Edits: scaler.Edits(), Estimate: ops.EstimateUpdate}, "Set the autoscaler of %s to %s", pool.Name, scaler)
		d.plan.WayBack = d.restoreAutoscaler()
	}
	d.setResultingPool(after)
	if spare := len(d.machines().Value) - count; spare > 0 {
		d.plan.Steps[0].Disrupts = true
		d.note("Azure picks the %s to remove, and may pick one that works. To choose yourself, use `akspool remove-node`.", txt.Plural(spare, "machine"))
	}
}

func (d *draft) abort() {
	pool := d.from
	d.step(ops.Step{Kind: ops.AbortOperation, Estimate: ops.EstimateUpdate}, "Abort the operation that is running on %s: %s", pool.Name, pool.State)
	d.note("Nothing is rolled back: %s is left Canceled, to be reconciled or settled.", pool.Name)
	d.note("Azure aborts the pool's latest operation, whoever started it.")
	d.plan.WayBack = new(d.offerOther(ops.Reconcile, "Take the operation up again"))
}

func (d *draft) stop() {
	edit := props.Set(props.Power, "Stopped")
	d.setResultingPool(d.from.With(edit))
	d.states[1] = withPool(d.cluster.Pools, grown(*d.to, -d.to.Count))
	d.moves = []rotate.Move{{From: d.from}}
	d.step(ops.Step{Kind: ops.UpdatePool, Edits: props.Edits{edit}, Disrupts: true, Estimate: ops.EstimateStop}, "Stop %s", d.from.Name)
	if d.change.Drain.None {
		d.note("The nodes are not drained: their pods are killed, whatever their disruption budgets say.")
	}
	d.plan.WayBack = new(d.offerOther(ops.Start, "Start it again"))
}

func (d *draft) start() {
	edit := props.Set(props.Power, "Running")
	d.setResultingPool(d.from.With(edit))
	d.step(ops.Step{Kind: ops.UpdatePool, Edits: props.Edits{edit}, Estimate: ops.EstimateStart}, "Start %s", d.from.Name)
	d.awaitNodes()
	d.note("Azure restores the nodes that the pool had. It does not say how many those are, so they are not counted here.")
	d.plan.WayBack = new(d.offerOther(ops.Stop, "Stop it again"))
}

func (d *draft) upgrade() {
	pool := *d.from
	surge := surgeOf(pool)
	step := ops.Step{Disrupts: true, NoReturn: true, Estimate: ops.EstimateReimage * ops.Duration(max(1, ceilDiv(pool.Count, max(surge, 1))))}
	version, latest := d.change.Edits.Spec().Text(props.Version), facts.Upgrades.At(d.facts, pool.Name).Value.LatestImage
	switch {
	case version != "" && !pool.State.Broken() && (version == pool.Version || version == pool.Spec.Text(props.Version)):
		d.note("Nothing to do: %s already runs %s.", pool.Name, pool.Version)
		return
	case version != "":
		step.Kind, step.Edits = ops.UpdatePool, props.Edits{props.Set(props.Version, version)}
		d.step(step, "Upgrade %s from %s to %s, node by node", pool.Name, pool.Version, version)
	case latest != "" && latest == pool.NodeImage() && !pool.State.Broken():
		d.note("Nothing to do: %s already has the latest node image, %s.", pool.Name, latest)
		return
	default:
		step.Kind = ops.UpgradeImage
		d.plan.Diffs = append(d.plan.Diffs, props.Diff{Field: props.Image.Path, Label: props.Image.Label, From: pool.NodeImage(), To: cmp.Or(latest, "the latest")})
		d.step(step, "Upgrade the node image of %s, node by node", pool.Name)
	}
	d.states = append(d.states, withPool(d.cluster.Pools, grown(pool, surge)))
	d.setResultingPool(pool.With(step.Edits...))
	d.note("Azure drains and reimages every node, with %s meanwhile.", txt.Plural(surge, "extra node"))
}

// surgeOf is the number of nodes that an upgrade adds for its duration. A percentage is rounded up.
// https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
func surgeOf(pool ops.Pool) int {
	if pool.Spot {
		return 0
	}
	number, percent := strings.CutSuffix(cmp.Or(pool.Spec.Text(props.MaxSurge), "1"), "%")
	n, _ := strconv.Atoi(number) // Azure has validated it
	if percent {
		n = ceilDiv(pool.Count*n, 100)
	}
	return min(n, pool.Count)
}
