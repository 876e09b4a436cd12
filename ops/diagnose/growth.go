package diagnose

import (
	"time"

	"akspool/ops"
	"akspool/ops/seq"
)

// Growth is what the cluster autoscaler's status says of one pool.
type Growth struct {
	Held     bool // the autoscaler is backing off from the pool, finds it unhealthy, or has stopped reporting
	Adding   bool // a scale-up is in progress
	Awaiting bool // it takes the machines that have no node yet to be starting
}

// GrowthOf has an entry for each autoscaled pool, unless the text of the status cannot be read.
func GrowthOf(pools []ops.Pool, text string, now time.Time) map[string]Growth {
	status, err := parseStatus(text)
	if err != nil {
		return nil
	}
	growth := map[string]Growth{}
	for _, p := range seq.Filter(pools, func(p ops.Pool) bool { return p.Range().On }) {
		group, listed := seq.Find(status.Groups, func(g nodeGroup) bool { return names(g.Name, p) })
		held := now.Sub(status.At) > staleAfter || group.ScaleUp.Status == "Backoff" || group.Health.Status == "Unhealthy"
		growth[p.Name] = Growth{Held: held, Adding: !held && group.ScaleUp.Status == "InProgress", Awaiting: listed && !held && group.Health.Counts.LongUnregistered == 0}
	}
	return growth
}
