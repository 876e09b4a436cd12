package ops

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops/txt"
)

// BusyTooLong is well above the recorded durations of every operation but an upgrade.
const BusyTooLong = 30 * time.Minute

// Attention lists, in a few words each and worst first, what about the cluster needs an operator's eye.
func (c Cluster) Attention(now time.Time) []string {
	var broken, slow, unfinished, full []string
	if c.State.Broken() {
		broken = append(broken, "cluster "+string(c.State))
	}
	if c.Partial {
		broken = append(broken, "pools unknown")
	}
	busyFor := func(key, name string, state State) {
		if since, seen := c.BusySince[key]; seen && state.Busy() && now.Sub(since) > BusyTooLong {
			slow = append(slow, fmt.Sprintf("%s %s for %s", name, state, txt.Brief(now.Sub(since))))
		}
	}
	busyFor("", "cluster", c.State)
	for _, p := range c.Pools {
		busyFor(p.Name, p.Name, p.State)
		switch {
		case p.State.Broken():
			broken = append(broken, p.Name+" "+string(p.State))
		case p.Autoscaler.On && p.Count >= p.Autoscaler.Max && p.Autoscaler.Min < p.Autoscaler.Max && !p.Claimed:
			full = append(full, p.Name+" at maximum")
		}
		if _, err := p.Intent(); err != nil {
			unfinished = append(unfinished, p.Name+" has unreadable rotation tags")
		}
	}
	for _, r := range c.Rotations() {
		unfinished = append(unfinished, fmt.Sprintf("%s %s unfinished", r.Pool, r.Goal.Noun()))
	}
	return slices.Concat(broken, slow, unfinished, full)
}
