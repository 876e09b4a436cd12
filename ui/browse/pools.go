package browse

import (
	"slices"

	"akspool/ops"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// pools lists the pools of one cluster, or of all.
type pools struct {
	poolList
	gone bool // the cluster has left the fleet

	signs   *ops.FleetSigns
	kube    ops.Reading[*ops.Kube]
	summary widget.Line
	bar     int // the width of the bars of requests

	seeking bool // the selection has yet to be put on the pool in trouble
}

func newPools(ctx *screen.Context, cluster *ops.Cluster, seeking bool) *pools {
	s := &pools{seeking: seeking}
	s.init(ctx, cluster)
	s.list.Columns, s.list.Open = poolColumns(ctx, s), s.open
	s.list.Columns[0].Cell = withMark(ctx, s.list.Columns[0].Cell)
	s.load()
	ctx.Push(s)
	return s
}

func openFleet(ctx *screen.Context) { newPools(ctx, nil, true) }

func openPools(ctx *screen.Context, cluster *ops.Cluster, selected string) {
	newPools(ctx, cluster, selected == "").list.Select(func(r *poolRow) bool { return r.Name == selected })
}

func (s *pools) Title() string {
	if s.cluster == nil {
		return "all pools"
	}
	return s.cluster.ID.Name
}

func (s *pools) Cluster() ops.ClusterID {
	if s.cluster == nil {
		return ops.ClusterID{}
	}
	return s.cluster.ID
}

func (s *pools) Refresh() {
	defer s.reprice()
	if s.fleet != s.ctx.Snapshot.Fleet || s.signs != s.ctx.Snapshot.Signs || s.cluster != nil && s.kube != kubeOf(s.ctx, s.cluster.ID) {
		s.load()
	}
}

func (s *pools) load() {
	listed := s.fleet != nil && s.cluster != nil && (s.gone || s.fleet.Cluster(s.cluster.ID) != nil)
	defer s.seekTrouble()
	defer s.fitHealth(func(r *poolRow) bool { return awaited(r.health, r.cluster, r.Stopped) })
	if s.fleet, s.signs = s.ctx.Snapshot.Fleet, s.ctx.Snapshot.Signs; s.cluster == nil {
		s.list.Set(s.fleetRows())
		return
	}
	current := s.fleet.Cluster(s.cluster.ID)
	if s.gone = listed && current == nil; current != nil {
		s.cluster = current
	}
	s.kube = kubeOf(s.ctx, s.cluster.ID)
	rows := poolRows(s.ctx, s.cluster)
	s.summary = widget.Join(widget.Dot, count(len(rows), "pool"), count(s.cluster.Nodes(), "node"))
	if k := s.kube.Value; k != nil {
		pods, pending := len(k.Unbound), len(unschedulable(k))
		for _, r := range rows {
			r.usage, r.version = k.UsageOf(r.Name), r.ShownVersion(k)
			pods += r.usage.Pods
		}
		s.summary = widget.Join(widget.Dot, s.summary, outsideSummary(k, s.cluster), choose(k.Complete, count(pods, "pod"), nil),
			choose(pending > 0, widget.Line{widget.F(theme.Warn, "%s %d Pending", theme.Alert, pending)}, nil))
	}
	s.list.Set(rows)
}

// seekTrouble selects the worst pool once, as soon as health is known, unless the operator has pressed a key by then.
func (s *pools) seekTrouble() {
	if !s.seeking || s.inputs != s.ctx.Inputs {
		return
	}
	s.seeking = s.cluster != nil && s.signs.Of(s.cluster.ID).Loading()
	for level := ops.Failing; level >= ops.Degraded; level-- {
		if s.list.Select(func(r *poolRow) bool { return r.health.Level == level }) {
			return
		}
	}
}

func (s *pools) View(width, height int) []widget.Line {
	s.bar = choose(width >= 150, 6, 0)
	if s.cluster == nil {
		s.list.Columns[0].Min = leastClusterWidth + choose(s.hasMarks(), 2, 0)
		return s.view(s.filterBanner(width), widget.Join(widget.Dot, count(len(s.list.All()), "pool"), count(len(s.fleet.Clusters), "cluster")), s.pane, width, height)
	}
	c, summary := s.cluster, s.summary
	if !c.Stopped {
		summary = widget.Join(widget.Dot, summary, kubeProgress(s.kube))
	}
	about := []widget.Line{muted(c.SubscriptionName), muted(c.ID.Group), muted(c.Location), muted(c.Version)}
	for _, shown := range [][]widget.Line{about, {about[0], about[2], about[3]}, about[2:], nil} {
		right := widget.Join(widget.Space(3), widget.Join(widget.Dot, shown...), widget.Hint(s.ctx.KeyOf("mark"), "mark"))
		if summary.Width()+right.Width()+6 <= width {
			summary = widget.Spread(summary, right, width-4)
			break
		}
	}
	return s.view(append(s.banners(width), s.filterBanner(width)...), summary, s.pane, width, height)
}

func (s *pools) banners(width int) []widget.Line {
	switch c, failure := s.cluster, s.fleet.RefreshFailure(s.cluster.ID); {
	case s.gone:
		return banner(s.ctx, theme.Bad, theme.Cross, "Azure no longer lists this cluster. This is how it was last seen", width)
	case failure != nil:
		return banner(s.ctx, theme.Bad, theme.Cross, "The pools are not being refreshed: "+failure.Error(), width)
	case c.Stopped:
		return banner(s.ctx, theme.Muted, theme.Halted, "The cluster is stopped. Start it with `az aks start`", width)
	case c.State.Broken():
		return slices.Concat(banner(s.ctx, theme.Bad, theme.Cross, "The cluster is "+string(c.State), width), kubeBanner(s.ctx, s.kube, width))
	}
	return kubeBanner(s.ctx, s.kube, width)
}
