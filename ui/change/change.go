// Package change holds the screens that lead to a write: the forms, the VM size picker and the plan.
package change

import (
	"akspool/ops"
	"akspool/ui/screen"
	"akspool/ui/theme"
)

// layouts are the kinds of change that have a form.
var layouts = map[ops.ChangeKind]struct {
	verb string
	rows func(*form) []*row
}{
	ops.Scale:         {"Scale", scaleRows},
	ops.SetAutoscaler: {"Autoscale", autoscaleRows},
	ops.Add:           {"Add", addRows},
	ops.Update:        {"Edit", updateRows},
	ops.Rotate:        {"Rotate", rotateRows},
	ops.Delete:        {"Delete", deleteRows},
	ops.Upgrade:       {"Upgrade", upgradeRows},
	ops.DrainNodes:    {"Drain nodes of", drainNodeRows},
	ops.RemoveNodes:   {"Remove nodes of", removeNodeRows},
}

// Open shows the form of the seed's kind, filled in from the pool and the seed, or the plan if that kind has no form.
func Open(ctx *screen.Context, seed ops.Change) {
	layout, has := layouts[seed.Kind]
	if !has || seed.Kind == ops.DrainNodes && len(seed.Nodes) == 1 { // one node has no batch to choose
		Review(ctx, seed)
		return
	}
	cluster := ctx.Cluster(seed.Cluster)
	if cluster == nil {
		ctx.Toast(theme.Bad, "Cluster "+seed.Cluster.Name+" is no longer listed.")
		return
	}
	pool, err := cluster.FindPool(seed.Pool)
	if err != nil && seed.Kind != ops.Add {
		ctx.Toast(theme.Bad, screen.Sentence(err.Error()))
		return
	}
	f := &form{ctx: ctx, verb: layout.verb, seed: seed, cluster: *cluster, pool: pool}
	ctx.Push(f)
	f.start(layout.rows(f))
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
