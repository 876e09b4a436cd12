package plan

import (
	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/rotate"
)

var deletion = &Operation{
	Kind: ops.Delete, Title: "Delete",
	Command: Command{
		Short:    "Drain a pool, then delete it",
		Examples: []string{"shop-prod-weu workers", "shop-prod-weu workers --batch 25% --hold-before-delete", "shop-prod-weu workers --no-drain --yes"},
	},
	Key:        Key{Key: "D", Form: "Delete", Help: "Drain the pool, then delete it."},
	Parameters: []ops.Parameter{ops.BatchFlag, ops.TimeoutFlag, ops.NoDrainFlag, ops.IgnoreBudgetsFlag, ops.HoldFlag, ops.NoWaitFlag},
	Needs:      podsAndSizes, Checks: []ops.Check{check.Leftover},
	requires: []precondition{notManagedByAKS, notInRotation, poolIdle, clusterIdle, notLastSystemPool}, build: (*draft).delete,
}

// https://learn.microsoft.com/azure/aks/use-system-pools
func notLastSystemPool(p targetPool) *errs.Error {
	if p.cluster.LastSystemPool(p.Pool) {
		return refused("Add another System pool first, or rotate this one.", "pool %s is the last System pool, and a cluster needs one", p.Name)
	}
	return nil
}

func (d *draft) delete() {
	d.To = nil
	if opts := d.Change.Drain; opts.IgnoreBudgets && !opts.None {
		d.Change.Accept = d.Change.Accept.With(ops.CheckBypassBudget.ForAll())
	}
	d.Plan.Diffs = append(d.Plan.Diffs, nameDiff(d.From.Name, ""))
	d.planIntent(d.begin(rotate.Request{Goal: ops.DeleteGoal, Pool: *d.From}))
}
