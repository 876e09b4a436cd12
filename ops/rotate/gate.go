package rotate

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
)

// available is a workload's number of available pods. A controller's status lags behind an eviction, and the pods
// know nothing of minReadySeconds, so the lower of the two counts.
func (c *clusterIndex) available(w *workload) int {
	if status := c.kube.Workloads[w.id]; status != nil {
		return min(w.ready, status.Available)
	}
	return w.ready
}

// wanted is the number of pods that a workload asks for. akspool cannot read that of an operator's own kind.
func (c *clusterIndex) wanted(w *workload, otherwise int) int {
	if status := c.kube.Workloads[w.id]; status != nil && w.id.Kind != "CronJob" {
		return status.Wanted
	}
	if slices.Contains([]string{"Deployment", "StatefulSet", "ReplicaSet"}, w.id.Kind) {
		return 0 // it has been deleted
	}
	return otherwise
}

// baseline is a workload's availability before the drain. Without an annotation that records it, it is the present one.
func (c *clusterIndex) baseline(w *workload) ops.Availability {
	was := ops.Availability{WorkloadID: w.id, Available: c.available(w), Broken: w.broken > 0}
	if len(w.baselines) == 0 {
		was.Broken = w.failing+w.unschedulable > 0
	}
	for available := range w.baselines {
		was.Available = max(was.Available, available)
	}
	return was
}

// haveAndNeed is how many pods a workload has available, and how many it has to get back to.
func (c *clusterIndex) haveAndNeed(w *workload) (have, need int) {
	was := c.baseline(w).Available
	return c.available(w), min(was, c.wanted(w, was))
}

// replacementDelay is how long a controller may take to make a pod in the place of one that has gone.
const replacementDelay = time.Minute

// recovering reports whether waiting may yet give a workload more available pods.
func (c *clusterIndex) recovering(w *workload, need int, limit time.Duration) bool {
	quiet := c.now.Sub(w.changed)
	starting := w.starting > 0 || w.ready > c.available(w)
	return quiet < limit &&
		(w.terminating > 0 || starting && c.now.Sub(w.youngest) < limit || w.pods < need && quiet < replacementDelay)
}

// mayStayDown reports whether the operator has accepted that a workload may not recover.
func (d drain) mayStayDown(w *workload) bool {
	name := w.id.String()
	// --accept pod-fit skips the health gate only for a workload that it names.
	homeless := w.unschedulable > 0 && !d.accept.CoversAll(ops.CheckPodFit) && d.accept.Covers(ops.CheckPodFit, name)
	return homeless || d.accept.Covers(ops.CheckHealthGate, name)
}

// gate waits until each drained workload is as available as it was, or as it now wants to be if that is less.
// It covers every batch so far, and so also guards the soak and the deletion. One that was broken before, or is
// excused, is waited for only while it is recovering.
func (d drain) gate() *Decision {
	if w := d.firstUnrecovered(func(w *workload, _ bool) bool { return w.broken == 0 && !d.mayStayDown(w) }); w != nil {
		return d.decide("gate", d.awaitRecovery(w))
	}
	if w := d.firstUnrecovered(func(_ *workload, recovering bool) bool { return recovering }); w != nil {
		return d.decide(untimedStage, d.awaitRecovery(w))
	}
	return nil
}

// stopIfStalled is the health gate of --batch auto. It stops all evictions once one workload fails to recover.
func (d drain) stopIfStalled() *Decision {
	stalled := func(w *workload, recovering bool) bool {
		return (!recovering || w.failing > 0) && w.broken == 0 && !d.mayStayDown(w)
	}
	if w := d.firstUnrecovered(stalled); w != nil {
		return d.decide("gate", d.awaitRecovery(w))
	}
	return nil
}

// firstUnrecovered is the first by name of the workloads that are below their baseline and meet a test, or nil.
func (d drain) firstUnrecovered(test func(w *workload, recovering bool) bool) (first *workload) {
	for w := range d.belowBaseline {
		have, need := d.haveAndNeed(w)
		earlier := first == nil || w.id.Namespace < first.id.Namespace || w.id.Namespace == first.id.Namespace && w.id.Name < first.id.Name
		if have >= need {
			delete(d.belowBaseline, w)
		} else if earlier && test(w, d.recovering(w, need, timeout(d.opts))) {
			first = w
		}
	}
	return first
}

func (d drain) awaitRecovery(w *workload) Decision {
	have, need := d.haveAndNeed(w)
	reason := fmt.Sprintf("%s %s to recover: %d of %d available", w.id.Kind, w.id, have, need)
	return Decision{Verb: Wait, Reason: reason}.withRemedy("Repair the workload", ops.CheckHealthGate.For(w.id.String()))
}
