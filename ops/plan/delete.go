package plan

import (
	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rotate"
	"akspool/ops/seq"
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
	reverse: (*reversal).makeAgain,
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

// makeAgain sends the recorded body whole, so the pool also gets the properties that akspool has no field for.
func (r *reversal) makeAgain() {
	was := ops.NewPool(r.cluster.ID, r.Change.Pool, r.Before)
	differences := seq.Filter(props.Diffs(was.Clone(), r.now.Clone()), func(d props.Diff) bool { return d.Field != props.Count.Path || !was.Autoscaler.On })
	switch exists := r.now.Name != ""; {
	case exists && r.now.State == ops.Deleting:
		r.notNow("Wait for it to end, and then undo.", "Azure is still deleting pool %s", was.Name)
	case exists && (r.State != ops.RunDone || r.Before == "" || len(differences) == 0):
		r.nothingToDo("pool %s exists", was.Name)
	case exists:
		r.noWayBack("Change that pool, or delete it and undo this run again.", "another pool has the name %s now (%s)", was.Name, differences[0])
	case r.Before == "":
		r.offer(ops.Add, "Add a pool").Pool = ""
		r.noWayBack("Add the pool with the settings that you know.", "the version of akspool that deleted %s did not record its settings", was.Name)
	default:
		change := r.offer(ops.Add, "Make "+was.Name+" again")
		if change.Body = was.Clone(); was.Autoscaler.On {
			change.Edits = props.Edits{props.Set(props.Count, withinRange(was.Count, was.Autoscaler))}
		}
		r.note("%s is made again from its recorded settings, with new nodes. The data on its old nodes is not restored, and no pod is moved back.", was.Name)
		if was.Stopped {
			r.note("It was stopped, and Azure does not report the count of a stopped pool. --node-count sets one.")
		}
	}
}
