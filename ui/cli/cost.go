package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

type costRow struct {
	Cluster      string `json:"cluster"`
	Group        string `json:"resourceGroup"`
	Subscription string `json:"subscription"`
	Location     string `json:"location"`
	Pool         string `json:"pool"`
	Size         string `json:"vmSize"`
	Count        int    `json:"count"`
	costCells

	cluster, sizes, priority, nodes string // as the table has them
}

func newCostRow(r poolRow) costRow {
	row := costRow{
		Cluster: r.Cluster, Group: r.Group, Subscription: r.Subscription, Location: r.Location, Pool: r.Name, Size: r.Size, Count: r.Count,
		costCells: *r.Cost, cluster: r.pool.Cluster.Short(), sizes: r.sizes(), priority: r.Priority, nodes: strconv.Itoa(r.Count),
	}
	if r.pool.Stopped || r.cluster.Stopped {
		row.nodes = "stopped"
	}
	return row
}

func sumColumn(title string, pick func(cost.Tally) cost.Sum) column[costRow] {
	return column[costRow]{title, func(r costRow) string { return pick(r.tally).Write(cost.Format, "") }}
}

var costColumns = []column[costRow]{
	{"CLUSTER", func(r costRow) string { return r.cluster }},
	{"POOL", func(r costRow) string { return r.Pool }},
	{"SIZE", func(r costRow) string { return r.sizes }},
	{"PRIORITY", func(r costRow) string { return r.priority }},
	{"COUNT", func(r costRow) string { return r.nodes }},
	sumColumn("VMS", func(t cost.Tally) cost.Sum { return t.VMs }),
	sumColumn("DISKS", func(t cost.Tally) cost.Sum { return t.Disks }),
	sumColumn("TOTAL", cost.Tally.Total),
	sumColumn("MIN", func(t cost.Tally) cost.Sum { return t.Min }),
	sumColumn("MAX", func(t cost.Tally) cost.Sum { return t.Max }),
}

func (a *app) cost() *cobra.Command {
	var typed string
	command := &cobra.Command{
		Use: "cost [CLUSTER]", Short: "Show what the pools cost in a month, at list prices",
		Long: `Show what the pools cost in a month, at list prices, the dearest first.

TOTAL is a pool's VMs and managed OS disks at its present count. MIN and MAX are the VMs at the
autoscaler's bounds. A month is 730 hours. A price that is unknown is null in JSON, with a warning,
and a sum that lacks a price, a subscription or auto-provisioned nodes starts with ≥.`,
		Example: `  akspool cost
  akspool cost shop-prod-weu -o json
  akspool cost --filter 'size:Dv3 prod'`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			var failed error
			err := a.eachCluster(ctx, e, optional(args, 0), func(clusters []*ops.Cluster, whole bool) {
				var rows []poolRow
				if rows, failed = selectPools(clusters, ops.ParsePoolFilter(typed)); failed == nil {
					a.addCost(ctx, e, rows)
					if failed = ctx.Err(); failed == nil {
						a.printCost(seq.Map(rows, newCostRow), clustersOf(rows), len(args) == 1, whole)
					}
				}
			})
			return cmp.Or(failed, err)
		}),
	}
	command.Flags().StringVar(&typed, "filter", "", filterUsage)
	return command
}

func (a *app) printCost(rows []costRow, clusters []*ops.Cluster, oneCluster, whole bool) {
	slices.SortStableFunc(rows, func(a, b costRow) int { return b.tally.Total().Compare(a.tally.Total()) })
	if a.json() || len(rows) == 0 {
		list(a, rows, "No pools.", nil)
		return
	}
	var total cost.Tally
	for _, r := range rows {
		total = total.Plus(r.tally)
	}
	var missing []string
	if total.Unpriced > 0 {
		missing = append(missing, "a price for "+txt.Plural(total.Unpriced, "pool"))
	}
	if outside := seq.Count(clusters, cost.HasUnlisted); outside > 0 {
		total, missing = total.Plus(cost.Unlisted), append(missing, "the nodes outside the pools of "+txt.Plural(outside, "cluster"))
	}
	if !whole {
		total, missing = total.Plus(cost.Unlisted), append(missing, "the subscriptions that could not be listed")
	}
	note := cost.Caveat(total.PriceTerms)
	if len(missing) > 0 {
		note = "The total is missing " + txt.Enumerate(missing, len(missing)) + ". " + note
	}
	last, columns := costRow{cluster: "TOTAL", costCells: costCells{tally: total}}, costColumns
	if oneCluster {
		last.Pool, columns = last.cluster, columns[1:]
	}
	table(a.out, "", columns, append(rows, last))
	a.out.line("")
	a.out.wrapped("", "", note)
}
