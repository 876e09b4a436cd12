package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/txt"
)

type rotationRow struct {
	Cluster      string        `json:"cluster"`
	Group        string        `json:"resourceGroup"`
	Subscription string        `json:"subscription"`
	Pool         string        `json:"pool"`
	ID           string        `json:"id"`
	Goal         ops.Goal      `json:"goal"`
	Direction    ops.Direction `json:"direction"`
	Via          string        `json:"via"`
	Pools        []string      `json:"pools"`
	Started      time.Time     `json:"started"`
	CanRollBack  bool          `json:"canRollBack"`
	Resume       string        `json:"resume"`
	// Running is null if it is unknown, and Runner is empty unless it is true.
	Running *bool  `json:"running"`
	Runner  string `json:"runner"`
}

func newRotationRow(id ops.ClusterID, r ops.Rotation) rotationRow {
	row := rotationRow{
		Cluster: id.Name, Group: id.Group, Subscription: id.Subscription, Pool: r.Pool, ID: r.ID, Goal: r.Goal,
		Direction: r.Direction, Via: r.Via, Started: r.Started, CanRollBack: r.CanRollBack(),
		Resume: ops.Change{Kind: ops.Resume, Cluster: id, Pool: r.Pool}.Command(),
	}
	for _, p := range []*ops.Pool{r.OriginalPool, r.TemporaryPool, r.FinalPool} {
		if p != nil {
			row.Pools = append(row.Pools, p.Name)
		}
	}
	return row
}

var rotationColumns = []column[rotationRow]{
	{"CLUSTER", func(r rotationRow) string { return r.Group + "/" + r.Cluster }},
	{"POOL", func(r rotationRow) string { return r.Pool }},
	{"GOAL", func(r rotationRow) string { return string(r.Goal) }},
	{"DIRECTION", func(r rotationRow) string { return string(r.Direction) }},
	{"POOLS", func(r rotationRow) string { return strings.Join(r.Pools, ",") }},
	{"AGE", func(r rotationRow) string { return txt.Brief(time.Since(r.Started)) }},
	{"ROLLBACK", func(r rotationRow) string {
		if r.CanRollBack {
			return "possible"
		}
		return "no"
	}},
	{"RUNNER", func(r rotationRow) string {
		if r.Running == nil {
			return "unknown"
		}
		return cmp.Or(r.Runner, "none")
	}},
}

func (a *app) rotation() *cobra.Command {
	command := &cobra.Command{
		Use: "rotation", Short: "List, resume or roll back unfinished rotations",
		Long: `List, resume or roll back unfinished rotations.

A rotation's state is in Azure and in the cluster, so these commands work from any machine.
POOL is the pool's original name.`,
		Example: `  akspool rotation list
  akspool rotation resume shop-prod-weu apps`,
		RunE: needSubcommand,
	}
	command.AddCommand(&cobra.Command{
		Use: "list [CLUSTER]", Short: "List unfinished rotations",
		Example: `  akspool rotation list
  akspool rotation list shop-prod-weu -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.eachCluster(ctx, e, optional(args, 0), func(clusters []*ops.Cluster) { a.listRotations(ctx, e, clusters) })
		}),
	})
	return command
}

func (a *app) listRotations(ctx context.Context, e *engine.Engine, clusters []*ops.Cluster) {
	var rows []rotationRow
	var runners []chan ops.Reading[ops.Runner]
	for _, c := range clusters {
		for _, r := range c.Rotations() {
			runner := make(chan ops.Reading[ops.Runner], 1)
			go func() { runner <- e.Runner(ctx, *c, r) }()
			rows, runners = append(rows, newRotationRow(c.ID, r)), append(runners, runner)
		}
		for _, p := range c.Pools {
			if _, err := p.Intent(); err != nil {
				a.warn(c.ID.Short() + ": " + err.Error())
			}
		}
	}
	for i := range rows {
		row := &rows[i]
		if runner := <-runners[i]; runner.Known() {
			row.Running, row.Runner = new(runner.Value.Live()), runner.Value.Holder
		} else {
			a.warn(row.Group + "/" + row.Cluster + ": whether anybody is working on pool " + row.Pool + " is unknown: " + fullStop(runner.Err.Error()))
		}
	}
	list(a, rows, "No unfinished rotations.", rotationColumns)
}
