// Package change holds the screens that lead to a write: the forms, the VM size picker and the plan.
package change

import (
	"akspool/ops"
	"akspool/ops/plan"
	"akspool/ui/screen"
	"akspool/ui/theme"
)

// layouts are the forms that have more than a row for each parameter, as some of their values depend on others.
var layouts = map[ops.ChangeKind]func(*form) []*row{
	ops.Scale: scaleRows, ops.SetAutoscaler: autoscaleRows, ops.Add: addRows, ops.Update: updateRows, ops.Rotate: rotateRows, ops.Upgrade: upgradeRows,
	ops.ScaleProfiles: profileRows, ops.CreateSnapshot: snapshotRows,
}

// Open shows the form of the seed's kind, filled in from the pool and the seed, or the plan if that kind has no form.
func Open(ctx *screen.Context, seed ops.Change) {
	op := plan.OperationOf(seed.Kind)
	if op.Key.Form == "" || op.Effects.KubernetesOnly && len(seed.Nodes) == 1 { // one node has no batch to choose
		Review(ctx, seed)
		return
	}
	openForm(ctx, seed)
}

func openForm(ctx *screen.Context, seed ops.Change) {
	op := plan.OperationOf(seed.Kind)
	cluster := ctx.Cluster(seed.Cluster)
	if cluster == nil {
		ctx.Toast(theme.Bad, "Cluster "+seed.Cluster.Name+" is no longer listed.")
		return
	}
	pool, err := cluster.FindPool(seed.Pool)
	switch {
	case op.Target == plan.Snapshot: // the seed has the snapshot's tags, which its rows start from
		pool.Spec = seed.Edits.Spec()
	case op.Target == plan.UnfinishedRotation: // the original pool may be gone
		pool = ops.Pool{Name: seed.Pool, Spec: "{}"}
	case err != nil && op.Target != plan.NewPool && (op.Target != plan.Nodes || seed.Pool != ""):
		ctx.Toast(theme.Bad, screen.Sentence(ctx.Reword(err.Error())))
		return
	}
	f := &form{ctx: ctx, op: op, seed: seed, cluster: *cluster, pool: pool}
	ctx.Push(f)
	if layout := layouts[op.Kind]; layout != nil {
		f.start(layout(f))
	} else {
		f.start(parameterRows(f, op.Parameters...))
	}
}

// Review shows the plan of a change. A new pool that has no name yet gets its form first.
func Review(ctx *screen.Context, change ops.Change) {
	if change.Kind == ops.Add && change.Pool == "" {
		Open(ctx, change)
		return
	}
	p := &review{ctx: ctx}
	ctx.Push(p)
	p.load(change)
}
