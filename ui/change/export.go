package change

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/export"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// exportFormat is a tool for which a plan can be written out.
type exportFormat struct {
	name, what string
	write      func(ops.Plan) string
}

var exportFormats = []exportFormat{
	asAz:        {"az and kubectl", "the commands", export.Az},
	asTerraform: {"Terraform", "the Terraform change", export.Terraform},
	asAkspool:   {"akspool", "the command", func(p ops.Plan) string { return p.Change.Command() + "\n" }},
}

const (
	asAz = iota
	asTerraform
	asAkspool
)

// exported shows a plan in another tool's terms.
type exported struct {
	screen.Base
	ctx    *screen.Context
	plan   ops.Plan
	format int
	text   string
	scroll widget.Scroll
}

var exportKeys = screen.Declare("Exported plan",
	screen.Action[*exported]{Name: "copy", Keys: []string{"c"}, Label: "copy", Help: "Copy the text to the clipboard.",
		Run: func(e *exported) { e.ctx.Copy(exportFormats[e.format].what, e.text) }},
	screen.Action[*exported]{Name: "next", Keys: []string{"tab", "right"}, Label: "next tool", Help: "Show the plan for the next tool.",
		Run: func(e *exported) { e.show(e.format + 1) }},
	screen.Action[*exported]{Name: "previous", Keys: []string{"shift+tab", "left"}, Help: "Show the plan for the previous tool.",
		Run: func(e *exported) { e.show(e.format - 1) }},
)

func openExport(ctx *screen.Context, plan ops.Plan, format int) {
	e := &exported{ctx: ctx, plan: plan}
	e.show(format)
	ctx.Push(e)
}

func (e *exported) show(format int) {
	e.format = (format + len(exportFormats)) % len(exportFormats)
	e.text, e.scroll = exportFormats[e.format].write(e.plan), widget.Scroll{}
}

func (e *exported) Title() string { return "export" }

func (e *exported) Actions() []screen.Bound {
	return slices.Concat(exportKeys.Bind(e), screen.Movement.Bind(&e.scroll))
}

func (e *exported) View(width, height int) []widget.Line {
	var tabs, lines []widget.Line
	for i, d := range exportFormats {
		tab := widget.Text(theme.Muted, " "+theme.Idle+" "+d.name+" ")
		if i == e.format {
			tab = widget.Text(theme.BadgeAccent, " "+theme.OK+" "+d.name+" ")
		}
		tabs = append(tabs, tab.OnClick(func() { e.show(i) }))
	}
	for line := range strings.Lines(e.text) {
		style := theme.Plain
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			style = theme.Muted
		}
		lines = append(lines, commandLines(style, strings.TrimRight(line, "\n"), width-4)...)
	}
	top := []widget.Line{widget.Join(widget.Space(1), tabs...), nil}
	return widget.Indent(1, append(top, e.scroll.View(lines, width-2, height-len(top))...))
}

// commandLines wraps a command, and indents the lines that continue it.
func commandLines(style theme.Style, text string, width int) []widget.Line {
	const indent = 4
	first := widget.Wrap(style, text, width)[:1]
	if rest := strings.TrimSpace(strings.TrimPrefix(txt.Clean(text), first[0].String())); rest != "" {
		return append(first, widget.Indent(indent, widget.Wrap(style, rest, width-indent))...)
	}
	return first
}
