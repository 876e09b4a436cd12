package browse

import (
	"context"
	"strings"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ui/change"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// snapshots lists the pool snapshots of a cluster's subscription.
type snapshots struct {
	browser[ops.PoolSnapshot]
	cluster ops.Cluster
	pool    string // that was selected; empty in a cluster without pools
	reading ops.Reading[[]ops.PoolSnapshot]
	// ended counts the runs that had ended at the last read, since any of them may have changed a snapshot.
	ended int
}

func openSnapshots(ctx *screen.Context, cluster ops.Cluster, pool string) {
	s := &snapshots{cluster: cluster, pool: pool, ended: -1}
	text := func(title string, least, drop int, value func(ops.PoolSnapshot) string) widget.Column[ops.PoolSnapshot] {
		return list.TextColumn(title, theme.Plain, least, drop, value)
	}
	s.ctx, s.list.Columns = ctx, []widget.Column[ops.PoolSnapshot]{
		text("SNAPSHOT", 12, 0, func(s ops.PoolSnapshot) string { return s.Name }),
		text("TAKEN OF", 12, 0, ops.PoolSnapshot.SourcePool),
		versionColumn(0, func(s ops.PoolSnapshot) string { return s.Version }),
		text("VM SIZE", 0, 2, func(s ops.PoolSnapshot) string { return strings.TrimPrefix(s.Size, "Standard_") }),
		text("NODE IMAGE", 0, 3, func(s ops.PoolSnapshot) string { return s.Image }),
	}
	s.list.Same = func(a, b ops.PoolSnapshot) bool { return a.ID == b.ID }
	s.list.Example = "name, pool, version or image"
	s.list.Matcher = list.Words(func(s ops.PoolSnapshot) string { return list.Text(s.Name, s.SourcePool(), s.Version, s.Image) })
	ctx.Push(s)
}

var snapshotKeys = screen.Declare("Snapshots",
	useSnapshot(ops.Add, "n", "new pool", "Add a pool from the snapshot."),
	useSnapshot(ops.Upgrade, "U", "upgrade", "Upgrade the pool that was selected to the snapshot."),
	snapshotChange(ops.TagSnapshot),
	snapshotChange(ops.DeleteSnapshot),
	screen.Action[*snapshots]{Name: "copy", Keys: []string{"y"}, Label: "copy", Help: "Copy the snapshot's resource ID.",
		When: (*snapshots).hasSelection, Run: func(s *snapshots) { s.ctx.Copy("the resource ID", s.selected().ID) }},
)

func useSnapshot(kind ops.ChangeKind, key, label, help string) screen.Action[*snapshots] {
	op := plan.OperationOf(kind)
	pool := func(s *snapshots) string { return choose(op.Target == plan.NewPool, "", s.pool) }
	return screen.Action[*snapshots]{Name: string(kind), Keys: []string{key}, Label: label, Help: help, Writes: true,
		When:    func(s *snapshots) bool { return s.hasSelection() && (op.Target == plan.NewPool || s.pool != "") },
		Refusal: func(s *snapshots) string { return refusal(op, &s.cluster, pool(s)) },
		Run: func(s *snapshots) {
			edits := props.Edits{props.Set(props.SourceSnapshot, s.selected().ID)}
			if op.Target == plan.NewPool {
				edits = append(edits, s.selected().Settings()...)
			}
			change.Review(s.ctx, ops.Change{Kind: kind, Cluster: s.cluster.ID, Pool: pool(s), Edits: edits})
		}}
}

func snapshotChange(kind ops.ChangeKind) screen.Action[*snapshots] {
	op := plan.OperationOf(kind)
	action := operationAction[*snapshots](op)
	action.When = (*snapshots).hasSelection
	action.Refusal = func(s *snapshots) string { return refusal(op, &s.cluster, "") }
	action.Run = func(s *snapshots) {
		selected := s.selected()
		seed := ops.Change{Kind: kind, Cluster: s.cluster.ID, Snapshot: selected.Group + "/" + selected.Name}
		if kind == ops.TagSnapshot {
			seed.Edits = props.Edits{props.Set(props.Tags, selected.Tags)}
		}
		change.Open(s.ctx, seed)
	}
	return action
}

func (s *snapshots) Title() string           { return "snapshots" }
func (s *snapshots) Cluster() ops.ClusterID  { return s.cluster.ID }
func (s *snapshots) Actions() []screen.Bound { return s.list.Actions(snapshotKeys.Bind(s)) }

func (s *snapshots) Refresh() {
	if current := s.ctx.Cluster(s.cluster.ID); current != nil {
		s.cluster = *current
	}
	ended := seq.Count(s.ctx.Snapshot.Runs, func(r ops.Run) bool { return r.State != ops.RunActive })
	if ended == s.ended {
		return
	}
	s.ended = ended
	e, cluster := s.ctx.Engine, s.cluster
	s.ctx.Go(s, func(ctx context.Context, post func(func())) {
		reading := engine.Read(ctx, e, facts.PoolSnapshots, cluster, "")
		post(func() {
			s.reading = reading
			s.list.Set(reading.Value)
		})
	})
}

func (s *snapshots) View(width, height int) []widget.Line {
	switch {
	case s.reading.Loading():
		return widget.Loading("Reading the pool snapshots", "", width, height)
	case s.reading.Err != nil:
		return widget.Notice(theme.Bad, "The pool snapshots cannot be read.", screen.Sentence(s.ctx.Reword(s.reading.Err.Error())), width, height)
	case len(s.reading.Value) == 0:
		return widget.Notice(theme.Plain, "This subscription has no pool snapshots.", "To take one, press "+s.ctx.KeyOf(string(ops.CreateSnapshot))+" on a pool.", width, height)
	}
	summary := widget.Join(widget.Dot, count(len(s.reading.Value), "snapshot"), muted("read "+screen.Ago(s.reading.At)))
	return s.view(nil, summary, func(width, height int) []widget.Line {
		selected := s.selected()
		var fs widget.Facts
		fs.Add("Node image", selected.Image)
		fs.Add("OS SKU", selected.OSSKU+choose(selected.FIPS, ", FIPS", ""))
		fs.Add("Tags", pairs(selected.Tags)...)
		fs.Add("Resource ID", selected.ID)
		return panel(widget.Text(theme.Bold, selected.Name), fs.Lines(width-4), width, height)
	}, width, height)
}
