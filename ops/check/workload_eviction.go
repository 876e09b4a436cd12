package check

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedule "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// eachWorkload returns one finding for each workload that has matching pods to evict.
func (s *Subject) eachWorkload(such func(*ops.Pod) bool, judge func([]*ops.Pod) ops.Finding) []ops.Finding {
	return seq.Map(byWorkload(seq.Filter(s.podsToEvict(), such)), judge)
}

func barePods(s *Subject) []ops.Finding {
	return s.eachWorkload((*ops.Pod).Bare, func(pods []*ops.Pod) ops.Finding {
		return about(pods, s.lossFinding("Give it a controller, or move it yourself.", "pod %s on %s has no controller, so nothing would recreate it", pods[0], pods[0].Node))
	})
}

func localData(s *Subject) []ops.Finding {
	return s.eachWorkload(func(p *ops.Pod) bool { return len(p.LocalData) > 0 }, func(pods []*ops.Pod) ops.Finding {
		return about(pods, s.lossFinding("Save the data first, unless it is only a cache.", "%s would lose the contents of %s", podsOf(pods), strings.Join(pods[0].LocalData, ", ")))
	})
}

func scratchVolumes(s *Subject) []ops.Finding {
	pods := seq.Filter(s.podsToEvict(), func(p *ops.Pod) bool { return len(p.Scratch) > 0 })
	if len(pods) == 0 {
		return nil
	}
	var volumes []string
	for _, alike := range byWorkload(pods) {
		volumes = append(volumes, fmt.Sprintf("%s (%s)", alike[0].Workload(), strings.Join(alike[0].Scratch, ", ")))
	}
	return []ops.Finding{about(pods, warning("If one of them holds data, save it first.",
		"these emptyDir volumes look like scratch space, and are deleted with their pods: %s", strings.Join(seq.Distinct(volumes), ", ")))}
}

func protectedPods(s *Subject) []ops.Finding {
	return s.eachWorkload(func(p *ops.Pod) bool { return p.DoNotEvict != "" }, func(pods []*ops.Pod) ops.Finding {
		return about(pods, s.lossFinding("Ask its owner, or wait until its work is done.", "%s would be evicted despite the annotation %s", podsOf(pods), pods[0].DoNotEvict))
	})
}

func runningJobs(s *Subject) []ops.Finding {
	runsOnce := func(p *ops.Pod) bool {
		return p.Running && !p.Bare() && !p.NodeBound && (p.RunOnce || p.OfJob())
	}
	return s.eachWorkload(runsOnce, func(pods []*ops.Pod) ops.Finding {
		outcome := "and its owner may not run it again"
		if pods[0].OfJob() {
			outcome = "which may count against its backoff limit"
		}
		return about(pods, warning("Let it finish first, if its work is long or must not be repeated.", "%s%s would be interrupted, %s", s.ifPicked(), podsOf(pods), outcome))
	})
}

// isLastReadyPod reports whether the pod is the only Ready one of a workload whose other pods are failing.
func (s *Subject) isLastReadyPod(p *ops.Pod) bool {
	h := s.podCounts()[p.Workload()]
	return p.Ready && p.Replaced() && h.broken && h.replicas > 1 && h.ready == 1
}

func lastReadyPods(s *Subject) []ops.Finding {
	return s.eachWorkload(s.isLastReadyPod, func(pods []*ops.Pod) ops.Finding {
		return askingConsent(about(pods, warning("Repair it first. Without consent the run pauses at that pod.",
			"%s is already broken, with 1 of %d pods Ready, and would be down once pod %s leaves %s",
			ownerOf(pods[0]), s.podCounts()[pods[0].Workload()].replicas, pods[0].Name, pods[0].Node)), ops.CheckHealthGate)
	})
}

// returningPods finds the pods that tolerate both the cordon and the soft taint of a drained node.
func returningPods(s *Subject) []ops.Finding {
	cordon, avoid := []corev1.Taint{{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}}, ops.AvoidTaint
	mayReturn := func(p *ops.Pod) bool {
		_, keptAway := fit.Untolerated(p.PodShape, cordon)
		return !keptAway && !p.Bare() && !p.NodeBound && schedule.TolerationsTolerateTaint(klog.Logger{}, p.Tolerations, &avoid, true)
	}
	return s.eachWorkload(mayReturn, func(pods []*ops.Pod) ops.Finding {
		return askingConsent(about(pods, warning("Narrow its tolerations to the taints that it needs. If a pod comes back, the run pauses for consent, and then drains such nodes one at a time.",
			"%s tolerates the cordon and the taint %s, so its pods may come back to a drained node", ownerOf(pods[0]), avoid.ToString())), ops.CheckReturningPod)
	})
}

func deadNodes(s *Subject) []ops.Finding {
	dead := ops.NodeNames(seq.Filter(s.outgoing(), func(n *ops.Node) bool {
		return !n.Ready && !n.Deallocated && slices.ContainsFunc(n.Pods, (*ops.Pod).Moves)
	}))
	if len(dead) == 0 {
		return nil
	}
	f := warning("Repair it first, or make sure that its pods are no longer running. Without consent the run pauses there.",
		"the pods of %s cannot finish terminating while it is not Ready", txt.Enumerate(dead, 3))
	f.Objects = dead
	return []ops.Finding{askingConsent(f, ops.CheckDeadNode)}
}

func (s *Subject) ifPicked() string {
	if s.azurePicks() {
		return "depending on which nodes Azure removes, "
	}
	return ""
}

// lossFinding returns a blocker that needs consent if akspool evicts the pods, and a warning if Azure does.
func (s *Subject) lossFinding(fix, format string, args ...any) ops.Finding {
	if s.drains() {
		return OverridableBlocker(fix, format, args...)
	}
	return warning(fix, s.ifPicked()+format, args...)
}

// judgeOccupied blocks the stop of a pool that has pods, because Azure does not document that a stop drains the nodes.
func judgeOccupied(s *Subject) []ops.Finding {
	anyway := s.OfferOther(ops.Stop, "Stop without draining")
	anyway.Change.Drain.None = true
	if s.Kube() == nil {
		f := Blocker("To stop it anyway, use --no-drain.", "Kubernetes cannot be read, so it is not known which pods stopping %s would kill", s.From.Name)
		f.Offers = []ops.Offer{anyway}
		return []ops.Finding{f}
	}
	pods := s.podsToEvict()
	if len(pods) == 0 {
		return nil
	}
	drain := s.OfferOther(ops.DrainNodes, "Drain its nodes first")
	drain.Change.Nodes = ops.NodeNames(s.outgoing())
	f := Blocker("Drain its nodes, then stop it. To stop it anyway, use --no-drain.", "stopping %s would kill %s", s.From.Name, txt.Plural(len(pods), "pod"))
	f.Offers = []ops.Offer{drain, anyway}
	return []ops.Finding{about(pods, f)}
}
