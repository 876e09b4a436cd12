package audit

import (
	"fmt"
	"strings"
	"time"

	"akspool/ops/txt"
)

// Markdown writes a table of the entries, and then each in full.
func (s Summary) Markdown(silenced bool) string {
	var out strings.Builder
	dated, _ := Dated(s.At)
	fmt.Fprintf(&out, "# Audit of %s\n\n%s\n\nMade at %s. %s\n",
		txt.Markdown(s.Subject), txt.Markdown(s.Verdict()), s.At.UTC().Format(time.DateTime+" UTC"), dated)
	entries := s.Entries(silenced)
	if len(entries) > 0 {
		out.WriteString("\n| severity | rule | where | finding | deadline |\n| --- | --- | --- | --- | --- |\n")
	}
	for _, f := range entries {
		grade := f.Grade()
		if f.Silenced != "" {
			grade += " (silenced)"
		}
		fmt.Fprintf(&out, "| %s | %s | %s | %s | %s |\n", grade, f.Rule, txt.Markdown(f.Place()), txt.Markdown(f.Brief), f.Deadline)
	}
	for _, group := range ByRule(entries) {
		fmt.Fprintf(&out, "\n## %s: %s\n", group[0].Grade(), Heading(group))
		for _, f := range group {
			f.writeMarkdown(&out, s.At)
		}
	}
	return out.String()
}

func (f Finding) writeMarkdown(out *strings.Builder, now time.Time) {
	fmt.Fprintf(out, "\n### %s\n\n", txt.Markdown(f.Place()))
	item := func(label, markdown string) {
		if markdown != "" {
			fmt.Fprintf(out, "- **%s:** %s\n", label, markdown)
		}
	}
	item("Reason", txt.Markdown(f.Message))
	item("Silenced", txt.Markdown(f.Silenced))
	item("Deadline", f.Due(now))
	if f.Source != "" { // it is akspool's own text, and may be a link
		item("Source", "<"+f.Source+">")
	}
	item("Fix", withCode(f.Fix))
	for _, offer := range f.Offers {
		out.WriteString(txt.MarkdownCommand(offer.Label, offer.Change.Command()))
	}
}

// withCode keeps the commands of a fix as code, in which nothing is markup, and escapes the rest.
func withCode(text string) string {
	parts := strings.Split(txt.Clean(text), "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") { // a name has brought a backquote, so code could end anywhere
		return txt.Markdown(text)
	}
	for i := 0; i < len(parts); i += 2 {
		parts[i] = txt.Markdown(parts[i])
	}
	return strings.Join(parts, "`")
}
