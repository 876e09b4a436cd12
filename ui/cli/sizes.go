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
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/txt"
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
	Currency     string    `json:"currency"`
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
	{"HOURLY", func(r sizeRow) string { return cost.Rate(r.Hourly, "") }},
	{"REMARK", func(r sizeRow) string { return cmp.Or(r.Difference, lifecycle.OfSize(r.Name).Status(time.Now())) }},
}

func (a *app) sizes() *cobra.Command {
	var like string
	command := &cobra.Command{
		Use: "sizes CLUSTER", Short: "List the VM sizes that a cluster can use, with their quota",
		Long: `List the VM sizes that a cluster can use, with their quota.

NODES LEFT is how many more nodes the quota allows. With --like, the list has only the sizes
that are comparable to the pool's and have quota, the closest first.

HOURLY is the list price of one VM: for Linux, or with --like for that pool's OS and priority.`,
		Example: "  akspool sizes shop-prod-weu\n  akspool sizes shop-prod-weu --like apps -o json",
		Args:    asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if like != "" {
				args = append(args, like)
			}
			cluster, pool, err := findPool(ctx, e, args)
			if err != nil {
				return err
			}
			prices := startPrices(ctx, e, &cluster)
			options, err := e.SizeOptions(ctx, cluster, pool.Name, nil).Result()
			if err != nil {
				return err
			}
			return a.printSizes(options, cluster, pool, prices())
		}),
	}
	parsedFlag(command.Flags(), &like, ops.ParseName, "like", "list only the sizes that are comparable to that of this `POOL`")
	_ = command.RegisterFlagCompletionFunc("like", a.completeLike) // fails only for an unknown flag
	return command
}

// startPrices reads a region's prices in the background. The sizes are worth having without them, so wait has a limit.
func startPrices(ctx context.Context, e *engine.Engine, cluster *ops.Cluster) (wait func() *ops.FleetPrices) {
	const patience = 10 * time.Second
	read := make(chan *ops.FleetPrices, 1)
	go func() { read <- e.Prices(ctx, []*ops.Cluster{cluster}) }() // closing the engine ends it
	return func() *ops.FleetPrices {
		select {
		case prices := <-read:
			return prices
		case <-time.After(patience):
			late := errs.Errorf(errs.Transient, "they did not arrive in %s", txt.Brief(patience)).
				WithFix("`akspool cost %s` waits longer, and keeps them for a day.", cluster.ID.Name)
			return &ops.FleetPrices{ByRegion: map[string]ops.Reading[ops.Prices]{cluster.Location: {Value: ops.Prices{PriceTerms: e.PriceTerms()}, Err: late}}}
		}
	}
}

func (a *app) printSizes(options []ops.SizeOption, cluster ops.Cluster, like ops.Pool, all *ops.FleetPrices) error {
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
	a.warnOfPrices(all)
	prices := all.In(cluster.Location).Value
	pricer := cost.For(cluster, prices, nil)
	list(a, seq.Map(options, func(o ops.SizeOption) sizeRow {
		row := newSizeRow(o)
		row.Hourly, row.Currency = pricer.Hourly(like, o.Name), prices.Currency
		return row
	}), none, sizeColumns)
	if len(options) > 0 {
		a.explainPrices("HOURLY is one "+pricer.Rate(like)+" VM", prices.PriceTerms)
	}
	return nil
}
