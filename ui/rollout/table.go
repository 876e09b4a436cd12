// Package rollout has the screens of one change to many pools: its preview, the choice of a saved plan, and its board.
package rollout

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/change"
	"akspool/ui/list"
	"akspool/ui/progress"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// row is a pool of the preview or of the board.
type row struct {
	rollout.Row
	member *rollout.Member // nil for a pool that the plan skips
}

// table is what the preview and the board have in common: a plan's pools, between a summary and a pane.
type table struct {
	screen.Base
	ctx  *screen.Context
	plan *rollout.Plan // nil until there is one
	list list.List[*row]
}

func (t *table) init(ctx *screen.Context, open func(), text func(*row) string, columns ...widget.Column[*row]) {
	wave := list.NumberColumn("WAVE", 0, func(r *row) int { return r.Wave })
	number := wave.Cell
	wave.Cell = func(r *row) widget.Line {
		if r.member == nil || t.plan.Waves() < 2 {
			return nil
		}
		return number(r).As(theme.Muted)
	}
	t.ctx, t.list.Open = ctx, open
	t.list.Columns = append([]widget.Column[*row]{wave,
		list.ClusterColumn(14, 0, func(r *row) string { return r.Cluster.Name }),
		list.TextColumn("POOL", theme.Plain, 0, 0, func(r *row) string { return r.Pool }),
	}, columns...)
	t.list.Same = func(a, b *row) bool { return a.Is(b.Target) }
	t.list.Example = "cluster, pool or state"
	t.list.Matcher = list.Words(func(r *row) string { return list.Text(r.String(), text(r)) })
}

func (t *table) Typing() bool        { return t.list.Typing() }
func (t *table) Update(msg tea.Msg)  { t.list.Update(msg) }
func (t *table) Applies() bool       { return true }
func (t *table) SpansClusters() bool { return true }

func (t *table) selected() *row {
	r, _ := t.list.Selected()
	return r
}

func (t *table) hasSelection() bool { return t.selected() != nil }
func (t *table) hasMember() bool    { return t.hasSelection() && t.selected().member != nil }
func (t *table) hasPlan() bool      { return t.plan != nil }

// attend selects the pool that needs the operator most, by tests in the order of their urgency.
func (t *table) attend(tests ...func(*row) bool) {
	if was := t.selected(); slices.ContainsFunc(tests, t.list.Select) && (was == nil || !was.Is(t.selected().Target)) {
		t.list.LookAhead()
	}
}

func in(states ...rollout.State) func(*row) bool {
	return func(r *row) bool { return !r.LeftOut && slices.Contains(states, r.State) }
}

// watch opens the progress of the selected pool, whoever changes it, or else its plan.
func (t *table) watch() {
	r := t.selected()
	cluster := t.ctx.Cluster(r.Cluster)
	switch {
	case slices.ContainsFunc(t.ctx.Engine.Runs(), func(run ops.Run) bool { return run.ID == r.Run.ID }):
		progress.Open(t.ctx, r.Run.ID)
	case cluster != nil && slices.Contains([]rollout.State{rollout.Running, rollout.Paused, rollout.Failed}, r.State):
		progress.Follow(t.ctx, *cluster, r.Pool)
	default:
		change.ReviewMember(t.ctx, *r.member, nil)
	}
}

// view gives the pane the lines that the table can spare, and a few in any case unless the screen is very short.
func (t *table) view(top []widget.Line, summary widget.Line, pane func(r *row, width, height int) []widget.Line, width, height int) []widget.Line {
	const leastPane, leastTable, titles = 5, 6, 2
	top = widget.Indent(2, top[:min(len(top), height-leastTable)])
	height -= len(top)
	if !t.hasSelection() || height < leastPane+leastTable {
		return append(top, t.list.Below(summary, 1, width, height)...)
	}
	r, paneHeight := t.selected(), max(height-titles-len(t.list.All())-1, height*3/10, leastPane)
	body, name := pane(r, width-4, paneHeight-2), widget.Text(theme.Bold, r.String())
	var more widget.Line
	if len(body) > paneHeight-2 {
		more = widget.Hint(t.ctx.KeyOf("open"), "shows all")
	}
	title := widget.Join(widget.Dot, name, widget.Text(theme.Muted, r.Cluster.Group), more)
	if title.Width() > width-6 {
		title = widget.Join(widget.Dot, name, more)
	}
	return slices.Concat(top, t.list.Below(summary, 1, width, height-paneHeight), widget.Panel(theme.Faint, title, body, width, paneHeight))
}

// atMost cuts a block, and names the key that shows the whole.
func (t *table) atMost(most int, lines []widget.Line, width int) []widget.Line {
	if len(lines) <= most {
		return lines
	}
	return append(lines[:most-1:most-1], widget.Spread(lines[most-1], widget.Hint(t.ctx.KeyOf("details"), "more"), width))
}

// note is a message from the engine with its fix, in the UI's terms.
func (t *table) note(mark theme.Mark, message, fix string, width int) []widget.Line {
	lines := widget.Note(mark.Style, mark.Symbol, t.ctx.Reword(message), width)
	if fix == "" {
		return lines
	}
	return append(lines, widget.Paragraph(theme.Plain, t.ctx.Reword(fix), width)...)
}

var stateMarks = map[rollout.State]theme.Mark{
	rollout.Waiting: theme.RunMarks[ops.RunPending], rollout.Running: theme.RunMarks[ops.RunActive], rollout.Paused: theme.RunMarks[ops.RunPaused],
	rollout.Failed: theme.RunMarks[ops.RunFailed], rollout.Done: theme.RunMarks[ops.RunDone], rollout.Stale: {Symbol: theme.Alert, Style: theme.Bad},
}

var leftOutMark = theme.Mark{Symbol: "-", Style: theme.Muted}

// state is the mark and the word for where a pool stands.
func (r *row) state() (theme.Mark, string) {
	switch {
	case r.LeftOut:
		return leftOutMark, "left out"
	case r.State == rollout.Done && r.Run.WorseThanPlanned():
		return theme.OfResult(r.Run)
	case r.State == rollout.Running && r.Run.Pausing:
		return theme.Mark{Symbol: theme.Working, Style: theme.Warn}, "pausing"
	}
	return stateMarks[r.State], string(r.State)
}

// listed names the first of some pools.
func listed(rows []*row, most int) string {
	return txt.Enumerate(seq.Map(rows, func(r *row) string { return r.String() }), most)
}

// markedColumn shows and sorts by a state.
func markedColumn(title string, of func(*row) (theme.Mark, string)) widget.Column[*row] {
	return widget.Column[*row]{Title: title, Compare: list.By(wordOf(of)), Cell: func(r *row) widget.Line { return widget.Marked(of(r)) }}
}

func wordOf(of func(*row) (theme.Mark, string)) func(*row) string {
	return func(r *row) string { _, word := of(r); return word }
}

// tally counts the rows in each state, such as "✓ 2 done  ○ 3 waiting".
func tally(rows []*row, of func(*row) (theme.Mark, string)) widget.Line {
	var words []string
	marks, counts := map[string]theme.Mark{}, map[string]int{}
	for _, r := range rows {
		mark, word := of(r)
		if marks[word], counts[word] = mark, counts[word]+1; counts[word] == 1 {
			words = append(words, word)
		}
	}
	var line widget.Line
	for _, word := range words {
		line = widget.Join(widget.Space(2), line, widget.Line{widget.F(marks[word].Style, "%s %d %s", marks[word].Symbol, counts[word], word)})
	}
	return line
}
