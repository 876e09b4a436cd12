package rotate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
)

// impactCounts is what has happened to a workload since the first of its pods was moved.
type impactCounts struct {
	moved          map[string]bool // UIDs
	before, lowest int             // Ready pods
	highest        int             // Ready pods, also before that
	taken          int             // Ready pods that were evicted since the last view
	lostData       bool
	replaced       bool // it is expected to recover
}

func (w *workload) noteMove(p *ops.Pod, baseline int) {
	if w.moved == nil {
		w.moved, w.before = map[string]bool{}, baseline
		if !p.Replaced() {
			w.before = w.ready
		}
		w.lowest = w.before
	}
	w.moved[p.UID] = true
	w.lostData, w.replaced = w.lostData || len(p.LocalData) > 0 && p.Moves(), w.replaced || p.Replaced()
	if p.NodeBound {
		w.before, w.lowest = 0, 0 // it serves its node alone
	} else if !p.Moves() {
		w.before = w.highest // its pods may have failed with their machines already
	}
}

func (w *workload) observe(ready int) {
	w.lowest, w.highest = min(w.lowest, max(0, ready)), max(w.highest, ready)
}

// Impact is what has happened to each workload that was moved: first what is worse than planned, then the worst.
func (m *Memory) Impact(planned []ops.Impact) []ops.ObservedImpact {
	foreseen := map[[2]string]ops.Disruption{}
	for _, i := range planned {
		foreseen[[2]string{i.Kind, i.Workload}] = i.Effect
	}
	var all []ops.ObservedImpact
	for id, w := range m.workloads {
		if len(w.moved) == 0 {
			continue
		}
		i := ops.ObservedImpact{
			Impact:  ops.Impact{Workload: id.String(), Kind: id.Kind, Replicas: m.wanted(w, w.before), ReadyBefore: w.before, Moves: len(w.moved), Effect: ops.Whole},
			Planned: foreseen[[2]string{id.Kind, id.String()}], LowestReady: w.lowest, ReadyAfter: max(0, w.ready-w.taken),
		}
		if id.Kind == "DaemonSet" {
			if w.before == 0 || w.lowest > 0 {
				continue // its pods end with their nodes, which matters only if none is left
			}
			i.Replicas, i.Moves = w.before, 0
		}
		need := min(w.before, i.Replicas)
		wasDown := need > 0 && w.lowest == 0
		switch {
		case w.lostData:
			i.Effect = ops.DataLost
		case wasDown:
			i.Effect = ops.Down
		case w.lowest < need:
			i.Effect = ops.Reduced
		}
		switch {
		case w.lostData && i.Planned != ops.DataLost:
			i.Worse = "lost data"
		case w.replaced && i.ReadyAfter < need && w.taken == 0 && !m.recovering(w, need, time.Hour):
			i.Worse = fmt.Sprintf("has not recovered: %d of %d Ready", i.ReadyAfter, i.Replicas)
		case wasDown && (i.Planned.Compare(ops.Down) < 0 || i.Planned == ops.DataLost && w.replaced && need > 1):
			i.Worse = "was down"
		}
		all = append(all, i)
	}
	slices.SortFunc(all, func(a, b ops.ObservedImpact) int {
		return cmp.Or(min(len(b.Worse), 1)-min(len(a.Worse), 1), a.Compare(b.Impact))
	})
	return all
}
