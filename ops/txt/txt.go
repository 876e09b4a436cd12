// Package txt cleans foreign text for the terminal, and formats the numbers and lists in messages.
package txt

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/agext/levenshtein"
)

// Clean makes foreign text safe for one line of a terminal. White space becomes a space; control characters,
// direction overrides and invalid bytes become U+FFFD, so that their presence still shows.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r < unicode.MaxASCII:
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Nearest is the candidate that typed was most likely meant to be, or "" if none is close.
func Nearest(typed string, candidates []string) string {
	best, bestDistance := "", max(2, len(typed)/3)+1
	for _, candidate := range candidates {
		if d := levenshtein.Distance(strings.ToLower(typed), strings.ToLower(candidate), nil); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Suggest is a sentence that helps with a mistyped name.
func Suggest(typed string, candidates []string) string {
	if nearest := Nearest(typed, candidates); nearest != "" {
		return fmt.Sprintf("Did you mean %s?", nearest)
	}
	if len(candidates) == 0 {
		return ""
	}
	return "Choose from " + Enumerate(slices.Sorted(slices.Values(candidates)), 12) + "."
}

// Enumerate joins up to limit names, and counts the rest.
func Enumerate(names []string, limit int) string {
	if len(names) <= limit {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
}

// Plural counts things whose plural takes an s: "1 node", "3 nodes".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Brief writes an age or a wait in at most two units: 42s, 3m05s, 25m, 2h10m, 3d.
func Brief(d time.Duration) string {
	seconds := int(max(d, 0) / time.Second)
	switch minutes, hours := seconds/60, seconds/3600; {
	case minutes == 0:
		return fmt.Sprintf("%ds", seconds)
	case minutes < 10 && seconds%60 != 0:
		return fmt.Sprintf("%dm%02ds", minutes, seconds%60)
	case hours == 0:
		return fmt.Sprintf("%dm", minutes)
	case hours < 10 && minutes%60 != 0:
		return fmt.Sprintf("%dh%02dm", hours, minutes%60)
	case hours < 48:
		return fmt.Sprintf("%dh", hours)
	default:
		return fmt.Sprintf("%dd", hours/24)
	}
}

// longestMessage is for refusals such as the one that lists every VM size of the region.
const longestMessage = 500

// secret matches a JWT or a bearer token, which a proxy's error page may quote.
var secret = regexp.MustCompile(`eyJ[\w-]+\.[\w-]+\.[\w-]*|Bearer [\w.~+/=-]{16,}`)

// Readable makes a server's message one safe line of bounded length, with no token in it.
func Readable(text string) string {
	text = strings.Join(strings.Fields(Clean(secret.ReplaceAllString(text, "[token]"))), " ")
	if runes := []rune(text); len(runes) > longestMessage {
		return string(runes[:longestMessage]) + "…"
	}
	return text
}

// Sentences joins those that are not empty.
func Sentences(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), " ")
}
