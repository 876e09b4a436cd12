package list

import (
	"akspool/ui/screen"
	"akspool/ui/widget"
)

// controls are what the keys need of a List of any type.
type controls interface {
	filtered() bool
	startFilter()
	keepFilter()
	clearFilter()
	sortByNext(step int)
	reverse()
}

type action = screen.Action[controls]

var keys = screen.DeclareShared("Lists",
	action{Name: "filter", Keys: []string{"/"}, Label: "filter", Help: "Show only the rows that contain some words.", Run: controls.startFilter},
	action{Name: "back", Keys: []string{"esc"}, Label: "clear", Help: "Clear the filter.", When: controls.filtered, Run: controls.clearFilter},
	action{Name: "sort-next", Keys: []string{">"}, Label: "sort", Help: "Sort by the next column. A click on a title sorts too.",
		Run: func(c controls) { c.sortByNext(1) }},
	action{Name: "sort-previous", Keys: []string{"<"}, Help: "Sort by the previous column.", Run: func(c controls) { c.sortByNext(-1) }},
	action{Name: "sort-reverse", Keys: []string{"-"}, Help: "Reverse the order.", Run: controls.reverse},
)

var typingKeys = screen.Declare("Typing a filter",
	action{Name: "keep-filter", Keys: []string{"enter"}, Label: "keep filter", Help: "Keep the filter and return to the list.", Run: controls.keepFilter},
	action{Name: "back", Keys: []string{"esc"}, Label: "clear", Help: "Clear the filter.", Run: controls.clearFilter},
)

func (l *List[T]) filtered() bool { return l.Filter() != "" }

// startFilter starts afresh: a kept filter is easily forgotten, and the next name would be appended to it.
func (l *List[T]) startFilter() {
	l.filter, l.typing = widget.NewInput(""), true
	l.filter.Placeholder = l.Example
	l.narrow()
}

func (l *List[T]) keepFilter() {
	if l.typing = false; !l.filtered() {
		l.filter = nil
	}
}

func (l *List[T]) clearFilter() {
	l.filter, l.typing = nil, false
	l.narrow()
}

// sortByNext passes over the columns that cannot sort or are not on screen.
func (l *List[T]) sortByNext(step int) {
	at, count := l.sortColumn(), len(l.Columns)
	if at < 0 && step < 0 {
		at = 0
	}
	for range count {
		if at = (at + step + count) % count; l.Columns[at].Compare != nil && l.Shows(at) {
			l.SortedBy, l.Descending = l.Columns[at].Title, false
			break
		}
	}
	l.sort()
}

func (l *List[T]) reverse() {
	if l.sortColumn() < 0 {
		l.sortByNext(1)
	}
	l.Descending = !l.Descending
	l.sort()
}
