package browse

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// pools lists the pools of one cluster, or of all.
type pools struct {
	browser[*poolRow]
	cluster *ops.Cluster // as last seen; nil for the whole fleet
	gone    bool         // the cluster has left the fleet

	fleet   *ops.Fleet
	kube    ops.Reading[*ops.Kube]
	summary widget.Line
	bar     int // the width of the bars of requests

	pending  map[string]int // by pool
	counting bool
}

func newPools(ctx *screen.Context, cluster *ops.Cluster) *pools {
	s := &pools{cluster: cluster}
	s.ctx, s.list.Open = ctx, s.open
	s.list.Columns = poolColumns(s)
	s.list.Same = func(a, b *poolRow) bool { return a.Name == b.Name && a.Cluster.Is(b.Cluster) }
	s.list.Example = "words, or size:Dv3 version:1.33 mode:user os:windows state:failed"
	s.list.Matcher = poolMatcher
	s.load()
	ctx.Push(s)
	return s
}

func openFleet(ctx *screen.Context) { newPools(ctx, nil) }

func openPools(ctx *screen.Context, cluster *ops.Cluster, selected string) {
	newPools(ctx, cluster).list.Select(func(r *poolRow) bool { return r.Name == selected })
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
	if s.fleet != s.ctx.Snapshot.Fleet || s.cluster != nil && s.kube != kubeOf(s.ctx, s.cluster.ID) {
		s.load()
	}
}

func (s *pools) load() {
	listed := s.fleet != nil && s.cluster != nil && (s.gone || s.fleet.Cluster(s.cluster.ID) != nil)
	if s.fleet = s.ctx.Snapshot.Fleet; s.cluster == nil {
		s.list.Set(poolRows(s.fleet.Clusters...))
		return
	}
	current := s.fleet.Cluster(s.cluster.ID)
	if s.gone = listed && current == nil; current != nil {
		s.cluster = current
	}
	s.kube = kubeOf(s.ctx, s.cluster.ID)
	rows := poolRows(s.cluster)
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
	s.countPending()
}

func (s *pools) View(width, height int) []widget.Line {
	s.bar = choose(width >= 150, 6, 0)
	if s.cluster == nil {
		return s.view(nil, widget.Join(widget.Dot, count(len(s.list.All()), "pool"), count(len(s.fleet.Clusters), "cluster")), s.pane, width, height)
	}
	c, summary := s.cluster, s.summary
	if !c.Stopped {
		summary = widget.Join(widget.Dot, summary, kubeProgress(s.kube))
	}
	about := widget.Join(widget.Dot, muted(c.SubscriptionName), muted(c.ID.Group), muted(c.Location), muted(c.Version))
	if summary.Width()+about.Width()+8 > width {
		about = widget.Join(widget.Dot, muted(c.Location), muted(c.Version))
	}
	if summary.Width()+about.Width()+8 <= width {
		summary = widget.Spread(summary, about, width-4)
	}
	return s.view(s.banners(width), summary, s.pane, width, height)
}

func (s *pools) banners(width int) []widget.Line {
	switch c, failure := s.cluster, s.refreshFailure(); {
	case s.gone:
		return banner(theme.Bad, theme.Cross, "Azure no longer lists this cluster. This is how it was last seen", width)
	case failure != nil:
		return banner(theme.Bad, theme.Cross, "The pools are not being refreshed: "+failure.Error(), width)
	case c.Stopped:
		return banner(theme.Muted, theme.Halted, "The cluster is stopped. Start it with `az aks start`", width)
	case c.State.Broken():
		return slices.Concat(banner(theme.Bad, theme.Cross, "The cluster is "+string(c.State), width), kubeBanner(s.kube, width))
	}
	return kubeBanner(s.kube, width)
}

func (s *pools) refreshFailure() *errs.Error {
	for _, sub := range s.fleet.Subscriptions {
		if strings.EqualFold(sub.ID, s.cluster.ID.Subscription) {
			return sub.Clusters.Err
		}
	}
	return s.fleet.Err
}
