package browse

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/why"
	"akspool/ui/widget"
)

type nodes struct {
	browser[nodeRow]
	cluster *ops.Cluster
	pool    string // empty for the nodes outside the pools
	kube    ops.Reading[*ops.Kube]
	marked  map[string]bool
	bar     int

	machines ops.Reading[[]ops.Machine]
	readFor  poolState
	stopRead context.CancelFunc
}

// poolState is what changes when a pool gains or loses machines, so that they have to be read again.
type poolState struct {
	count int
	state ops.State
}

func openNodes(ctx *screen.Context, cluster *ops.Cluster, pool string) {
	s := &nodes{cluster: cluster, pool: pool, marked: map[string]bool{}, bar: -1, stopRead: func() {}}
	s.ctx, s.list.Open = ctx, s.open
	s.list.Same = func(a, b nodeRow) bool { return a.Name == b.Name }
	s.list.Example = "name, zone, version or state"
	s.list.Matcher = list.Words(func(r nodeRow) string {
		return list.Text(r.Name, r.NodePool, r.Zone, r.Version, nodeStateCell(r, s.kube.Value).String())
	})
	s.setBars(0)
	ctx.Push(s)
}

func (s *nodes) setBars(width int) {
	if s.bar == width {
		return
	}
	s.bar, s.list.Columns = width, nodeColumns(&s.kube, width)
	if s.pool == "" {
		s.list.Columns = slices.Insert(s.list.Columns, 1, list.TextColumn("POOL", theme.Plain, 0, 0, nodeRow.Group))
	}
	s.list.Remeasure()
	s.list.Columns[0].Cell = func(r nodeRow) widget.Line {
		if s.marked[r.Name] {
			return widget.Text(theme.Accent, theme.Done+" "+r.Name)
		}
		return widget.Text(theme.Plain, r.Name)
	}
}

type nodeAction = screen.Action[*nodes]

var nodeKeys = screen.Declare("Nodes", slices.Insert(nodeViews, 2, nodeChanges[*nodes]()...)...)

var nodeViews = []nodeAction{
	{Name: "open", Keys: []string{"enter"}, Label: "open", Help: "Open the node's page.", When: (*nodes).hasSelection, Run: (*nodes).open},
	{Name: "why", Keys: []string{"w"}, Label: "why", Help: "Find out what is wrong with the node or, if there is none, with its pool.", Run: (*nodes).why},
	{Name: "mark", Keys: []string{"space"}, Label: "mark", Help: "Mark the node, to change several at once.",
		When: (*nodes).hasSelection, Run: func(s *nodes) {
			s.marked[s.selected().Name] = !s.marked[s.selected().Name]
			s.list.Move(1)
		}},
	{Name: "details", Keys: []string{"d"}, Help: "Open the node's page.", When: (*nodes).hasSelection, Run: (*nodes).open},
	{Name: "copy", Keys: []string{"y"}, Help: "Copy the node's name.", When: (*nodes).hasSelection,
		Run: func(s *nodes) { s.ctx.Copy("the name", s.selected().Name) }},
}

// chosen are the marked nodes, or else the selected one.
func (s *nodes) chosen() chosenNodes {
	rows := s.markedRows()
	if len(rows) == 0 {
		rows = []nodeRow{s.selected()}
	}
	return chosenNodes{s.ctx, s.cluster, s.pool, s.kube.Value, rows, func() { clear(s.marked) }}
}

func (s *nodes) markedRows() []nodeRow {
	return seq.Filter(s.list.All(), func(r nodeRow) bool { return s.marked[r.Name] })
}

func (s *nodes) Title() string           { return cmp.Or(s.pool, "other nodes") }
func (s *nodes) Cluster() ops.ClusterID  { return s.cluster.ID }
func (s *nodes) Actions() []screen.Bound { return s.list.Actions(nodeKeys.Bind(s)) }

func (s *nodes) open() { openNode(s.ctx, s.cluster, s.pool, s.selected()) }

func (s *nodes) why() {
	if s.hasSelection() {
		why.OpenNode(s.ctx, s.cluster.ID, s.selected().Name)
	} else {
		why.Open(s.ctx, s.cluster.ID, s.pool)
	}
}

func (s *nodes) Refresh() {
	if current := s.ctx.Snapshot.Fleet.Cluster(s.cluster.ID); current != nil {
		s.cluster = current
	}
	if pool, _ := s.cluster.Pool(s.pool); s.pool != "" && s.readFor != (poolState{pool.Count, pool.State}) {
		s.readFor = poolState{pool.Count, pool.State}
		s.readMachines()
	}
	s.kube = kubeOf(s.ctx, s.cluster.ID)
	s.load()
}

// load leaves the machines out while Kubernetes is still being read, when none would seem to have joined.
func (s *nodes) load() {
	if s.pool == "" {
		s.list.Set(outsideRows(s.kube.Value, s.cluster))
		return
	}
	pool, _ := s.cluster.Pool(s.pool)
	hide := s.kube.Value == nil && s.kube.Err == nil || pool.Stopped
	s.list.Set(nodeRows(s.kube.Value, s.pool, choose(hide, nil, s.machines.Value)))
}

func (s *nodes) readMachines() {
	s.stopRead()
	id, pool := s.cluster.ID, s.pool
	s.stopRead = s.ctx.Go(s, func(work context.Context, post func(func())) {
		machines, err := s.ctx.Engine.Machines(work, id, pool)
		post(func() {
			s.machines = ops.Reading[[]ops.Machine]{Value: machines, Err: errs.From(err)}
			s.load()
		})
	})
}

func (s *nodes) View(width, height int) []widget.Line {
	s.setBars(choose(width >= 120, 12, 0))
	pool, exists := s.cluster.Pool(s.pool)
	switch {
	case s.pool == "":
		return s.viewOutside(width, height)
	case !exists:
		return widget.Notice(theme.Plain, "Pool "+s.pool+" is gone.", "", width, height)
	case len(s.list.All()) == 0 && (pool.Stopped || s.cluster.Stopped):
		return widget.Notice(theme.Plain, "Pool "+s.pool+" is stopped, so it has no nodes.", "", width, height)
	case len(s.list.All()) == 0 && pool.Count == 0:
		return widget.Notice(theme.Plain, "Pool "+s.pool+" has no nodes.", "", width, height)
	}
	banners := kubeBanner(s.ctx, s.kube, width)
	if k := s.kube.Value; k != nil {
		if at := upgradeNote(k, pool); at != nil {
			banners = append(banners, banner(s.ctx, at.style, at.symbol, at.text, width)...)
		}
	}
	if err := s.machines.Err; err != nil {
		banners = append(banners, widget.Text(theme.Warn, theme.Alert+" Machines that never joined cannot be shown: "+err.Summary()))
	}
	summary := widget.Join(widget.Dot, count(pool.Count, "node"), muted(pool.Size), kubeProgress(s.kube))
	if k := s.kube.Value; k != nil {
		u := k.UsageOf(s.pool)
		summary = widget.Join(widget.Dot, widget.Line{widget.F(theme.Bold, "%d/%d", u.Ready, pool.Count), widget.S(theme.Muted, " Ready")},
			choose(u.Deallocated > 0, muted(fmt.Sprint(u.Deallocated, " deallocated")), nil),
			choose(k.Complete, count(u.Pods, "pod"), nil), muted(pool.Size), kubeProgress(s.kube))
	}
	return s.view(banners, s.withMarks(summary), s.pane, width, height)
}

func (s *nodes) withMarks(summary widget.Line) widget.Line {
	if marked := len(s.markedRows()); marked > 0 {
		return append(summary, widget.Dot, widget.F(theme.Accent, "%d marked", marked))
	}
	return summary
}

func (s *nodes) pane(width, height int) []widget.Line {
	r := s.selected()
	title := widget.Text(theme.Bold, r.Name)
	if !r.joined {
		return panel(title, widget.Wrap(theme.Plain, screen.Sentence(notInKubernetes(r, s.kube.Value)), width-4), width, height)
	}
	var faults []widget.Line
	left := choose(width < twoPanes, width, width*7/16)
	for _, c := range r.Faults() {
		faults = append(faults, faultLines(c, left-4)...)
	}
	if width < twoPanes && len(faults) > 0 && !r.Deallocated {
		upper := choose(height < len(faults)+7, height, len(faults)+2)
		return append(panel(title, faults, width, upper), preview(muted("pods"), podColumns(), r.Pods, width, max(height-upper, 5))...)
	} else if width < twoPanes {
		return preview(title, podColumns(), r.Pods, width, height)
	}
	return widget.Beside(panel(title, append(faults, nodeFacts(r.Node).Lines(math.MaxInt32)...), left, height), left,
		preview(muted("pods"), podColumns(), r.Pods, width-left, height))
}
