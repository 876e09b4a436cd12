package ui

import (
	"slices"
	"time"

	"akspool/ops/engine"
	"akspool/ops/rollout"
	"akspool/ops/txt"
	"akspool/ui/progress"
	"akspool/ui/rehearse"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// staleAge is well above the slowest routine refresh.
const staleAge = 3 * time.Minute

func (m *Model) header() widget.Line {
	status := widget.Join(widget.Space(2), m.marks(), m.operations().OnClick(func() { m.doNamed("operations") }), m.age(), m.badges())
	name := widget.Line{widget.Space(1), widget.S(theme.BadgeAccent, " akspool "), widget.Space(1)}
	crumbs := m.breadcrumb(m.width - name.Width() - status.Width() - 3)
	return widget.Spread(widget.Concat(name, crumbs), status, m.width-1)
}

// breadcrumb drops its first parts when there is no room, because the current screen matters most.
func (m *Model) breadcrumb(room int) widget.Line {
	var parts []widget.Line
	for _, s := range m.ctx.Stack() {
		if !s.Floats() {
			parts = append(parts, widget.Text(theme.Muted, s.Title()).OnClick(func() { m.ctx.BackTo(s) }))
		}
	}
	parts[len(parts)-1] = parts[len(parts)-1].As(theme.Bold)
	for {
		if line := widget.Join(widget.S(theme.Faint, " › "), parts...); line.Width() <= room || len(parts) == 1 {
			return line
		}
		parts = parts[1:]
	}
}

func (m *Model) badges() widget.Line {
	var access, demo widget.Line
	switch m.ctx.Engine.Access(m.focus) {
	case engine.ReadOnly:
		access = widget.Text(theme.BadgeAccent, " READ-ONLY ")
	case engine.Protected:
		if !m.focus.IsZero() {
			access = widget.Text(theme.BadgeBad, " PROTECTED ")
		}
	}
	if rehearse.Shows(m.ctx.Stack()) {
		access = widget.Text(theme.BadgeWarn, " REHEARSAL ")
	}
	if m.opts.Demo {
		demo = widget.Text(theme.BadgeWarn, " DEMO ")
	}
	return widget.Join(widget.Space(1), access, demo)
}

// marks are counted on every list, as they outlast the one in which they were made.
func (m *Model) marks() widget.Line {
	if len(m.ctx.Marks) == 0 || !m.browsing() {
		return nil
	}
	return widget.Line{widget.F(theme.Accent|theme.Bold, "%s %s marked", theme.Done, txt.Plural(m.ctx.Marks.Count(), "pool"))}
}

func (m *Model) operations() widget.Line {
	runs, rollouts := m.activeRuns(), m.activeRollouts()
	measured := func(name string, fraction float64) widget.Line {
		line := widget.Text(theme.Spinning, theme.Working+" "+name)
		if m.width >= 120 {
			line = widget.Concat(line, widget.Bar(theme.Busy, fraction, 10).Indent(1))
		}
		return append(line, widget.F(theme.Busy, " %d%%", int(fraction*100)))
	}
	switch running := len(runs) + len(rollouts); {
	case running == 0:
		return nil
	case slices.ContainsFunc(rollouts, func(b rollout.Board) bool { return b.AwaitsApproval }):
		return widget.Text(theme.Warn, theme.Alert+" approval needed")
	case running == 1 && len(rollouts) == 1:
		return measured("rollout", progress.Share(rollouts[0]))
	case running == 1 && m.width >= 120:
		return measured(string(runs[0].Plan.Change.Kind)+" "+runs[0].Plan.Change.Pool, runs[0].Fraction)
	default:
		return widget.Line{widget.F(theme.Spinning, "%s %d running", theme.Working, running)}
	}
}

// readAt is when the oldest of what is on screen was read from Azure.
func (m *Model) readAt() time.Time {
	fleet := m.ctx.Snapshot.Fleet
	if !m.focus.IsZero() {
		if c := fleet.Cluster(m.focus); c != nil {
			return c.ReadAt
		}
	}
	oldest := fleet.Cached.At
	for _, s := range fleet.Subscriptions {
		if at := s.Clusters.At; !at.IsZero() && (oldest.IsZero() || at.Before(oldest)) {
			oldest = at
		}
	}
	return oldest
}

// cached says how much of what is on screen comes from the cache, or is empty if nothing does.
func (m *Model) cached() string {
	fleet := m.ctx.Snapshot.Fleet
	if fleet.Cached.Value == 0 {
		return ""
	}
	switch open := fleet.Cluster(m.focus); {
	case open != nil && !open.Cached:
		return ""
	case open == nil && fleet.Cached.Value < len(fleet.Clusters):
		return txt.Plural(fleet.Cached.Value, "cluster") + " cached"
	}
	return "cached"
}

func (m *Model) age() widget.Line {
	fleet := m.ctx.Snapshot.Fleet
	at, failing, cached := m.readAt(), fleet.Err != nil, m.cached()
	age := time.Since(at).Truncate(screen.AgeStep)
	switch {
	case at.IsZero():
		return nil
	case cached != "" && !failing && len(fleet.Failures()) == 0:
		return widget.Line{widget.F(theme.Spinning, "%s %s %s", theme.Working, cached, screen.Ago(at))}
	case cached != "":
		return widget.Line{widget.F(theme.Warn, "%s %s %s", theme.Alert, cached, screen.Ago(at))}
	case failing || age >= staleAge:
		return widget.Line{widget.F(theme.Warn, "%s %s old", theme.Alert, txt.Brief(age))}
	}
	return widget.Line{widget.S(theme.Good, theme.OK), widget.S(theme.Muted, " "+screen.Ago(at))}
}
