package browse

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/why"
	"akspool/ui/widget"
)

// pods lists the pods of a node, or those that have none.
type pods struct {
	browser[*ops.Pod]
	cluster ops.ClusterID
	node    string
	kube    ops.Reading[*ops.Kube]
}

func openPods(ctx *screen.Context, cluster ops.ClusterID, node string) {
	s := &pods{cluster: cluster, node: node}
	s.ctx, s.list.Columns, s.list.Open = ctx, podColumns(), s.describe
	s.list.Same = func(a, b *ops.Pod) bool { return a.Name == b.Name && a.Namespace == b.Namespace }
	s.list.Example = "namespace, name, owner or state"
	s.list.Matcher = list.Words(func(p *ops.Pod) string {
		return list.Text(p.Namespace, p.Name, p.Owner.Kind, podStateCell(p).String())
	})
	ctx.Push(s)
}

var podKeys = screen.Declare("Pods",
	screen.Action[*pods]{Name: "why", Keys: []string{"w"}, Label: "why", Help: "Find out why pods are Pending.",
		When: func(s *pods) bool { return s.node == "" }, Run: func(s *pods) { why.Open(s.ctx, s.cluster, "") }},
	screen.Action[*pods]{Name: "details", Keys: []string{"d"}, Label: "details", Help: "Show what decides where the pod can run.",
		When: (*pods).hasSelection, Run: (*pods).describe},
	screen.Action[*pods]{Name: "copy", Keys: []string{"y"}, Label: "copy", Help: "Copy the pod's name.",
		When: (*pods).hasSelection, Run: func(s *pods) { s.ctx.Copy("the name", s.selected().Name) }},
)

func (s *pods) Title() string           { return choose(s.node == "", "Pending pods", "pods") }
func (s *pods) Cluster() ops.ClusterID  { return s.cluster }
func (s *pods) Actions() []screen.Bound { return s.list.Actions(podKeys.Bind(s)) }

func (s *pods) describe() {
	k := s.kube.Value
	s.showDetails(s.selected().Name, func(p *ops.Pod, width int) []widget.Line { return podFacts(cmp.Or(s.kube.Value, k), p).Lines(width) })
}

func (s *pods) Refresh() {
	var rows []*ops.Pod
	s.kube = kubeOf(s.ctx, s.cluster)
	if k := s.kube.Value; k != nil && s.node == "" {
		rows = k.Unbound
	} else if k != nil {
		if i := slices.IndexFunc(k.Nodes, func(n *ops.Node) bool { return n.Name == s.node }); i >= 0 {
			rows = k.Nodes[i].Pods
		}
	}
	s.list.Set(rows)
}

func (s *pods) View(width, height int) []widget.Line {
	if k := s.kube.Value; k != nil && k.Complete && len(s.list.All()) == 0 {
		return widget.Notice(theme.Plain, choose(s.node == "", "No pod is Pending.", "No pod is on this node."), "", width, height)
	}
	summary := widget.Join(widget.Dot, count(len(s.list.All()), "pod"), kubeProgress(s.kube))
	return s.view(kubeBanner(s.ctx, s.kube, width), summary, func(width, height int) []widget.Line {
		return panel(widget.Text(theme.Bold, s.selected().String()), podFacts(s.kube.Value, s.selected()).Lines(width-4), width, height)
	}, width, height)
}

func podStateCell(p *ops.Pod) widget.Line {
	switch {
	case p.Terminating:
		return muted(theme.Halted + " Terminating")
	case p.Node == "":
		return widget.Text(theme.Warn, theme.Alert+" Pending")
	case !p.Running:
		return widget.Text(theme.Busy, theme.Working+" Starting")
	case !p.Ready:
		return widget.Text(theme.Warn, theme.Alert+" Not ready")
	}
	return widget.Text(theme.Good, theme.OK+" Running")
}

func podColumns() []widget.Column[*ops.Pod] {
	request := func(title string, drop int, amount func(*ops.Pod) int64, format func(int64) string) widget.Column[*ops.Pod] {
		return widget.Column[*ops.Pod]{Title: title, Right: true, Drop: drop, Compare: list.By(amount), Cell: func(p *ops.Pod) widget.Line {
			return widget.Text(choose(amount(p) == 0, theme.Muted, theme.Plain), format(amount(p)))
		}}
	}
	return []widget.Column[*ops.Pod]{
		list.TextColumn("POD", theme.Plain, 26, 0, func(p *ops.Pod) string { return p.Name }),
		list.TextColumn("NAMESPACE", theme.Muted, 11, 0, func(p *ops.Pod) string { return p.Namespace }),
		{Title: "STATE", Cell: podStateCell, Compare: list.By(func(p *ops.Pod) string { return podStateCell(p).String() })},
		request("CPU REQUESTED", 1, func(p *ops.Pod) int64 { return p.Requests.MilliCPU }, txt.Cores),
		request("MEM REQUESTED", 2, func(p *ops.Pod) int64 { return p.Requests.Memory }, txt.Bytes),
		{Title: "OWNER", Drop: 4, Compare: list.By(func(p *ops.Pod) string { return p.Owner.Kind }), Cell: func(p *ops.Pod) widget.Line {
			return choose(p.Bare(), widget.Text(theme.Warn, "none"), muted(p.Owner.Kind))
		}},
		ageColumn(3, func(p *ops.Pod) time.Time { return p.Created }),
	}
}

func podFacts(k *ops.Kube, p *ops.Pod) widget.Facts {
	var fs widget.Facts
	fs.Add("Scheduler", p.Unschedulable)
	if w := k.Workloads[p.Owner]; w != nil && !p.OfJob() {
		fs.Add("Owner", fmt.Sprintf("%s %s, %d of %d available", p.Owner.Kind, p.Owner.Name, w.Available, w.Wanted))
	} else {
		fs.Add("Owner", choose(p.Bare(), "none: nothing replaces this pod if it is evicted", p.Owner.Kind+" "+p.Owner.Name))
	}
	fs.Add("Node", p.Node)
	fs.Add("Requests", "CPU "+txt.Cores(p.Requests.MilliCPU)+", memory "+txt.Bytes(p.Requests.Memory))
	for _, b := range k.BudgetsOf(p) {
		fs.Add("Budget", fmt.Sprintf("%s, %s, allows %s now", b.Name, b.Rule, txt.Plural(b.Allowed, "disruption")))
	}
	fs.Add("Local data", p.LocalData...)
	fs.Add("Volume claims", p.Claims...)
	fs.Add("Node selector", pairs(p.NodeSelector)...)
	for i, t := range p.Tolerations {
		fs.Add(choose(i == 0, "Tolerates", ""), cmp.Or(t.Key, "any taint")+choose(t.Value == "", "", "="+t.Value)+choose(t.Effect == "", "", ":"+string(t.Effect)))
	}
	fs.Add("Labels", pairs(p.Labels)...)
	return fs
}

func unschedulable(k *ops.Kube) []*ops.Pod {
	return seq.Filter(k.Unbound, func(p *ops.Pod) bool { return p.Unschedulable != "" })
}
