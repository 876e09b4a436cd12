package widget

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/theme"
)

// WordWrap breaks text at its spaces only. A word that is wider than the width stays whole.
func WordWrap(text string, width int) string {
	const unbroken = "\u2011" // the library also breaks at hyphens, which would split flags and names
	return strings.ReplaceAll(ansi.Wordwrap(strings.ReplaceAll(text, "-", unbroken), width, ""), unbroken, "-")
}

// Wrap is WordWrap for a screen, where a word that is too wide has to be broken.
func Wrap(style theme.Style, text string, width int) []Line {
	if line := Text(style, text); line.Width() <= width {
		return []Line{line}
	}
	width = max(width, 2)
	rows := strings.Split(ansi.Hardwrap(WordWrap(txt.Clean(text), width), width, true), "\n")
	return seq.Map(rows, func(row string) Line { return Text(style, row) })
}

// Hang wraps text beside a prefix, such as a label or an indent.
func Hang(prefix Line, style theme.Style, text string, width int) []Line {
	lines := Wrap(style, text, width-prefix.Width())
	return append([]Line{Concat(prefix, lines[0])}, Indent(prefix.Width(), lines[1:])...)
}

// Paragraph wraps text, two cells in from the left.
func Paragraph(style theme.Style, text string, width int) []Line {
	return Hang(Line{Space(2)}, style, text, width)
}

// Note wraps text beside a symbol of the same style.
func Note(style theme.Style, symbol, text string, width int) []Line {
	return Hang(Text(style, symbol+" "), style, text, width)
}

// Marked is a text after the symbol of a mark, in its style.
func Marked(mark theme.Mark, text string) Line { return Text(mark.Style, mark.Symbol+" "+text) }

func Rule(width int) Line { return Line{Repeat(theme.Faint, "─", width)} }

// Caption is a rule with a remark at its start, if there is one.
func Caption(remark Line, width int) Line {
	if remark = remark.Clip(width - 1); remark.Width() == 0 {
		return Rule(width)
	}
	return Concat(remark, Rule(width-remark.Width()-1).Indent(1))
}

// Flow puts dots between the parts that are not empty. A part that does not fit starts another line, so many cells in.
func Flow(width, indent int, parts ...Line) (lines []Line) {
	for _, part := range seq.Filter(parts, func(part Line) bool { return part.Width() > 0 }) {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = []Line{part}
		case lines[last].Width()+Dot.width+part.Width() <= width:
			lines[last] = Join(Dot, lines[last], part)
		default:
			lines = append(lines, part.Indent(indent))
		}
	}
	return lines
}

// Heading is a section's title and any remark on it, followed by a rule.
func Heading(title string, width int, remark ...Span) Line {
	return Caption(Concat(Text(theme.Bold, title), remark), width)
}

// CountedHeading says how many of a section's items are shown, unless all are.
func CountedHeading(title string, width, shown, all int) Line {
	if shown == all {
		return Heading(title, width)
	}
	return Heading(title, width, F(theme.Muted, " %d of %d", shown, all))
}

// Row is a line of a list, with the two-cell gutter in which the selection is marked.
func Row(line Line, selected bool, width int) Line {
	if !selected {
		return line.Indent(2).Fit(width)
	}
	return Concat(Text(theme.Accent, theme.Marker+" "), line).Fit(width).With(theme.Selected | theme.InView)
}

// Hint names a key and what it does.
func Hint(key, label string) Line {
	return Line{S(theme.Accent|theme.Bold, key), S(theme.Muted, " "+label)}
}
