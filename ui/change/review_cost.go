package change

import (
	"cmp"
	"strings"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// changesBill looks at the pool too, because two unknown bills are equal.
func changesBill(p *ops.Plan) bool {
	c := p.Cost
	unknown := !c.From.Known || !c.To.Known
	return c.Before != c.After || c.OneOff.Amount > 0 ||
		unknown && (p.Before != p.Peak || p.Peak != p.After || p.From != nil && p.To != nil && p.From.Range() != p.To.Range())
}

// costSummary stays in sight above the part that scrolls. On a very short screen the checks need those lines more.
func (r *review) costSummary(width, height int) []widget.Line {
	const leastHeight = 16
	if !r.hasSteps() || !changesBill(r.plan) || height < leastHeight {
		return nil
	}
	c := r.plan.Cost
	switch {
	case c.Loading:
		return []widget.Line{widget.Text(theme.Muted, "Cost …")}
	case !c.From.Known && !c.To.Known && r.pricedSince():
		return []widget.Line{widget.Text(theme.Muted, "Cost "+cost.Unknown+". The prices have arrived since: press "+r.ctx.KeyOf("refresh")+".")}
	}
	return widget.Flow(width, 2, CostParts(c)...)
}

// CostParts say what a plan does to the bill, the most important first.
func CostParts(c ops.Cost) []widget.Line {
	if !c.From.Known && !c.To.Known {
		return []widget.Line{widget.Text(theme.Muted, "Cost "+cost.Unknown)}
	}
	line := widget.Text(theme.Muted, "VMs ")
	if c.From != c.To {
		line = append(line, widget.S(theme.Plain, cost.Whole(c.From, c.Currency)), widget.S(theme.Accent, " → "))
	}
	line = append(line, widget.S(theme.Bold, cost.Whole(c.To, c.Currency)), widget.S(theme.Muted, " a month"))
	var once widget.Line
	if c.OneOff.Amount > 0 {
		once = widget.Line{widget.S(theme.Muted, "overlap "), widget.S(theme.Plain, cost.Format(c.OneOff, c.Currency)), widget.S(theme.Muted, " once")}
	}
	return []widget.Line{withDifference(line, c.To.Minus(c.From), c.Currency), autoscaled(c.After, c.Currency), once,
		widget.Text(theme.Muted, cost.Basis(c.PriceTerms))}
}

// pricedSince reports whether a plan that was made now would have the pool's price.
func (r *review) pricedSince() bool {
	cluster, pool := r.ctx.Cluster(r.change.Cluster), cmp.Or(r.plan.From, r.plan.To)
	return cluster != nil && pool != nil && cost.For(*cluster, r.ctx.Snapshot.Prices.In(cluster.Location).Value, nil).Pool(*pool).Monthly.Known
}

// costs is the bill before and after, in full.
func (r *review) costs(width int) []widget.Line {
	c := r.plan.Cost
	if !r.hasSteps() || c.Loading || r.plan.From == nil && r.plan.To == nil {
		return nil
	}
	lines := []widget.Line{widget.Heading(cost.Title(c), width)}
	for _, sentence := range cost.Describe(c) {
		lines = append(lines, widget.Paragraph(theme.Plain, strings.ReplaceAll(r.ctx.Reword(sentence), " -> ", " → "), width)...)
	}
	return lines
}
