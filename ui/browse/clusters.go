package browse

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/why"
	"akspool/ui/widget"
)

type clusterRow struct {
	*ops.Cluster
	attention []string
	nodes     int
	text      string
}

type clusters struct {
	browser[*clusterRow]
	fleet   *ops.Fleet
	summary widget.Line
	opened  time.Time
	visible []ops.ClusterID

	sizes, versions []nodeCount // counted when first shown
}

func Clusters(ctx *screen.Context) {
	s := &clusters{opened: time.Now()}
	s.ctx, s.list.Open = ctx, s.open
	s.list.Columns = s.columns()
	s.list.Same = func(a, b *clusterRow) bool { return a.ID.Is(b.ID) }
	s.list.Matcher = list.Words(func(r *clusterRow) string { return r.text })
	s.list.Example = "name, subscription, region, version or state"
	ctx.Push(s)
}

var clusterKeys = screen.Declare("Clusters",
	screen.Action[*clusters]{Name: "open", Keys: []string{"enter"}, Label: "pools", Help: "Open the cluster's pools.",
		When: (*clusters).hasSelection, Run: (*clusters).open},
	screen.Action[*clusters]{Name: "why", Keys: []string{"w"}, Label: "why", Help: "Find out why the cluster's pools do not grow.",
		When: (*clusters).hasSelection, Run: func(s *clusters) { why.Open(s.ctx, s.selected().ID, "") }},
	screen.Action[*clusters]{Name: "all-pools", Keys: []string{"p"}, Label: "all pools", Help: "List the pools of every cluster.",
		When: func(s *clusters) bool { return len(s.list.All()) > 0 }, Run: func(s *clusters) { openFleet(s.ctx) }},
	screen.Action[*clusters]{Name: "details", Keys: []string{"d"}, Help: "Show the cluster and the subscriptions in full.",
		When: func(s *clusters) bool { return s.fleet.Listed }, Run: (*clusters).describe},
	screen.Action[*clusters]{Name: "copy", Keys: []string{"y"}, Help: "Copy the cluster's resource ID.",
		When: (*clusters).hasSelection, Run: func(s *clusters) { s.ctx.Copy("the resource ID", s.selected().ID.String()) }},
)

func (*clusters) Title() string { return "clusters" }
func (s *clusters) open()       { openPools(s.ctx, s.selected().Cluster, "") }

func (s *clusters) Actions() []screen.Bound {
	if len(s.list.All()) == 0 && !s.Typing() {
		return clusterKeys.Bind(s)
	}
	return s.list.Actions(clusterKeys.Bind(s), clusterCapacityKeys.Bind(s))
}

func (s *clusters) Refresh() {
	fleet := s.ctx.Snapshot.Fleet
	if fleet == s.fleet {
		return
	}
	rows, now := make([]*clusterRow, len(fleet.Clusters)), time.Now()
	var pools, nodes, needAttention int
	known := make(map[*ops.Cluster]*clusterRow, len(rows))
	for _, r := range s.list.All() {
		known[r.Cluster] = r
	}
	for i, c := range fleet.Clusters {
		r := known[c]
		if r == nil || c.BusySince != nil { // a cluster never changes, but a busy one's attention does with time
			r = &clusterRow{Cluster: c, attention: c.Attention(now), nodes: c.Nodes()}
			r.text = list.Text(c.ID.Name, c.ID.Group, c.SubscriptionName, c.Location, c.Version,
				stateCell(c.State, c.Stopped).String(), strings.Join(r.attention, " "))
		}
		rows[i], pools, nodes, needAttention = r, pools+len(c.Pools), nodes+r.nodes, needAttention+min(len(r.attention), 1)
	}
	s.fleet, s.summary = fleet, widget.Join(widget.Dot, count(len(rows), "cluster"), count(pools, "pool"), count(nodes, "node"))
	if needAttention > 0 {
		s.summary = append(s.summary, widget.Dot, widget.F(theme.Warn, "%s %d to look at", theme.Alert, needAttention))
	}
	s.sizes, s.versions = nil, nil
	s.list.Set(rows)
}

func (s *clusters) columns() []widget.Column[*clusterRow] {
	return []widget.Column[*clusterRow]{
		list.TextColumn("CLUSTER", theme.Plain, 22, 0, func(r *clusterRow) string { return r.ID.Name }),
		list.TextColumn("SUBSCRIPTION", theme.Muted, 14, 4, func(r *clusterRow) string { return r.SubscriptionName }),
		list.TextColumn("GROUP", theme.Muted, 16, 6, func(r *clusterRow) string { return r.ID.Group }),
		list.TextColumn("REGION", theme.Plain, 0, 2, func(r *clusterRow) string { return r.Location }),
		versionColumn(3, func(r *clusterRow) string { return r.Version }),
		list.NumberColumn("POOLS", 5, func(r *clusterRow) int { return len(r.Pools) }),
		list.NumberColumn("NODES", 1, func(r *clusterRow) int { return r.nodes }),
		{Title: "STATE", Compare: list.By(func(r *clusterRow) int { return stateRank(r.State, r.Stopped) }),
			Cell: func(r *clusterRow) widget.Line { return stateCell(r.State, r.Stopped) }},
		{Title: "ACCESS", Drop: 7, Cell: func(r *clusterRow) widget.Line {
			return map[engine.Access]widget.Line{engine.Protected: widget.Text(theme.Bad, "protected"), engine.ReadOnly: muted("read-only")}[s.ctx.Engine.Access(r.ID)]
		}},
		{Title: "ATTENTION", Min: 28, Compare: list.By(func(r *clusterRow) int { return -len(r.attention) }), Cell: func(r *clusterRow) widget.Line {
			if len(r.attention) == 0 {
				return nil
			}
			return widget.Text(theme.Warn, theme.Alert+" "+strings.Join(r.attention, ", "))
		}},
	}
}

func (s *clusters) View(width, height int) []widget.Line {
	warnings := s.warnings(width)
	switch f := s.fleet; {
	case len(f.Clusters) > 0:
		if len(warnings) > 3 {
			warnings = append(warnings[:2], muted("  and more: "+s.ctx.KeyOf("details")+" lists them"))
		}
		defer s.reportVisible()
		return s.view(warnings, widget.Spread(s.summary, s.subscriptions(), width-4), s.pane, width, height)
	case f.Err != nil:
		return widget.Notice(theme.Bad, screen.Sentence(f.Err.Summary()), f.Err.Fix, width, height)
	case !f.Listed:
		return widget.Loading("Signing in and listing subscriptions", "", width, height)
	case f.Growing, slices.ContainsFunc(f.Subscriptions, isLoading):
		return append(widget.Indent(2, warnings), widget.Loading("Listing clusters", "", width, height-len(warnings))...)
	}
	advice := fmt.Sprintf("The login sees %s: press %s to list them. `akspool demo` needs no account.",
		txt.Plural(len(s.fleet.Subscriptions), "subscription"), s.ctx.KeyOf("details"))
	return append(widget.Indent(2, warnings), widget.Notice(theme.Plain, "No AKS cluster was found.", advice, width, height-len(warnings))...)
}

// reportVisible lets the engine refresh the rows on screen sooner than the rest of a large fleet.
func (s *clusters) reportVisible() {
	ids := seq.Map(s.list.Visible(), func(r *clusterRow) ops.ClusterID { return r.ID })
	if !slices.Equal(ids, s.visible) {
		s.visible = ids
		s.ctx.Engine.OnScreen(ids)
	}
}
