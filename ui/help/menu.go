package help

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Menu floats a list of actions to choose from. An item's own keys choose it too.
func Menu(ctx *screen.Context, title string, items []screen.Bound) {
	m := &menu{ctx: ctx, title: title}
	m.table.Columns = []widget.Column[screen.Bound]{
		{Cell: m.cell(theme.Accent|theme.Bold, func(b screen.Bound) string { return strings.Join(ctx.Bindings.Of(b.Key), " ") })},
		{Cell: m.cell(theme.Plain, func(b screen.Bound) string { return b.Label })},
		{Cell: m.cell(theme.Muted, func(b screen.Bound) string { return b.Help }), Min: 10},
	}
	m.table.Open = m.choose
	m.table.SetRows(items)
	ctx.Push(m)
}

type menu struct {
	screen.Base
	ctx   *screen.Context
	title string
	table widget.Table[screen.Bound]
}

var menuKeys = screen.Declare("Menus",
	screen.Action[*menu]{Name: "open", Keys: []string{"enter"}, Label: "choose", Help: "Choose the selected entry.", Run: (*menu).choose},
)

func (m *menu) Title() string { return m.title }
func (*menu) Floats() bool    { return true }

func (m *menu) Actions() []screen.Bound {
	return append(menuKeys.Bind(m), screen.Movement.Bind(&m.table)...)
}

func (m *menu) Update(msg tea.Msg) {
	key, pressed := msg.(tea.KeyPressMsg)
	if pressed && m.table.Select(func(b screen.Bound) bool { return slices.Contains(m.ctx.Bindings.Of(b.Key), key.String()) }) {
		m.choose()
	}
}

// choose leaves the menu open on an impossible entry, whose reason shows below the list.
func (m *menu) choose() {
	if item, ok := m.table.Selected(); ok && item.Refusal == "" {
		m.ctx.Close(m)
		item.Run()
	}
}

func (m *menu) cell(style theme.Style, text func(screen.Bound) string) func(screen.Bound) widget.Line {
	return func(b screen.Bound) widget.Line {
		if b.Refusal != "" {
			return widget.Text(theme.Faint, text(b))
		}
		return widget.Text(style, text(b))
	}
}

func (m *menu) View(width, height int) []widget.Line {
	const noteHeight = 3
	width = min(width-4, 104)
	rows := min(len(m.table.Rows()), height-noteHeight-3)
	body := m.table.View(width-4, rows+1)[1:] // a menu has no column titles
	title := widget.Text(theme.Accent|theme.Bold, m.title)
	if !m.table.Clipped() && !slices.ContainsFunc(m.table.Rows(), func(b screen.Bound) bool { return b.Refusal != "" }) {
		return widget.Panel(theme.Accent, title, body, width, rows+2) // a note would only repeat its entry
	}
	item, _ := m.table.Selected()
	note := widget.Paragraph(theme.Plain, item.Help, width-4)
	if item.Refusal != "" {
		note = widget.Hang(widget.Text(theme.Warn, theme.Alert+" "), theme.Plain, screen.Sentence(m.ctx.Reword(item.Refusal)), width-4)
	}
	return widget.Panel(theme.Accent, title, slices.Concat(body, []widget.Line{widget.Rule(width - 4)}, note), width, rows+noteHeight+3)
}
