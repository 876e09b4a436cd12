package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/follow"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The rules in this file find causes in a pool's own state and settings.

func (s poolInquiry) stopped() *Cause {
	if !s.pool.Stopped || !s.needsNodes() && s.asked == "" {
		return nil
	}
	cause := &Cause{
		ID: Stopped, Summary: fmt.Sprintf("Pool %s is stopped", s.pool.Name), Evidence: []Evidence{s.fromAzure("its power state is Stopped")},
		Fix: "Start it.", Offers: []ops.Offer{s.offer(ops.Start, "Start %s", s.pool.Name)}, Nodes: ops.NodeNames(s.allNodes()),
	}
	if len(s.demands) > 0 {
		cause.Severity = ops.Failing
	}
	return cause
}

func (s poolInquiry) busy() *Cause {
	if !s.pool.State.Busy() || s.pool.Claimed {
		return nil
	}
	cause := &Cause{
		ID: Busy, Brief: "pool " + string(s.pool.State), Summary: fmt.Sprintf("Pool %s is %s, and accepts no other change until that ends", s.pool.Name, s.pool.State),
		Fix:    "Wait for the operation. If it is stuck, abort it; nothing is rolled back.",
		Offers: []ops.Offer{s.offer(ops.Abort, "Abort the operation (%s)", s.pool.State)},
	}
	s.addDuration(cause, s.pool.Name, s.pool.State)
	if !s.Kube.Known() {
		return cause
	}
	nodes, upgrading := s.nodes(), s.Kube.Value.Upgrading(s.pool)
	cause.Evidence = append(cause.Evidence, s.fromKube("%s Ready, and the pool's count is %d", txt.Plural(ops.UsageOf(nodes).Ready, "node"), s.pool.Count))
	cause.Evidence = append(cause.Evidence, s.upgradeEvidence()...)
	cause.Nodes = ops.NodeNames(seq.Filter(nodes, func(n *ops.Node) bool { return s.changing(n) || upgrading && n.Cordoned }))
	if len(s.demands) > 0 && (upgrading || len(s.signsOfGrowth()) == 0) {
		cause.Severity = ops.Failing
	}
	return cause
}

// addDuration says for how long a pool, or with an empty name the cluster, has been busy. That can make it a fault.
func (c *inquiry) addDuration(cause *Cause, pool string, state ops.State) {
	var logged follow.Progress
	if pool != "" {
		c.Track(func() { logged = follow.Of(c.Set, pool, logged) }) // an unreadable activity log is a gap already
	}
	since := cmp.Or(logged.Started, c.Cluster.BusySince[pool], c.Now)
	switch busy := c.Now.Sub(since); {
	case !logged.Started.IsZero():
		cause.Evidence = append(cause.Evidence, evidence(facts.Activity.Name, logged.Logged, "the operation began %s", logged.Began(c.Now)))
	case busy >= time.Minute:
		cause.Evidence = append(cause.Evidence, c.fromAzure("it has been %s for at least %s", state, txt.Brief(busy)))
	default:
		cause.Evidence = append(cause.Evidence, c.fromAzure("its provisioning state is %s, and when that began is not known", state))
	}
	if c.Now.Sub(since) > ops.BusyTooLong {
		cause.Severity = ops.Degraded
	}
}

func (s poolInquiry) canAutoscale() bool {
	return s.pool.Range().On && s.pool.Count < s.pool.Range().Max
}

// hasNodesStarting reports whether the pool has new nodes that are not Ready yet.
func (s poolInquiry) hasNodesStarting() bool {
	return slices.ContainsFunc(s.nodes(), s.starting)
}

func (s poolInquiry) limited() bool {
	return s.needsNodes() && !s.pool.Claimed && !s.pool.Stopped && !s.hasNodesStarting() && !s.podsAwaitGPU()
}

func (s poolInquiry) atMaximum() *Cause {
	scaler := s.pool.Range()
	if !scaler.On || s.canAutoscale() || !s.limited() {
		return nil
	}
	found := []Evidence{s.fromAzure("it has %s, and its autoscaler's range is %s", txt.Plural(s.pool.Count, "node"), scaler)}
	if s.group != nil && s.group.Health.Target >= s.group.Health.Max {
		found = append(found, s.fromStatus("target %d, maximum %d", s.group.Health.Target, s.group.Health.Max))
	}
	cause := &Cause{ID: AtMaximum, Summary: fmt.Sprintf("Pool %s is at its autoscaler's maximum of %d", s.pool.Name, scaler.Max), Evidence: found}
	if s.pool.Type == ops.VirtualMachines {
		cause.Fix = "Raise the maximum of one of its autoscale profiles, with `akspool scale-profiles`."
		return cause
	}
	scaler.Max = s.pool.Count + s.nodesNeeded(s.pool, s.demands)
	raise := s.offer(ops.SetAutoscaler, "Raise the maximum of %s to %d", s.pool.Name, scaler.Max)
	raise.Change.Edits = scaler.Edits()
	cause.Fix, cause.Offers = "Raise the maximum. Its plan checks quota and addresses first.", []ops.Offer{raise}
	return cause
}

func (s poolInquiry) autoscalerOff() *Cause {
	if s.pool.Range().On || !s.limited() || s.pool.State != ops.Succeeded {
		return nil
	}
	count := s.pool.Count + s.nodesNeeded(s.pool, s.demands)
	scale := s.offer(ops.Scale, "Scale %s to %d", s.pool.Name, count)
	scale.Change.Edits = props.Edits{props.Set(props.Count, count)}
	cause := &Cause{
		ID: AutoscalerOff, Summary: fmt.Sprintf("Pool %s does not grow by itself: its autoscaler is off", s.pool.Name),
		Evidence: []Evidence{s.fromAzure("the pool is fixed at %s", txt.Plural(s.pool.Count, "node"))},
		Fix:      "Scale it, or switch its autoscaler on.", Offers: []ops.Offer{scale},
	}
	if s.pool.Type == ops.ScaleSet && len(causesOf(s.quota(), s.capacity(), s.addresses())) == 0 { // its plan would only warn of those
		scaler := ops.Autoscaler{On: true, Min: s.pool.Count, Max: count}
		on := s.offer(ops.SetAutoscaler, "Switch the autoscaler of %s on, at %s", s.pool.Name, scaler)
		on.Change.Edits = scaler.Edits()
		cause.Offers = append(cause.Offers, on)
	}
	return cause
}
