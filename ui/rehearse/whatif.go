package rehearse

import (
	"slices"

	"akspool/ops"
	"akspool/ops/rehearsal"
	"akspool/ui/help"
	"akspool/ui/screen"
)

func (p *page) askWhatIf() {
	var items []screen.Bound
	add := func(label, when, refusal string, whatIf rehearsal.WhatIf) {
		items = append(items, screen.Bound{Key: screen.Key{Label: label, Help: when}, Refusal: refusal, Run: func() { p.play(whatIf) }})
	}
	for _, known := range rehearsal.AccidentKinds {
		accident, refusal := rehearsal.Accident{Kind: known.Kind}, p.whyNot(known.Kind)
		add(known.Question, "Halfway through the change.", refusal, rehearsal.WhatIf{Accident: accident})
		add(known.Question, "After the change.", refusal, rehearsal.WhatIf{Accident: accident, After: true})
	}
	add("nothing goes wrong", "Rehearse only the change.", "", rehearsal.WhatIf{})
	help.Menu(p.ctx, "What if", items)
}

// whyNot spares the operator a rehearsal in which the accident would find nothing to strike.
func (p *page) whyNot(kind rehearsal.AccidentKind) string {
	cluster := p.ctx.Cluster(p.cluster)
	if cluster == nil || p.result == nil {
		return ""
	}
	pools := cluster.Pools
	if p.result.Plan.To != nil {
		pools = append(slices.Clip(pools), *p.result.Plan.To)
	}
	switch {
	case kind == rehearsal.ZoneLost && !slices.ContainsFunc(pools, func(p ops.Pool) bool { return len(p.Zones()) > 0 }):
		return "No pool of this cluster is in availability zones."
	case kind == rehearsal.SpotEvicted && !slices.ContainsFunc(pools, func(p ops.Pool) bool { return p.Spot }):
		return "This cluster has no Spot pool."
	}
	return ""
}
