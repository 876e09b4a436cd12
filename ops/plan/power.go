package plan

import (
	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rotate"
)

var stop = &Operation{
	Kind: ops.Stop, Title: "Stop",
	Command:    Command{Short: "Stop a user pool's machines", Examples: []string{"shop-prod-weu workers --no-drain"}},
	Key:        Key{Key: "Z", Help: "Stop the pool's machines. The plan offers to drain them first."},
	Parameters: []ops.Parameter{ops.NoDrainFlag},
	Needs:      podsAndSizes, Effects: Effects{StopsNodes: true, AlsoRetries: true},
	requires: []precondition{notManagedByAKS, notAvailabilitySet, notInRotation, poolIdle, clusterIdle, isUserPool},
	needless: func(p subjectPool) string { return reason(p.Stopped, "pool %s is stopped already", p.Name) },
	build:    (*draft).stop,
	reverse:  func(d *draft) *ops.Offer { return new(d.offerOther(ops.Start, "Start it again")) },
}

// start is allowed during a rotation, which may be waiting for it.
var start = &Operation{
	Kind: ops.Start, Title: "Start",
	Command:  Command{Short: "Start a stopped pool", Examples: []string{"shop-prod-weu workers"}},
	Key:      Key{Key: "S", Help: "Start a stopped pool."},
	Needs:    podsAndSizes,
	requires: []precondition{notManagedByAKS, notAvailabilitySet, poolIdle, clusterIdle},
	needless: func(p subjectPool) string { return reason(!p.Stopped, "pool %s is running", p.Name) },
	build:    (*draft).start,
	reverse:  func(d *draft) *ops.Offer { return new(d.offerOther(ops.Stop, "Stop it again")) },
}

// https://learn.microsoft.com/azure/aks/use-system-pools
func isUserPool(p subjectPool) *errs.Error {
	if p.System() {
		return refused("Stop the whole cluster with `az aks stop`.", "pool %s is a System pool, which cannot be stopped", p.Name)
	}
	return nil
}

func (d *draft) stop() {
	edit := props.Set(props.Power, "Stopped")
	d.setResultingPool(d.from.With(edit))
	d.states[1] = withPool(d.cluster.Pools, d.to.Grown(-d.to.Count))
	d.moves = []rotate.Move{{From: d.from}}
	d.step(ops.Step{Kind: ops.UpdatePool, Edits: props.Edits{edit}, Disrupts: true, NeedsEmptyPool: !d.change.Drain.None, Estimate: ops.EstimateStop}, "Stop %s", d.from.Name)
	if d.change.Drain.None {
		d.note("The nodes are not drained: their pods are killed, whatever their disruption budgets say.")
	}
}

func (d *draft) start() {
	edit := props.Set(props.Power, "Running")
	d.setResultingPool(d.from.With(edit))
	d.step(ops.Step{Kind: ops.UpdatePool, Edits: props.Edits{edit}, Estimate: ops.EstimateStart}, "Start %s", d.from.Name)
	d.awaitNodes()
	d.note("Azure restores the nodes that the pool had. It does not say how many those are, so they are not counted here.")
}
