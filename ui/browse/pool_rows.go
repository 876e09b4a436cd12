package browse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

type poolRow struct {
	*ops.Pool
	cluster  *ops.Cluster
	rotation *ops.Rotation // unfinished
	health   ops.Health
	pending  int
	usage    ops.Usage
	bounds   ops.Autoscaler // the pool's Range, which a sort would otherwise work out at every comparison
	version  string         // its ShownVersion, which looks at every node

	// These are made when first needed.
	text      string
	workloads []*poolWorkload
	quoted    *quote
}

func poolRows(ctx *screen.Context, c *ops.Cluster) []*poolRow {
	rows, condition := make([]*poolRow, len(c.Pools)), conditionOf(ctx, c)
	for i := range c.Pools {
		r := &poolRow{Pool: &c.Pools[i], cluster: c, bounds: c.Pools[i].Range(), version: c.Pools[i].ShownVersion(nil)}
		if r.health = ops.PoolHealth(condition.faults, r.Name); condition.signs.Known() {
			r.pending = condition.signs.Value.Pools[r.Name].Pending
		}
		if r.Claimed {
			if rotation, found := c.RotationOf(r.Name); found {
				r.rotation = &rotation
			}
		}
		rows[i] = r
	}
	// Azure lists a pool last once it has been replaced. By name it keeps its place, beside its temporary pool.
	slices.SortFunc(rows, func(a, b *poolRow) int {
		return cmp.Or(choose(a.System(), 0, 1)-choose(b.System(), 0, 1), byName(a.Name, b.Name))
	})
	return rows
}

// poolMatcher is ops.PoolFilter with each row's search text kept from one key to the next.
func poolMatcher(typed string) func(*poolRow) bool {
	filter := ops.ParsePoolFilter(typed)
	hasWords := list.Words(func(r *poolRow) string {
		if r.text == "" {
			r.text = list.Text(r.SearchText(r.cluster), r.health.Level.String())
		}
		return r.text
	})(strings.Join(filter.Text, " "))
	if !strings.Contains(typed, ":") {
		return hasWords
	}
	filter.Text = nil
	hasKeys := filter.Matcher()
	return func(r *poolRow) bool { return hasWords(r) && hasKeys(r.cluster, r.Pool) }
}

// runOn is this process's active run that involves the pool, if any.
func runOn(runs []ops.Run, r *poolRow) *ops.Run {
	for i := range runs {
		run := &runs[i]
		change, intent := &run.Plan.Change, run.Plan.Intent
		named := strings.EqualFold(change.Pool, r.Name) || intent != nil && (intent.Pool == r.Name || intent.Via == r.Name)
		if run.State == ops.RunActive && named && change.Cluster.Is(r.Cluster) {
			return run
		}
	}
	return nil
}

const leastClusterWidth = 18

// poolColumns are the columns of a screen, or with nil those of a preview.
func poolColumns(ctx *screen.Context, s *pools) []widget.Column[*poolRow] {
	type column = widget.Column[*poolRow]
	text := func(title string, drop int, value func(*poolRow) string) column {
		return list.TextColumn(title, theme.Plain, 0, drop, value)
	}
	// marked is a text that is muted unless the pool is of the less common kind.
	marked := func(c column, style theme.Style, uncommon func(*poolRow) bool) column {
		cell := c.Cell
		c.Cell = func(r *poolRow) widget.Line { return cell(r).As(choose(uncommon(r), style, theme.Muted)) }
		return c
	}
	version := versionColumn(7, func(r *poolRow) string { return r.Version })
	version.Cell = func(r *poolRow) widget.Line {
		return widget.Text(choose(r.version == r.Version, theme.Plain, theme.Warn), r.version)
	}
	columns := []column{
		text("POOL", 0, func(r *poolRow) string { return r.Name }),
		marked(text("MODE", 3, func(r *poolRow) string { return r.Mode }), theme.Accent, (*poolRow).System),
		marked(text("OS", 5, func(r *poolRow) string { return r.OS }), theme.Plain, (*poolRow).Windows),
		sizeColumn,
		{Title: "ZONES", Drop: 9, Cell: func(r *poolRow) widget.Line { return muted(strings.Join(r.Zones(), ",")) }},
		marked(text("PRIORITY", 8, priority), theme.Plain, func(r *poolRow) bool { return r.Spot }),
		version,
		list.NumberColumn("NODES", 0, func(r *poolRow) int { return r.Count }),
		{Title: "AUTOSCALER", Drop: 1, Cell: autoscalerCell, Compare: list.By(func(r *poolRow) float64 {
			return choose(r.bounds.On, float64(r.Count)/float64(max(r.bounds.Max, 1)), -1)
		})},
	}
	health := healthColumn(func(r *poolRow) ops.Level { return r.health.Level }, func(r *poolRow) widget.Line { return poolHealthCell(ctx, r) })
	monthly := monthlyColumn[*poolRow](ctx, 3)
	if s == nil {
		return append(columns, monthly, health)
	}
	pending := pendingColumn(10, func(r *poolRow) int { return r.pending })
	if s.cluster == nil {
		cluster := list.ClusterColumn(leastClusterWidth, 0, func(r *poolRow) string { return r.Cluster.Name })
		region := list.TextColumn("REGION", theme.Muted, 0, 10, func(r *poolRow) string { return r.cluster.Location })
		columns[6].Drop, columns[8].Drop, monthly.Drop = 1, 4, 2
		return append(append([]column{cluster}, columns...), monthly, region, pending, health)
	}
	columns[7].Title, columns[7].Cell = "READY", s.readyCell
	return append(columns,
		s.requestsColumn("CPU REQUESTED", 4, func(cpu, _ float64) float64 { return cpu }),
		s.requestsColumn("MEM REQUESTED", 6, func(_, memory float64) float64 { return memory }),
		monthly, pending, health)
}

func priority(r *poolRow) string { return choose(r.Spot, "Spot", "Regular") }

var sizeColumn = widget.Column[*poolRow]{Title: "VM SIZE", Min: 12, Cell: sizeCell, Compare: list.By(func(r *poolRow) string { return r.Size })}

func sizeCell(r *poolRow) widget.Line {
	line := widget.Text(theme.Plain, strings.TrimPrefix(r.Size, "Standard_"))
	if r.Type == ops.VirtualMachines {
		if more := len(r.Sizes()) - 1; more > 0 {
			line = append(line, widget.F(theme.Muted, " +%d", more))
		}
	}
	return line
}

func autoscalerCell(r *poolRow) widget.Line {
	a := r.bounds
	if !a.On {
		return muted(" off")
	}
	style := choose(r.Count >= a.Max && a.Min < a.Max, theme.Warn, theme.Accent)
	return widget.Concat(widget.Line{widget.F(theme.Muted, "%2d ", a.Min)}, widget.Gauge(style, r.Count, a.Min, a.Max, 8),
		widget.Line{widget.F(choose(style == theme.Warn, style, theme.Muted), " %d", a.Max)})
}

// poolHealthCell shows what is being done to the pool instead, unless the pool is failing meanwhile.
func poolHealthCell(ctx *screen.Context, r *poolRow) widget.Line {
	switch run, rotation := runOn(ctx.Snapshot.Runs, r), rotationCell(ctx, r); {
	case r.health.Level == ops.Failing, r.cluster.Cached:
	case run != nil:
		doing := choose(r.State.Busy(), string(r.State), choose(r.rotation != nil, "Rotating", "Working"))
		return widget.Line{widget.S(theme.Spinning, theme.Working+" "+doing), widget.F(theme.Muted, " %d%%", int(run.Fraction*100))}
	case rotation != nil:
		return rotation
	case r.State.Busy() && r.health.Level < ops.Degraded:
		return widget.Text(theme.Busy, theme.Working+" "+string(r.State))
	}
	return healthCell(r.health, r.cluster, r.Stopped)
}

// readyCell never shows an unknown number of Ready nodes as none or as all.
func (s *pools) readyCell(r *poolRow) widget.Line {
	wanted := fmt.Sprintf("/%d", r.Count)
	switch {
	case r.Stopped || r.cluster.Stopped:
		return muted("-" + wanted)
	case s.kube.Value == nil:
		return widget.Concat(choose(s.kube.Err != nil, unknown, loading), widget.Text(theme.Plain, wanted))
	}
	return widget.Line{widget.F(choose(r.usage.Ready < r.Count, theme.Warn, theme.Plain), "%d%s", r.usage.Ready, wanted)}
}

func (s *pools) requestsColumn(title string, drop int, pick func(cpu, memory float64) float64) widget.Column[*poolRow] {
	share := func(r *poolRow) float64 { return pick(r.usage.Requested.ShareOf(r.usage.Allocatable)) }
	return widget.Column[*poolRow]{Title: title, Drop: drop, Compare: list.By(share), Cell: func(r *poolRow) widget.Line {
		switch k := s.kube.Value; {
		case r.cluster.Stopped || k != nil && r.usage.Nodes == 0:
			return nil
		case s.kube.Err != nil:
			return unknown
		case k == nil || !k.Complete:
			return loading
		}
		return shareCell(share(r), s.bar)
	}}
}
