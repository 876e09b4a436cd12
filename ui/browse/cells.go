package browse

import (
	"cmp"
	"strings"
	"time"

	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

var (
	unknown = widget.Text(theme.Muted, theme.UnknownSym)
	loading = widget.Text(theme.Faint, "…")
)

func muted(text string) widget.Line { return widget.Text(theme.Muted, text) }

// shareCell is a percentage, behind a bar of so many cells.
func shareCell(share float64, bar int) widget.Line {
	style, text := theme.Accent, theme.Plain
	if share >= 0.9 {
		style, text = theme.Warn, theme.Warn
	}
	percent := widget.Line{widget.F(text, "%4s", txt.Percent(share))}
	if bar == 0 {
		return percent
	}
	return widget.Concat(widget.Bar(style, share, bar), widget.Line{widget.Space(1)}, percent)
}

func ageColumn[T any](drop int, created func(T) time.Time) widget.Column[T] {
	return widget.Column[T]{Title: "AGE", Right: true, Drop: drop,
		Compare: func(a, b T) int { return created(b).Compare(created(a)) },
		Cell: func(row T) widget.Line {
			if created(row).IsZero() {
				return nil
			}
			return muted(txt.Brief(time.Since(created(row))))
		}}
}

func count(n int, noun string) widget.Line {
	number, rest, _ := strings.Cut(txt.Plural(n, noun), " ")
	return widget.Line{widget.S(theme.Bold, number), widget.S(theme.Muted, " "+rest)}
}

// byName orders pool9 before pool10.
func byName(a, b string) int {
	stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
	return cmp.Or(strings.Compare(stem(a), stem(b)), len(a)-len(b), strings.Compare(a, b))
}

// byVersion orders 1.9 before 1.30.
func byVersion(a, b string) int {
	if a == b {
		return 0
	}
	x, restOfA, _ := strings.Cut(a, ".")
	y, restOfB, _ := strings.Cut(b, ".")
	return cmp.Or(len(x)-len(y), strings.Compare(x, y), byVersion(restOfA, restOfB))
}

func versionColumn[T any](drop int, version func(T) string) widget.Column[T] {
	column := list.TextColumn("VERSION", theme.Plain, 0, drop, version)
	column.Compare = func(a, b T) int { return byVersion(version(a), version(b)) }
	return column
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
