package diagnose

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The rules in this file find faults of the cluster autoscaler itself.

const unhealthy = "Unhealthy"

// autoscalerStuck finds an autoscaler that has stopped reporting, while it has pods to make room for.
func (s poolInquiry) autoscalerStuck() *Cause {
	patience := time.Minute
	if s.lastStatus.IsZero() {
		// One that has just been switched on has no status yet.
		patience = staleAfter
		if slices.ContainsFunc(s.Events.Value, func(e ops.KubeEvent) bool { return e.Reason == triggered && s.Now.Sub(e.At) < staleAfter }) {
			return nil
		}
	}
	overdue := slices.IndexFunc(s.demands, func(d demand) bool { return s.waited(d) >= patience })
	if s.silence == "" || overdue < 0 || !s.canAutoscale() || s.pool.State != ops.Succeeded || s.pool.Stopped {
		return nil
	}
	cause := &Cause{
		ID: AutoscalerStuck, Summary: fmt.Sprintf("The autoscaler seems to be stuck: it does not report, and pool %s is below its maximum while pods wait", s.pool.Name),
		Evidence: []Evidence{
			evidence(facts.AutoscalerStatus.Name, s.Now, "%s", s.silence),
			s.fromAzure("the pool has %s, and its autoscaler's range is %s", txt.Plural(s.pool.Count, "node"), s.pool.Range()),
			s.waitEvidence(s.demands[overdue]),
		},
		Fix: "AKS runs the autoscaler, so look at the cluster-autoscaler category of the control plane's logs, and ask Azure support if it stays silent.",
	}
	s.scaleByHand(cause)
	return cause
}

// autoscalerUnhealthy finds an autoscaler that has given up on the pool, or on the cluster, because too many nodes are not Ready.
// https://github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/FAQ.md
func (s poolInquiry) autoscalerUnhealthy(roots []Cause) *Cause {
	var cause *Cause
	switch {
	case s.status.Health == unhealthy && len(s.demands) > 0 && s.canAutoscale():
		cause = s.unhealthyAutoscaler("the cluster")
	case s.group != nil && s.group.Health.Status == unhealthy && !slices.ContainsFunc(roots, func(c Cause) bool { return c.ID == NotJoined }):
		cause = s.unhealthyAutoscaler("pool " + s.pool.Name)
	default:
		return nil
	}
	s.scaleByHand(cause)
	return cause
}

func (c *inquiry) unhealthyAutoscaler(subject string) *Cause {
	return &Cause{
		ID: AutoscalerUnhealthy, Summary: fmt.Sprintf("The autoscaler considers %s unhealthy, and has stopped scaling it", subject),
		Evidence: []Evidence{c.fromStatus("the health of %s is Unhealthy", subject)},
		Fix:      "It does so while too many nodes are not Ready or have not registered. Repair or remove those, and it continues by itself.",
	}
}

// scaleByHand switches the autoscaler off, because only a working one would act on a higher minimum.
func (s poolInquiry) scaleByHand(cause *Cause) {
	if len(s.demands) == 0 || !s.canAutoscale() || !s.pool.Autoscaler.On {
		return
	}
	coming := seq.Count(s.nodes(), s.starting) + max(0, s.pool.Count-len(s.nodes()))
	if !s.mayBeAdding() {
		coming = 0
	}
	count := min(s.pool.Count+s.nodesNeeded(s.pool, s.demands)-coming, s.pool.Autoscaler.Max)
	if count <= s.pool.Count {
		return
	}
	scale := s.offer(ops.Scale, "Switch the autoscaler of %s off and scale to %d", s.pool.Name, count)
	scale.Change.Edits, scale.Change.Route = props.Edits{props.Set(props.Count, count)}, ops.AutoscalerOff
	cause.Fix += fmt.Sprintf(" Meanwhile scale the pool yourself, and later switch its autoscaler on again at %s.", s.pool.Autoscaler)
	cause.Offers = []ops.Offer{scale}
}
