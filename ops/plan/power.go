package plan

import (
	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rotate"
)

var stop = &Operation{
	Kind: ops.Stop, Title: "Stop",
	Command:    Command{Short: "Stop a user pool's machines", Examples: []string{"shop-prod-weu workers --no-drain"}},
	Key:        Key{Key: "Z", Help: "Stop the pool's machines. The plan offers to drain them first."},
	Parameters: []ops.Parameter{ops.NoDrainFlag, ops.NoWaitFlag},
	Needs:      podsAndSizes, Effects: check.Effects{StopsNodes: true, AlsoRetries: true},
	requires: []precondition{notManagedByAKS, notAvailabilitySet, notInRotation, poolIdle, clusterIdle, isUserPool},
	needless: func(p targetPool) string { return reason(p.Stopped, "pool %s is stopped already", p.Name) },
	build:    (*draft).stop,
	reverse:  switchPower(ops.Start, "Start it again"),
}

// start is allowed during a rotation, which may be waiting for it.
var start = &Operation{
	Kind: ops.Start, Title: "Start",
	Command:    Command{Short: "Start a stopped pool", Examples: []string{"shop-prod-weu workers"}},
	Key:        Key{Key: "S", Help: "Start a stopped pool."},
	Parameters: noWait,
	Needs:      podsAndSizes,
	requires:   []precondition{notManagedByAKS, notAvailabilitySet, poolIdle, clusterIdle},
	needless:   func(p targetPool) string { return reason(!p.Stopped, "pool %s is running", p.Name) },
	build:      (*draft).start,
	reverse:    switchPower(ops.Stop, "Stop it again"),
}

// https://learn.microsoft.com/azure/aks/use-system-pools
func isUserPool(p targetPool) *errs.Error {
	if p.System() {
		return refused("Stop the whole cluster with `az aks stop`.", "pool %s is a System pool, which cannot be stopped", p.Name)
	}
	return nil
}

func (d *draft) stop() {
	edit := props.Set(props.Power, "Stopped")
	d.setResultingPool(d.From.With(edit))
	d.States[1] = ops.WithPool(d.Cluster.Pools, d.To.Grown(-d.To.Count))
	d.Moves = []rotate.Move{{From: d.From}}
	d.step(ops.Step{Kind: ops.UpdatePool, Edits: props.Edits{edit}, Disrupts: true, NeedsEmptyPool: !d.Change.Drain.None, Estimate: ops.EstimateStop}, "Stop %s", d.From.Name)
	if d.Change.Drain.None {
		d.Note("The nodes are not drained: their pods are killed, regardless of disruption budgets.")
	}
}

func (d *draft) start() {
	edit := props.Set(props.Power, "Running")
	d.setResultingPool(d.From.With(edit))
	d.step(ops.Step{Kind: ops.UpdatePool, Edits: props.Edits{edit}, Estimate: ops.EstimateStart}, "Start %s", d.From.Name)
	d.awaitNodes()
	d.Note("Azure restores the nodes that the pool had. It does not report their number, so the plan does not count them.")
}

func switchPower(kind ops.ChangeKind, label string) func(*reversal) {
	return func(r *reversal) {
		if !r.changed(props.Power) {
			r.nothingToDo("the run neither stopped nor started the pool")
		} else if r.exists() {
			r.offer(kind, label)
		}
	}
}
