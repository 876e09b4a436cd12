package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/seq"
)

type clusterRow struct {
	ops.ClusterID
	ID               string    `json:"id"`
	SubscriptionName string    `json:"subscriptionName"`
	Location         string    `json:"location"`
	Version          string    `json:"kubernetesVersion"`
	State            ops.State `json:"provisioningState"`
	Power            string    `json:"powerState"`
	Pools            *int      `json:"pools"`
	Nodes            *int      `json:"nodes"`
	Attention        []string  `json:"attention"`
	Busy             []string  `json:"busy,omitempty"` // such as "apps Upgrading"
	healthCells
	Cost *costCells `json:"cost,omitempty"`

	stopped bool
}

var clusterColumns = []column[clusterRow]{
	{"NAME", func(c clusterRow) string { return c.Name }},
	{"GROUP", func(c clusterRow) string { return c.Group }},
	{"SUBSCRIPTION", func(c clusterRow) string { return cmp.Or(c.SubscriptionName, c.Subscription) }},
	{"REGION", func(c clusterRow) string { return c.Location }},
	{"VERSION", func(c clusterRow) string { return c.Version }},
	{"POOLS", func(c clusterRow) string { return countWord(c.Pools) }},
	{"NODES", func(c clusterRow) string { return countWord(c.Nodes) }},
	{"STATE", func(c clusterRow) string { return stateWord(c.State, c.stopped) }},
	{"ATTENTION", func(c clusterRow) string { return strings.Join(slices.Concat(c.Attention, c.Busy), ", ") }},
}

func countWord(n *int) string {
	if n == nil {
		return "unknown"
	}
	return strconv.Itoa(*n)
}

func newClusterRow(c *ops.Cluster) clusterRow {
	row := clusterRow{
		ClusterID: c.ID, ID: c.ID.String(), SubscriptionName: c.SubscriptionName, Location: c.Location,
		Version: c.Version, State: c.State, Power: powerState(c.Stopped), stopped: c.Stopped,
		Attention: array(c.Attention(time.Now())),
	}
	if !c.Partial || len(c.Pools) > 0 {
		row.Pools, row.Nodes = new(len(c.Pools)), new(c.Nodes())
	}
	for i := range c.Pools {
		if p := &c.Pools[i]; p.State.Busy() {
			row.Busy = append(row.Busy, p.Name+" "+string(p.State))
		}
	}
	return row
}

func (a *app) clusters() *cobra.Command {
	var health, priced bool
	command := &cobra.Command{
		Use: "clusters", Short: "List the clusters, and what needs attention",
		Long: `List the clusters, and what needs attention.

Without --health it asks only Azure, which knows nothing of Pending pods or of nodes that are not Ready.`,
		Example: `  akspool clusters
  akspool clusters --health -o json`,
		Args: asInUse, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			return a.eachCluster(ctx, e, "", func(clusters []*ops.Cluster, _ bool) {
				rows, columns := seq.Map(clusters, newClusterRow), slices.Clone(clusterColumns)
				if priced {
					for i, cells := range a.costOfClusters(ctx, e, clusters) {
						rows[i].Cost = cells
					}
					costOf := func(c clusterRow) *costCells { return c.Cost }
					columns = slices.Insert(columns, len(columns)-2, monthlyColumn(costOf))
					defer explainMonthly(a, rows, costOf)
				}
				if health {
					a.listHealth(ctx, e, clusters, rows, columns)
					return
				}
				list(a, rows, "No clusters.", columns)
				if len(clusters) > 0 {
					a.footnote("This is what Azure reports. For Ready nodes and Pending pods, add --health.")
				}
			})
		}),
	}
	command.Flags().BoolVar(&health, "health", false, healthUsage)
	command.Flags().BoolVar(&priced, "cost", false, costUsage)
	return command
}

func (a *app) listHealth(ctx context.Context, e *engine.Engine, clusters []*ops.Cluster, rows []clusterRow, columns []column[clusterRow]) {
	next := 0
	a.eachCondition(ctx, e, clusters, func(_ *ops.Cluster, signs ops.Reading[*ops.Signs], faults []ops.Fault) {
		row := &rows[next]
		if row.Health = new(ops.ClusterHealth(faults)); signs.Known() {
			row.count(signs.Value.Tally)
		}
		next++
	})
	// The reason takes the place of Azure's state and of what needs attention.
	columns = slices.Concat(columns[:len(columns)-2],
		[]column[clusterRow]{{"READY", func(c clusterRow) string { return countWord(c.Ready) }}},
		healthColumns(func(c clusterRow) healthCells { return c.healthCells }))
	list(a, rows, "No clusters.", columns)
}
