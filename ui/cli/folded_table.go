package cli

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/widget"
)

// foldedTable is a table that fits a terminal, by continuing long cells on further lines. Nothing is cut.
func foldedTable[T any](p *printer, columns []column[T], items []T) {
	if p.width == 0 {
		table(p, "", columns, items)
		return
	}
	titles := seq.Map(columns, func(c column[T]) string { return c.title })
	rows := seq.Map(items, func(item T) []string {
		return seq.Map(columns, func(c column[T]) string { return cmp.Or(txt.Clean(c.cell(item)), "-") })
	})
	widths := fittedWidths(titles, rows, p.width-2*(len(columns)-1))
	var lines [][]string
	for _, row := range rows {
		first := len(lines)
		for n, cell := range row {
			for i, part := range strings.Split(ansi.Hardwrap(widget.WordWrap(cell, widths[n]), widths[n], true), "\n") {
				if first+i == len(lines) {
					lines = append(lines, slices.Repeat([]string{" "}, len(row))) // an empty cell would become a dash
				}
				lines[first+i][n] = part
			}
		}
	}
	table(p, "", cellColumns(titles), lines)
}

// fittedWidths narrows the widest columns first, and breaks a word only if breaking between words is not enough.
func fittedWidths(titles []string, rows [][]string, room int) []int {
	ofTitle := seq.Map(titles, lipgloss.Width)
	widths, ofWord := slices.Clone(ofTitle), slices.Clone(ofTitle)
	for _, row := range rows {
		for n, cell := range row {
			widths[n] = max(widths[n], lipgloss.Width(cell))
			ofWord[n] = max(ofWord[n], min(room/3, lipgloss.Width(strings.ReplaceAll(cell, " ", "\n"))))
		}
	}
	for _, least := range [][]int{ofWord, ofTitle} {
		for seq.Sum(widths, func(w int) int { return w }) > room {
			widest := -1
			for n, w := range widths {
				if w > least[n] && (widest < 0 || w > widths[widest]) {
					widest = n
				}
			}
			if widest < 0 {
				break
			}
			widths[widest]--
		}
	}
	return widths
}

// cellColumns are those of rows that are text already.
func cellColumns(titles []string) (columns []column[[]string]) {
	for n, title := range titles {
		columns = append(columns, column[[]string]{title, func(row []string) string { return row[n] }})
	}
	return columns
}
