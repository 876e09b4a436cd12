package rollout

import (
	"fmt"

	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ops/window"
)

// StrategyWords say in whole sentences when the members start. The plan must have a strategy.
func (p Plan) StrategyWords() string {
	s, waves := p.Strategy, len(seq.Group(p.Members, func(m Member) int { return m.Wave }))
	words := fmt.Sprintf("%s, with up to %s at a time and one pool at a time in each.", txt.Plural(waves, "wave"), txt.Plural(s.MaxParallel, "cluster"))
	if waves > 1 {
		words += " A wave starts once the one before it is done and healthy"
		if s.Soak > 0 {
			words += ", after a soak of " + s.Soak.Short()
		}
		if s.Approve {
			words += ", and only with an approval"
		}
		words += "."
	}
	if s.Window != "" {
		words += " Changes start only in the window " + s.Window + "."
	}
	switch s.Maintenance {
	case "":
	case window.Auto:
		words += " Changes start only in each cluster's maintenance window."
	default:
		words += " Changes start only in each cluster's maintenance window " + s.Maintenance + "."
	}
	return words
}
