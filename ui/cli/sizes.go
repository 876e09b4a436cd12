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
	"akspool/ops/cost"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/sizing"
)

type sizeRow struct {
	Name         string    `json:"name"`
	Family       string    `json:"family"`
	VCPUs        int       `json:"vcpus"`
	UsableVCPUs  int       `json:"usableVCPUs"`
	MemoryGiB    float64   `json:"memoryGiB"`
	GPUs         int       `json:"gpus"`
	LocalGiB     int       `json:"localDiskGiB"`
	Architecture string    `json:"architecture"`
	Zones        []string  `json:"zones"`
	QuotaLeft    *int      `json:"quotaLeft"`
	Hourly       ops.Money `json:"hourly"`
	Currency     string    `json:"currency,omitempty"`
	Retires      string    `json:"retires,omitempty"`
	NodesNeeded  *int      `json:"nodesNeeded,omitempty"`
	Difference   string    `json:"difference,omitempty"`
}

func newSizeRow(o ops.SizeOption) sizeRow {
	return sizeRow{
		Name: o.Name, Family: o.Family, VCPUs: o.VCPUs, UsableVCPUs: o.UsableVCPUs, MemoryGiB: o.MemoryGiB, GPUs: o.GPUs, LocalGiB: o.LocalGiB,
		Architecture: o.Architecture(), Zones: array(o.Zones), QuotaLeft: ifKnown(o.NodesLeft()), Retires: lifecycle.OfSize(o.Name).Retires,
		NodesNeeded: ifKnown(o.NodesNeeded), Difference: o.Difference,
	}
}

var sizeColumns = []column[sizeRow]{
	{"SIZE", func(r sizeRow) string { return r.Name }},
	{"VCPUS", func(r sizeRow) string { return strconv.Itoa(r.UsableVCPUs) }},
	{"GIB", func(r sizeRow) string { return fmt.Sprintf("%g", r.MemoryGiB) }},
	{"GPUS", func(r sizeRow) string { return strconv.Itoa(r.GPUs) }},
	{"ARCH", func(r sizeRow) string { return r.Architecture }},
	{"ZONES", func(r sizeRow) string { return strings.Join(r.Zones, ",") }},
	{"NODES LEFT", func(r sizeRow) string { return figure(r.QuotaLeft) }},
	{"REMARK", func(r sizeRow) string { return cmp.Or(r.Difference, lifecycle.OfSize(r.Name).Status(time.Now())) }},
}

var hourlyColumn = column[sizeRow]{"HOURLY", func(r sizeRow) string { return cost.Rate(r.Hourly, "") }}

func (a *app) sizes() *cobra.Command {
	var like string
	var priced bool
	command := &cobra.Command{
		Use: "sizes CLUSTER", Short: "List the VM sizes that a cluster can use, with their quota",
		Long: `List the VM sizes that a cluster can use, with their quota.

NODES LEFT is how many more nodes the quota allows. With --like, the list has only the sizes
that are comparable to the pool's and have quota, the closest first.

With --cost, HOURLY is the list price of one VM: for Linux, or with --like for that pool's OS
and priority. Without --cost, JSON has that price only if the price list answers within a second.`,
		Example: "  akspool sizes shop-prod-weu\n  akspool sizes shop-prod-weu --like apps --cost",
		Args:    asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if like != "" {
				args = append(args, like)
			}
			cluster, pool, err := findPool(ctx, e, args)
			if err != nil {
				return err
			}
			prices := make(chan *ops.FleetPrices, 1)
			go func() { prices <- a.pricesOfSizes(ctx, e, cluster, priced) }() // closing the engine ends it
			options, err := e.SizeOptions(ctx, cluster, pool.Name, nil).Result()
			if err != nil {
				return err
			}
			return a.printSizes(options, cluster, pool, <-prices, priced)
		}),
	}
	parsedFlag(command.Flags(), &like, ops.ParseName, "like", "list only the sizes that are comparable to that of this `POOL`")
	command.Flags().BoolVar(&priced, "cost", false, "also wait for the list prices, and show the hourly price of each size")
	_ = command.RegisterFlagCompletionFunc("like", a.completeLike) // fails only for an unknown flag
	return command
}

// pricesOfSizes is nil unless the prices are asked for. JSON has them even so, if the price list answers within a plan's
// wait: a script must not be held up by a firewall that drops the requests.
func (a *app) pricesOfSizes(ctx context.Context, e *engine.Engine, cluster ops.Cluster, asked bool) *ops.FleetPrices {
	if asked || a.json() && engine.Read(ctx, e, facts.Prices, cluster, facts.PricesKey(cluster.Pools...)).Known() {
		return e.Prices(ctx, []*ops.Cluster{&cluster})
	}
	return nil
}

func (a *app) printSizes(options []ops.SizeOption, cluster ops.Cluster, like ops.Pool, all *ops.FleetPrices, priced bool) error {
	none := "Azure lists no VM sizes for this subscription in " + cluster.Location + "."
	if like.Name != "" {
		if !slices.ContainsFunc(options, func(o ops.SizeOption) bool { return strings.EqualFold(o.Name, like.Size) }) {
			return errs.Errorf(errs.Remote, "Azure does not list %s in %s, so no size can be compared with it", like.Size, cluster.Location).
				WithFix("Leave out --like to list every size.")
		}
		none = "No size that is comparable to " + like.Size + " has quota."
	}
	options = seq.Filter(options, func(o ops.SizeOption) bool { return !o.Restricted && (like.Name == "" || o.Rank > 0) })
	slices.SortFunc(options, sizing.ComparableFirst)
	if len(options) > 0 && !slices.ContainsFunc(options, func(o ops.SizeOption) bool { return o.QuotaLeft >= 0 }) {
		a.warn("the quota of these sizes is not known; `akspool quota " + cluster.ID.Name + "` says more.")
	}
	prices, columns := all.In(cluster.Location).Value, sizeColumns
	if priced {
		a.warnOfPrices(all)
		columns = slices.Insert(slices.Clone(columns), len(columns)-1, hourlyColumn)
	}
	pricer := cost.For(cluster, prices, nil)
	list(a, seq.Map(options, func(o ops.SizeOption) sizeRow {
		row := newSizeRow(o)
		row.Hourly, row.Currency = pricer.Hourly(like, o.Name), prices.Currency
		return row
	}), none, columns)
	if priced && len(options) > 0 {
		a.explainPrices("HOURLY is one "+pricer.Rate(like)+" VM", prices.PriceTerms)
	}
	return nil
}
