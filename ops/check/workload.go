package check

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/rotate"
	"akspool/ops/seq"
)

const (
	checkStranded     ops.Check = "stranded-pods"
	checkIdleSelector ops.Check = "idle-selector"
	checkSetByHand    ops.Check = "set-by-hand"
)

// workloadChecks are the checks that look at pods. None is run under --no-drain.
var workloadChecks = []check{
	{
		name: ops.CheckPodFit, needs: sources(facts.Kubernetes), alsoReads: sources(facts.Sizes), applies: (*Subject).drains, judge: podFit,
		about: "Every pod that is evicted has a node to go to, on each move, the temporary pool included. It counts allocatable less DaemonSets, " +
			"extended resources, selectors, affinity and anti-affinity, topology spread, taints, host ports, volume zones, data disk slots and a template's `nodeName`. " +
			"Pods that fit in some orders of scheduling and not in others are a warning.",
		cannotKnow: "Pods that appear later, images that do not run on the new nodes, preemption of any but negative priorities, and the batches of `--surge`. " +
			"A pod with a constraint that is not modelled, such as another scheduler or a resource claim, is unknown.",
	},
	{
		name: checkStranded, needs: sources(facts.Kubernetes), alsoReads: sources(facts.Sizes), judge: strandedPods,
		applies:    func(s *Subject) bool { return s.shrinks() || s.relabels() },
		about:      "A scale-in, a stop, a new taint or a lost label leaves every pod a node that suits it. A scale-in is blocked if the pods fit under no choice of nodes, and warned of if that depends on Azure's pick.",
		cannotKnow: "Which nodes Azure removes. It tries the cheapest to drain and the busiest, and in a small pool every choice.",
	},
	{
		name: ops.CheckBudget, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: blockingBudgets,
		about:      "No pod that has to move is under a disruption budget that allows no eviction, or under two budgets. With consent the drain starts and waits, which gives an operator that owns the budget its signal and time to act.",
		cannotKnow: "Budgets that appear or tighten later, and admission webhooks that refuse evictions.",
	},
	{
		name: ops.CheckBarePod, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: barePods,
		about:      "Every pod that has to move has a controller that makes it again.",
		cannotKnow: "Whether a controller that akspool does not know really does so.",
	},
	{
		name: ops.CheckLocalData, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: localData,
		about:      "No pod that has to move keeps data in a generic ephemeral volume, or in an emptyDir that is not scratch.",
		cannotKnow: "Whether the data matters, and what pods have written to hostPath volumes or to their containers.",
	},
	{
		name: ops.CheckScratch, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: scratchVolumes,
		about:      "Lists, in one warning, the emptyDir volumes that are taken for scratch and so need no consent.",
		cannotKnow: "What they really hold: it goes by their mount paths, names and medium, and by the autoscaler's `safe-to-evict` annotations.",
	},
	{
		name: ops.CheckDoNotEvict, needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: protectedPods,
		about:      "No pod that has to move has `cluster-autoscaler.kubernetes.io/safe-to-evict: \"false\"`, `karpenter.sh/do-not-disrupt` or `karpenter.sh/do-not-evict`.",
		cannotKnow: "Why its owner asked for that.",
	},
	{
		name: "running-job", needs: sources(facts.Kubernetes), applies: (*Subject).evicts, judge: runningJobs,
		about:      "Warns of pods that run once, a Job's or any other owner's, and would be interrupted.",
		cannotKnow: "Whether the pod ends before its node's turn, and whether its work can be taken up again.",
	},
	{
		name: ops.CheckHealthGate, needs: sources(facts.Kubernetes), applies: (*Subject).drains, judge: lastReadyPods,
		about:      "Warns of a broken workload of several replicas whose only Ready pod has to move. The run pauses at that pod without consent.",
		cannotKnow: "Workloads that break later, or that do not recover on the new nodes.",
	},
	{
		name: ops.CheckReturningPod, needs: sources(facts.Kubernetes), applies: (*Subject).drains, judge: returningPods,
		about:      "Warns of pods that tolerate both the cordon and the soft taint `" + ops.AvoidTaint.Key + "`, and so may come back to a drained node. The run pauses if one does.",
		cannotKnow: "Where the scheduler really puts them.",
	},
	{
		name: ops.CheckDeadNode, needs: sources(facts.Kubernetes), applies: (*Subject).drains, judge: deadNodes,
		about:      "Warns of a node that is not Ready and has pods, which cannot finish terminating there. The run pauses at it without consent.",
		cannotKnow: "Whether the pods are still running, or the node recovers first.",
	},
	{
		name: "daemonset", needs: sources(facts.Kubernetes), alsoReads: sources(facts.Sizes), judge: missingDaemons,
		applies: func(s *Subject) bool { return s.drains() || s.shrinks() && !s.azurePicks() },
		about: "When a pool is emptied, each DaemonSet that runs on it also runs on the pools that take its pods, the temporary one included. " +
			"It is a warning, and a blocker for one that backs a Service of type LoadBalancer and would have no node left.",
		cannotKnow: "Whether the pods need it, labels that an agent of yours gives to new nodes, and Services that the login may not list.",
	},
	{
		name: checkIdleSelector, needs: sources(facts.Kubernetes), alsoReads: sources(facts.Sizes), judge: idleSelectors,
		applies:    func(s *Subject) bool { return s.Intent != nil && len(s.Moves) > 0 || s.relabels() },
		about:      "CronJobs, DaemonSets and workloads with no pod at present, if they select the pool's name, size or labels, still match a node afterwards.",
		cannotKnow: "Pods that an operator or a pipeline makes from a template outside these kinds.",
	},
	{
		name: checkSetByHand, needs: sources(facts.Kubernetes), judge: setByHand,
		applies:    func(s *Subject) bool { return s.startsRotation() },
		about:      "The outgoing nodes have no label or taint that their pool lacks, and that the new nodes would therefore lack too.",
		cannotKnow: "Whether an agent of yours sets it again on new nodes.",
	},
}

// outgoing are the live nodes that the change empties, or from which Azure picks.
func (s *Subject) outgoing() []*ops.Node {
	if len(s.Change.Nodes) > 0 {
		return s.Nodes
	}
	if len(s.Moves) == 0 {
		return s.Kube().NodesOf(s.From.Name)
	}
	return slices.Concat(seq.Map(s.Moves, func(m rotate.Move) []*ops.Node { return s.Kube().NodesOf(m.From.Name) })...)
}

// podsToEvict are the pods on the outgoing nodes that would be evicted.
func (s *Subject) podsToEvict() []*ops.Pod { return podsToEvictOn(s.outgoing()) }

func podsToEvictOn(nodes []*ops.Node) []*ops.Pod {
	var pods []*ops.Pod
	for _, n := range nodes {
		for _, p := range n.Pods {
			if p.Moves() && !p.Terminating {
				pods = append(pods, p)
			}
		}
	}
	return pods
}

func byWorkload(pods []*ops.Pod) [][]*ops.Pod { return seq.Group(pods, (*ops.Pod).Workload) }

// about makes the pods' workloads the objects of a finding.
func about(pods []*ops.Pod, f ops.Finding) ops.Finding {
	for _, alike := range byWorkload(pods) {
		f.Objects = append(f.Objects, alike[0].Workload().String())
	}
	return f
}

// ownerOf names a pod's workload, or the pod if it has none.
func ownerOf(p *ops.Pod) string {
	if p.Bare() {
		return "pod " + p.String()
	}
	return p.Owner.Kind + " " + p.Owner.String()
}

// podsOf names some pods of one workload.
func podsOf(pods []*ops.Pod) string {
	switch p := pods[0]; {
	case p.Bare():
		return ownerOf(p)
	case len(pods) == 1:
		return fmt.Sprintf("pod %s of %s", p.Name, ownerOf(p))
	default:
		return fmt.Sprintf("%d pods of %s", len(pods), ownerOf(p))
	}
}
