// Picture turns the output of `tmux capture-pane -e -p -N` into SVG, with every character in its cell.
package main

import (
	"flag"
	"fmt"
	"html"
	"image/color"
	"io"
	"log"
	"os"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
)

const (
	fontSize   = 15
	cellWidth  = 9
	cellHeight = 20
	margin     = 18
)

// strokes draw the box characters within a cell, since a font's do not meet at this line height.
var strokes = map[string]struct {
	path  string
	width float64
}{
	"─": {"m0 10.5h9", 1}, "━": {"m0 10.5h9", 3}, "│": {"m4.5 0v20", 1}, "┃": {"m4.5 0v20", 3}, "▌": {"m2 0v20", 4},
	"╭": {"m4.5 20v-5q0-4.5 4.5-4.5", 1}, "╮": {"m4.5 20v-5q0-4.5-4.5-4.5", 1},
	"╰": {"m4.5 0v6q0 4.5 4.5 4.5", 1}, "╯": {"m4.5 0v6q0 4.5-4.5 4.5", 1},
}

func main() {
	light := flag.Bool("light", false, "draw a terminal with a white background")
	flag.Parse()
	capture, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	ink, paper := "#dde2ec", "#14171f"
	if *light {
		ink, paper = "#1c2128", "#ffffff"
	}
	window := uv.NewStyledString(strings.TrimSuffix(string(capture), "\n"))
	size := window.Bounds()
	cells := uv.NewScreenBuffer(size.Dx(), size.Dy())
	window.Draw(cells, size)
	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="JetBrains Mono, Menlo, monospace" font-size="%d">`+"\n",
		size.Dx()*cellWidth+2*margin, size.Dy()*cellHeight+2*margin, fontSize)
	fmt.Printf(`<rect width="100%%" height="100%%" rx="10" fill="%s"/>`+"\n", paper)
	for y := range size.Dy() {
		for x := range size.Dx() {
			draw(cells.CellAt(x, y), margin+x*cellWidth, margin+y*cellHeight, ink)
		}
	}
	fmt.Println("</svg>")
}

func draw(cell *uv.Cell, x, y int, ink string) {
	if cell.Style.Bg != nil {
		fmt.Printf(`<rect x="%d" y="%d" width="%d" height="%d" fill="%s" shape-rendering="crispEdges"/>`, x, y, cell.Width*cellWidth, cellHeight, hex(cell.Style.Bg))
	}
	if cell.Style.Fg != nil {
		ink = hex(cell.Style.Fg)
	}
	weight := "normal"
	if cell.Style.Attrs&uv.AttrBold != 0 {
		weight = "bold"
	}
	if stroke, boxy := strokes[cell.Content]; boxy {
		fmt.Printf(`<path d="M%d %d%s" fill="none" stroke="%s" stroke-width="%g"/>`+"\n", x, y, stroke.path, ink, stroke.width)
	} else if strings.TrimSpace(cell.Content) != "" {
		fmt.Printf(`<text x="%d" y="%d" fill="%s" font-weight="%s">%s</text>`+"\n", x, y+fontSize, ink, weight, html.EscapeString(cell.Content))
	}
}

func hex(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
