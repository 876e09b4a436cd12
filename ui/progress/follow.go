package progress

import (
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/follow"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ui/history"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/why"
	"akspool/ui/widget"
)

// followScreen shows work that this process is not doing: someone else's rotation, or an operation in Azure.
type followScreen struct {
	screen.Base
	board
	cluster ops.Cluster // as last seen
	pool    string
	work    follow.Progress
	events  []ops.Event
}

// keptEvents bounds the log of a screen that is left open.
const keptEvents = 500

// Follow shows the work on a pool, and writes nothing.
func Follow(ctx *screen.Context, cluster ops.Cluster, pool string) {
	if r, rotating := cluster.RotationOf(pool); rotating {
		pool = r.Pool
	}
	ctx.Push(&followScreen{board: newBoard(ctx), cluster: cluster, pool: pool})
}

type followAction = screen.Action[*followScreen]

var followKeys = screen.Declare("Following",
	takeOverKey(ops.Resume, "resume", "R", "resume", "Show the plan that resumes a rotation which nobody is running."),
	takeOverKey(ops.Rollback, "rollback", "b", "roll back", "Show the plan that rolls back a rotation which nobody is running."),
	followAction{Name: "abort", Keys: []string{"A"}, Label: "abort", Help: "Show the plan that aborts the operation in Azure.", Writes: true,
		When: func(m *followScreen) bool { return m.work.Activity == follow.Running && m.work.Rotation == nil },
		Run:  func(m *followScreen) { m.ctx.Review(ops.Change{Kind: ops.Abort, Cluster: m.cluster.ID, Pool: m.pool}) }},
	followAction{Name: "why", Keys: []string{"w"}, Label: "why", Help: "Find out what is wrong in the cluster.",
		Run: func(m *followScreen) { why.Open(m.ctx, m.cluster.ID, "") }},
	followAction{Name: "timeline", Keys: []string{"L"}, Label: "timeline", Help: "Show who changed the pool, and when.",
		Run: func(m *followScreen) { history.OpenTimeline(m.ctx, m.cluster, m.pool) }},
)

func takeOverKey(kind ops.ChangeKind, name, key, label, help string) followAction {
	find := func(m *followScreen) (ops.Offer, bool) {
		return seq.Find(m.work.Offers, func(o ops.Offer) bool { return o.Change.Kind == kind })
	}
	return followAction{Name: name, Keys: []string{key}, Label: label, Help: help, Writes: true,
		When: func(m *followScreen) bool { return m.work.Rotation != nil },
		Refusal: func(m *followScreen) string {
			if _, offered := find(m); offered {
				return ""
			}
			return whyNotTakeOver(m.work)
		},
		Run: func(m *followScreen) { offer, _ := find(m); m.ctx.Review(offer.Change) }}
}

func whyNotTakeOver(work follow.Progress) string {
	switch noun, runner := work.Rotation.Goal.Noun(), work.Runner; {
	case work.Activity == follow.Running && runner.Report != nil:
		return "The " + noun + " is being run by " + runner.Report.By + ", who has to pause it first."
	case work.Activity == follow.Running:
		return "The " + noun + " is being run by " + runner.Holder + ", and has to be paused there first."
	case len(work.Offers) == 0:
		return work.Account
	case work.Rotation.Direction == ops.Back:
		return "The " + noun + " is already being rolled back. Resume it to finish the rollback."
	}
	return "The original pool is gone, so there is nothing to roll back to."
}

func (m *followScreen) Title() string          { return "progress of " + m.pool }
func (m *followScreen) Cluster() ops.ClusterID { return m.cluster.ID }

func (m *followScreen) Actions() []screen.Bound {
	return slices.Concat(followKeys.Bind(m), logKeys.Bind(&m.board), screen.Movement.Bind(&m.log))
}

// read is called for every frame, since nothing tells the screen that a Lease has changed.
func (m *followScreen) read() {
	if current := m.ctx.Cluster(m.cluster.ID); current != nil {
		m.cluster = *current
	}
	var kube ops.Reading[*ops.Kube]
	if m.ctx.Snapshot.Focus.Is(m.cluster.ID) {
		kube = m.ctx.Snapshot.Kube
	}
	if work := m.ctx.Engine.Glance(m.cluster, m.pool, kube); work.Activity != "" {
		m.events = append(m.events[max(len(m.events)-keptEvents, 0):], work.News(m.work, time.Now())...)
		m.work = work
	}
	m.reported = m.work.Reported(time.Now())
	if m.run = m.work.Run; kube.Known() && kube.Value.Complete {
		m.run.Kube = kube.Value
	}
	if m.run.Events = m.events; len(m.run.Steps) == 1 { // the summary has it
		m.run.Steps = nil
	}
}

func (m *followScreen) View(width, height int) []widget.Line {
	if m.read(); m.work.Activity == "" {
		return widget.Loading("Reading the state of "+m.pool, "", width, height)
	}
	if m.work.Plan.Title == "" {
		return widget.Notice(theme.Plain, "No operation is running on pool "+m.pool+".", screen.Sentence(m.work.Outcome), width, height)
	}
	top := append(m.summary(width-2), nil)
	return widget.Indent(1, append(top, m.panes(width-2, max(height-len(top), 0))...))
}

// Mark goes with whether someone else's work goes on.
func Mark(work follow.Progress) theme.Mark {
	switch work.Activity {
	case follow.Running:
		return theme.Mark{Symbol: theme.Working, Style: theme.Busy}
	case follow.Abandoned:
		return theme.Mark{Symbol: theme.Alert, Style: theme.Warn}
	case follow.Unknown:
		return theme.Mark{Symbol: theme.UnknownSym, Style: theme.Warn}
	}
	return theme.RunMarks[work.State]
}

func (m *followScreen) summary(width int) []widget.Line {
	work, mark, word := m.work, Mark(m.work), string(m.work.Activity)
	remark := "following"
	if work.Activity == follow.Idle {
		word = "ended"
	} else if m.reported != "" {
		remark += ", last report " + m.reported
	}
	lines := []widget.Line{widget.Spread(widget.Text(theme.Bold, work.Plan.Title), widget.Join(widget.Dot, widget.Marked(mark, word), widget.Text(theme.Muted, remark)), width)}
	if work.Measured {
		lines = append(lines, bar(mark.Style, work.Run, width))
	}
	var facts widget.Facts
	if facts.Add("Began", work.Began(time.Now())); width < twoColumns {
		facts.Add("Change", strings.Join(seq.Map(work.Plan.Diffs, props.Diff.String), "; "))
	}
	if len(work.Steps) == 1 || work.Activity != follow.Running {
		facts.Add("At", work.Step())
	}
	label, wait := work.Wait(time.Now())
	facts.Add(label, m.ctx.Reword(wait))
	facts.Add("Status", screen.Sentence(m.ctx.Reword(work.Account+work.Outcome)))
	facts.Add("Obstacle", screen.Sentence(m.ctx.Reword(work.Obstacle)))
	facts.Add("Next", strings.Join(seq.Map(work.Offers, func(o ops.Offer) string {
		return o.Label + " with " + m.ctx.KeyOf(string(o.Change.Kind)) + "."
	}), " "))
	return append(lines, facts.Lines(width)...)
}
