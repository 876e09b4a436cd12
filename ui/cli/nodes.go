package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

type nodeRow struct {
	Cluster     string       `json:"cluster"`
	Pool        string       `json:"pool"`
	Name        string       `json:"name"`
	Zone        string       `json:"zone"`
	Ready       bool         `json:"ready"`
	Cordoned    bool         `json:"cordoned"`
	Version     string       `json:"version"`
	Created     time.Time    `json:"created"`
	Pods        int          `json:"pods"`
	Requested   resourcesRow `json:"requested"`
	Allocatable resourcesRow `json:"allocatable"`

	status      string
	cpu, memory float64
}

type resourcesRow struct {
	MilliCPU int64 `json:"milliCPU"`
	Memory   int64 `json:"memoryBytes"`
}

func newNodeRow(cluster ops.ClusterID, n *ops.Node) nodeRow {
	row := nodeRow{
		Cluster: cluster.Name, Pool: n.Pool, Name: n.Name, Zone: n.Zone, Ready: n.Ready, Cordoned: n.Cordoned,
		Version: n.Version, Created: n.Created, Pods: len(n.Pods), status: strings.ReplaceAll(n.Status(), " ", ""),
		Requested:   resourcesRow{n.Requested.MilliCPU, n.Requested.Memory},
		Allocatable: resourcesRow{n.Allocatable.MilliCPU, n.Allocatable.Memory},
	}
	row.cpu, row.memory = n.Requested.ShareOf(n.Allocatable)
	return row
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

var nodeColumns = []column[nodeRow]{
	{"NAME", func(n nodeRow) string { return n.Name }},
	{"POOL", func(n nodeRow) string { return n.Pool }},
	{"ZONE", func(n nodeRow) string { return n.Zone }},
	{"STATE", func(n nodeRow) string { return n.status }},
	{"PODS", func(n nodeRow) string { return strconv.Itoa(n.Pods) }},
	{"CPU", func(n nodeRow) string { return percent(n.cpu) }},
	{"MEMORY", func(n nodeRow) string { return percent(n.memory) }},
	{"VERSION", func(n nodeRow) string { return n.Version }},
	{"AGE", func(n nodeRow) string { return txt.Brief(time.Since(n.Created)) }},
}

func (a *app) nodes() *cobra.Command {
	return &cobra.Command{
		Use: "nodes CLUSTER [POOL]", Short: "List the nodes of a cluster or of one pool",
		Long: `List the nodes of a cluster or of one pool.

CPU and MEMORY are what the pods request, as a share of the node's allocatable resources.`,
		Example: `  akspool nodes shop-prod-weu
  akspool nodes shop-prod-weu apps -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(completePools),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			cluster, pool, err := findPool(ctx, e, args)
			if err != nil {
				return err
			}
			kube, err := e.Kube(ctx, cluster)
			if err != nil {
				return err
			}
			nodes := seq.Filter(kube.Nodes, func(n *ops.Node) bool { return pool == "" || n.Pool == pool })
			list(a, seq.Map(nodes, func(n *ops.Node) nodeRow { return newNodeRow(cluster.ID, n) }), "No nodes.", nodeColumns)
			return nil
		}),
	}
}

// findPool resolves CLUSTER [POOL].
func findPool(ctx context.Context, e *engine.Engine, args []string) (ops.Cluster, string, error) {
	cluster, err := e.FindToLook(ctx, args[0])
	if err != nil || len(args) == 1 {
		return cluster, "", err
	}
	pool, err := cluster.FindPool(args[1])
	return cluster, pool.Name, err
}
