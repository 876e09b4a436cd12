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
	condition
	health ops.Health
	nodes  int
	text   string
	quoted *quote // made when first needed
}

type clusters struct {
	browser[*clusterRow]
	rows     rowCache[*clusterRow]
	fleet    *ops.Fleet
	signs    *ops.FleetSigns
	incident Incident
	summary  widget.Line
	opened   time.Time
	visible  []ops.ClusterID

	sizes, versions []nodeCount // counted when first shown
}

// Incident is what the demo has been started with. The zero value is none.
type Incident struct{ Summary, Cluster string }

func Clusters(ctx *screen.Context, incident Incident) {
	s := &clusters{opened: time.Now(), incident: incident}
	s.ctx, s.list.Open = ctx, s.open
	s.list.Columns = s.columns()
	s.list.Same = func(a, b *clusterRow) bool { return a.ID.Is(b.ID) }
	s.list.Matcher = list.Words(func(r *clusterRow) string { return r.text })
	s.list.Example = "name, subscription, region, version, health or state"
	ctx.Push(s)
}

var clusterKeys = screen.Declare("Clusters",
	screen.Action[*clusters]{Name: "open", Keys: []string{"enter"}, Label: "pools", Help: "Open the cluster's pools.",
		When: (*clusters).hasSelection, Run: (*clusters).open},
	screen.Action[*clusters]{Name: "why", Keys: []string{"w"}, Label: "why", Help: "Find out what is wrong with the cluster.",
		When: (*clusters).hasSelection, Run: func(s *clusters) { why.Open(s.ctx, s.selected().ID, "") }},
	screen.Action[*clusters]{Name: "trouble", Keys: []string{"W"}, Label: "all trouble", Help: "List what is wrong in all clusters, worst first.",
		When: (*clusters).hasSelection, Run: func(s *clusters) { why.OpenFleet(s.ctx) }},
	screen.Action[*clusters]{Name: "all-pools", Keys: []string{"p"}, Label: "all pools", Help: "List the pools of every cluster.",
		When: func(s *clusters) bool { return len(s.list.All()) > 0 }, Run: func(s *clusters) { openFleet(s.ctx) }},
	screen.Action[*clusters]{Name: "details", Keys: []string{"d"}, Help: "Show the cluster and the subscriptions in full.",
		When: func(s *clusters) bool { return s.fleet.Listed || s.hasSelection() }, Run: (*clusters).describe},
	screen.Action[*clusters]{Name: "copy", Keys: []string{"y"}, Help: "Copy the cluster's resource ID.",
		When: (*clusters).hasSelection, Run: func(s *clusters) { s.ctx.Copy("the resource ID", s.selected().ID.String()) }},
)

func (*clusters) Title() string { return "clusters" }
func (s *clusters) open()       { openPools(s.ctx, s.selected().Cluster, "") }

func (s *clusters) Actions() []screen.Bound {
	if len(s.list.All()) == 0 && !s.Typing() {
		return clusterKeys.Bind(s)
	}
	return s.list.Actions(clusterKeys.Bind(s), clusterAuditKeys.Bind(s), clusterCostKeys.Bind(s), clusterCapacityKeys.Bind(s), clusterCaptureKeys.Bind(s))
}

func (s *clusters) Refresh() {
	defer s.reprice()
	fleet, signs := s.ctx.Snapshot.Fleet, s.ctx.Snapshot.Signs
	if fleet == s.fleet && signs == s.signs {
		return
	}
	var pools, nodes int
	var levels []ops.Level
	rows := s.rows.of(s.ctx.Snapshot, s.newRow)
	for _, r := range rows {
		if pools, nodes = pools+len(r.Pools), nodes+r.nodes; r.health != ops.NotLookedAt && !r.Stopped && !r.Cached {
			levels = append(levels, r.health.Level)
		}
	}
	if fleet != s.fleet {
		s.sizes, s.versions = nil, nil
	}
	s.fleet, s.signs = fleet, signs
	s.summary = widget.Join(widget.Dot, count(len(rows), "cluster"), count(pools, "pool"), count(nodes, "node"), screen.Levels(levels))
	s.list.Set(troubledFirst(rows, func(r *clusterRow) ops.Level { return r.health.Level }))
	s.fitHealth(func(r *clusterRow) bool { return awaited(r.health, r.Cluster, false) })
	if s.ctx.Inputs == 0 { // until the operator takes over, the selection is where the trouble is
		s.list.Select(func(r *clusterRow) bool { return s.incident.Cluster == "" || r.ID.Name == s.incident.Cluster })
	}
}

func (s *clusters) newRow(c *ops.Cluster) *clusterRow {
	r := &clusterRow{Cluster: c, condition: conditionOf(s.ctx, c), nodes: c.Nodes()}
	r.health = ops.ClusterHealth(r.faults)
	r.text = list.Text(c.ID.Name, c.ID.Group, c.SubscriptionName, c.Location, c.Version, string(c.State), r.health.Level.String(),
		strings.Join(seq.Map(r.faults, ops.Fault.String), " "))
	return r
}

func (s *clusters) columns() []widget.Column[*clusterRow] {
	health := healthColumn(func(r *clusterRow) ops.Level { return r.health.Level }, func(r *clusterRow) widget.Line { return healthCell(r.health, r.Cluster, false) })
	health.Min += len("apps: ")
	return []widget.Column[*clusterRow]{
		list.ClusterColumn(22, 0, func(r *clusterRow) string { return r.ID.Name }),
		list.TextColumn("SUBSCRIPTION", theme.Muted, 14, 4, func(r *clusterRow) string { return r.SubscriptionName }),
		list.TextColumn("GROUP", theme.Muted, 16, 6, func(r *clusterRow) string { return r.ID.Group }),
		list.TextColumn("REGION", theme.Plain, 0, 3, func(r *clusterRow) string { return r.Location }),
		versionColumn(3, func(r *clusterRow) string { return r.Version }),
		list.NumberColumn("POOLS", 5, func(r *clusterRow) int { return len(r.Pools) }),
		list.NumberColumn("NODES", 1, func(r *clusterRow) int { return r.nodes }),
		monthlyColumn[*clusterRow](s.ctx, 2),
		pendingColumn(8, func(r *clusterRow) int { return r.tally().Pending }),
		{Title: "ACCESS", Drop: 7, Cell: func(r *clusterRow) widget.Line {
			return map[engine.Access]widget.Line{engine.Protected: widget.Text(theme.Bad, "protected"), engine.ReadOnly: muted("read-only")}[s.ctx.Engine.Access(r.ID)]
		}},
		health,
	}
}

func (s *clusters) View(width, height int) []widget.Line {
	warnings := s.warnings(width)
	switch f := s.fleet; {
	case len(f.Clusters) > 0:
		if len(warnings) > 3 {
			warnings = append(warnings[:2], muted("  and more: "+s.ctx.KeyOf("details")+" lists them"))
		}
		if s.incident.Summary != "" {
			text := fmt.Sprintf("Incident in %s: %s. Press %s to find out why", s.incident.Cluster, s.incident.Summary, s.ctx.KeyOf("why"))
			warnings = append(banner(s.ctx, theme.Accent, theme.Alert, text, width), warnings...)
		}
		defer s.reportVisible()
		summary := s.summary
		if about := s.subscriptions(); summary.Width()+about.Width()+6 <= width {
			summary = widget.Spread(summary, about, width-4)
		}
		return s.view(warnings, summary, s.pane, width, height)
	case f.Err != nil:
		return s.ctx.Failure(f.Err, width, height)
	case !f.Listed:
		return widget.Loading("Signing in and listing subscriptions", "", width, height)
	case !f.Answered():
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
