package why

import (
	"context"
	"slices"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/seq"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// OpenFleet lists the causes of every cluster as they are found.
func OpenFleet(ctx *screen.Context) {
	s := &fleet{ctx: ctx, stop: func() {}}
	s.Columns, s.Open = fleetColumns, s.explain
	s.Same = func(a, b entry) bool {
		return a.Cluster.Is(b.Cluster) && a.ID == b.ID && a.Pool == b.Pool && a.Summary == b.Summary
	}
	s.Matcher = list.Words(func(e entry) string { return list.Text(e.Cluster.Name, e.Pool, e.Severity.String(), e.ID, e.Summary) })
	s.Example = "cluster, pool, severity or cause"
	ctx.Push(s)
}

type entry = diagnose.Entry

type fleet struct {
	list.List[entry]
	ctx *screen.Context

	found []diagnose.Diagnosis // those with an entry
	sweep screen.Sweep
	runs  int // how many had ended when it began
	stop  context.CancelFunc
}

var fleetColumns = []widget.Column[entry]{
	{Title: "SEVERITY", Compare: list.By(func(e entry) ops.Level { return -e.Severity }), Cell: func(e entry) widget.Line {
		if e.Severity == ops.Healthy {
			return widget.Text(theme.Muted, theme.Idle+" No fault")
		}
		return screen.Health(ops.Health{Level: e.Severity})
	}},
	list.ClusterColumn(16, 0, func(e entry) string { return e.Cluster.Name }),
	list.TextColumn("POOL", theme.Plain, 0, 0, func(e entry) string { return e.Pool }),
	list.TextColumn("CAUSE", theme.Plain, 22, 0, func(e entry) string { return e.Brief }),
	list.TextColumn("FIX", theme.Accent, 30, 1, func(e entry) string {
		if len(e.Offers) == 0 {
			return ""
		}
		return "→ " + e.Offers[0].Label
	}),
}

type fleetAction = screen.Action[*fleet]

var fleetKeys = screen.Declare("Trouble in all clusters",
	fleetAction{Name: "open", Keys: []string{"enter"}, Label: "plan the fix", Help: "Open the plan of the cause's first fix.",
		When: func(s *fleet) bool { return len(s.selected().Offers) > 0 }, Run: func(s *fleet) { s.ctx.Review(s.selected().Offers[0].Change) }},
	fleetAction{Name: "open", Keys: []string{"enter"}, Help: "For a cause that akspool cannot fix, open the cluster's diagnosis.",
		When: func(s *fleet) bool { return s.hasCluster() && len(s.selected().Offers) == 0 }, Run: (*fleet).explain},
	fleetAction{Name: "why", Keys: []string{"w"}, Label: "in full", Help: "Open the cluster's diagnosis, with all its fixes.",
		When: (*fleet).hasCluster, Run: (*fleet).explain},
	fleetAction{Name: "copy", Keys: []string{"y"}, Label: "copy", Help: "Copy all causes as Markdown.", When: (*fleet).complete,
		Run: func(s *fleet) { s.ctx.Copy("all causes as Markdown", s.markdown()) }},
	fleetAction{Name: "save", Keys: []string{"S"}, Help: "Save all causes as Markdown in the working directory.", When: (*fleet).complete,
		Run: func(s *fleet) { save(s.ctx, "all", s.sweep.Began, s.markdown()) }},
	fleetAction{Name: "refresh", Keys: []string{"ctrl+r"}, Label: "again", Help: "Look at all clusters again.", When: (*fleet).complete,
		Run: (*fleet).diagnose},
)

func (*fleet) Title() string             { return "trouble" }
func (s *fleet) Actions() []screen.Bound { return s.List.Actions(fleetKeys.Bind(s)) }
func (s *fleet) hasCluster() bool        { return !s.selected().Cluster.IsZero() }
func (s *fleet) complete() bool          { return s.sweep.Complete() }
func (s *fleet) markdown() string        { return diagnose.FleetMarkdown(s.All(), s.sweep.Began) }

func (s *fleet) selected() entry {
	e, _ := s.Selected()
	return e
}

func (s *fleet) explain() {
	if s.hasCluster() {
		Open(s.ctx, s.selected().Cluster, "")
	}
}

func (s *fleet) endedRuns() int {
	return seq.Count(s.ctx.Snapshot.Runs, func(run ops.Run) bool { return run.State != ops.RunActive })
}

// Refresh begins once Azure has listed the whole fleet, and again after a fix has run.
func (s *fleet) Refresh() {
	if s.ctx.Snapshot.Fleet.Answered() && (s.sweep.Began.IsZero() || s.endedRuns() != s.runs) {
		s.diagnose()
	}
}

func (s *fleet) diagnose() {
	s.stop()
	listed := s.ctx.Snapshot.Fleet
	s.found, s.sweep, s.runs = nil, screen.BeginSweep(len(listed.Clusters)), s.endedRuns()
	s.Set(nil)
	s.stop = s.ctx.Go(s, func(work context.Context, post func(func())) {
		screen.Batched(post, s.add, func(found func(diagnose.Diagnosis)) { s.ctx.Engine.DiagnoseFleet(work, listed, found) })
		post(func() { s.sweep.Reading = false })
	})
}

// add keeps the selection on the worst cause, unless the operator has moved it.
func (s *fleet) add(batch []diagnose.Diagnosis) {
	s.sweep.Done += seq.Count(batch, func(d diagnose.Diagnosis) bool { return !d.Cluster.IsZero() })
	s.found = append(s.found, seq.Filter(batch, func(d diagnose.Diagnosis) bool { return len(d.Entries()) > 0 })...)
	s.SetAtTop(diagnose.WorstFirst(s.found))
}

func (s *fleet) View(width, height int) []widget.Line {
	switch {
	case s.sweep.Began.IsZero():
		return widget.Loading("Listing clusters", "", width, height)
	case len(s.All()) == 0 && !s.sweep.Reading:
		return widget.Notice(theme.Good, "No cause was found.", s.sweep.Extent(), width, height)
	}
	levels := screen.Levels(seq.Map(s.All(), func(e entry) ops.Level { return e.Severity }))
	return s.Over(widget.Join(widget.Dot, levels, s.sweep.Status()), s.pane, width, height)
}

func (s *fleet) pane(width, height int) []widget.Line {
	e := s.selected()
	body := describe(s.ctx, e.Cause, min(width-4, maxMeasure), func(_ int, label []widget.Line) []widget.Line { return label })
	if len(body) > height-2 {
		body = slices.DeleteFunc(body, func(line widget.Line) bool { return line == nil })
	}
	return widget.Panel(theme.Faint, widget.Text(theme.Bold, e.Cluster.Name), body, width, height)
}
