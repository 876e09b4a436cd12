package diagnose

import (
	"time"

	"akspool/ops"
	"akspool/ops/seq"
)

// Growth is what the cluster autoscaler's status says of one pool.
type Growth struct {
	Held     bool // the autoscaler is backing off from the pool, finds it unhealthy, or has stopped reporting
	Awaiting bool // it takes the machines that have no node yet to be starting
}

// GrowthIn reads the text of the status once, for any number of pools. Of a text that it cannot read, it says nothing.
func GrowthIn(text string, now time.Time) func(ops.Pool) Growth {
	status, err := parseStatus(text)
	return func(p ops.Pool) Growth {
		if err != nil || !p.Range().On {
			return Growth{}
		}
		if now.Sub(status.At) > staleAfter {
			return Growth{Held: true}
		}
		group, listed := seq.Find(status.Groups, func(g nodeGroup) bool { return names(g.Name, p) })
		held := group.ScaleUp.Status == "Backoff" || group.Health.Status == "Unhealthy"
		return Growth{Held: held, Awaiting: listed && !held && group.Health.Counts.LongUnregistered == 0}
	}
}
