package check

import (
	"slices"
	"sort"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// ReachableMaximum takes an autoscaled pool as a rotation would leave it. It returns the highest maximum, from its count up to
// its own, that every known limit lets it reach, and names the limit if that is lower. The cluster's other autoscaled pools
// keep the room that they need for their maximums. If they overdraw a limit by themselves, the pool gets an equal share.
func ReachableMaximum(set *facts.Set, pool ops.Pool) (most int, limit string) {
	at := func(count int) ops.Pool {
		return pool.With(props.Set(props.Count, count), props.Set(props.MaxCount, count))
	}
	start := at(pool.Count)
	s := &Subject{Facts: set, Cluster: set.Cluster, To: &start, States: [][]ops.Pool{set.Cluster.Pools, ops.WithPool(set.Cluster.Pools, start)}}
	others := seq.Filter(s.States[1], func(p ops.Pool) bool { return !p.Stopped && p.MostNodes() > p.Count })
	grown := seq.Map(others, func(p ops.Pool) ops.Pool { return p.Grown(p.MostNodes() - p.Count) })
	old, _ := set.Cluster.Pool(pool.Name)
	most = pool.Autoscaler.Max
	for _, a := range s.limits() {
		_, used := a.peakAndEnd(s.States)
		room := a.limit - used
		if claimed := a.total(grown) - a.total(others); claimed <= room {
			room -= claimed
		} else {
			room /= 1 + len(others)
		}
		more := sort.Search(most-pool.Count, func(i int) bool {
			takes := a.usedBy(at(pool.Count + i + 1))
			if a.basis != "" { // the temporary pool counts with the same maximum, beside the old pool and then the new one
				takes += max(takes, a.usedBy(old))
			}
			return takes-a.usedBy(start) > room
		})
		if pool.Count+more < most {
			most, limit = pool.Count+more, a.name
		}
	}
	return most, limit
}

func (s *Subject) limits() []resourceLimit {
	return slices.Concat(s.quotas(), s.subnets(), s.podRange(), s.outboundPorts(), s.nodeLimits())
}
