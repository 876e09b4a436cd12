package diagnose

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

type poolInquiry struct {
	*inquiry
	pool     ops.Pool
	group    *nodeGroup // nil if the autoscaler's status does not have it
	failures []Evidence
	demands  []demand // the Pending workloads that a new node of this pool would take
}

func (c *inquiry) examine(p ops.Pool) poolInquiry {
	s := poolInquiry{inquiry: c, pool: p}
	if at := slices.IndexFunc(c.status.Groups, func(g nodeGroup) bool { return names(g.Name, p) }); at >= 0 && p.Range().On {
		s.group = &c.status.Groups[at]
	}
	s.failures = c.failures(p, s.group)
	for _, d := range c.demands {
		if slices.Contains(d.pools, p.Name) {
			s.demands = append(s.demands, d)
		}
	}
	return s
}

func (s poolInquiry) backingOff() bool { return s.group != nil && s.group.ScaleUp.Status == "Backoff" }

// needsNodes reports whether the pool has, or may have, a reason to grow. Without one a limit is not a cause.
func (s poolInquiry) needsNodes() bool {
	return len(s.demands) > 0 || s.Kube.Err != nil && (s.asked != "" || s.pool.Range().On)
}

// errorsMatter reports whether old errors can still matter.
func (s poolInquiry) errorsMatter() bool {
	return s.needsNodes() || s.pool.State.Broken() || s.backingOff()
}

// obstacles are all the reasons that the pool does not grow.
func (s poolInquiry) obstacles() []Cause {
	roots := causesOf(s.quota(), s.capacity(), s.addresses(), s.notJoined(), s.throttled())
	return append(s.withEffects(roots), causesOf(s.stopped(), s.noGPU(), s.deallocated(), cmp.Or(s.heldUpgrade(), s.busy()), s.budget(), s.unfinished(), s.cordoned(),
		s.autoscalerStuck(), s.autoscalerUnhealthy(roots), s.atMaximum(), s.autoscalerOff())...)
}

func causesOf(found ...*Cause) []Cause {
	return seq.Map(seq.Filter(found, func(c *Cause) bool { return c != nil }), func(c *Cause) Cause { return *c })
}

// withEffects lists a Failed state and a backoff as effects of their root cause, or as causes if there is none.
func (s poolInquiry) withEffects(roots []Cause) []Cause {
	if s.pool.State.Broken() {
		offers := []ops.Offer{
			s.offer(ops.Settle, "Settle %s at the count that it reached", s.pool.Name),
			s.offer(ops.Reconcile, "Retry the last change of %s", s.pool.Name),
		}
		if len(roots) == 0 {
			slices.Reverse(offers)
			roots = append(roots, Cause{
				ID: Broken, Summary: fmt.Sprintf("Pool %s is %s", s.pool.Name, s.pool.State),
				Evidence: append([]Evidence{s.fromAzure("its last operation ended as %s; it is set to %s", s.pool.State, txt.Plural(s.pool.Count, "node"))}, s.failures...),
				Fix:      "Fix what made it stop and retry, or settle it at the nodes that it has.",
			})
		} else {
			roots[0].Effects = append(roots[0].Effects, fmt.Sprintf("pool %s is %s", s.pool.Name, s.pool.State))
		}
		if roots[0].Severity = s.pool.State.Level(); roots[0].ID == Broken {
			roots[0].Brief = "pool " + string(s.pool.State)
		}
		if s.addStoppedUpgrade(&roots[0]) {
			offers = []ops.Offer{s.offer(ops.Reconcile, "Retry the upgrade of %s", s.pool.Name)}
		}
		if !s.pool.Claimed {
			roots[0].Offers = append(roots[0].Offers, offers...)
		}
	}
	if s.backingOff() {
		if len(roots) == 0 {
			roots = append(roots, Cause{
				ID: Backoff, Summary: fmt.Sprintf("The autoscaler has temporarily stopped scaling up pool %s, after an error that akspool does not recognise", s.pool.Name),
				Evidence: append([]Evidence{s.fromStatus("scale-up of %s is in Backoff", s.group.Name)}, s.failures...),
				Fix:      "Look for the error in the activity log of the node resource group. Backoff ends within 30 minutes, or when cleared.",
			})
		} else {
			roots[0].Effects = append(roots[0].Effects, "the autoscaler is in backoff, for up to 30 minutes")
		}
		roots[0].Offers = append(roots[0].Offers, s.offer(ops.ClearBackoff, "Clear the backoff of %s, once the cause is fixed", s.pool.Name))
	}
	return roots
}

// freePools are those that nothing keeps from growing.
func freePools(examined []poolInquiry) map[string]bool {
	free := map[string]bool{}
	for _, s := range examined {
		free[s.pool.Name] = !slices.ContainsFunc(s.obstacles(), s.keepsPending)
	}
	return free
}

// keepsPending reports whether the cause is one for the pool's Pending pods. A missing GPU is none for pods that need no GPU.
func (s poolInquiry) keepsPending(cause Cause) bool { return cause.ID != NoGPU || s.podsAwaitGPU() }

func (c *inquiry) hasFreePool(d demand) bool {
	return slices.ContainsFunc(d.pools, func(pool string) bool { return c.free[pool] })
}

func (c *inquiry) poolFindings(examined []poolInquiry) []finding {
	var findings []finding
	for _, s := range examined {
		if !c.concerns(s.pool.Name) {
			continue
		}
		// This pool is not the cause for pods that fit on another pool that can grow.
		if c.asked == "" {
			s.demands = slices.DeleteFunc(slices.Clone(s.demands), c.hasFreePool)
		}
		for _, cause := range s.obstacles() {
			if cause.Pool = s.pool.Name; s.keepsPending(cause) {
				findings = append(findings, blocking(cause, s.demands...))
			} else {
				findings = append(findings, finding{Cause: cause})
			}
		}
	}
	return findings
}

func (s poolInquiry) offer(kind ops.ChangeKind, format string, args ...any) ops.Offer {
	return ops.Offer{Label: fmt.Sprintf(format, args...), Change: ops.Change{Kind: kind, Cluster: s.Cluster.ID, Pool: s.pool.Name}}
}

// errors are the pool's recent failures of one cause, if it is in trouble now.
func (s poolInquiry) errors(cause string) []Evidence {
	if !s.errorsMatter() {
		return nil
	}
	return about(cause, s.failures)
}
