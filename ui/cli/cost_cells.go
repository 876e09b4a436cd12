package cli

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const costUsage = "also read the list prices, and show the monthly cost of the VMs and OS disks"

// costCells are the cost of a pool or a cluster. JSON has no partial sums: a figure that lacks a price is null.
type costCells struct {
	ops.PriceTerms
	ops.Bill
	Reason string `json:"unknownBecause,omitempty"`

	tally cost.Tally
}

func monthlyColumn[T any](of func(T) *costCells) column[T] {
	return column[T]{"MONTHLY", func(row T) string { return of(row).tally.Total().Write(cost.Format, "") }}
}

// addCost prices each pool, and warns of whatever has no price.
func (a *app) addCost(ctx context.Context, e *engine.Engine, rows []poolRow) {
	all := e.Prices(ctx, clustersOf(rows))
	if ctx.Err() == nil {
		a.warnOfPrices(all)
	}
	var gaps []poolRow
	for i := range rows {
		r, prices := &rows[i], all.In(rows[i].Location)
		pricer := cost.For(*r.cluster, prices.Value, nil)
		tally := pricer.Tally(*r.pool)
		r.Cost = &costCells{PriceTerms: tally.PriceTerms, Bill: tally.Bill(), tally: tally}
		if prices.Err != nil {
			r.Cost.Reason = prices.Err.Summary()
		} else if r.Cost.Reason = pricer.Gap(*r.pool); r.Cost.Reason != "" {
			gaps = append(gaps, *r)
		}
	}
	for _, alike := range seq.Group(gaps, func(r poolRow) string { return r.Cost.Reason }) {
		names := seq.Map(alike, func(r poolRow) string { return r.Cluster + "/" + r.Name })
		a.warn("the cost of " + txt.Enumerate(names, 3) + " is not known in full: " + alike[0].Cost.Reason + ".")
	}
}

// costOfClusters adds up the pools of each cluster.
func (a *app) costOfClusters(ctx context.Context, e *engine.Engine, clusters []*ops.Cluster) []*costCells {
	pools, _ := selectPools(clusters) // only a filter can be wrong
	a.addCost(ctx, e, pools)
	return seq.Map(clusters, func(c *ops.Cluster) *costCells {
		sum := &costCells{tally: cost.Beyond(c)}
		if cost.HasUnlisted(c) {
			sum.Reason = "the cluster has nodes outside the pools that Azure listed"
		}
		for _, p := range pools[:len(c.Pools)] {
			sum.tally, sum.Reason = sum.tally.Plus(p.Cost.tally), cmp.Or(sum.Reason, p.Cost.Reason)
		}
		pools, sum.PriceTerms, sum.Bill = pools[len(c.Pools):], sum.tally.PriceTerms, sum.tally.Bill()
		return sum
	})
}

// warnOfPrices gives each error once, with the regions that met it.
func (a *app) warnOfPrices(all *ops.FleetPrices) {
	failed := seq.Filter(slices.Sorted(maps.Keys(all.ByRegion)), func(region string) bool { return all.In(region).Err != nil })
	for _, regions := range seq.Group(failed, func(region string) string { return all.In(region).Err.Error() }) {
		a.warn("the prices in " + txt.Enumerate(regions, 3) + " are unknown: " + all.In(regions[0]).Err.Error())
	}
}

// explainPrices says below a table what kind of prices a column has.
func (a *app) explainPrices(column string, terms ops.PriceTerms) {
	if terms.Currency != "" { // the table has rows
		a.footnote(column + " in " + terms.Currency + ", at " + cost.Basis(terms) + ".")
	}
}

func explainMonthly[T any](a *app, rows []T, of func(T) *costCells) {
	var terms ops.PriceTerms
	for _, row := range rows {
		terms = cmp.Or(terms, of(row).PriceTerms)
	}
	a.explainPrices("MONTHLY is the VMs and OS disks", terms)
}
