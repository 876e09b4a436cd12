package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/progress"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

func (b *board) columns() []widget.Column[*row] {
	const bar = 6
	return []widget.Column[*row]{
		markedColumn("STATE", b.standing),
		{Title: "PROGRESS", Cell: func(r *row) widget.Line {
			mark, _ := r.state()
			if r.Run.ID == "" && r.State != rollout.Done {
				return widget.Bar(mark.Style, 0, bar)
			}
			return append(widget.Bar(mark.Style, progress.FractionOf(r.Row), bar), widget.F(theme.Muted, "%4d%%", int(progress.FractionOf(r.Row)*100)))
		}},
		{Title: "TIME", Right: true, Drop: 2, Cell: func(r *row) widget.Line {
			if r.Run.ID == "" {
				return nil
			}
			return widget.Text(theme.Plain, progress.Elapsed(r.Run.Started, r.Run.Ended))
		}},
		{Title: "LEFT", Right: true, Drop: 3, Cell: func(r *row) widget.Line {
			if r.Run.State != ops.RunActive || r.Run.Remaining < time.Second {
				return nil
			}
			return widget.Text(theme.Muted, txt.Brief(r.Run.Remaining))
		}},
		{Title: "NOW", Min: 16, Drop: 1, Cell: func(r *row) widget.Line { return widget.Text(theme.Muted, b.ctx.Reword(r.account())) }},
	}
}

func (b *board) unhealthy(r *row) bool {
	return slices.ContainsFunc(b.now.Unhealthy, func(u rollout.Unhealthy) bool { return u.Cluster.Is(r.Cluster) })
}

// standing does not call a pool just done while the workloads of its cluster hold the rollout up.
func (b *board) standing(r *row) (theme.Mark, string) {
	if r.State == rollout.Done && b.unhealthy(r) {
		return theme.Mark{Symbol: theme.Alert, Style: theme.Warn}, "unhealthy"
	}
	return r.state()
}

// account is what the pool's change is at, or how it ended.
func (r *row) account() string {
	if at := r.Run.Current(); at >= 0 && r.Run.State == ops.RunActive {
		return r.Run.Steps[at].Title
	}
	return cmp.Or(r.Run.Outcome, r.Detail)
}

func (b *board) View(width, height int) []widget.Line {
	b.Refresh() // the engine's estimates move with the clock
	inner := width - 4
	top := progress.Head(progress.OfRollout(b.now), inner)
	if b.plan.Waves() > 1 {
		top = append(top, b.waves(inner))
	}
	status := b.atMost(max(height/5, 2), b.status(inner), inner)
	top = append(top, widget.Tall(status, max(len(status), 2))...) // so that the table seldom jumps
	return b.view(top, tally(b.list.All(), b.standing), b.pane, width, height)
}

// waves shows how far each has come. Where room is short, the first ones go.
func (b *board) waves(width int) widget.Line {
	var parts []widget.Line
	for _, rows := range seq.Group(b.list.All(), func(r *row) int { return r.Wave }) {
		rows, wave := seq.Filter(rows, func(r *row) bool { return !r.LeftOut }), rows[0].Wave
		done, state := seq.Count(rows, func(r *row) bool { return r.State == rollout.Done }), ops.RunPending
		switch {
		case done == len(rows):
			state = ops.RunDone
		case slices.ContainsFunc(rows, func(r *row) bool { return r.State != rollout.Waiting }):
			state = b.now.State
		}
		part := append(widget.Marked(theme.RunMarks[state], fmt.Sprint("wave ", wave)), widget.F(theme.Muted, " %d/%d", done, len(rows)))
		if parts = append(parts, part); wave <= b.now.Wave && len(parts) > 1 && widget.Join(arrow, parts...).Width() > width-part.Width() {
			parts = parts[1:]
		}
	}
	return widget.Join(arrow, parts...).Clip(width)
}

var arrow = widget.S(theme.Faint, "  ›  ")

// status is what the rollout waits for, or how it ended.
func (b *board) status(width int) []widget.Line {
	var lines []widget.Line
	say := func(text string) {
		lines = widget.Hang(widget.Text(theme.Busy, "› "), theme.Plain, b.ctx.Reword(text), width)
	}
	switch now, wait := b.now, b.now.Waiting; {
	case !b.active():
		lines = b.ending(width)
	case now.Pausing:
		say("Pausing. Nothing new starts, and the running pools stop at a safe step.")
	case now.AwaitsApproval:
		lines = widget.Note(theme.Warn|theme.Bold, theme.Alert, fmt.Sprintf("Wave %d waits for approval. Press %s to start it.", now.Wave, b.ctx.KeyOf("approve")), width)
	case !wait.Until.IsZero():
		say(fmt.Sprintf("Waiting for %s · %s left", wait.For, txt.Brief(max(time.Until(wait.Until), 0))))
	case wait.For != "":
		say("Waiting for " + wait.For)
	default:
		running := seq.Filter(b.list.All(), func(r *row) bool { return r.State == rollout.Running })
		say("Changing " + cmp.Or(listed(running, 3), "the next pool"))
	}
	return lines
}

// ending has the engine's advice with the board's keys in it.
func (b *board) ending(width int) []widget.Line {
	mark, _ := theme.OfResult(progress.OfRollout(b.now))
	mark.Style |= theme.Bold
	var fix string
	if err := b.now.Err; err != nil {
		again := b.ctx.KeyOf("resume")
		fix, _, _ = strings.Cut(err.Fix, "Or plan again: ")
		fix = strings.NewReplacer("Apply the plan again", "Press "+again, "apply the plan again", "press "+again).Replace(fix)
	}
	return b.note(mark, screen.Sentence(b.now.Outcome), fix, width)
}

func (b *board) pane(r *row, width, height int) []widget.Line {
	var lines []widget.Line
	switch mark, _ := r.state(); {
	case r.Run.State == ops.RunActive:
		step := fmt.Sprintf("Step %d of %d: ", max(r.Run.Current(), 0)+1, len(r.Run.Steps))
		lines = widget.Hang(widget.Text(theme.Busy, step), theme.Plain, b.ctx.Reword(progress.Activity(r.Run)), width)
	case r.Run.ID != "":
		lines = progress.Outcome(r.Run, b.ctx.Reword, width)
	case r.Detail != "":
		lines = b.note(mark, screen.Sentence(r.Detail), "", width)
	}
	for _, u := range seq.Filter(b.now.Unhealthy, func(u rollout.Unhealthy) bool { return u.Cluster.Is(r.Cluster) }) {
		lines = append(lines, widget.Note(theme.Warn, theme.Alert, u.String(), width)...)
	}
	if lines = append(lines, r.changes(width)...); r.State == rollout.Waiting {
		return append(lines, r.forecast(width)...)
	}
	if height-len(lines) > 4 {
		lines = slices.Concat(lines, []widget.Line{nil}, progress.Steps(r.Run, width, height-len(lines)-1))
	}
	return lines
}

// details has all that the board may have had to cut.
func (b *board) details(width int) []widget.Line {
	lines := slices.Concat(widget.Wrap(theme.Bold, b.plan.Title, width), b.status(width))
	for _, r := range b.list.All() {
		if r.State != rollout.Waiting && r.State != rollout.Done || b.unhealthy(r) {
			lines = slices.Concat(lines, []widget.Line{nil, widget.Heading(r.String(), width)}, b.pane(r, width, 0))
		}
	}
	return lines
}
