package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

type nodeRow struct {
	Cluster  string `json:"cluster"`
	Pool     string `json:"pool"`
	Name     string `json:"name"`
	Zone     string `json:"zone"`
	Ready    bool   `json:"ready"`
	Cordoned bool   `json:"cordoned"`
	// Deallocated means that the VM is switched off, which is why the node is not Ready.
	Deallocated     bool           `json:"deallocated"`
	MissingGPU      bool           `json:"missingGPU"`
	AutoProvisioned bool           `json:"autoProvisioned"`
	Upgrade         *upgradeRow    `json:"upgrade,omitempty"`
	Version         string         `json:"version"`
	Created         time.Time      `json:"created"`
	Pods            int            `json:"pods"`
	Requested       resourcesRow   `json:"requested"`
	Allocatable     resourcesRow   `json:"allocatable"`
	Conditions      []conditionRow `json:"conditions"`
	// Events are read only for a node that has a problem, or that --node names.
	Events []eventRow `json:"events,omitzero"`
	Unread []string   `json:"unread,omitempty"`
	nodeDetails

	status      string
	cpu, memory float64
}

// upgradeRow is set on a node that a running upgrade is working on.
type upgradeRow struct {
	Pod    string `json:"pod,omitempty"`
	Budget string `json:"budget,omitempty"`
}

type resourcesRow struct {
	MilliCPU int64 `json:"milliCPU"`
	Memory   int64 `json:"memoryBytes"`
}

func newNodeRow(cluster ops.ClusterID, n *ops.Node) nodeRow {
	row := nodeRow{
		Cluster: cluster.Name, Pool: n.Group(), Name: n.Name, Zone: n.Zone, Ready: n.Ready, Cordoned: n.Cordoned,
		Deallocated: n.Deallocated, AutoProvisioned: n.NodePool != "",
		Version: n.Version, Created: n.Created, Pods: len(n.Pods), status: strings.ReplaceAll(n.Status(), " ", ""),
		Requested:   resourcesRow{n.Requested.MilliCPU, n.Requested.Memory},
		Allocatable: resourcesRow{n.Allocatable.MilliCPU, n.Allocatable.Memory},
	}
	row.Conditions, row.status = array(seq.Map(n.Conditions, newConditionRow)), strings.Join(append([]string{row.status}, n.Troubles()...), ",")
	row.cpu, row.memory = n.Requested.ShareOf(n.Allocatable)
	return row
}

// nodeRows also warns of each running upgrade's current node.
func (a *app) nodeRows(cluster ops.Cluster, kube *ops.Kube, nodes []*ops.Node) []nodeRow {
	rows := seq.Map(nodes, func(n *ops.Node) nodeRow { return newNodeRow(cluster.ID, n) })
	for _, m := range fit.MissingGPUs(kube, nodes) {
		row := &rows[slices.Index(nodes, m.Node)]
		row.MissingGPU, row.status = true, row.status+",NoGPU"
	}
	for _, pool := range seq.Filter(cluster.Pools, kube.Upgrading) {
		listed := seq.Filter(kube.UpgradeAt(pool.Name), func(u ops.NodeUpgrade) bool { return slices.Contains(nodes, u.Node) })
		for _, u := range listed {
			upgrade := &upgradeRow{}
			if u.Pod != nil {
				upgrade.Pod = u.Pod.String()
			}
			if u.Budget != nil {
				upgrade.Budget = u.Budget.String()
			}
			rows[slices.Index(nodes, u.Node)].Upgrade = upgrade
		}
		if len(listed) > 0 {
			a.warn(fmt.Sprintf("the upgrade of %s is at %s", pool.Name, listed[0]))
		}
	}
	return rows
}

// nodesNamed are the nodes of a pool, of a NodePool or of the hosted system pool. If a pool and a NodePool share a name, it means the pool.
func nodesNamed(cluster ops.Cluster, kube *ops.Kube, name string) ([]*ops.Node, error) {
	_, err := cluster.FindPool(name)
	nodes := seq.Filter(kube.Nodes, func(n *ops.Node) bool {
		return n.Pool != "" && strings.EqualFold(n.Pool, name) || err != nil && n.NodePool != "" && strings.EqualFold(n.NodePool, name)
	})
	if err == nil || len(nodes) > 0 {
		return nodes, nil
	}
	outside := seq.Filter(seq.Distinct(seq.Map(kube.OutsidePools(cluster), (*ops.Node).Group)), func(group string) bool { return group != "" })
	if len(outside) == 0 {
		return nil, err
	}
	names := append(seq.Map(cluster.Pools, func(p ops.Pool) string { return p.Name }), outside...)
	return nil, errs.Errorf(errs.Invalid, "cluster %s has no pool %q, and no node of a NodePool of that name", cluster.ID.Name, name).WithFix("%s", txt.Suggest(name, names))
}

var nodeColumns = []column[nodeRow]{
	{"NAME", func(n nodeRow) string { return n.Name }},
	{"POOL", func(n nodeRow) string { return n.Pool }},
	{"ZONE", func(n nodeRow) string { return n.Zone }},
	{"STATE", func(n nodeRow) string { return n.status }},
	{"PODS", func(n nodeRow) string { return strconv.Itoa(n.Pods) }},
	{"CPU-REQUESTED", func(n nodeRow) string { return txt.Percent(n.cpu) }},
	{"MEMORY-REQUESTED", func(n nodeRow) string { return txt.Percent(n.memory) }},
	{"VERSION", func(n nodeRow) string { return n.Version }},
	{"AGE", func(n nodeRow) string { return txt.Brief(time.Since(n.Created)) }},
}

func (a *app) nodes() *cobra.Command {
	var only string
	command := &cobra.Command{
		Use: "nodes CLUSTER [POOL]", Short: "List the nodes of a cluster or of one pool",
		Long: `List the nodes of a cluster or of one pool.

POOL may also be a NodePool of node auto-provisioning, or the system pool that AKS Automatic hosts.
The state Deallocated means that the VM is switched off, and NoGPU that a Ready node does not offer its GPU.
CPU and memory are what the pods request, as a share of the node's allocatable resources.
A node that is not Ready or has another problem follows the table, with its conditions and its recent events.`,
		Example: `  akspool nodes shop-prod-weu
  akspool nodes shop-prod-weu apps -o json
  akspool nodes shop-prod-weu --node aks-apps-27942499-vmss000002`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(completeNodeGroups),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			cluster, err := e.FindToLook(ctx, args[0])
			if err != nil {
				return err
			}
			kube, err := e.Kube(ctx, cluster)
			if err != nil && len(args) > 1 && !cluster.AutoProvisioning && !cluster.HostedSystem {
				_, misspelled := cluster.FindPool(args[1])
				err = cmp.Or(misspelled, err)
			}
			if err != nil {
				return err
			}
			nodes := kube.Nodes
			if len(args) > 1 {
				if nodes, err = nodesNamed(cluster, kube, args[1]); err != nil {
					return err
				}
			}
			if only != "" {
				return a.showNode(ctx, e, cluster, kube, nodes, only)
			}
			rows := a.nodeRows(cluster, kube, nodes)
			var sick []*nodeRow
			for i, n := range nodes {
				if !n.Deallocated && (!n.Ready || len(n.Faults()) > 0) {
					sick = append(sick, &rows[i])
				}
			}
			a.addEvents(ctx, e, cluster, sick)
			if list(a, rows, "No nodes.", nodeColumns); !a.json() {
				a.sickNodes(sick)
			}
			return nil
		}),
	}
	command.Flags().StringVar(&only, "node", "", "show only the node `NAME`, with its conditions, machine, events, pods, taints and labels")
	return command
}

func completeNodeGroups(ctx context.Context, e *engine.Engine, c ops.Cluster, earlier []string) []string {
	names := completePools(ctx, e, c, earlier)
	if len(earlier) == 0 && (c.AutoProvisioning || c.HostedSystem) {
		if kube, err := e.Kube(ctx, c); err == nil {
			names = seq.Distinct(append(names, seq.Map(kube.OutsidePools(c), (*ops.Node).Group)...))
		}
	}
	return names
}

// findPool resolves CLUSTER [POOL]. Without POOL, the pool has no name.
func findPool(ctx context.Context, e *engine.Engine, args []string) (ops.Cluster, ops.Pool, error) {
	cluster, err := e.FindToLook(ctx, args[0])
	if err != nil || len(args) == 1 {
		return cluster, ops.Pool{}, err
	}
	pool, err := cluster.FindPool(args[1])
	return cluster, pool, err
}
