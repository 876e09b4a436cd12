// Package diagnose explains why pods are Pending, nodes are unwell and pools do not grow, by applying rules to the facts
// from Azure and Kubernetes. It does no I/O.
package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/seq"
)

// inquiry holds the state of one diagnosis.
type inquiry struct {
	*facts.Set
	Kube      ops.Reading[*ops.Kube]
	Sizes     ops.Reading[ops.Sizes]
	Quotas    ops.Reading[ops.Quotas]
	Activity  ops.Reading[[]ops.Activity]
	Events    ops.Reading[[]ops.KubeEvent]
	Warnings  ops.Reading[[]ops.KubeEvent]          // only if a pod waits for a claim or on its node
	NodePools ops.Reading[[]ops.NodePool]           // only if pods wait for auto-provisioning
	Machines  map[string]ops.Reading[[]ops.Machine] // of the pools that lack nodes

	asked, node string // the pool and the node that the operator asked about, if any

	status     autoscalerStatus // zero unless it is fresh
	silence    string           // what shows that the autoscaler does not report
	lastStatus time.Time        // when it last did, if that is known
	nodeNamed  map[string]*ops.Node
	nodeEvents map[string][]ops.KubeEvent // by node, newest first
	pending    []*ops.Pod
	demands    []demand
	gpus       []fit.MissingGPU
	free       map[string]bool // the pools that nothing keeps from growing
}

func (c *inquiry) concerns(pool string) bool { return c.asked == "" || c.asked == pool }

func (c *inquiry) concernsNode(name string) bool { return c.node == "" || c.node == name }

// Run diagnoses a pool, or the whole cluster if the name is empty. A missing source can remove causes from the result, or
// leave pods listed without their reason, but never puts a wrong reason in its place.
func Run(set *facts.Set, pool string) (Diagnosis, error) {
	c := &inquiry{Set: set}
	if pool != "" {
		asked, err := set.Cluster.FindPool(pool)
		if err != nil {
			return Diagnosis{}, err
		}
		c.asked = asked.Name
	}
	result := Diagnosis{Cluster: set.Cluster.ID, Pool: c.asked, At: set.Now}
	findings := c.run(&result)
	if result.Causes = causesIn(findings); pool != "" {
		result.Elsewhere = c.elsewhere(findings)
	}
	return result, nil
}

// run applies every rule, and notes in d the sources that it lacked.
func (c *inquiry) run(d *Diagnosis) []finding {
	if c.Cluster.Stopped {
		return []finding{finding{Cause: Cause{
			ID: Stopped, Summary: fmt.Sprintf("Cluster %s is stopped", c.Cluster.ID.Name),
			Evidence: []Evidence{c.fromAzure("its power state is Stopped")}, Fix: "Start it with `az aks start`.",
		}}.graded()}
	}
	c.read(d)
	c.gpus = c.missingGPUs()
	c.demands = c.pendingWorkloads()
	examined := seq.Map(c.Cluster.Pools, c.examine)
	c.free = freePools(examined)
	ofPools := c.poolFindings(examined)
	findings := slices.Concat(c.clusterFindings(ofPools), ofPools, c.autoProvisioningFindings(), c.podFindings(), c.claimFindings())
	sites := c.sites(examined)
	for _, s := range sites {
		findings = append(findings, s.findings(ofPools)...)
	}
	named := nodesIn(findings)
	for _, s := range sites {
		if cause := s.inTransition(named); cause != nil {
			findings = append(findings, finding{Cause: *cause})
		}
	}
	findings = seq.Map(c.withRemainingPods(findings, examined), func(f finding) finding { return c.withPoolsState(f).graded() })
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(a.place(), b.place()) })
	if slices.ContainsFunc(findings, func(f finding) bool { return f.ID == AutoscalerStuck }) {
		d.Gaps = slices.DeleteFunc(d.Gaps, func(g Gap) bool { return g.Source == facts.AutoscalerStatus.Name })
	}
	return findings
}

// withPoolsState makes a fault of nodes Failing if it leaves their pool with none that is Ready.
func (c *inquiry) withPoolsState(f finding) finding {
	pool, _ := c.Cluster.Pool(f.Pool)
	if slices.Contains([]string{NotJoined, NotReady, Deallocated, SpotEviction}, f.ID) && pool.Count > 0 && c.Kube.Known() && c.Kube.Value.UsageOf(pool.Name).Ready == 0 {
		f.Severity = ops.Failing
	}
	return f
}

func causesIn(findings []finding) []Cause {
	return append([]Cause{}, seq.Map(findings, func(f finding) Cause { return f.Cause })...)
}

// elsewhere are the cluster's faults that a diagnosis of one pool or node leaves out.
func (c *inquiry) elsewhere(own []finding) []Cause {
	nodes, pods := nodesIn(own), podsIn(own)
	repeats := func(f finding) bool {
		return slices.ContainsFunc(own, func(o finding) bool { return o.ID == f.ID && (o.Pool == f.Pool || o.Summary == f.Summary) }) &&
			!slices.ContainsFunc(f.Nodes, func(name string) bool { return !nodes[name] }) && !slices.ContainsFunc(f.pods, func(p *ops.Pod) bool { return !pods[p] })
	}
	whole := (&inquiry{Set: c.Set}).run(&Diagnosis{})
	return causesIn(seq.Filter(whole, func(f finding) bool { return f.Severity >= ops.Degraded && !repeats(f) }))
}

func (c *inquiry) clusterFindings(ofPools []finding) (findings []finding) {
	if c.status.Health == unhealthy && !slices.ContainsFunc(ofPools, func(f finding) bool { return f.ID == AutoscalerUnhealthy }) {
		findings = append(findings, finding{Cause: *c.unhealthyAutoscaler("the cluster")})
	}
	state := c.Cluster.State
	cause := Cause{Summary: fmt.Sprintf("Cluster %s is %s", c.Cluster.ID.Name, state), Brief: "cluster " + string(state)}
	switch {
	case state.Broken():
		cause.ID, cause.Fix, cause.Severity = Broken, "Fix the error shown in its activity log, then reconcile it with `az aks update`.", state.Level()
		cause.Evidence = []Evidence{c.fromAzure("its provisioning state is %s", state)}
	case state.Busy():
		cause.ID, cause.Fix = Busy, "Wait: Azure accepts no change to a pool until the cluster's operation ends."
		c.addDuration(&cause, "", state)
	default:
		return findings
	}
	return append(findings, finding{Cause: cause})
}

func evidence(source string, at time.Time, format string, args ...any) Evidence {
	return Evidence{Source: source, Text: fmt.Sprintf(format, args...), At: at}
}

func (c *inquiry) fromAzure(format string, args ...any) Evidence {
	return evidence("Azure", c.Cluster.ReadAt, format, args...)
}

func (c *inquiry) fromKube(format string, args ...any) Evidence {
	return evidence(facts.Kubernetes.Name, c.Now, format, args...) // watched, so as of now
}

func (c *inquiry) fromStatus(format string, args ...any) Evidence {
	return evidence(facts.AutoscalerStatus.Name, c.status.At, format, args...)
}
