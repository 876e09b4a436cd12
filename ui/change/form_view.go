package change

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/plan"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

const (
	formWidth   = 92
	adviceLines = 2
)

func (f *form) View(width, height int) []widget.Line {
	width = min(width-2, formWidth)
	inner := width - 4
	top, advice := []widget.Line{f.subject(), nil}, f.advice(inner)
	if f.many == nil && f.ctx.Engine.Access(f.cluster.ID) == engine.ReadOnly {
		top = slices.Insert(top, 1, widget.Note(theme.Warn, theme.Halted, readOnlyNote, inner)...)
	}
	bottom := append(f.costRule(inner), advice...)

	lines := f.rowLines(inner - 1)
	room := min(len(lines), height-2-len(top)-len(bottom))
	f.scroll.Reveal()
	body := slices.Concat(top, f.scroll.View(lines, inner, room), bottom)
	return widget.Panel(theme.Accent, f.heading(), body, width, len(body)+2)
}

func (f *form) heading() widget.Line {
	if m := f.many; m != nil {
		return widget.Line{widget.S(theme.Accent|theme.Bold, f.verb()+" "), widget.S(theme.Bold, screen.Extent(len(m.pools), len(m.clusters)))}
	}
	name := cmp.Or(f.change.Pool, "a pool")
	if f.op.Target == plan.Snapshot {
		name = path.Base(f.seed.Snapshot)
	}
	place := " in "
	if f.op.Target == plan.NewPool {
		place = " to "
	}
	return widget.Line{widget.S(theme.Accent|theme.Bold, f.verb()+" "), widget.S(theme.Bold, name),
		widget.S(theme.Muted, place), widget.S(theme.Bold, f.cluster.ID.Name)}
}

// subject is what the pool, or for a new one the cluster, is now.
func (f *form) subject() widget.Line {
	if f.many != nil {
		return f.many.subject()
	}
	if f.op.Target == plan.Snapshot {
		return widget.Text(theme.Muted, "Pool snapshot "+f.seed.Snapshot)
	}
	p, exists := f.cluster.Pool(f.pool.Name)
	if !exists || f.op.Target == plan.NewPool {
		return widget.Text(theme.Muted, strings.Join([]string{f.cluster.Location, "Kubernetes " + f.cluster.Version,
			txt.Plural(len(f.cluster.Pools), "pool"), txt.Plural(f.cluster.Nodes(), "node")}, " · "))
	}
	if nodes := f.seed.Nodes; len(nodes) > 0 {
		return widget.Text(theme.Muted, fmt.Sprintf("%d of %s: %s", len(nodes), txt.Plural(p.Count, "node"), txt.Enumerate(nodes, 1)))
	}
	facts := seq.Map(p.Sizes(), func(part ops.SizeCount) string { return fmt.Sprintf("%d × %s", part.Count, part.Size) })
	facts = append(facts, "autoscaler "+p.Range().String(), p.Mode, p.Version)
	return widget.Text(theme.Muted, "Now "+strings.Join(facts, " · "))
}

// advice is what is wrong, or else what the row in focus is for.
func (f *form) advice(width int) []widget.Line {
	text := f.focus.help
	if f.focus.explain != nil {
		text = f.focus.explain(f.focus.text)
	}
	lines := widget.Wrap(theme.Muted, text, width)
	problem := f.problem
	if f.focus.err != nil && !isMissing(f.focus.err) {
		problem = f.focus.err
	}
	if problem != nil && !isMissing(problem) {
		lines = widget.Note(theme.Bad, theme.Cross, screen.Sentence(f.ctx.Reword(problem.Error())), width)
	}
	return widget.Tall(lines, min(max(len(lines), adviceLines), 2*adviceLines))
}

// rowLines draws the rows under their sections' titles.
func (f *form) rowLines(width int) (lines []widget.Line) {
	shown, labels, section := f.shown(), 0, ""
	for _, r := range f.rows {
		if !r.more || slices.Contains(shown, r) {
			labels = max(labels, len(r.label))
		}
	}
	for _, r := range shown {
		if r.section != section {
			section = r.section
			lines = append(lines, widget.Heading(section, width))
		}
		lines = append(lines, f.rowLine(r, labels+1, width).OnClick(func() { f.click(r) }))
	}
	return lines
}

func (f *form) rowLine(r *row, labels, width int) widget.Line {
	focused, style, mark := r == f.focus, theme.Muted, widget.Space(2)
	switch {
	case r.err != nil && !isMissing(r.err):
		mark = widget.S(theme.Bad, theme.Cross+" ")
	case r.edited():
		mark = widget.S(theme.Accent, "• ")
	}
	if focused {
		style = theme.Bold
	}
	room := width - labels - 5
	value := f.value(r, room)
	if aside := widget.Text(theme.Muted, f.aside(r)); value.Width()+aside.Width()+2 <= room {
		value = widget.Spread(value, aside, room)
	}
	return widget.Row(widget.Concat(widget.Text(style, r.label).Fit(labels), widget.Line{mark}, value), focused, width)
}

func (f *form) aside(r *row) string {
	switch {
	case r.aside != nil:
		return r.aside()
	case r.field != nil && r.edited() && r.base != "" && f.op.Target != plan.NewPool:
		return "was " + r.base
	}
	return ""
}

func (f *form) value(r *row, width int) widget.Line {
	focused := r == f.focus
	if r.fallback != nil {
		r.placeholder = r.fallback()
	}
	switch {
	case len(r.choices) > 0:
		return f.choicesLine(r, focused, width)
	case focused && r.open == nil:
		f.input.Placeholder = r.placeholder
		return f.input.View(width, true)
	}
	line := widget.Line{valueSpan(r)}
	if r.open != nil {
		line = append(line, widget.S(theme.Accent, " ▸"))
	}
	return line.Clip(width)
}

func valueSpan(r *row) widget.Span {
	if r.text == "" {
		return widget.S(theme.Muted, r.placeholder)
	}
	return widget.S(theme.Plain, r.text)
}

// choicesLine shows all choices if they are few, and else the chosen one.
func (f *form) choicesLine(r *row, focused bool, width int) widget.Line {
	var all []widget.Line
	for _, choice := range r.choices {
		line := widget.Text(theme.Muted, theme.Idle+" "+cmp.Or(choice, r.placeholder))
		if choice == r.text {
			line = widget.Line{widget.S(theme.Accent, theme.OK+" "), widget.S(theme.Plain, cmp.Or(choice, r.placeholder))}
		}
		all = append(all, line.OnClick(func() { f.write(r, choice) }))
	}
	if line := widget.Join(widget.Space(2), all...); line.Width() <= width && (focused || len(all) <= 3) {
		return line
	}
	if !focused {
		return widget.Line{valueSpan(r)}
	}
	return widget.Line{widget.S(theme.Accent, "‹ "), valueSpan(r), widget.S(theme.Accent, " ›"),
		widget.F(theme.Muted, "  %d of %d", slices.Index(r.choices, r.text)+1, len(r.choices))}
}
