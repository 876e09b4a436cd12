package impact

import (
	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Style is the colour of an effect.
func Style(effect ops.Disruption) theme.Style {
	return map[ops.Disruption]theme.Style{ops.Whole: theme.Good, ops.Down: theme.Warn, ops.DataLost: theme.Bad}[effect]
}

func (r Report) tableColumns(width int) []widget.Column[Row] {
	c := r.Columns()
	name, kind, pods, moves, effect := c[0], c[1], c[2], c[3], c[4]
	figure := func(c Column, drop int, by func(Row) int) widget.Column[Row] {
		column := list.TextColumn(c.Title, theme.Plain, 0, drop, c.Text)
		column.Right, column.Compare = true, list.By(by)
		return column
	}
	leastEffect := 12
	if r.rehearsed { // it ends with a figure
		leastEffect = 20
	}
	columns := []widget.Column[Row]{
		list.TextColumn(name.Title, theme.Plain, min(40, width-24), 0, name.Text),
		list.TextColumn(kind.Title, theme.Muted, 0, 4, kind.Text),
		figure(pods, 2, func(row Row) int { return row.Replicas }),
		figure(moves, 1, func(row Row) int { return row.Moves }),
		{Title: effect.Title, Min: leastEffect, Compare: func(a, b Row) int { return a.Compare(b.Impact) }, Cell: func(row Row) widget.Line {
			if row.Worse != "" {
				return widget.Text(theme.Bad|theme.Bold, theme.Alert+" "+effect.Text(row))
			}
			return widget.Text(Style(row.Effect), effect.Text(row))
		}},
	}
	for _, budget := range c[5:] {
		columns = append(columns, list.TextColumn(budget.Title, theme.Plain, 18, 3, budget.Text))
	}
	return columns
}

// Lines draw the report as a section of another screen. rest tells of rows that were cut, and key opens them.
func (r Report) Lines(rest, key string, width int) []widget.Line {
	if len(r.Rows) == 0 {
		return nil
	}
	lines := append([]widget.Line{widget.Heading(r.Title(), width)}, widget.StaticTable(r.tableColumns(width), r.Rows, width+2, len(r.Rows)+1)...)
	if rest != "" {
		lines = append(lines, widget.Join(widget.Dot, widget.Text(theme.Muted, rest), widget.Hint(key, "for all")).Indent(2))
	}
	return seq.Map(lines, func(line widget.Line) widget.Line { return line.Cut(0, width) })
}

// page lists every workload of a report.
type page struct {
	list.List[Row]
	report Report
}

// Open shows the whole report, to be filtered and sorted.
func Open(ctx *screen.Context, r Report) {
	p := &page{report: r}
	p.Example = "workload, kind, effect or budget"
	p.Matcher = list.Words(func(row Row) string { return list.Text(row.Workload, row.Kind, r.Effect(row), row.Worse, row.Budget) })
	p.Set(r.Rows)
	ctx.Push(p)
}

// Shows reports whether a screen is such a list.
func Shows(s screen.Screen) bool {
	_, is := s.(*page)
	return is
}

func (*page) Title() string             { return "impact" }
func (p *page) Actions() []screen.Bound { return p.List.Actions() }

func (p *page) View(width, height int) []widget.Line {
	p.Columns = p.report.tableColumns(width)
	summary := widget.Line{widget.S(theme.Bold, txt.Plural(len(p.report.Rows), "workload")), widget.Dot, widget.S(theme.Muted, p.report.Tally())}
	return p.Below(summary, 1, width, height)
}
