package cli

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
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
	{"ATTENTION", func(c clusterRow) string { return strings.Join(c.Attention, ", ") }},
}

func countWord(n *int) string {
	if n == nil {
		return "unknown"
	}
	return strconv.Itoa(*n)
}

func (a *app) clusters() *cobra.Command {
	return &cobra.Command{
		Use: "clusters", Short: "List the clusters, and what needs attention",
		Example: `  akspool clusters
  akspool clusters -o json`,
		Args: asInUse, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, _ []string) error {
			return a.eachCluster(ctx, e, "", func(clusters []*ops.Cluster) {
				rows, now := make([]clusterRow, len(clusters)), time.Now()
				for i, c := range clusters {
					rows[i] = clusterRow{
						ClusterID: c.ID, ID: c.ID.String(), SubscriptionName: c.SubscriptionName, Location: c.Location,
						Version: c.Version, State: c.State, Power: powerState(c.Stopped), stopped: c.Stopped,
						Attention: array(c.Attention(now)),
					}
					if !c.Partial || len(c.Pools) > 0 {
						rows[i].Pools, rows[i].Nodes = new(len(c.Pools)), new(c.Nodes())
					}
				}
				list(a, rows, "No clusters.", clusterColumns)
			})
		}),
	}
}
