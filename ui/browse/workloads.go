package browse

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// poolWorkload is a workload's share of a pool. A bare pod is a workload of its own.
type poolWorkload struct {
	id       ops.WorkloadID
	pods     int
	requests ops.Resources
}

// workloadsOf are the workloads on a pool, the one that requests the most CPU first.
func workloadsOf(k *ops.Kube, pool string) []*poolWorkload {
	pods := slices.Concat(seq.Map(k.NodesOf(pool), func(n *ops.Node) []*ops.Pod { return n.Pods })...)
	shares := seq.Map(seq.Group(pods, (*ops.Pod).Workload), func(pods []*ops.Pod) *poolWorkload {
		t := &poolWorkload{id: pods[0].Workload(), pods: len(pods)}
		for _, p := range pods {
			t.requests.AddCPUAndMemory(p.Requests)
		}
		return t
	})
	return slices.SortedFunc(slices.Values(shares), func(a, b *poolWorkload) int {
		return cmp.Or(cmp.Compare(b.requests.MilliCPU, a.requests.MilliCPU),
			cmp.Compare(a.id.Namespace, b.id.Namespace), cmp.Compare(a.id.Name, b.id.Name), cmp.Compare(a.id.Kind, b.id.Kind))
	})
}

func workloadColumns(k *ops.Kube) []widget.Column[*poolWorkload] {
	return []widget.Column[*poolWorkload]{
		{Title: "WORKLOAD", Min: 24, Cell: func(t *poolWorkload) widget.Line {
			return widget.Line{widget.S(theme.Muted, t.id.Namespace+"/"), widget.S(theme.Plain, t.id.Name)}
		}},
		list.TextColumn("KIND", theme.Muted, 0, 2, func(t *poolWorkload) string { return t.id.Kind }),
		list.NumberColumn("PODS", 0, func(t *poolWorkload) int { return t.pods }),
		{Title: "CPU REQUESTED", Right: true, Cell: func(t *poolWorkload) widget.Line { return widget.Text(theme.Plain, txt.Cores(t.requests.MilliCPU)) }},
		{Title: "MEM REQUESTED", Right: true, Cell: func(t *poolWorkload) widget.Line { return widget.Text(theme.Plain, txt.Bytes(t.requests.Memory)) }},
		{Title: "AVAILABLE", Right: true, Drop: 1, Cell: func(t *poolWorkload) widget.Line {
			if w := k.Workloads[t.id]; w != nil && t.id.Kind != "CronJob" {
				return widget.Line{widget.F(choose(w.Available < w.Wanted, theme.Warn, theme.Muted), "%d/%d", w.Available, w.Wanted)}
			}
			return nil
		}},
	}
}
