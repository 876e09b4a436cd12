package diagnose

import (
	"errors"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// mostMachineLists limits the requests of one diagnosis, which count against the subscription's rate limit.
const mostMachineLists = 6

// read asks for the facts about the pools in question, and notes each source that has not answered or could not be read.
func (c *inquiry) read(d *Diagnosis) {
	pools := seq.Filter(c.Cluster.Pools, func(p ops.Pool) bool { return c.concerns(p.Name) })
	// The copy of a pool inside its cluster may lack the cause of its failure.
	if slices.ContainsFunc(pools, func(p ops.Pool) bool { return p.State == ops.Failed && p.LastError() == nil }) {
		if listed := facts.Pools.Get(c.Set); listed.Known() {
			c.Cluster.Pools = listed.Value
		}
	}
	var status ops.Reading[string]
	misses := c.Track(func() {
		c.Kube, c.Quotas, c.Sizes = facts.Kubernetes.Get(c.Set), facts.Quotas.Get(c.Set), facts.Sizes.Get(c.Set)
		c.Activity, c.Machines = facts.Activity.Get(c.Set), map[string]ops.Reading[[]ops.Machine]{}
		for _, p := range pools {
			// The machines are useful only for comparison with the nodes.
			if c.Kube.Known() && len(c.Machines) < mostMachineLists && (len(pools) == 1 || !c.hasItsNodes(p) || p.State.Broken()) {
				c.Machines[p.Name] = facts.Machines.At(c.Set, p.Name)
			}
			facts.Subnets.At(c.Set, facts.NodeSubnet(p))
		}
		if c.Kube.Err != nil {
			return // its events and ConfigMap are missing for the same reason
		}
		c.readKubernetes()
		for _, r := range c.Cluster.Rotations() {
			facts.Lease.At(c.Set, r.Pool)
		}
		if slices.ContainsFunc(c.Cluster.Pools, func(p ops.Pool) bool { return p.Range().On }) {
			status = facts.AutoscalerStatus.Get(c.Set)
		}
	})
	d.note(misses)
	if status.Known() {
		c.readStatus(d, status.Value)
	}
}

func (c *inquiry) hasItsNodes(p ops.Pool) bool {
	u := c.Kube.Value.UsageOf(p.Name)
	return u.Ready == p.Count && u.Nodes == p.Count
}

func (c *inquiry) readKubernetes() {
	c.Events, c.nodeEvents, c.nodeNamed = facts.Events.Get(c.Set), map[string][]ops.KubeEvent{}, map[string]*ops.Node{}
	for _, e := range facts.NodeEvents.Get(c.Set).Value {
		c.nodeEvents[e.Name] = append(c.nodeEvents[e.Name], e)
	}
	if !c.Kube.Known() {
		return
	}
	for _, n := range c.Kube.Value.Nodes {
		c.nodeNamed[n.Name] = n
	}
	c.pending = pendingPods(c.Kube.Value)
	if slices.ContainsFunc(c.pending, func(p *ops.Pod) bool { return c.Now.Sub(p.Wait.Since) >= grace && (p.Node != "" || c.awaitsClaim(p)) }) {
		c.Warnings = facts.Warnings.Get(c.Set)
	}
	if c.Cluster.AutoProvisioning && slices.ContainsFunc(c.pending, func(p *ops.Pod) bool { return p.Unschedulable != "" }) {
		c.NodePools = facts.NodePools.Get(c.Set)
	}
}

func (d *Diagnosis) note(misses facts.Misses) {
	for _, miss := range misses {
		switch source := miss.Source.Info().Name; {
		case miss.Err == nil && !slices.Contains(d.Pending, source):
			d.Pending = append(d.Pending, source)
		case miss.Source == facts.Lease: // withRunner reports this
		case miss.Err != nil && !slices.ContainsFunc(d.Gaps, func(g Gap) bool { return g.Source == source }):
			d.Gaps = append(d.Gaps, Gap{Source: source, Reason: miss.Err.Error()})
		}
	}
}

func (c *inquiry) readStatus(d *Diagnosis, text string) {
	status, err := parseStatus(text)
	switch age := c.Now.Sub(status.At); {
	case err != nil:
		if errors.Is(err, errNoStatus) || errors.Is(err, errNotRunning) {
			c.silence = "the ConfigMap kube-system/cluster-autoscaler-status should show it running, but " + err.Error()
		}
		d.Gaps = append(d.Gaps, Gap{Source: facts.AutoscalerStatus.Name, Reason: err.Error()})
	case age > staleAfter:
		c.silence, c.lastStatus = "it was last written "+txt.Brief(age)+" ago, although a working autoscaler writes it at every scan", status.At
		d.Gaps = append(d.Gaps, Gap{Source: facts.AutoscalerStatus.Name, Reason: "it was last written " + txt.Brief(age) + " ago"})
	default:
		c.status = status
	}
}
