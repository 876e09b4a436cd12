package rightsize

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// measure is CPU or memory.
type measure struct {
	name  string
	of    func(ops.Resources) int64
	write func(int64) string
	worth int64 // the least unused amount that deserves a remark
}

var measures = []measure{
	{"CPU", func(r ops.Resources) int64 { return r.MilliCPU }, txt.Cores, 2000},
	{"memory", func(r ops.Resources) int64 { return r.Memory }, txt.Bytes, 8 << 30},
}

// noteInflated remarks on requests of which the pool has never used half. Requests decide what fits, so only their owners
// can make that saving. Less than a whole day could miss the busy hours.
func (s *poolSearch) noteInflated() {
	history := s.History.Value
	if history.Covered() < 24*time.Hour || history.Partial {
		return
	}
	for _, m := range measures {
		if requested, peak := m.of(s.Requests), m.of(s.highestUse(ops.Resources{})); 2*peak < requested && requested-peak >= m.worth {
			s.note("The %s requests look inflated: the pool has used at most %s of the %s requested. %s", m.name, m.write(peak), m.write(requested), s.widestGap(m))
		}
	}
}

// widestGap names the workload that leaves the most of its requests unused now, if metrics-server has measured one.
func (s *poolSearch) widestGap(m measure) string {
	type gap struct {
		workload        ops.WorkloadID
		requested, used int64
	}
	sample := facts.PodUsage.Get(s.set).Value
	measured := seq.Filter(s.load.pods, func(p *ops.Pod) bool { _, known := sample[p.String()]; return known })
	gaps := seq.Map(seq.Group(measured, (*ops.Pod).Workload), func(pods []*ops.Pod) gap {
		return gap{
			pods[0].Workload(),
			seq.Sum(pods, func(p *ops.Pod) int64 { return m.of(p.Requests) }),
			seq.Sum(pods, func(p *ops.Pod) int64 { return m.of(sample[p.String()]) }),
		}
	})
	gaps = seq.Filter(gaps, func(g gap) bool { return 2*g.used < g.requested })
	if len(gaps) == 0 {
		return ""
	}
	widest := slices.MaxFunc(gaps, func(a, b gap) int { return cmp.Compare(a.requested-a.used, b.requested-b.used) })
	return fmt.Sprintf("Start with %s, which uses %s of %s now", widest.workload, m.write(widest.used), m.write(widest.requested))
}
