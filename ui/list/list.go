// Package list is a table that the operator can filter and sort.
package list

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// List is a table under a line that holds a summary or the filter. Set its exported members, then call Set.
type List[T any] struct {
	screen.Base // so that a screen can embed the list
	widget.Table[T]
	// Matcher makes the test for a filter's text.
	Matcher func(filter string) func(T) bool
	// Example shows in the empty filter.
	Example string
	// Open is what a click on the selected row does. It may be nil.
	Open func()

	given, sorted []T
	filter        *widget.Input // nil without one
	typing        bool
}

// Words is a Matcher for rows whose lower-case text must contain every word.
func Words[T any](text func(T) string) func(string) func(T) bool {
	return func(filter string) func(T) bool {
		words := strings.Fields(strings.ToLower(filter))
		return func(row T) bool {
			text := text(row)
			return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
		}
	}
}

// Text joins what Words searches.
func Text(parts ...string) string { return strings.ToLower(strings.Join(parts, " ")) }

// Set replaces the rows. Their order holds until the operator sorts, and then among equals.
func (l *List[T]) Set(rows []T) {
	l.given = rows
	l.sort()
}

// SetAtTop is Set for rows that are still arriving. A selection on the first row stays there, whichever row that becomes.
func (l *List[T]) SetAtTop(rows []T) {
	selected, had := l.Selected()
	atTop := !had || l.Same(selected, l.Rows()[0])
	if l.Set(rows); atTop {
		l.Move(-len(l.Rows()))
	}
}

// All are the rows that were set, whatever the filter.
func (l *List[T]) All() []T { return l.given }

// Filter is the text by which the rows are filtered, if any.
func (l *List[T]) Filter() string {
	if l.filter == nil {
		return ""
	}
	return l.filter.Value()
}

// Typing reports whether the filter has the keys.
func (l *List[T]) Typing() bool { return l.typing }

func (l *List[T]) sortColumn() int {
	return slices.IndexFunc(l.Columns, func(c widget.Column[T]) bool { return c.Compare != nil && c.Title == l.SortedBy })
}

func (l *List[T]) sort() {
	l.sorted = l.given
	if column := l.sortColumn(); column >= 0 {
		l.sorted = sortStably(l.given, l.Columns[column].Compare, l.Descending)
	}
	l.narrow()
}

// sortStably breaks ties by position, which is several times quicker than a stable sort's merging in place.
func sortStably[T any](rows []T, compare func(a, b T) int, descending bool) []T {
	order, direction := make([]int, len(rows)), 1
	for i := range order {
		order[i] = i
	}
	if descending {
		direction = -1
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(direction*compare(rows[a], rows[b]), a-b) })
	return seq.Map(order, func(i int) T { return rows[i] })
}

func (l *List[T]) narrow() {
	rows := l.sorted
	if l.filtered() {
		rows = seq.Filter(rows, l.Matcher(l.filter.Value()))
	}
	l.SetRows(rows)
}

// Update takes the filter's text.
func (l *List[T]) Update(msg tea.Msg) {
	if l.typing && l.filter.Update(msg) {
		l.narrow()
	}
}

func (l *List[T]) open() {
	if l.Open != nil {
		l.typing = false
		l.Open()
	}
}

// sortBy sorts by a column, or reverses the order if the list is sorted by it already.
func (l *List[T]) sortBy(column widget.Column[T]) {
	l.SortedBy, l.Descending = column.Title, column.Title == l.SortedBy && !l.Descending
	l.sort()
}

// Over puts the list above a pane that takes the lines which the list can spare. A short screen has no pane.
func (l *List[T]) Over(summary widget.Line, pane func(width, height int) []widget.Line, width, height int) []widget.Line {
	const leastPane, roomy = 6, 28
	top := 1
	if height >= roomy {
		top = 2
	}
	spare := height - top - 1 - len(l.given)
	paneHeight := max(spare-1, height*3/10)
	if _, selected := l.Selected(); !selected || paneHeight < leastPane && spare < leastPane {
		return l.Below(summary, top, width, height)
	}
	paneHeight = max(paneHeight, leastPane)
	return append(l.Below(summary, top, width, height-paneHeight), widget.Tall(pane(width, paneHeight), paneHeight)...)
}

// Below draws the table below top lines, of which the first is the summary or else the filter.
func (l *List[T]) Below(summary widget.Line, top, width, height int) []widget.Line {
	l.SortBy, l.Table.Open = l.sortBy, l.open
	if l.filter != nil {
		count := widget.Line{widget.F(theme.Muted, "%d of %d", len(l.Rows()), len(l.given))}
		input := l.filter.View(width-count.Width()-8, l.typing)
		summary = widget.Spread(widget.Concat(widget.Text(theme.Accent|theme.Bold, "/ "), input), count, width-4)
	}
	lines := append(widget.Tall([]widget.Line{summary.Clip(width - 3).Indent(2)}, top), l.View(width, height-top)...)
	if len(l.Rows()) == 0 && l.filtered() && height > top+1 {
		lines[top+1] = widget.Text(theme.Muted, "Nothing matches the filter.").Indent(2)
	}
	return lines
}

// Actions are the keys that filter, sort and move. While the operator types a filter, the screen's own keys are off.
func (l *List[T]) Actions(own ...[]screen.Bound) []screen.Bound {
	if l.typing {
		return slices.Concat(typingKeys.Bind(l), screen.MovementWhileTyping(l))
	}
	return slices.Concat(slices.Concat(own...), keys.Bind(l), screen.Movement.Bind(l))
}

// By orders rows by a key.
func By[T any, K cmp.Ordered](key func(T) K) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(key(a), key(b)) }
}

// TextColumn shows and sorts by a text. least and drop are a Column's Min and Drop.
func TextColumn[T any](title string, style theme.Style, least, drop int, text func(T) string) widget.Column[T] {
	return widget.Column[T]{Title: title, Min: least, Drop: drop, Compare: By(text),
		Cell: func(row T) widget.Line { return widget.Text(style, text(row)) }}
}

// ClusterColumn keeps long names apart when it is narrow.
func ClusterColumn[T any](least, drop int, name func(T) string) widget.Column[T] {
	column := TextColumn("CLUSTER", theme.Plain, least, drop, name)
	column.Shorten = widget.Line.Abbreviate
	return column
}

func NumberColumn[T any](title string, drop int, number func(T) int) widget.Column[T] {
	return widget.Column[T]{Title: title, Drop: drop, Right: true, Compare: By(number),
		Cell: func(row T) widget.Line { return widget.Line{widget.F(theme.Plain, "%d", number(row))} }}
}
