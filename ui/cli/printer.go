package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"akspool/ops/txt"
)

// printer writes to one stream. Everything goes through ops.Clean; only a terminal gets colour and wrapping.
// The first error of a write waits for flush.
type printer struct {
	w                *bufio.Writer
	terminal, colour bool
	width            int
	// scope is the flags that an offered command needs to reach the same cluster in the same way.
	scope string
}

func newPrinter(w io.Writer, getenv func(string) string) *printer {
	p := &printer{w: bufio.NewWriterSize(w, 64<<10)}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.terminal, p.colour = true, getenv("NO_COLOR") == "" && getenv("TERM") != "dumb" && getenv("TERM") != ""
		p.width, _, _ = term.GetSize(int(file.Fd())) // no width, no wrapping
	}
	return p
}

func (p *printer) flush() error { return p.w.Flush() }

// styled is text that has been cleaned, and may have akspool's own colour.
type styled string

// tone is the SGR parameter of a colour that is legible on a dark and on a light background.
type tone string

const (
	plain   tone = ""
	strong  tone = "1"
	bad     tone = "1;31"
	good    tone = "32"
	caution tone = "1;35"
)

func (p *printer) paint(t tone, text string) styled {
	if text = txt.Clean(text); p.colour && t != plain {
		return styled("\x1b[" + string(t) + "m" + text + ansi.ResetStyle)
	}
	return styled(text)
}

func (p *printer) write(parts ...styled) {
	for _, part := range parts {
		_, _ = p.w.WriteString(string(part))
	}
}

func (p *printer) line(format string, args ...any) {
	p.write(p.paint(plain, fmt.Sprintf(format, args...)), "\n")
}

// text prints lines that are already laid out.
func (p *printer) text(lines string) {
	for line := range strings.Lines(lines) {
		p.line("%s", strings.TrimSuffix(line, "\n"))
	}
}

// wrapped prints prose after a label, and hangs what does not fit the terminal under its start.
func (p *printer) wrapped(indent, label styled, prose string) {
	prose = strings.TrimSpace(txt.Clean(prose))
	margin := ansi.StringWidth(string(indent + label))
	if room := p.width - margin; room >= 30 {
		prose = hang(prose, room, margin)
	}
	p.write(indent, label, styled(prose), "\n")
}

// hang breaks only at spaces. Libraries also break at hyphens, which would split names and flags.
func hang(prose string, room, margin int) string {
	words, used := strings.Split(prose, " "), 0
	for i, word := range words {
		width := ansi.StringWidth(word)
		switch {
		case i == 0:
		case used+1+width > room:
			words[i], used = "\n"+strings.Repeat(" ", margin)+word, 0
		default:
			words[i], used = " "+word, used+1
		}
		used += width
	}
	return strings.Join(words, "")
}

// table prints aligned columns. An empty cell is a dash, so that awk counts the same columns in every row.
func (p *printer) table(header []string, rows [][]string) {
	widths := make([]int, len(header))
	rows = append([][]string{header}, rows...)
	for _, row := range rows {
		for i := range row {
			if row[i] = txt.Clean(row[i]); row[i] == "" {
				row[i] = "-"
			}
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	for n, row := range rows {
		for i, cell := range row {
			if n == 0 {
				p.write(p.paint(strong, cell))
			} else {
				p.write(styled(cell))
			}
			if i < len(row)-1 {
				p.write(styled(strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2)))
			}
		}
		p.write("\n")
	}
}

func (p *printer) json(value any) { p.encode(value, "  ") }

func (p *printer) jsonLine(value any) { p.encode(value, "") }

func (p *printer) encode(value any, indent string) {
	encoder := json.NewEncoder(escaping{p.w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // akspool's own types always encode
}

// escaping writes as \u the controls that JSON lets through and a terminal acts on: DEL, C1 and direction overrides.
// An encoder writes a whole value at once, so no character is split.
type escaping struct{ w *bufio.Writer }

func (e escaping) Write(encoded []byte) (int, error) {
	start := 0
	for at := 0; at < len(encoded); at++ {
		if encoded[at] < unicode.MaxASCII {
			continue
		}
		r, size := utf8.DecodeRune(encoded[at:])
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == utf8.RuneError {
			_, _ = fmt.Fprintf(e.w, `%s\u%04x`, encoded[start:at], r)
			start = at + size
		}
		at += size - 1
	}
	_, err := e.w.Write(encoded[start:])
	return len(encoded), err
}

// array is a list that encodes as [] when it is empty.
func array[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func fullStop(phrase string) string {
	if strings.HasSuffix(phrase, "?") {
		return phrase
	}
	return strings.TrimRight(phrase, ". ") + "."
}
