package browse

import (
	"cmp"
	"slices"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// costs lists what the pools of one cluster, or of all, cost in a month.
type costs struct {
	poolList
	outside []*ops.Cluster // those with nodes that no row counts

	totalled []*poolRow
	total    quote
	missing  []string // what the total lacks
}

var (
	clusterCostKeys = screen.Declare("Clusters",
		screen.Action[*clusters]{Name: "cost", Keys: []string{"$"}, Label: "cost", Help: "List what every pool of the fleet costs, the dearest first.",
			Run: func(s *clusters) { openCosts(s.ctx, nil) }})
	poolCostKeys = screen.Declare("Pools",
		poolAction{Name: "cost", Keys: []string{"$"}, Label: "cost", Help: "List what the pools cost, the dearest first.",
			Run: func(s *pools) { openCosts(s.ctx, s.cluster) }})
	costKeys = screen.Declare("Cost",
		screen.Action[*costs]{Name: "open", Keys: []string{"enter"}, Label: "pool", Help: "Go to the pool.",
			When: (*costs).hasSelection, Run: (*costs).open},
		rightsizeAction[*costs](),
	)
)

func openCosts(ctx *screen.Context, cluster *ops.Cluster) {
	s := &costs{}
	s.init(ctx, cluster)
	s.list.Columns, s.list.Open, s.list.SortedBy, s.list.Descending = s.columns(), s.open, monthlyTitle, true
	ctx.Push(s)
}

func (*costs) Title() string             { return "cost" }
func (s *costs) Actions() []screen.Bound { return s.list.Actions(costKeys.Bind(s)) }

func (s *costs) open() {
	if r := s.selected(); s.cluster == nil {
		openPools(s.ctx, r.cluster, r.Name)
	} else {
		Visit(s.ctx, r.cluster, r.Name)
	}
}

func (s *costs) Refresh() {
	now := s.ctx.Snapshot
	if s.fleet == now.Fleet && s.prices == now.Prices {
		return
	}
	s.fleet, s.prices = now.Fleet, now.Prices
	clusters := s.fleet.Clusters
	if s.cluster == nil {
		s.list.Set(s.fleetRows())
	} else {
		s.cluster = cmp.Or(s.fleet.Cluster(s.cluster.ID), s.cluster)
		clusters = []*ops.Cluster{s.cluster}
		s.list.Set(poolRows(s.ctx, s.cluster))
	}
	s.outside = seq.Filter(clusters, cost.HasUnlisted)
	if s.inputs == s.ctx.Inputs { // the order changes as prices arrive
		s.list.Move(-len(s.list.Rows()))
	}
}

func (s *costs) columns() []widget.Column[*poolRow] {
	type column = widget.Column[*poolRow]
	autoscaled := sumColumn[*poolRow](s.ctx, "AUTOSCALED VMS", 2, func(q *quote) cost.Sum { return q.Max })
	autoscaled.Cell = func(r *poolRow) widget.Line { return muted(r.quote(s.ctx).Range()) }
	columns := []column{
		list.TextColumn("POOL", theme.Plain, 0, 0, func(r *poolRow) string { return r.Name }),
		sizeColumn,
		list.TextColumn("OS", theme.Muted, 0, 5, func(r *poolRow) string { return r.OS }),
		list.TextColumn("PRIORITY", theme.Muted, 0, 4, priority),
		list.NumberColumn("NODES", 1, func(r *poolRow) int { return choose(r.Stopped || r.cluster.Stopped, 0, r.Count) }),
		monthlyColumn[*poolRow](s.ctx, 0),
		sumColumn[*poolRow](s.ctx, "VMS", 3, func(q *quote) cost.Sum { return q.VMs }),
		sumColumn[*poolRow](s.ctx, "OS DISKS", 3, func(q *quote) cost.Sum { return q.Disks }),
		autoscaled,
	}
	if s.cluster != nil {
		return columns
	}
	return slices.Concat([]column{list.ClusterColumn(16, 0, func(r *poolRow) string { return r.Cluster.Name })}, columns,
		[]column{list.TextColumn("REGION", theme.Muted, 0, 6, func(r *poolRow) string { return r.cluster.Location })})
}

// addUp totals the rows that the filter leaves. It does so again only once the list has made them anew.
func (s *costs) addUp() {
	rows := s.list.Rows()
	if len(rows) > 0 && len(rows) == len(s.totalled) && &rows[0] == &s.totalled[0] {
		return
	}
	s.totalled, s.total, s.missing = rows, quote{}, s.unlisted()
	if len(s.missing) > 0 {
		s.total.Tally = cost.Unlisted
	}
	unpriced := 0
	for _, r := range rows {
		q := r.quote(s.ctx)
		if s.total.Tally = s.total.Plus(q.Tally); q.loading {
			s.total.loading = true
		} else {
			unpriced += q.Unpriced
		}
	}
	if unpriced > 0 {
		s.missing = slices.Insert(s.missing, 0, txt.Plural(unpriced, "pool")+" not priced")
	}
}

// unlisted names the nodes that belong in the total and have no row.
func (s *costs) unlisted() (missing []string) {
	outside := len(s.outside)
	if rows := s.list.Rows(); outside > 0 && len(rows) < len(s.list.All()) {
		rows = seq.Filter(rows, func(r *poolRow) bool { return cost.HasUnlisted(r.cluster) })
		outside = len(seq.Group(rows, func(r *poolRow) *ops.Cluster { return r.cluster }))
	}
	if outside > 0 {
		missing = append(missing, "nodes outside the pools of "+txt.Plural(outside, "cluster"))
	}
	switch failed := seq.Sum(s.fleet.Failures(), func(f ops.ListingFailure) int { return len(f.Subscriptions) }); {
	case s.cluster != nil:
	case failed > 0:
		missing = append(missing, txt.Plural(failed, "subscription")+" not listed")
	case s.fleet.Gap != nil || !s.fleet.Answered():
		missing = append(missing, "not every subscription listed")
	}
	return missing
}

func (s *costs) View(width, height int) []widget.Line {
	s.addUp()
	foot := widget.Indent(2, s.foot(width-4))
	foot = foot[:min(len(foot), height/2)]
	summary := widget.Join(widget.Dot, count(len(s.list.All()), "pool"), choose(s.cluster == nil, count(len(s.fleet.Clusters), "cluster"), nil))
	return append(widget.Tall(s.list.Below(summary, 1, width, height-len(foot)), height-len(foot)), foot...)
}

// foot has the total, and then the selected pool.
func (s *costs) foot(width int) []widget.Line {
	if !s.hasSelection() {
		return s.filterBanner(width + 4)
	}
	t := &s.total
	total := []widget.Line{
		widget.Concat(widget.Text(theme.Plain, txt.Plural(len(s.totalled), "pool")+": "), t.aMonth()).With(theme.Bold),
		choose(t.loading, widget.Text(theme.Spinning, theme.Working+" reading prices"), nil),
	}
	for _, missing := range s.missing {
		total = append(total, widget.Text(theme.Warn, theme.Alert+" "+missing))
	}
	r := s.selected()
	own := widget.Flow(width, 2, append([]widget.Line{widget.Text(theme.Bold, r.Name)}, r.quote(s.ctx).parts()...)...)
	if gap := priceGap(s.ctx, r); gap != "" {
		own = widget.Hang(widget.Line{widget.S(theme.Bold, r.Name), widget.Dot}, theme.Warn, gap, width)
	}
	return slices.Concat([]widget.Line{widget.Caption(muted(cost.Basis(t.PriceTerms)), width)}, widget.Flow(width, 0, total...),
		choose(t.Total().Unknown(), nil, widget.Flow(width, 0, t.parts()...)), []widget.Line{widget.Rule(width)}, own)
}
