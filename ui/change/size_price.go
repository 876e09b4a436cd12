package change

import (
	"fmt"
	"math"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// sizePrice is an amount for a size. It does not apply where it would rest on a number of nodes that is not known.
type sizePrice func(ops.SizeOption) (amount ops.Money, applies bool)

func (f *SizeFacts) pricer() cost.Pricer { return cost.For(*f.Cluster, f.Prices.Value, nil) }

func (f *SizeFacts) monthly(o ops.SizeOption) (ops.Money, bool) {
	return f.pricer().Monthly(f.Billed, o.Name), true
}

func (f *SizeFacts) ofNeeded(o ops.SizeOption) (ops.Money, bool) {
	each, _ := f.monthly(o)
	return each.Times(float64(o.NodesNeeded)), o.NodesNeeded > 0 && each.Known
}

func (f *SizeFacts) difference(o ops.SizeOption) (ops.Money, bool) {
	after, applies := f.ofNeeded(o)
	return after.Minus(f.pricer().Pool(f.Pool).Monthly), applies
}

// priceColumn sorts the sizes without a price last.
func (f *SizeFacts) priceColumn(title string, drop int, write func(ops.Money, string) string, price sizePrice) widget.Column[ops.SizeOption] {
	return widget.Column[ops.SizeOption]{Title: title, Right: true, Drop: drop,
		Compare: list.By(func(o ops.SizeOption) float64 {
			if amount, applies := price(o); applies && amount.Known {
				return amount.Amount
			}
			return math.Inf(1)
		}),
		Cell: func(o ops.SizeOption) widget.Line {
			switch amount, applies := price(o); {
			case !applies:
				return nil
			case f.Prices.Loading():
				return widget.Text(theme.Muted, "…")
			case !amount.Known || o.Restricted:
				return widget.Text(theme.Muted, write(amount, f.Prices.Value.Currency))
			default:
				return widget.Text(theme.Plain, write(amount, f.Prices.Value.Currency))
			}
		}}
}

// basis says which prices the table has.
func (f *SizeFacts) basis() widget.Line {
	if !f.Prices.Known() {
		return nil
	}
	return widget.Text(theme.Muted, f.pricer().Rate(f.Billed)+" VMs for a month, at "+cost.Basis(f.Prices.Value.PriceTerms))
}

func (f *SizeFacts) describeCost(o ops.SizeOption) widget.Line {
	currency := f.Prices.Value.Currency
	each, _ := f.monthly(o)
	all, counted := f.ofNeeded(o)
	switch {
	case f.Prices.Loading():
		return widget.Text(theme.Muted, "Reading the prices…")
	case f.Prices.Err != nil:
		return widget.Text(theme.Muted, "The price is unknown: "+f.Prices.Err.Summary()+".")
	case !each.Known:
		return widget.Text(theme.Muted, "The price is unknown: the price list has none for this size.")
	case !counted:
		return widget.Line{widget.F(theme.Plain, "A node costs %s an hour, or %s a month.", cost.Rate(f.pricer().Hourly(f.Billed, o.Name), currency), cost.Whole(each, currency))}
	}
	// The sentence names the VMs, because the pool's figure in the lists also has its disks.
	text := fmt.Sprintf("For %s: %s a month", txt.Plural(o.NodesNeeded, "VM"), cost.Whole(all, currency))
	switch change, _ := f.difference(o); {
	case !change.Known:
	case change.Amount > 0:
		text += ", " + cost.Whole(change, currency) + " more than the VMs of " + f.Pool.Name
	case change.Amount < 0:
		text += ", " + cost.Whole(change.Times(-1), currency) + " less than the VMs of " + f.Pool.Name
	default:
		text += ", as much as the VMs of " + f.Pool.Name
	}
	return widget.Text(theme.Plain, text+".")
}

func signedWhole(m ops.Money, currency string) string { return cost.Signed(cost.Whole, m, currency) }
