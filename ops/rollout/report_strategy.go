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
	return words + p.blindSpots()
}

// blindSpots say what the health gate lets pass.
func (p Plan) blindSpots() (words string) {
	var excused, unwatched []string
	for _, b := range p.Baselines {
		excused = append(excused, seq.Map(b.NotReady, func(s Shortfall) string {
			return fmt.Sprintf("%s in %s (%d of %d)", s.Workload, b.Cluster.Name, s.Ready, s.Replicas)
		})...)
		if b.Unwatched != "" {
			unwatched = append(unwatched, b.Cluster.Name)
		}
	}
	if len(excused) > 0 {
		words += " The health gate excuses what already lacks pods, unless it gets worse: " + txt.Enumerate(excused, 3) + "."
	}
	if len(unwatched) > 0 {
		words += " The health gate may pass " + txt.Enumerate(unwatched, 3) + " unseen, because the plan has not read the workloads."
	}
	return words
}
