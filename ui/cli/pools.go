package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// poolRow has Azure's names for Azure's properties.
type poolRow struct {
	Cluster      string          `json:"cluster"`
	Group        string          `json:"resourceGroup"`
	Subscription string          `json:"subscription"`
	Location     string          `json:"location"`
	Name         string          `json:"name"`
	Size         string          `json:"vmSize"`
	Count        int             `json:"count"`
	Autoscales   bool            `json:"enableAutoScaling"`
	Min          *int            `json:"minCount"`
	Max          *int            `json:"maxCount"`
	Mode         string          `json:"mode"`
	State        ops.State       `json:"provisioningState"`
	Power        string          `json:"powerState"`
	Type         ops.PoolType    `json:"type"`
	OS           string          `json:"osType"`
	Priority     string          `json:"scaleSetPriority"`
	Version      string          `json:"currentOrchestratorVersion"`
	Zones        []string        `json:"availabilityZones"`
	Sizes        []ops.SizeCount `json:"sizes,omitempty"`
	capacityCells
	Tags map[string]string `json:"tags"`
	healthCells
	NodeVersions []string        `json:"nodeVersions,omitempty"` // only while some differ from the pool's
	Rotating     bool            `json:"rotating"`
	Cost         *costCells      `json:"cost,omitempty"`
	Properties   json.RawMessage `json:"properties,omitempty"`

	cluster *ops.Cluster
	pool    *ops.Pool
	kube    *ops.Kube // nil unless it has been read
}

func newPoolRow(c *ops.Cluster, p *ops.Pool) poolRow {
	row := poolRow{
		Cluster: p.Cluster.Name, Group: p.Cluster.Group, Subscription: p.Cluster.Subscription, Name: p.Name,
		Size: p.Size, Count: p.Count, Autoscales: p.Range().On, Mode: p.Mode, State: p.State, Power: powerState(p.Stopped),
		Type: p.Type, OS: p.OS, Priority: "Regular", Version: p.Version, Zones: array(p.Zones()), Rotating: p.Claimed,
		Location: c.Location, cluster: c, pool: p,
	}
	if bounds := p.Range(); bounds.On {
		row.Min, row.Max = &bounds.Min, &bounds.Max
	}
	if p.Spot {
		row.Priority = "Spot"
	}
	if p.Type == ops.VirtualMachines {
		row.Sizes = p.Sizes()
	}
	return row
}

func (r poolRow) sizes() string {
	if len(r.Sizes) < 2 {
		return r.Size
	}
	return strings.Join(seq.Map(r.Sizes, func(part ops.SizeCount) string { return part.Size }), ",")
}

func (r poolRow) state() string {
	if r.Rotating {
		return stateWord(r.State, r.pool.Stopped) + ",rotating"
	}
	return stateWord(r.State, r.pool.Stopped)
}

var poolColumns = []column[poolRow]{
	{"CLUSTER", func(p poolRow) string { return p.pool.Cluster.Short() }},
	{"NAME", func(p poolRow) string { return p.Name }},
	{"MODE", func(p poolRow) string { return p.Mode }},
	{"OS", func(p poolRow) string { return p.OS }},
	{"SIZE", poolRow.sizes},
	{"PRIORITY", func(p poolRow) string { return p.Priority }},
	{"ZONES", func(p poolRow) string { return strings.Join(p.Zones, ",") }},
	{"VERSION", func(p poolRow) string { return p.pool.ShownVersion(p.kube) }},
	{"COUNT", func(p poolRow) string { return strconv.Itoa(p.Count) }},
	{"AUTOSCALER", func(p poolRow) string { return p.pool.Range().String() }},
	{"STATE", poolRow.state},
}

var readyColumn = column[poolRow]{"READY", func(p poolRow) string {
	if p.Ready == nil {
		return "unknown"
	}
	return fmt.Sprintf("%d/%d", *p.Ready, p.Count)
}}

// mayBeUpgrading reports whether the pool's nodes may run another version than Azure gives for it.
func (r poolRow) mayBeUpgrading() bool { return r.State.Broken() || r.State == "Upgrading" }

// addNodes leaves the rows as they are if Kubernetes cannot be read.
func (a *app) addNodes(ctx context.Context, e *engine.Engine, rows []poolRow, countReady bool) {
	cluster, unknown := *rows[0].cluster, "the Ready nodes of "
	if !countReady { // the versions are not worth a long wait
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		unknown = "the versions of the nodes of "
	}
	kube, err := e.Kube(ctx, cluster)
	if err != nil {
		a.warn(unknown + cluster.ID.Short() + " are unknown: " + err.Error())
		return
	}
	for i := range rows {
		r := &rows[i]
		if r.kube = kube; countReady {
			r.Ready = new(kube.UsageOf(r.Name).Ready)
		}
		if len(kube.OnOtherVersion(*r.pool)) > 0 {
			r.NodeVersions = ops.Kubelets(ops.Running(kube.NodesOf(r.Name)))
		}
	}
}

func clustersOf(rows []poolRow) []*ops.Cluster {
	return slices.Compact(seq.Map(rows, func(r poolRow) *ops.Cluster { return r.cluster }))
}

// addHealth looks only at the clusters that have a row.
func (a *app) addHealth(ctx context.Context, e *engine.Engine, rows []poolRow) {
	a.eachCondition(ctx, e, clustersOf(rows), func(c *ops.Cluster, signs ops.Reading[*ops.Signs], faults []ops.Fault) {
		for ; len(rows) > 0 && rows[0].cluster == c; rows = rows[1:] {
			r := &rows[0]
			if r.Health = new(ops.PoolHealth(faults, r.Name)); signs.Known() {
				r.count(signs.Value.Pools[r.Name])
			}
		}
	})
}

// selectPools makes a row of each pool that every filter selects.
func selectPools(clusters []*ops.Cluster, filters ...ops.PoolFilter) (rows []poolRow, err error) {
	for _, filter := range filters {
		if err := filter.Check(clusters); err != nil {
			return nil, err
		}
	}
	matchers := seq.Map(filters, ops.PoolFilter.Matcher)
	for _, c := range clusters {
		for i := range c.Pools {
			if !slices.ContainsFunc(matchers, func(matches func(*ops.Cluster, *ops.Pool) bool) bool { return !matches(c, &c.Pools[i]) }) {
				rows = append(rows, newPoolRow(c, &c.Pools[i]))
			}
		}
	}
	return rows, nil
}

func (a *app) listPools(ctx context.Context, e *engine.Engine, rows []poolRow, oneCluster, ready, health, priced bool) {
	columns := slices.Clone(poolColumns)
	if oneCluster {
		columns = columns[1:]
	}
	if health || ready && !oneCluster {
		a.addHealth(ctx, e, rows)
	}
	if priced {
		a.addCost(ctx, e, rows)
		costOf := func(p poolRow) *costCells { return p.Cost }
		columns = append(columns, monthlyColumn(costOf))
		defer explainMonthly(a, rows, costOf)
	}
	if ready || health {
		columns = append(columns, readyColumn)
	}
	if health {
		columns = append(columns, healthColumns(func(p poolRow) healthCells { return p.healthCells })...)
	}
	if oneCluster && (ready && len(rows) > 0 || slices.ContainsFunc(rows, poolRow.mayBeUpgrading)) {
		a.addNodes(ctx, e, rows, ready)
	}
	a.addDetails(ctx, e, rows)
	for i := range rows {
		if oneCluster {
			rows[i].Properties = json.RawMessage(rows[i].pool.Spec)
		}
	}
	list(a, rows, "No pools.", columns)
}

const filterUsage = "`TEXT` as typed after / in the terminal UI"

func (a *app) pools() *cobra.Command {
	var filter ops.PoolFilter
	var typed string
	var ready, health, priced bool
	command := &cobra.Command{
		Use: "pools [CLUSTER]", Short: "List the pools of one cluster or of all clusters",
		Long: `List the pools of one cluster or of all clusters.

Each filter takes a list of values and matches any of them. A pool must match every filter that is given.`,
		Example: `  akspool pools shop-prod-weu --health
  akspool pools --size Dv3 --mode user
  akspool pools --filter 'state:failed,busy prod' -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			var invalid error
			err := a.eachCluster(ctx, e, optional(args, 0), func(clusters []*ops.Cluster, _ bool) {
				var rows []poolRow
				if rows, invalid = selectPools(clusters, filter, ops.ParsePoolFilter(typed)); invalid == nil {
					a.listPools(ctx, e, rows, len(args) == 1, ready, health, priced)
				}
			})
			return cmp.Or(invalid, err)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&filter.Size, "size", nil, "a VM `SIZE` (D8s_v5), a series (Dsv5) or a family and generation (Dv3)")
	flags.StringSliceVar(&filter.Version, "version", nil, "a Kubernetes `VERSION`, such as 1.33 or 1.33.5")
	flags.StringSliceVar(&filter.Mode, "mode", nil, "a `MODE`: System, User or Gateway")
	flags.StringSliceVar(&filter.OS, "os", nil, "an `OS` type or SKU, such as Windows or AzureLinux")
	flags.StringSliceVar(&filter.State, "state", nil, "an Azure provisioning `STATE`, or stopped, busy or rotating")
	flags.StringVar(&typed, "filter", "", filterUsage)
	flags.BoolVar(&ready, "ready", false, "also read the number of Ready nodes from Kubernetes")
	flags.BoolVar(&health, "health", false, healthUsage)
	flags.BoolVar(&priced, "cost", false, costUsage)
	completeFlag(command, "mode", props.Mode.Choices)
	completeFlag(command, "os", props.OSType.Choices)
	completeFlag(command, "state", ops.FilterStates)
	return command
}
