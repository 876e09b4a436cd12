package theme

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
)

// The themes that an operator can ask for. Auto follows the terminal's background.
const (
	Auto  = "auto"
	Dark  = "dark"
	Light = "light"
)

// Names are the themes that an operator can ask for.
var Names = []string{Auto, Dark, Light}

// Theme holds what Lip Gloss writes before and after the text of each style. Rendering each of a frame's many spans
// through Lip Gloss would add a millisecond to every key.
type Theme struct{ before, after [Cursor]string }

// New makes the theme for a background and for the colours that the terminal has.
func New(darkBackground bool, profile colorprofile.Profile) *Theme {
	byBackground, byProfile := lipgloss.LightDark(darkBackground), lipgloss.Complete(profile)
	colour := func(light, dark string, light16, dark16 color.Color) color.Color {
		full := byBackground(lipgloss.Color(light), lipgloss.Color(dark))
		return byProfile(byBackground(light16, dark16), full, full)
	}
	var (
		// With 16 colours the selection needs the greys, and grey text on it would vanish.
		muted     = colour("#59626f", "#96a0b3", lipgloss.NoColor{}, lipgloss.NoColor{})
		faint     = colour("#b4bcc8", "#4b5263", lipgloss.BrightBlack, lipgloss.BrightBlack)
		accent    = colour("#0a5cc2", "#6cb0ff", lipgloss.Blue, lipgloss.BrightCyan)
		good      = colour("#17702f", "#78cf94", lipgloss.Green, lipgloss.BrightGreen)
		warn      = colour("#865a00", "#eabd68", lipgloss.Magenta, lipgloss.BrightYellow)
		bad       = colour("#be1c28", "#ff7d85", lipgloss.Red, lipgloss.BrightRed)
		busy      = colour("#046a7a", "#62d0dd", lipgloss.Blue, lipgloss.BrightCyan)
		selection = colour("#e3ecfa", "#2a3244", lipgloss.White, lipgloss.BrightBlack)
		onBadge   = colour("#ffffff", "#10141c", lipgloss.BrightWhite, lipgloss.Black)
	)
	if profile == colorprofile.ANSI256 { // the nearest colours to these two are shades of teal
		muted = byBackground(lipgloss.ANSIColor(240), lipgloss.ANSIColor(247))
		selection = byBackground(lipgloss.ANSIColor(254), lipgloss.ANSIColor(236))
	}
	text, badge := lipgloss.NewStyle().Foreground, lipgloss.NewStyle().Bold(true).Foreground(onBadge).Background
	roles := map[Style]lipgloss.Style{
		Muted: text(muted), Faint: text(faint), Accent: text(accent),
		Good: text(good), Warn: text(warn), Bad: text(bad), Busy: text(busy), Spinning: text(busy),
		BadgeAccent: badge(accent), BadgeWarn: badge(warn), BadgeBad: badge(bad),
	}
	t := &Theme{}
	for style := range Cursor {
		look := roles[style.Role()]
		if style&Bold != 0 {
			look = look.Bold(true)
		}
		if style&Selected != 0 && style.Role() < BadgeAccent {
			if look = look.Background(selection); look.GetForeground() == selection {
				look = look.UnsetForeground()
			}
		}
		t.before[style], t.after[style], _ = strings.Cut(look.Render("text"), "text")
	}
	return t
}

func (t *Theme) Render(style Style, text string) string {
	style &^= Cursor | InView
	return t.before[style] + text + t.after[style]
}
