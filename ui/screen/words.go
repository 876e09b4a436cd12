package screen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Sentence gives a message, such as an error's, a capital and a full stop.
func Sentence(text string) string {
	if text = capital(text); text == "" || strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") {
		return text
	}
	return text + "."
}

// startsWithName matches text that a capital would falsify, as in vmSize or shop/apps.
var startsWithName = regexp.MustCompile(`^(akspool|[a-z0-9-]+[A-Z/])`).MatchString

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 || startsWithName(text) {
		return text
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// AgeStep is how finely ages are told, and so how often an idle program wakes.
const AgeStep = 5 * time.Second

// Ago is the age of something, such as "just now" or "35s ago".
func Ago(at time.Time) string {
	if age := time.Since(at).Truncate(AgeStep); age > 0 {
		return txt.Brief(age) + " ago"
	}
	return "just now"
}

// listed matches a name that follows a comma, with any remark in brackets.
var listed = regexp.MustCompile(`, ([^\s,;:()]+)( \([^)]*\))?`)

// Abridged is a finding's message, in which a long list of its objects ends in a count.
func Abridged(f ops.Finding) string {
	const most = 7 // after the first
	objects := map[string]bool{}
	for _, object := range f.Objects {
		objects[object] = true
	}
	items := slices.DeleteFunc(listed.FindAllStringSubmatchIndex(f.Message, -1), func(at []int) bool { return !objects[f.Message[at[2]:at[3]]] })
	end := most + 1
	for end < len(items) && items[end][0] == items[end-1][1] {
		end++
	}
	if end == most+1 {
		return f.Message
	}
	return fmt.Sprintf("%s and %d more%s", f.Message[:items[most][0]], end-most, f.Message[items[end-1][1]:])
}

// Unread splits a message about a source that could not be read into what that prevents, and the error.
func Unread(message string) (effect, cause string) {
	const unread = " could not be read"
	if effect, cause, found := strings.Cut(message, unread+": "); found {
		return effect + unread, cause
	}
	return message, ""
}

// Folded gives each error once, with its fix. The checks that it prevented follow it as one finding.
func Folded(findings []ops.Finding) []ops.Finding {
	var folded []ops.Finding
	fixes := map[string]bool{}
	for _, f := range findings {
		effect, cause := Unread(f.Message)
		if f.Severity == ops.Unknown && len(f.Offers) == 0 {
			if at := slices.IndexFunc(folded, func(g ops.Finding) bool {
				return g.Severity == ops.Unknown && (g.Message == f.Message || g.Message == effect)
			}); at >= 0 {
				folded[at].Check += ", " + f.Check
				continue
			}
			if cause != "" && slices.ContainsFunc(folded, func(g ops.Finding) bool { return strings.HasSuffix(g.Message, cause) }) {
				f.Message, f.Fix = effect, ""
			} else if fixes[f.Fix] {
				f.Fix = ""
			}
		}
		folded, fixes[f.Fix] = append(folded, f), true
	}
	return folded
}

// Grade is a finding's severity, or "accepted".
func Grade(f ops.Finding) string {
	if f.Accepted {
		return "accepted"
	}
	return string(f.Severity)
}

func CheckNames(checks []ops.Check, separator string) string {
	return strings.Join(seq.Map(checks, func(check ops.Check) string { return string(check) }), separator)
}
