package run

import (
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rotate"
)

// stopwatch adds up the time spent in each stage, so that an intermittent wait still times out.
type stopwatch struct {
	stage string
	since time.Time // as if the stage had never been left
	spent map[string]time.Duration
}

func (s *stopwatch) enter(stage string) {
	switch {
	case s.spent == nil:
		s.spent = map[string]time.Duration{}
	case stage == s.stage:
		return
	default:
		s.spent[s.stage] = time.Since(s.since)
	}
	s.stage, s.since = stage, time.Now().Add(-s.spent[stage])
}

// mostRepeats allows for spot evictions and reboots, which undo a write now and then.
const mostRepeats = 10

// repeats counts the writes that were accepted and yet are needed again. A controller that undoes them, or a
// write that Azure ignores, would otherwise keep a run going for ever.
type repeats struct {
	times map[string]int
	seen  map[string]bool // the nodes that have been evicted from, and the UIDs of their pods
}

// note counts a decision that has been carried out, and fails if it has been repeated too often.
func (r *repeats) note(d rotate.Decision, kube *ops.Kube) error {
	if r.times == nil {
		r.times, r.seen = map[string]int{}, map[string]bool{}
	}
	var writes []string
	if d.Verb == rotate.Write {
		writes = append(writes, fmt.Sprint(d.Step.Edits, d.Step.Nodes))
	}
	for _, change := range d.Changes {
		writes = append(writes, change.Node.Name)
	}
	for _, pod := range d.Pods {
		if r.isNewPod(pod, kube) && r.again(d, pod.Node+"/"+pod.Owner.String()) {
			return errs.Errorf(errs.Remote, "pods such as %s keep coming back to node %s", pod, pod.Node).
				WithFix("Look for a nodeName in their template, or an operator that pins them.")
		}
	}
	for _, write := range writes {
		if r.again(d, write) {
			return errs.Errorf(errs.Remote, "%q has been done %d times, and keeps being undone", d.Step.Title, mostRepeats).
				WithFix("Stop the controller or pipeline that undoes it.")
		}
	}
	return nil
}

func (r *repeats) again(d rotate.Decision, write string) (tooOften bool) {
	r.times[d.Step.Key+" "+write]++
	return r.times[d.Step.Key+" "+write] >= mostRepeats
}

// isNewPod is true once for each pod that was not on its node at the first eviction from there.
func (r *repeats) isNewPod(pod *ops.Pod, kube *ops.Kube) bool {
	if !r.seen[pod.Node] {
		r.seen[pod.Node] = true
		if at := slices.IndexFunc(kube.Nodes, func(n *ops.Node) bool { return n.Name == pod.Node }); at >= 0 {
			for _, p := range kube.Nodes[at].Pods {
				r.seen[p.UID] = true
			}
		}
	}
	met := r.seen[pod.UID]
	r.seen[pod.UID] = true
	return !met
}
