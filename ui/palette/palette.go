// Package palette finds an action, a cluster or a pool by a few letters of its name.
package palette

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/browse"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Open floats the palette over the screen that has these actions. It hands run the name of the chosen one, as the
// action may have changed since.
func Open(ctx *screen.Context, actions []screen.Bound, run func(name string)) {
	p := &palette{ctx: ctx, run: run, actions: actionEntries(ctx, actions), query: widget.NewInput("")}
	p.query.Placeholder = "an action, a cluster or a pool"
	p.table.Columns, p.table.Same, p.table.Open = columns, (*entry).is, p.choose
	ctx.Push(p)
}

type palette struct {
	screen.Base
	ctx *screen.Context
	run func(name string)

	actions []*entry
	fleet   *ops.Fleet
	all     []*entry // the actions, then the fleet's names
	query   *widget.Input
	table   widget.Table[*entry]
}

var keys = screen.Declare("Command palette",
	screen.Action[*palette]{Name: "open", Keys: []string{"enter"}, Label: "choose", Help: "Run the selected action, or open the selected cluster or pool.",
		When: func(p *palette) bool { return len(p.table.Rows()) > 0 }, Run: (*palette).choose},
)

func (*palette) Title() string { return "palette" }
func (*palette) Floats() bool  { return true }
func (*palette) Typing() bool  { return true }

func (p *palette) Actions() []screen.Bound {
	return append(keys.Bind(p), screen.MovementWhileTyping(&p.table)...)
}

func (p *palette) Refresh() {
	if fleet := p.ctx.Snapshot.Fleet; fleet != p.fleet {
		p.fleet, p.all = fleet, slices.Concat(p.actions, fleetEntries(fleet))
		p.search()
	}
}

func (p *palette) Update(msg tea.Msg) {
	if p.query.Update(msg) {
		p.table.SetRows(nil) // so that the best match is selected
		p.table.Remeasure()
		p.search()
	}
}

// search starts with what has exactly the typed name, and ends with the actions whose help has the words. Help is not
// searched by letters, as a whole sentence has those of almost any query.
func (p *palette) search() {
	query := strings.ToLower(strings.TrimSpace(strings.ReplaceAll(p.query.Value(), "/", " ")))
	found := txt.Fuzzy(query, p.all, func(e *entry) string { return e.text })
	described := seq.Filter(p.actions, func(e *entry) bool {
		lacks := func(word string) bool { return !strings.Contains(strings.ToLower(e.action.Help), word) }
		return !slices.ContainsFunc(strings.Fields(query), lacks) && !slices.Contains(found, e)
	})
	named := func(e *entry) bool { return strings.EqualFold(e.name, query) }
	exact := seq.Filter(found, named)
	rows := slices.Concat(exact, slices.DeleteFunc(found, named), described)
	// An unavailable action comes last, unless its name is being typed: enter must not then run another one.
	last := func(e *entry) bool { return e.refused() && (query == "" || !strings.HasPrefix(e.name, query)) }
	unavailable := seq.Filter(rows, last)
	p.table.SetRows(append(slices.DeleteFunc(rows, last), unavailable...))
}

func (p *palette) choose() {
	chosen, _ := p.table.Selected()
	p.ctx.Close(p)
	if chosen.cluster == nil {
		p.run(chosen.name)
	} else {
		browse.Visit(p.ctx, chosen.cluster, chosen.pool())
	}
}

// View keeps its size whatever matches, so that the input stays in place.
func (p *palette) View(width, height int) []widget.Line {
	const noteHeight, mostRows, frame = 2, 20, 5
	width = min(width-4, 104)
	inner, rows := width-4, min(mostRows, height-noteHeight-frame)
	count := widget.Line{widget.F(theme.Muted, "%d of %d", len(p.table.Rows()), len(p.all))}
	input := widget.Concat(widget.Text(theme.Accent|theme.Bold, "› "), p.query.View(inner-count.Width()-4, true))
	note := widget.Paragraph(theme.Muted, "Nothing matches.", inner)
	if selected, ok := p.table.Selected(); ok {
		note = selected.note(inner)
	}
	rule := []widget.Line{widget.Rule(inner)}
	body := slices.Concat([]widget.Line{widget.Spread(input, count, inner)}, rule, p.table.View(inner, rows+1)[1:], rule, note)
	return widget.Panel(theme.Accent, widget.Text(theme.Accent|theme.Bold, "Command palette"), body, width, rows+noteHeight+frame)
}
