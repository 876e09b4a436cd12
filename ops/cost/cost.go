// Package cost prices nodes, pools and clusters, and words amounts of money. It does no I/O.
package cost

import (
	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Pricer prices the pools of one cluster.
type Pricer struct {
	prices        ops.Prices
	sizes         ops.Sizes
	hybridBenefit bool
	stopped       bool
}

// For takes the prices of the cluster's region. The catalogue may be nil: it is needed only for a disk whose type or size
// is left to Azure, and Azure reports both for a pool that exists.
func For(cluster ops.Cluster, prices ops.Prices, sizes ops.Sizes) Pricer {
	return Pricer{prices, sizes, cluster.HybridBenefit, cluster.Stopped}
}

// Hourly is the VM of one running node of the pool, if it had this size.
func (p Pricer) Hourly(pool ops.Pool, size string) ops.Money {
	return p.prices.Hourly(size, p.paysForWindows(pool), pool.Spot)
}

// With Azure Hybrid Benefit, Windows costs what Linux does: https://learn.microsoft.com/azure/aks/azure-hybrid-benefit
func (p Pricer) paysForWindows(pool ops.Pool) bool { return pool.Windows() && !p.hybridBenefit }

// Monthly is Hourly for a month.
func (p Pricer) Monthly(pool ops.Pool, size string) ops.Money {
	return p.Hourly(pool, size).Times(ops.HoursPerMonth)
}

// Pool is the bill of a pool at the count that it has, which need not lie within the autoscaler's bounds.
func (p Pricer) Pool(pool ops.Pool) ops.Bill {
	bill := p.Nothing()
	if pool.Stopped || p.stopped {
		if KeepsDisks(pool) {
			bill.Disks = ops.Money{} // Azure does not report the number of deallocated nodes
		}
		return bill
	}
	for _, part := range pool.ScaledSizes() {
		least, most := part.Count, part.Count
		if scaler := part.Autoscaler; scaler.On {
			least, most = scaler.Min, scaler.Max
		}
		vm := p.Monthly(pool, part.Size)
		bill = bill.Plus(ops.Bill{
			Monthly: times(vm, part.Count), Min: times(vm, least), Max: times(vm, most), Disks: times(p.Disk(pool, part.Size), part.Count),
		})
	}
	return bill
}

// Pools is the sum of the pools' bills. A figure is unknown if it is unknown for one of them.
func (p Pricer) Pools(pools ...ops.Pool) ops.Bill {
	bill := p.Nothing()
	for _, pool := range pools {
		bill = bill.Plus(p.Pool(pool))
	}
	return bill
}

// Nothing is the bill of no nodes. Without any prices even that is unknown, so that a 0 never stands for a missing price.
func (p Pricer) Nothing() ops.Bill {
	zero := ops.Money{Known: len(p.prices.VMs)+len(p.prices.Disks) > 0}
	return ops.Bill{Monthly: zero, Min: zero, Max: zero, Disks: zero}
}

// VMs is Monthly of Pools, without the work of finding the disks.
func (p Pricer) VMs(pools ...ops.Pool) ops.Money {
	sum := p.Nothing().Monthly
	for _, pool := range pools {
		for _, part := range pool.Sizes() {
			if !pool.Stopped && !p.stopped {
				sum = sum.Plus(times(p.Monthly(pool, part.Size), part.Count))
			}
		}
	}
	return sum
}

// Unpriced are the pools' sizes that have no price.
func (p Pricer) Unpriced(pools ...ops.Pool) (sizes []string) {
	for _, pool := range pools {
		for _, part := range pool.Sizes() {
			if !p.Hourly(pool, part.Size).Known {
				sizes = append(sizes, part.Size)
			}
		}
	}
	return seq.Distinct(sizes)
}

// times knows that no nodes cost nothing, whatever their price.
func times(each ops.Money, nodes int) ops.Money {
	if nodes == 0 {
		return ops.Amount(0)
	}
	return each.Times(float64(nodes))
}

// KeepsDisks reports whether the pool's nodes can be deallocated, after which their disks are still billed.
// https://learn.microsoft.com/azure/aks/scale-down-mode
func KeepsDisks(pool ops.Pool) bool {
	return pool.Spec.Text(props.ScaleDownMode) == "Deallocate" || pool.Spot && pool.Spec.Text(props.EvictionPolicy) == "Deallocate"
}
