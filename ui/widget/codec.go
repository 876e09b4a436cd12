package widget

import (
	"image/color"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"akspool/ops/seq"
	"akspool/ui/theme"
)

// codec carries lines through Lip Gloss and Bubbles, which work on strings. A span's traits travel as a made-up colour,
// which the libraries keep with its text. So layout needs no theme, and clicks and the cursor move with their text.
type codec struct {
	sequences map[traits]string
	traits    map[string]traits
}

const csi = "\x1b["

func newCodec() codec { return codec{map[traits]string{}, map[string]traits{}} }

// colour makes up a colour that stands for some traits.
func (c codec) colour(t traits) color.Color {
	n := len(c.traits)
	colour := color.RGBA{R: uint8(n >> 16), G: uint8(n >> 8), B: uint8(n), A: 255}
	c.sequences[t] = ansi.Style{}.ForegroundColor(colour).String()
	c.traits[strings.Trim(c.sequences[t], csi+"m")] = t
	return colour
}

func (c codec) encode(lines []Line) string {
	var out strings.Builder
	for _, line := range lines {
		for _, s := range line {
			if s.traits == (traits{}) {
				out.WriteString(s.text)
				continue
			}
			if c.sequences[s.traits] == "" {
				c.colour(s.traits)
			}
			out.WriteString(c.sequences[s.traits] + s.text + ansi.ResetStyle)
		}
		out.WriteByte('\n')
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// decode makes its spans with S, so no sequence survives it.
func (c codec) decode(block string) []Line {
	return seq.Map(strings.Split(block, "\n"), func(row string) Line {
		line := make(Line, 0, strings.Count(row, csi)+1)
		for part := range strings.SplitSeq("m"+row, csi) {
			if parameters, text, _ := strings.Cut(part, "m"); text != "" {
				s := S(theme.Plain, text)
				s.traits = c.traits[parameters]
				line = append(line, s)
			}
		}
		return line
	})
}
