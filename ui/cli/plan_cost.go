package cli

import (
	"akspool/ops"
	"akspool/ops/cost"
)

func (p *printer) planCost(plan ops.Plan) {
	if len(plan.Steps) == 0 || plan.From == nil && plan.To == nil && !plan.Cost.From.Known { // a saved plan has only the cost
		return
	}
	p.heading(cost.Title(plan.Cost))
	for _, sentence := range cost.Describe(plan.Cost) {
		p.wrapped("  ", "- ", sentence)
	}
	if plan.Cost.Fix != "" {
		p.wrapped("    ", "", plan.Cost.Fix)
	}
}
