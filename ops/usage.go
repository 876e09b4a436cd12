package ops

import (
	"slices"
	"time"

	"akspool/ops/seq"
)

// UsagePeriod is how far back a pool's use is read. It holds a whole week, so that a quiet weekend does not pass for the rule.
const UsagePeriod = 7 * 24 * time.Hour

// Gap stands in a Series for a step that has no data, which is not the same as no use.
const Gap = -1

// Series has one value for each step of time, the oldest first.
type Series []int64

// UsageHistory is what a pool's nodes have really used, system daemons included. Each value is the sum of the nodes'
// highest use within its step, so it is never below the pool's true peak. The three series are equally long.
type UsageHistory struct {
	Start    time.Time
	Step     time.Duration
	MilliCPU Series
	Memory   Series // the working set, in bytes
	Nodes    Series // how many reported; a node and its replacement both count in the step that they share
	// Partial means that the pool has had more nodes than one reply holds, so the sums are too low.
	Partial bool
}

// Peak is the highest value of a series, and the start of the latest step that reached it.
type Peak struct {
	Value int64
	At    time.Time
}

// Peak takes one of the history's own series. It reports false if that has no data.
func (h UsageHistory) Peak(s Series) (peak Peak, found bool) {
	for i, value := range s {
		if value >= peak.Value {
			peak, found = Peak{value, h.Start.Add(time.Duration(i) * h.Step)}, true
		}
	}
	return peak, found
}

// Covered is how much of the period has data for both CPU and memory. It is zero if there is no history.
func (h UsageHistory) Covered() time.Duration {
	known := func(s Series) int { return seq.Count(s, func(v int64) bool { return v != Gap }) }
	return min(UsagePeriod, time.Duration(min(known(h.MilliCPU), known(h.Memory)))*h.Step)
}

// Gaps is a series without any data.
func Gaps(steps int) Series { return slices.Repeat(Series{Gap}, steps) }

// UsageSample is metrics-server's one recent measurement of CPU and memory, by the name of a node or by a pod's namespace/name.
type UsageSample map[string]Resources

// OfNodes adds up the nodes' use. It reports false unless every Ready node was measured, because a part would pass for the whole.
func (s UsageSample) OfNodes(nodes []*Node) (sum Resources, complete bool) {
	for _, n := range nodes {
		use, measured := s[n.Name]
		if !measured && n.Ready {
			return Resources{}, false
		}
		sum.AddCPUAndMemory(use)
		complete = complete || measured
	}
	return sum, complete
}
