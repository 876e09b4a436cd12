package txt

import (
	"regexp"
	"strings"
)

// markup finds what CommonMark, or a chat's mentions, would act on. An underscore inside a word is plain text,
// so VM sizes stay readable.
var markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~&#@]|\\b_+|_+\\b")

// Markdown makes foreign text safe for one line of Markdown, or for a cell of a table.
func Markdown(text string) string {
	return markup.ReplaceAllStringFunc(Clean(text), func(run string) string {
		return `\` + strings.Join(strings.Split(run, ""), `\`)
	})
}

// MarkdownCommand is a command below its label. A command is one line that starts with a program's name, so nothing in it
// can close the fence.
func MarkdownCommand(label, command string) string {
	return "\n*" + Markdown(label) + "*\n\n```sh\n" + Clean(command) + "\n```\n"
}

const month = `(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)`

var (
	// formula also finds a formula after a semicolon, at which a spreadsheet of many European locales starts a new cell.
	// https://owasp.org/www-community/attacks/CSV_Injection
	formula = regexp.MustCompile(`(^|;)([ "]*[-=+@－＝＋＠])`)
	// value matches what a spreadsheet converts: 1.30, 007, 1e5, 10:30pm, mar1, true and #N/A.
	value = regexp.MustCompile(`(?i)^ *(true|false|#\S+|\PL*\d\PL*([et]\PL+|[ap]m?|` + month + `\PL*)?|` + month + `\PL*\d\PL*) *$`)
)

// Cell makes foreign text a CSV cell that a spreadsheet keeps as text, by an apostrophe where it would not.
func Cell(text string) string {
	text = formula.ReplaceAllString(Clean(text), "$1'$2")
	if !strings.HasPrefix(text, "'") && value.MatchString(text) && strings.Count(text, "-") < 4 { // a GUID of digits alone stays text
		return "'" + text
	}
	return text
}
