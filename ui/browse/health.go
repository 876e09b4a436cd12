package browse

import (
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// condition is what Azure and the latest look at Kubernetes say about a cluster.
type condition struct {
	signs  ops.Reading[*ops.Signs]
	faults []ops.Fault
}

func conditionOf(ctx *screen.Context, c *ops.Cluster) condition {
	signs := ctx.Snapshot.Signs.Of(c.ID)
	return condition{signs, c.Faults(signs, time.Now())}
}

// tally is zero until Kubernetes has been read.
func (c condition) tally() ops.Tally {
	if !c.signs.Known() {
		return ops.Tally{}
	}
	return c.signs.Value.Tally
}

// faultLines list a cluster's faults, with the error that keeps Kubernetes from being read.
func (c condition) faultLines(ctx *screen.Context, width int) (lines []widget.Line) {
	for _, f := range seq.Filter(c.faults, func(f ops.Fault) bool { return f.Level >= ops.Degraded }) {
		mark := theme.HealthMarks[f.Level]
		lines = append(lines, widget.Text(mark.Style, mark.Symbol+" "+f.String()))
	}
	if err := c.signs.Err; err != nil {
		lines = append(lines, widget.Note(theme.Warn, theme.UnknownSym, ctx.Reword(screen.Sentence(err.Error())), width)...)
	}
	return lines
}

// healthCell does not judge what is stopped, or is known only from the cache.
func healthCell(h ops.Health, c *ops.Cluster, stopped bool) widget.Line {
	switch {
	case c.Cached:
		return muted(theme.UnknownSym + " cached " + screen.Ago(c.ReadAt))
	case (stopped || c.Stopped) && h.Level < ops.Degraded:
		return muted(theme.Halted + " Stopped")
	}
	return screen.Health(h)
}

// awaited reports whether healthCell has only a placeholder.
func awaited(h ops.Health, c *ops.Cluster, stopped bool) bool {
	return c.Cached || h == ops.NotLookedAt && !stopped && !c.Stopped
}

// healthColumn sorts the worst first.
func healthColumn[T any](level func(T) ops.Level, cell func(T) widget.Line) widget.Column[T] {
	return widget.Column[T]{Title: "HEALTH", Min: 34, Compare: func(a, b T) int { return int(level(b) - level(a)) }, Cell: cell}
}

func pendingColumn[T any](drop int, pending func(T) int) widget.Column[T] {
	return widget.Column[T]{Title: "PENDING", Right: true, Drop: drop, Compare: list.By(pending), Cell: func(row T) widget.Line {
		return choose(pending(row) > 0, widget.Line{widget.F(theme.Warn, "%s %d", theme.Alert, pending(row))}, nil)
	}}
}

// troubledFirst puts the failing rows first and then the degraded ones, and otherwise keeps their order.
func troubledFirst[T any](rows []T, level func(T) ops.Level) []T {
	return slices.Concat(
		seq.Filter(rows, func(r T) bool { return level(r) == ops.Failing }),
		seq.Filter(rows, func(r T) bool { return level(r) == ops.Degraded }),
		seq.Filter(rows, func(r T) bool { return level(r) < ops.Degraded }))
}
