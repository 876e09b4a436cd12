package rehearsal

import (
	"cmp"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
)

// Workload is how a workload, or a pod without a controller, has fared since the start.
type Workload struct {
	Name, Kind            string // namespace/name, and such as Deployment
	Wanted, Ready, Lowest int
	Downtime              time.Duration
	Stops                 int // of pods that were evicted or killed
	LostData              bool
}

type workloadID struct{ name, kind string }

func (w Workload) id() workloadID { return workloadID{w.Name, w.Kind} }

func byID(workloads []Workload) map[workloadID]Workload {
	index := map[workloadID]Workload{}
	for _, w := range workloads {
		index[w.id()] = w
	}
	return index
}

// short reports whether the workload lacks more pods than it did. Nothing is meant to replace a pod without a controller.
func (w Workload) short(before Workload) bool {
	return w.Kind != "Pod" && w.Wanted-w.Ready > before.Wanted-before.Ready
}

func (w Workload) effect(before Workload) ops.Disruption {
	switch {
	case w.LostData:
		return ops.DataLost
	case w.Lowest == 0 && before.Ready > 0:
		return ops.Down
	case w.Lowest < before.Ready || w.short(before):
		return ops.Reduced
	}
	return ops.Whole
}

// impactOf is the run's own report. The simulator's account adds what the run did not do itself, but Azure or an accident.
func impactOf(run ops.Run, plan ops.Plan, before map[workloadID]Workload, after []Workload, accident bool) []ops.ObservedImpact {
	rows := append([]ops.ObservedImpact{}, run.Impact...)
	for _, w := range after {
		was, listed := before[w.id()]
		if !listed { // a pod without a controller is listed once it is lost
			was = Workload{Wanted: w.Wanted, Ready: w.Wanted}
		}
		same := func(i ops.Impact) bool { return i.Workload == w.Name && i.Kind == w.Kind }
		planned, _ := seq.Find(plan.Impact, same)
		at := slices.IndexFunc(rows, func(row ops.ObservedImpact) bool { return same(row.Impact) })
		seen := w.impact(was, planned.Effect)
		switch {
		case at < 0 && w.Stops == 0 && !w.short(was) && (!accident || w.Wanted == was.Wanted):
			continue
		case accident: // no plan foresees one, so nothing is worse than planned
		case at >= 0:
			seen.Impact, seen.LowestReady, seen.Worse = rows[at].Impact, rows[at].LowestReady, rows[at].Worse
		case planned.Effect == ops.Whole: // the plan knows that its pods serve only their own nodes
			seen.Effect = ops.Whole
		case seen.Effect.Compare(planned.Effect) > 0:
			seen.Worse = map[ops.Disruption]string{ops.Down: "was down", ops.DataLost: "lost data"}[seen.Effect]
		}
		if seen.Effect == ops.Whole {
			seen.DownSeconds, seen.StaysShort = 0, false
		}
		if at < 0 {
			rows = append(rows, seen)
		} else {
			rows[at] = seen
		}
	}
	surprising := func(row ops.ObservedImpact) int {
		if row.StaysShort {
			return 2
		}
		return min(len(row.Worse), 1)
	}
	slices.SortFunc(rows, func(a, b ops.ObservedImpact) int { return cmp.Or(surprising(b)-surprising(a), a.Compare(b.Impact)) })
	return rows
}

func (w Workload) impact(before Workload, planned ops.Disruption) ops.ObservedImpact {
	return ops.ObservedImpact{
		Impact:  ops.Impact{Workload: w.Name, Kind: w.Kind, Replicas: w.Wanted, ReadyBefore: before.Ready, Moves: w.Stops, Effect: w.effect(before)},
		Planned: planned, LowestReady: min(w.Lowest, before.Ready), ReadyAfter: w.Ready, DownSeconds: seconds(w.Downtime), StaysShort: w.short(before),
	}
}
