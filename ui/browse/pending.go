package browse

import (
	"context"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

func unschedulable(k *ops.Kube) []*ops.Pod {
	return seq.Filter(k.Unbound, func(p *ops.Pod) bool { return p.Unschedulable != "" })
}

// countPending finds out, for each pool, how many unschedulable pods a new node of it would admit. That takes too long
// for the UI's goroutine in a large cluster, so one count runs at a time, and the next starts on the newest data.
func (s *pools) countPending() {
	k, c := s.kube.Value, s.cluster
	if k == nil || len(k.Unbound) == 0 {
		s.pending = nil
		return
	}
	if s.counting {
		return
	}
	s.counting = true
	s.ctx.Go(s, func(_ context.Context, post func(func())) {
		counts := pendingByPool(k, c)
		post(func() {
			if s.pending, s.counting = counts, false; k != s.kube.Value || c != s.cluster {
				s.countPending()
			}
		})
	})
}

func pendingByPool(k *ops.Kube, c *ops.Cluster) map[string]int {
	counts := map[string]int{}
	for _, pods := range seq.Group(unschedulable(k), func(p *ops.Pod) *ops.PodShape { return p.PodShape }) {
		for _, pool := range c.Pools {
			if fit.WhyNot(k, *c, pool, ops.Size{}, pods[0]) == "" {
				counts[pool.Name] += len(pods)
			}
		}
	}
	return counts
}
