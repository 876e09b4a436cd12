package change

import (
	"time"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (f *form) prices() ops.Reading[ops.Prices] { return f.ctx.Snapshot.Prices.In(f.cluster.Location) }

// plannedPool is the outcome of a change that depends on the cluster alone. The plan's checks stay pending.
func (f *form) plannedPool() *ops.Pool {
	change := f.change
	change.DrainFirst, change.Drain = false, ops.DrainOptions{} // the plan would wait for Kubernetes to pick the nodes
	made, err := plan.Make(change, &facts.Set{Cluster: f.cluster, Now: time.Now()})
	if err != nil || len(made.Steps) == 0 && len(made.Blockers()) > 0 {
		return nil
	}
	return made.To
}

// costRule ends the rows with what the pool's VMs would cost.
func (f *form) costRule(width int) []widget.Line {
	parts := widget.Flow(width-2, 0, f.costParts()...)
	if len(parts) == 0 {
		return []widget.Line{widget.Rule(width)}
	}
	return append([]widget.Line{widget.Caption(parts[0], width)}, parts[1:]...)
}

func (f *form) costParts() []widget.Line {
	// A missing value may be the count, but a new pool has a cost before it has a name.
	if f.outcome == nil || f.many != nil || f.problem != nil && !isMissing(f.problem) {
		return nil
	}
	after, prices := f.outcome(), f.prices()
	switch {
	case after == nil:
		return nil
	case prices.Loading():
		return []widget.Line{widget.Text(theme.Muted, "Cost …")}
	}
	pricer, currency := cost.For(f.cluster, prices.Value, nil), prices.Value.Currency
	bill := pricer.Pool(*after)
	if !bill.Monthly.Known {
		return []widget.Line{widget.Text(theme.Muted, "Cost "+cost.Unknown)}
	}
	line := widget.Line{widget.S(theme.Muted, "VMs "), widget.S(theme.Bold, cost.Whole(bill.Monthly, currency)), widget.S(theme.Muted, " a month")}
	if now, exists := f.cluster.Pool(f.pool.Name); exists && f.op.Target != plan.NewPool {
		line = withDifference(line, bill.Monthly.Minus(pricer.Pool(now).Monthly), currency)
	}
	return []widget.Line{line, autoscaled(bill, currency), widget.Text(theme.Muted, cost.Basis(prices.Value.PriceTerms))}
}

func withDifference(line widget.Line, change ops.Money, currency string) widget.Line {
	if !change.Known || change.Amount == 0 {
		return line
	}
	style := theme.Good
	if change.Amount > 0 {
		style = theme.Warn
	}
	return append(line, widget.S(style, " ("+signedWhole(change, currency)+")"))
}

// autoscaled is the range of a bill, if it has one.
func autoscaled(bill ops.Bill, currency string) widget.Line {
	if !bill.Varies() {
		return nil
	}
	return widget.Line{widget.S(theme.Muted, "range "), widget.S(theme.Plain, cost.Span(cost.Whole, bill, currency))}
}
