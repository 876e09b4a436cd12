package browse

import (
	"cmp"
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ui/list"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// tenant is a workload's share of a pool. A bare pod is a workload of its own.
type tenant struct {
	id       ops.WorkloadID
	pods     int
	requests ops.Resources
}

// tenantsOf are the workloads on a pool, the one that requests the most CPU first.
func tenantsOf(k *ops.Kube, pool string) []*tenant {
	found := map[ops.WorkloadID]*tenant{}
	for _, n := range k.NodesOf(pool) {
		for _, p := range n.Pods {
			id := choose(p.Bare(), ops.WorkloadID{Kind: "Pod", Namespace: p.Namespace, Name: p.Name}, p.Owner)
			t := found[id]
			if t == nil {
				t = &tenant{id: id}
				found[id] = t
			}
			t.pods++
			t.requests.MilliCPU += p.Requests.MilliCPU
			t.requests.Memory += p.Requests.Memory
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b *tenant) int {
		return cmp.Or(cmp.Compare(b.requests.MilliCPU, a.requests.MilliCPU),
			cmp.Compare(a.id.Namespace, b.id.Namespace), cmp.Compare(a.id.Name, b.id.Name), cmp.Compare(a.id.Kind, b.id.Kind))
	})
}

func tenantColumns(k *ops.Kube) []widget.Column[*tenant] {
	return []widget.Column[*tenant]{
		{Title: "WORKLOAD", Min: 24, Cell: func(t *tenant) widget.Line {
			return widget.Line{widget.S(theme.Muted, t.id.Namespace+"/"), widget.S(theme.Plain, t.id.Name)}
		}},
		list.TextColumn("KIND", theme.Muted, 0, 2, func(t *tenant) string { return t.id.Kind }),
		list.NumberColumn("PODS", 0, func(t *tenant) int { return t.pods }),
		{Title: "CPU", Right: true, Cell: func(t *tenant) widget.Line { return widget.Text(theme.Plain, cores(t.requests.MilliCPU)) }},
		{Title: "MEMORY", Right: true, Cell: func(t *tenant) widget.Line { return widget.Text(theme.Plain, bytesize(t.requests.Memory)) }},
		{Title: "AVAILABLE", Right: true, Drop: 1, Cell: func(t *tenant) widget.Line {
			if w := k.Workloads[t.id]; w != nil && t.id.Kind != "CronJob" {
				return widget.Line{widget.F(choose(w.Available < w.Wanted, theme.Warn, theme.Muted), "%d/%d", w.Available, w.Wanted)}
			}
			return nil
		}},
	}
}
