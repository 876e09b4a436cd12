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

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"akspool/ops/txt"
	"akspool/ui/widget"
)

// printer writes to one stream. Everything goes through txt.Clean; only a terminal gets colour and wrapping.
// Write errors are reported by flush.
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

// The colours are the terminal's own, and legible on a dark and on a light background.
var (
	strong  = lipgloss.NewStyle().Bold(true)
	good    = lipgloss.NewStyle().Foreground(lipgloss.Green)
	bad     = strong.Foreground(lipgloss.Red)
	caution = strong.Foreground(lipgloss.Magenta)
)

func (p *printer) paint(style lipgloss.Style, text string) styled {
	if text = txt.Clean(text); p.colour {
		text = style.Render(text)
	}
	return styled(text)
}

func (p *printer) write(parts ...styled) {
	for _, part := range parts {
		_, _ = p.w.WriteString(string(part))
	}
}

func (p *printer) line(format string, args ...any) {
	p.write(styled(txt.Clean(fmt.Sprintf(format, args...))), "\n")
}

// text prints lines that are already laid out.
func (p *printer) text(lines string) {
	for line := range strings.Lines(lines) {
		p.line("%s", strings.TrimSuffix(line, "\n"))
	}
}

// wrapped prints prose after a label, wrapped to the terminal's width with a hanging indent.
func (p *printer) wrapped(indent, label styled, prose string) {
	prose = strings.TrimSpace(txt.Clean(prose))
	margin := ansi.StringWidth(string(indent + label))
	if room := p.width - margin; room >= 30 {
		prose = strings.ReplaceAll(widget.WordWrap(prose, room), "\n", "\n"+strings.Repeat(" ", margin))
	}
	p.write(indent, label, styled(prose), "\n")
}

func (p *printer) json(value any) { p.encode(value, "  ") }

func (p *printer) jsonLine(value any) { p.encode(value, "") }

func (p *printer) encode(value any, indent string) {
	encoder := json.NewEncoder(controlEscaper{p.w})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // akspool's own types always encode
}

// controlEscaper escapes the control characters that JSON allows and a terminal interprets: DEL, C1 and direction overrides.
// An encoder writes a whole value at once, so no character is split.
type controlEscaper struct{ w *bufio.Writer }

func (e controlEscaper) Write(encoded []byte) (int, error) {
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
