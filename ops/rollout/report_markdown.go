package rollout

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops/seq"
	"akspool/ops/txt"
)

// markdown escapes all that its methods are given, so that nothing in a name or a message becomes markup.
type markdown struct {
	strings.Builder
	inList bool
}

// block starts something that an empty line has to precede.
func (m *markdown) block() {
	if m.inList = false; m.Len() > 0 {
		m.WriteString("\n")
	}
}

func (m *markdown) heading(level int, title string) {
	m.block()
	fmt.Fprintf(m, "%s %s\n", strings.Repeat("#", level), txt.Markdown(title))
}

func (m *markdown) paragraph(text string) {
	m.block()
	m.WriteString(txt.Markdown(text) + "\n")
}

// command leaves out a line that is not akspool's, which could close the fence.
func (m *markdown) command(label, line string) {
	if m.inList = false; strings.HasPrefix(line, "akspool ") {
		m.WriteString(txt.MarkdownCommand(label, line))
	}
}

// item writes nothing for an empty text.
func (m *markdown) item(label, text string) {
	if text == "" {
		return
	}
	if !m.inList {
		m.block()
	}
	m.inList = true
	fmt.Fprintf(m, "- **%s:** %s\n", label, escaped(text))
}

// table writes nothing without rows.
func (m *markdown) table(titles []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	m.block()
	for _, cells := range slices.Concat([][]string{titles, slices.Repeat([]string{"---"}, len(titles))}, rows) {
		m.WriteString("| " + strings.Join(seq.Map(cells, escaped), " | ") + " |\n")
	}
}

// section is a table under a heading of its own.
func (m *markdown) section(title string, titles []string, rows [][]string) {
	if len(rows) > 0 {
		m.heading(2, title)
		m.table(titles, rows)
	}
}

// escaped keeps the arrows of changes readable in a ticket that shows the text as it is.
func escaped(text string) string { return txt.Markdown(strings.ReplaceAll(text, " -> ", " → ")) }
