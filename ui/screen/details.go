package screen

import "akspool/ui/widget"

// ShowDetails opens a page that scrolls, above the list that lines reads. That list is kept up to date meanwhile.
func (c *Context) ShowDetails(title string, lines func(width int) []widget.Line) {
	c.Push(&details{of: c.Top(), title: title, lines: lines})
}

type details struct {
	Base
	of     Screen
	title  string
	lines  func(width int) []widget.Line
	scroll widget.Scroll
}

func (d *details) Title() string    { return d.title }
func (d *details) Actions() []Bound { return Movement.Bind(&d.scroll) }
func (d *details) Refresh()         { d.of.Refresh() }

func (d *details) View(width, height int) []widget.Line {
	return d.scroll.View(widget.Indent(2, d.lines(width-4)), width, height)
}
