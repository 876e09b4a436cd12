package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// price works out the bill of the touched pools before the change and after it, and the cost of the nodes in between.
func (d *draft) price() {
	before, after := d.Touched(d.States[0]), d.Touched(d.States[len(d.States)-1])
	if d.Intent != nil && d.Intent.ID == "" && d.From != nil { // another pool may have the name that a rotation wants
		before = []ops.Pool{*d.From}
	}
	if d.Blocked != nil && d.To != nil { // the states end where the course is blocked
		after = []ops.Pool{*d.To}
	}
	if len(before)+len(after) == 0 {
		d.Plan.Cost.Reason = "the change touches no pool"
		return
	}
	prices, pricer := d.Prices(), d.Pricer()
	c := ops.Cost{PriceTerms: prices.Value.PriceTerms, Before: pricer.Pools(before...), After: pricer.Pools(after...), Loading: prices.Loading()}
	d.addKeptDisks(&c, pricer)
	c.OverlapHourly = d.overlap(pricer, c.After.Monthly).Times(1.0 / ops.HoursPerMonth)
	c.OneOff = c.OverlapHourly.Times(time.Duration(d.Plan.Estimate()).Hours())

	uncounted := d.From != nil && d.To != nil && d.From.Stopped && !d.To.Stopped && d.To.Count == 0
	if uncounted {
		if c.After.Monthly, c.After.Disks = (ops.Money{}), (ops.Money{}); !d.To.Range().On {
			c.After = ops.Bill{}
		}
	}
	c.From, c.To = c.Before.Monthly, c.After.Monthly
	unpriced, unread := pricer.Unpriced(slices.Concat(before, after)...), cmp.Or(prices.Err, prices.Value.Gap)
	switch {
	case c.Loading || c.Before.Known() && c.After.Known():
	case unread != nil:
		c.Reason, c.Fix = unread.Summary(), unread.Fix
	case len(unpriced) > 0:
		c.Reason = "no price was found for " + txt.Clean(strings.Join(unpriced, ", ")) + " in " + d.Cluster.Location
	case uncounted:
		c.Reason = "Azure does not report how many nodes a stopped pool had"
	default:
		c.Reason = "the price or the number of the OS disks is not known"
	}
	d.Plan.Cost = c
}

// overlap is the monthly price of the VMs at the peak, beyond what the pool has before or after.
func (d *draft) overlap(pricer cost.Pricer, after ops.Money) ops.Money {
	steady := after
	if d.From != nil {
		steady = steady.Max(pricer.VMs(*d.From))
	}
	peak := steady
	if len(d.Plan.Steps) > 0 {
		for _, pools := range d.States {
			peak = peak.Max(pricer.VMs(d.Touched(pools)...))
		}
	}
	return peak.Minus(steady)
}

// addKeptDisks counts the disks of the nodes that are deallocated now, and of those that the change deallocates.
// https://learn.microsoft.com/azure/aks/scale-down-mode
func (d *draft) addKeptDisks(c *ops.Cost, pricer cost.Pricer) {
	if d.From == nil || !cost.KeepsDisks(*d.From) || d.From.Stopped || len(d.From.Sizes()) > 1 {
		return
	}
	disk, parked := pricer.Disk(*d.From, d.From.Size), 0
	if kube := facts.Kubernetes.Peek(d.Facts).Value; kube != nil {
		parked = seq.Count(kube.NodesOf(d.From.Name), deallocated)
	}
	c.Before.Disks = c.Before.Disks.Plus(disk.Times(float64(parked)))
	if d.To == nil || d.Intent != nil {
		return
	}
	kept := d.From.Count + parked
	if d.Plan.Has(ops.DeleteMachines) {
		kept = d.To.Count + parked - seq.Count(d.Nodes, deallocated)
	}
	c.After.Disks = disk.Times(float64(max(kept, d.To.Count)))
}
