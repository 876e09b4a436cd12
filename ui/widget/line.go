// Package widget draws screens out of styled text.
//
// A screen is a list of Lines, and a Line is a list of Spans. These types are written by hand because Lip Gloss passes
// control sequences through, whereas only S can make a Span, and S cleans its text.
package widget

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"akspool/ops/txt"
	"akspool/ui/theme"
)

// Span is text of one style.
type Span struct {
	text  string
	width int
	traits
}

// traits are what a span has besides its text.
type traits struct {
	style theme.Style
	click *func() // a pointer, so that traits can be compared
}

// S makes a span of any text.
func S(style theme.Style, text string) Span {
	if strings.IndexFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) < 0 {
		return Span{text, len(text), traits{style: style}}
	}
	text = txt.Clean(text)
	return Span{text, ansi.StringWidth(text), traits{style: style}}
}

// F is S with a format.
func F(style theme.Style, format string, args ...any) Span {
	return S(style, fmt.Sprintf(format, args...))
}

// Space is a gap of so many cells.
func Space(cells int) Span { return Repeat(theme.Plain, " ", cells) }

// Repeat is a run of one symbol.
func Repeat(style theme.Style, symbol string, times int) Span {
	one, times := S(style, symbol), max(times, 0)
	return Span{strings.Repeat(one.text, times), one.width * times, one.traits}
}

// Line is one row of the screen, or a part of one. Its methods leave it unchanged.
type Line []Span

// Text is a line of one style.
func Text(style theme.Style, text string) Line { return Line{S(style, text)} }

func Concat(parts ...Line) Line { return slices.Concat(parts...) }

// Join puts a separator between the parts that are not empty.
func Join(separator Span, parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if part.Width() == 0 {
			continue
		}
		if len(joined) > 0 {
			joined = append(joined, separator)
		}
		joined = append(joined, part...)
	}
	return joined
}

// Dot separates the facts on a line.
var Dot = S(theme.Muted, " · ")

// Width is the number of cells that the line takes.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

// String is the text without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// With adds a modifier, such as theme.Selected, to the whole line.
func (l Line) With(modifier theme.Style) Line {
	styled := slices.Clone(l)
	for i := range styled {
		styled[i].style |= modifier
	}
	return styled
}

// Has reports whether some part of the line has a modifier.
func (l Line) Has(modifier theme.Style) bool {
	return slices.ContainsFunc(l, func(s Span) bool { return s.style&modifier != 0 })
}

// As gives the whole line one style, and makes it ignore clicks.
func (l Line) As(style theme.Style) Line { return Text(style, l.String()) }

// OnClick says what a click on the line does, wherever the line ends up on the screen. A part that has its own
// click keeps it.
func (l Line) OnClick(do func()) Line {
	clickable := slices.Clone(l)
	for i := range clickable {
		clickable[i].click = cmp.Or(clickable[i].click, &do)
	}
	return clickable
}

// Click calls the function that OnClick gave to a cell, if there is one.
func (l Line) Click(x int) {
	for _, s := range l.Cut(x, x+1) {
		if s.width > 0 && s.click != nil {
			(*s.click)()
		}
	}
}

// Cut is the part from one cell up to another. Half a wide character becomes a space.
func (l Line) Cut(from, to int) Line {
	var part Line
	at := 0
	for _, s := range l {
		left, right := max(from-at, 0), min(to-at, s.width)
		at += s.width
		switch {
		case left == 0 && right == s.width:
			part = append(part, s)
		case left < right:
			part = append(part, s.cut(left, right))
		}
	}
	return part
}

func (s Span) cut(from, to int) Span {
	skipped := ansi.Truncate(s.text, from, "")
	text := s.text[len(skipped):]
	if ansi.StringWidth(skipped) < from {
		text = " " + s.text[len(ansi.Truncate(s.text, from+1, "")):]
	}
	text = ansi.Truncate(text, to-from, "")
	return Span{text + Space(to-from-ansi.StringWidth(text)).text, to - from, s.traits}
}

// Clip shortens a line that is too wide, and ends it with an ellipsis.
func (l Line) Clip(width int) Line {
	if l.Width() <= width {
		return l
	}
	if width <= 0 {
		return nil
	}
	return append(l.Cut(0, width-1), S(theme.Muted|l[len(l)-1].style&theme.Selected, "…"))
}

// Abbreviate shortens the longest words of the name that ends the line, as in "pay…prod-east…01". The names in a fleet
// tend to start alike, so cutting off their ends would make them all look the same.
func (l Line) Abbreviate(width int) Line {
	const shortest = 3
	name := l[len(l)-1]
	words := strings.SplitAfter(name.text, "-")
	spare := func(word string) int {
		if strings.ContainsAny(word, "0123456789") {
			return 0
		}
		return ansi.StringWidth(word) - shortest
	}
	for range l.Width() - width {
		longest := slices.MaxFunc(words, func(a, b string) int { return spare(a) - spare(b) })
		if spare(longest) > 0 {
			words[slices.Index(words, longest)] = ansi.Truncate(longest, ansi.StringWidth(longest)-1, "…")
		}
	}
	return Concat(l[:len(l)-1], Text(name.style, strings.Join(words, ""))).Clip(width)
}

// Fit clips or pads the line to exactly this width.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	if gap := width - l.Width(); gap > 0 {
		return append(slices.Clip(l), Space(gap))
	}
	return l
}

// Right is Fit with the padding on the left.
func (l Line) Right(width int) Line {
	l = l.Clip(width)
	return l.Indent(width - l.Width())
}

func (l Line) Indent(cells int) Line { return append(Line{Space(cells)}, l...) }

// Spread puts one line at the left edge and another at the right. If they do not fit, the left one is clipped.
func Spread(left, right Line, width int) Line {
	right = right.Clip(width)
	room := width - right.Width()
	if len(right) > 0 {
		left = left.Clip(room - 2)
	}
	return Concat(left.Fit(room), right)
}
