package cost

import (
	"cmp"
	"strings"

	"akspool/ops"
)

// Sum is a total of the amounts that are known.
type Sum struct {
	Amount float64
	Short  bool // an unknown amount is left out
}

func sumOf(m ops.Money) Sum {
	if !m.Known {
		return Sum{Short: true}
	}
	return Sum{Amount: m.Amount}
}

func (s Sum) plus(other Sum) Sum { return Sum{s.Amount + other.Amount, s.Short || other.Short} }

// Unknown reports whether the sum says nothing at all.
func (s Sum) Unknown() bool { return s.Short && s.Amount == 0 }

// Compare puts an unknown sum below every other.
func (s Sum) Compare(other Sum) int { return cmp.Compare(s.rank(), other.rank()) }

func (s Sum) rank() float64 {
	if s.Unknown() {
		return -1
	}
	return s.Amount
}

// Write uses one of the forms of an amount, and marks a sum that falls short: ≥$1,235.
func (s Sum) Write(write func(ops.Money, string) string, currency string) string {
	text := write(ops.Money{Amount: s.Amount, Known: !s.Unknown()}, currency)
	if s.Short && !s.Unknown() {
		return "≥" + text
	}
	return text
}

// Tally adds up bills. Unlike ops.Bill, it keeps the known part of a figure if another part is unknown.
type Tally struct {
	ops.PriceTerms
	VMs, Min, Max, Disks Sum
	Unpriced             int // the pools with an unknown figure
}

// Unlisted stands for nodes that belong in a total but cannot be counted.
var Unlisted = Tally{VMs: Sum{Short: true}, Min: Sum{Short: true}, Max: Sum{Short: true}, Disks: Sum{Short: true}}

// HasUnlisted reports whether a cluster may have nodes besides those of its listed pools: Azure's reply may lack some pools,
// and auto-provisioned nodes are in none.
func HasUnlisted(c *ops.Cluster) bool { return c.Partial || c.AutoProvisioning && !c.Stopped }

// Beyond is what a cluster costs besides its listed pools.
func Beyond(c *ops.Cluster) Tally {
	if HasUnlisted(c) {
		return Unlisted
	}
	return Tally{}
}

// Tally is Pool as a tally.
func (p Pricer) Tally(pool ops.Pool) Tally {
	bill := p.Pool(pool)
	t := Tally{PriceTerms: p.prices.PriceTerms, VMs: sumOf(bill.Monthly), Min: sumOf(bill.Min), Max: sumOf(bill.Max), Disks: sumOf(bill.Disks)}
	if t.Total().Short {
		t.Unpriced = 1
	}
	return t
}

func (t Tally) Plus(other Tally) Tally {
	return Tally{cmp.Or(t.PriceTerms, other.PriceTerms), t.VMs.plus(other.VMs), t.Min.plus(other.Min), t.Max.plus(other.Max),
		t.Disks.plus(other.Disks), t.Unpriced + other.Unpriced}
}

// Bill knows only the figures that lack nothing.
func (t Tally) Bill() ops.Bill {
	exact := func(s Sum) ops.Money { return ops.Money{Amount: s.Amount, Known: !s.Short} }
	return ops.Bill{Monthly: exact(t.VMs), Min: exact(t.Min), Max: exact(t.Max), Disks: exact(t.Disks)}
}

// Total is the VMs and their disks.
func (t Tally) Total() Sum { return t.VMs.plus(t.Disks) }

// Range is the VMs at the autoscalers' bounds, such as "$140 to $701". It is empty if no autoscaler can change them.
func (t Tally) Range() string {
	switch {
	case t.Min == t.VMs && t.Max == t.VMs:
		return ""
	case t.Min == t.Max || t.Max.Unknown():
		return t.Max.Write(Whole, t.Currency)
	}
	return t.Min.Write(Whole, t.Currency) + " to " + t.Max.Write(Whole, t.Currency)
}

// Gap says why a pool's bill has an unknown figure although the region's prices were read. It is empty if it has none.
func (p Pricer) Gap(pool ops.Pool) string {
	switch bill := p.Pool(pool); {
	case !bill.Monthly.Known || !bill.Max.Known:
		return "the price list has no " + p.Rate(pool) + " price for " + strings.Join(p.Unpriced(pool), " or ")
	case bill.Disks.Known:
		return ""
	case pool.Stopped || p.stopped:
		return "Azure does not report the number of deallocated nodes, whose OS disks are still billed"
	}
	return "the price of the OS disks is unknown"
}

// Rate names the row of the price list that applies to a pool, such as "Linux Spot".
func (p Pricer) Rate(pool ops.Pool) string {
	rate := "Linux"
	if p.paysForWindows(pool) {
		rate = "Windows"
	}
	if pool.Spot {
		rate += " Spot"
	}
	return rate
}
