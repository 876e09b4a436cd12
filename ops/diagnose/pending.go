package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// This file lists the Pending pods that no rule explains, in the words of the scheduler or the kubelet.

const (
	// grace is the age below which a Pending pod is taken to be starting normally.
	grace = time.Minute
	// startTime is how long pulling images and attaching volumes may take, and initTime how long init containers may run.
	startTime, initTime = 5 * time.Minute, 30 * time.Minute

	triggered = "TriggeredScaleUp"
)

func pendingPods(k *ops.Kube) (pending []*ops.Pod) {
	for p := range k.Pods {
		if p.Wait != nil && !p.Terminating {
			pending = append(pending, p)
		}
	}
	return pending
}

func byWorkload(pods []*ops.Pod) []demand {
	return seq.Map(seq.Group(pods, (*ops.Pod).Workload), func(pods []*ops.Pod) demand { return demand{pods: pods} })
}

// nodeOf is the node that a pod has, or the only one that it is meant for. It is nil for any other pod.
func (c *inquiry) nodeOf(p *ops.Pod) *ops.Node {
	return c.nodeNamed[cmp.Or(p.Node, fit.OnlyNode(p.PodShape))]
}

// concernsPod reports whether the pod belongs in this diagnosis. One that fits on no pool belongs in that of any pool.
func (c *inquiry) concernsPod(p *ops.Pod) bool {
	if n := c.nodeOf(p); n != nil {
		return c.concerns(n.Pool) && c.concernsNode(n.Name)
	}
	if c.asked == "" {
		return true
	}
	pools := c.poolsFor(p)
	return len(pools) == 0 || slices.Contains(pools, c.asked)
}

// wait is a reason for which pods are Pending. Its summary follows their number and a colon.
type wait struct {
	id, pool     string
	severity     ops.Level
	summary, fix string
}

var (
	gated = wait{id: Gated, summary: "a scheduling gate is set",
		fix: "The controller that set the gate, such as a job queue, removes it when the pod may run. If that takes too long, check the controller."}
	notScheduled = wait{id: NotScheduled, summary: "no scheduler has made a decision",
		fix: "Check that the scheduler which the pod names is installed and running. For the default scheduler, check the control plane's health in Azure."}
	unschedulable = wait{id: Unschedulable, summary: "the scheduler finds no node, and akspool has no rule for the reason",
		fix: "Go by the scheduler's words. `kubectl describe pod` shows the pod's constraints and events."}
	daemonLeftOut = wait{id: Unschedulable, summary: "a pod that is tied to one node does not fit there",
		fix: "More nodes would not help. Make room on that node, lower the pod's requests, or give it a priority class that lets it preempt other pods."}
	notStarting = wait{id: NotStarting, summary: "the kubelet cannot start the containers",
		fix: "More nodes would not help. Go by the kubelet's words: check the image's name and the registry's access, or the volume, Secret or ConfigMap that it names."}
	starting = wait{id: Starting, summary: "the containers are still being started", fix: "Wait. Pulling images, attaching volumes and running init containers can take minutes."}
)

// waitOf is zero for a pod that is too young to mention.
func (c *inquiry) waitOf(p *ops.Pod, growing map[*ops.Pod]string) (w wait) {
	age, node := c.Now.Sub(p.Wait.Since), c.nodeOf(p)
	switch {
	case age < grace && (p.Unschedulable == "" || growing[p] != "" || node != nil || c.awaitsClaim(p)):
		return w
	case growing[p] != "":
		return wait{id: ScalingUp, pool: growing[p], summary: "more nodes are on their way", fix: "Wait. A new node usually takes a few minutes."}
	case p.Node != "" && !p.Failing && (age < startTime || p.Wait.Reason == ops.InitRunning && age < initTime):
		w = starting
	case p.Node != "":
		w = notStarting
	case p.Wait.Reason == corev1.PodReasonSchedulingGated:
		if w = gated; age > joinTime {
			w.severity = ops.Degraded
		}
	case p.Wait.Reason == "" && slices.ContainsFunc(p.Claims, func(name string) bool { claim := c.claimOf(p, name); return claim != nil && claim.Provisioning }):
		w = starting
	case p.Wait.Reason == "":
		w = notScheduled
	case node != nil:
		w = daemonLeftOut
	default:
		w = unschedulable
	}
	if node != nil {
		w.pool = c.poolOf(node)
	}
	return w
}

// withRemainingPods accounts for every Pending pod that the findings do not.
func (c *inquiry) withRemainingPods(findings []finding, examined []poolInquiry) []finding {
	accounted := podsIn(findings)
	rest := seq.Filter(c.pending, func(p *ops.Pod) bool { return !accounted[p] })
	growing, signs := c.scaleUps(examined)
	waits := map[*ops.Pod]wait{}
	for _, pods := range seq.Group(rest, c.nodeOf) {
		n := c.nodeOf(pods[0])
		at := slices.IndexFunc(findings, func(f finding) bool { return n != nil && !n.Ready && slices.Contains(f.Nodes, n.Name) })
		if at >= 0 {
			findings[at].account(byWorkload(pods)...)
			continue
		}
		for _, d := range byWorkload(pods) {
			// A DaemonSet keeps a pod for a deallocated node, to run when it comes back.
			if n != nil && n.Deallocated && !d.pods[0].Moves() || !c.concernsPod(d.pods[0]) {
				continue
			}
			for _, p := range d.pods {
				waits[p] = c.waitOf(p, growing)
			}
		}
	}
	rest = seq.Filter(rest, func(p *ops.Pod) bool { return waits[p].id != "" })
	for _, pods := range seq.Group(rest, func(p *ops.Pod) wait { return waits[p] }) {
		w := waits[pods[0]]
		f := c.waitFinding(w, pods)
		if w.id == ScalingUp {
			f.Evidence = append(slices.Clone(signs[w.pool]), f.Evidence...)
		}
		findings = append(findings, f)
	}
	return findings
}

func podsIn(findings []finding) map[*ops.Pod]bool {
	accounted := map[*ops.Pod]bool{}
	for _, f := range findings {
		for _, p := range f.pods {
			accounted[p] = true
		}
	}
	return accounted
}

func (c *inquiry) waitFinding(w wait, pods []*ops.Pod) finding {
	demands := byWorkload(pods)
	subject := demands[0].String()
	if len(demands) > 1 {
		subject = fmt.Sprintf("%d workloads have %d Pending pods", len(demands), len(pods))
	} else if pods[0].Bare() {
		subject = fmt.Sprintf("Pod %s is Pending", pods[0])
	}
	if w.pool != "" {
		subject += " in pool " + w.pool
	}
	cause := Cause{ID: w.id, Pool: w.pool, Severity: w.severity, Summary: subject + ": " + w.summary, Fix: w.fix}
	for _, d := range demands {
		// Replicas can wait for different things, such as an image on one node and a volume on another.
		for _, alike := range seq.Group(d.pods, func(p *ops.Pod) string { return p.Wait.Reason }) {
			cause.Evidence = append(cause.Evidence, c.podEvidence(demand{pods: alike})...)
		}
	}
	cause.Nodes = seq.Distinct(ops.NodeNames(seq.Filter(seq.Map(pods, c.nodeOf), func(n *ops.Node) bool { return n != nil })))
	f := blocking(cause, demands...)
	if len(demands) == 1 {
		f.Effects = nil // the summary says it
	}
	f.urgent = kinds[f.rank()].severity == ops.Failing
	return f
}

// scaleUps gives the pool that is growing for each pod, and the signs of each pool's growth.
func (c *inquiry) scaleUps(examined []poolInquiry) (growing map[*ops.Pod]string, signs map[string][]Evidence) {
	growing, signs = map[*ops.Pod]string{}, map[string][]Evidence{}
	for _, s := range examined {
		if len(s.demands) == 0 || !c.free[s.pool.Name] {
			continue
		}
		signs[s.pool.Name] = s.signsOfGrowth()
		for _, d := range s.demands {
			expected := s.canAutoscale() && (c.waited(d) < 2*grace || slices.ContainsFunc(c.Events.Value, func(e ops.KubeEvent) bool {
				return e.Reason == triggered && c.Now.Sub(e.At) < joinTime && slices.ContainsFunc(d.pods, func(p *ops.Pod) bool { return e.Name == p.Name }) && names(e.Message, s.pool)
			}))
			for _, p := range d.pods {
				if len(signs[s.pool.Name]) > 0 || expected && growing[p] == "" {
					growing[p] = s.pool.Name
				}
			}
		}
	}
	return growing, signs
}

func (s poolInquiry) signsOfGrowth() (found []Evidence) {
	if s.group != nil && s.group.ScaleUp.Status == "InProgress" {
		found = append(found, s.fromStatus("a scale-up of %s is in progress", s.group.Name))
	}
	if nodes := s.nodes(); len(nodes) < s.pool.Count || s.hasNodesStarting() {
		found = append(found, s.fromKube("%d of the pool's %s are Ready", ops.UsageOf(nodes).Ready, txt.Plural(s.pool.Count, "node")))
	}
	return found
}

func (d demand) oldest() *ops.Pod {
	return slices.MinFunc(d.pods, func(a, b *ops.Pod) int { return a.Created.Compare(b.Created) })
}

func (c *inquiry) waited(d demand) time.Duration { return c.Now.Sub(d.oldest().Created) }

// waitEvidence quotes the status of the pod that has waited longest.
func (c *inquiry) waitEvidence(d demand) Evidence {
	p := d.oldest()
	text, reason, message := fmt.Sprintf("pod %s has been Pending for %s", p, txt.Brief(c.waited(d))), "", p.Unschedulable
	if n := c.nodeOf(p); n != nil {
		text += ", for node " + n.Name
	}
	if message == "" && p.Wait != nil {
		reason, message = p.Wait.Reason, p.Wait.Message
	}
	if p.Node == "" && reason+message == "" && p.Unmodelled != "" {
		message = "it depends on " + p.Unmodelled
	}
	return c.fromKube("%s", quoting(text, reason, message))
}

// podEvidence adds the pod's newest event, in which the autoscaler, Karpenter or the kubelet says why it cannot help.
func (c *inquiry) podEvidence(d demand) []Evidence {
	p := d.oldest()
	source, events := facts.Events.Name, c.Events.Value
	if p.Node != "" {
		source, events = facts.Warnings.Name, c.Warnings.Value
	}
	events = seq.Filter(events, func(e ops.KubeEvent) bool {
		return e.Name == p.Name && e.Message != p.Unschedulable && (p.Node == "" || e.Reason != "FailedScheduling")
	})
	return append([]Evidence{c.waitEvidence(d)}, latest(source, events, "Pod", p.Namespace, p.Name)...)
}

// latest is the newest event about an object, if there is one.
func latest(source string, events []ops.KubeEvent, kind, namespace, name string) []Evidence {
	if e, ok := seq.Find(events, func(e ops.KubeEvent) bool { return e.Kind == kind && e.Namespace == namespace && e.Name == name }); ok {
		return []Evidence{{Source: source, Text: coded(e.Reason, e.Message), At: e.At}}
	}
	return nil
}
