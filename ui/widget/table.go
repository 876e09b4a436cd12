package widget

import (
	"slices"

	"akspool/ui/theme"
)

// Column describes one column of a Table. It is as wide as the widest cell that has shown in it.
type Column[T any] struct {
	Title string
	Cell  func(T) Line
	Right bool
	// Min is the width down to which the column can be clipped; 0 means never.
	Min int
	// Shorten fits a cell that is too wide; nil cuts off its end.
	Shorten func(cell Line, width int) Line
	// Drop ranks the columns that a narrow table leaves out, the highest first; 0 means never.
	Drop int
	// Compare orders two rows; nil if the column does not sort.
	Compare func(a, b T) int
}

// Table is a list with a selection. It is written by hand because bubbles/table takes over 4 ms for a key at 10,000 rows,
// and cannot leave out columns on a narrow screen.
type Table[T any] struct {
	Columns []Column[T]
	// Same reports whether two rows are the same resource, so that the selection can follow it. It may be nil.
	Same func(a, b T) bool
	// SortedBy is the title of the column that shows the sort arrow.
	SortedBy   string
	Descending bool
	// Open is called by a click on the selected row, and SortBy by a click on a title. Either may be nil.
	Open   func()
	SortBy func(Column[T])

	rows   []T
	cursor int // -1 in a static table
	top    int // the first row in the last View
	page   int // how many rows the last View had room for
	widest []int
	shown  []int // the widths in the last View; 0 for a column that was left out
	gap    int
}

// StaticTable draws rows that are only looked at: none is selected, and clicks are ignored.
func StaticTable[T any](columns []Column[T], rows []T, width, height int) []Line {
	return (&Table[T]{Columns: columns, rows: rows, cursor: -1}).View(width, height)
}

// SetRows replaces the rows, and keeps the selection on its resource.
func (t *Table[T]) SetRows(rows []T) {
	was, had := t.Selected()
	t.rows = rows
	if had && t.Same != nil && (t.cursor >= len(rows) || !t.Same(was, rows[t.cursor])) {
		t.Select(func(row T) bool { return t.Same(was, row) })
	}
	t.Move(0)
}

func (t *Table[T]) Rows() []T { return t.rows }

// Selected is the selected row, if there are any.
func (t *Table[T]) Selected() (row T, ok bool) {
	if t.cursor >= len(t.rows) {
		return row, false
	}
	return t.rows[t.cursor], true
}

// Select moves to the first row that matches, and reports whether there is one.
func (t *Table[T]) Select(match func(T) bool) bool {
	i := slices.IndexFunc(t.rows, match)
	if i >= 0 {
		t.cursor = i
	}
	return i >= 0
}

func (t *Table[T]) Move(rows int) { t.cursor = max(min(t.cursor+rows, len(t.rows)-1), 0) }

// LookAhead scrolls so that most of the view is for the rows after the selected one.
func (t *Table[T]) LookAhead() { t.top = t.cursor - t.page/4 }

func (t *Table[T]) Page() int { return t.page }

// scroll moves the rows in view, and the selection with them.
func (t *Table[T]) scroll(rows int) {
	if t.cursor >= 0 {
		t.top += rows
		t.Move(rows)
	}
}

func (t *Table[T]) click(row int) {
	if row == t.cursor && t.Open != nil {
		t.Open()
	}
	t.cursor = row
}

// Shows reports whether the last View had room for a column.
func (t *Table[T]) Shows(column int) bool { return column < len(t.shown) && t.shown[column] > 0 }

// Clipped reports whether the last View had to narrow or leave out a column.
func (t *Table[T]) Clipped() bool { return !slices.Equal(t.shown, t.widest) }

// View is exactly height lines: the column titles, then the rows around the selection.
func (t *Table[T]) View(width, height int) []Line {
	t.page = max(height-1, 0)
	t.top = max(min(max(t.top, t.cursor-t.page+1), t.cursor, len(t.rows)-t.page), 0)
	cells := t.cells(t.Visible())
	t.layOut(width - 4)
	lines := make([]Line, t.page)
	for i, row := range cells[1:] {
		selected := t.top+i == t.cursor
		if selected {
			row[0] = row[0].With(theme.Bold)
		}
		if lines[i] = Row(t.line(row), selected, width-1); t.cursor >= 0 {
			lines[i] = lines[i].OnClick(func() { t.click(t.top + i) })
		}
	}
	for c, column := range t.Columns {
		if t.SortBy != nil && column.Compare != nil {
			cells[0][c] = cells[0][c].OnClick(func() { t.SortBy(column) })
		}
	}
	return append([]Line{Row(t.line(cells[0]), false, width)}, withScrollBar(lines, t.top, len(t.rows), width-1, t.scroll)...)
}

// cells draws and measures the titles and the given rows.
func (t *Table[T]) cells(rows []T) [][]Line {
	if len(t.widest) != len(t.Columns) {
		t.widest = make([]int, len(t.Columns))
	}
	cells := slices.Collect(slices.Chunk(make([]Line, (len(rows)+1)*len(t.Columns)), len(t.Columns)))
	for c, column := range t.Columns {
		cells[0][c] = t.title(column)
		widest := 0
		for r, row := range rows {
			cells[r+1][c] = column.Cell(row)
			widest = max(widest, cells[r+1][c].Width())
		}
		// A column with nothing to say takes no room, unless rows that are scrolled away had something.
		if t.widest[c] = max(t.widest[c], widest); widest == 0 && len(rows) > 0 && len(rows) == len(t.rows) {
			t.widest[c] = 0
		}
		if t.widest[c] > 0 || len(rows) == 0 && column.Drop == 0 {
			t.widest[c] = max(t.widest[c], cells[0][c].Width())
		}
	}
	return cells
}

func (t *Table[T]) title(column Column[T]) Line {
	switch {
	case column.Title == "" || column.Title != t.SortedBy:
		return Text(theme.Muted, column.Title)
	case t.Descending:
		return Text(theme.Accent, column.Title+"↓")
	default:
		return Text(theme.Accent, column.Title+"↑")
	}
}

func (t *Table[T]) line(cells []Line) Line {
	line := make(Line, 0, 3*len(cells))
	for c, cell := range cells {
		width := t.shown[c]
		if width == 0 {
			continue
		}
		if shorten := t.Columns[c].Shorten; shorten != nil && cell.Width() > width {
			cell = shorten(cell, width)
		}
		cell = cell.Clip(width)
		padding := width - cell.Width()
		if t.Columns[c].Right {
			line, padding = append(line, Space(padding)), 0
		}
		line = append(append(line, cell...), Space(padding+t.gap))
	}
	return line[:max(len(line)-1, 0)]
}

// Remeasure forgets how wide the cells have been, for when the columns draw them differently.
func (t *Table[T]) Remeasure() { t.widest = nil }

// Visible are the rows of the last View.
func (t *Table[T]) Visible() []T {
	return t.rows[min(t.top, len(t.rows)):min(t.top+t.page, len(t.rows))]
}
