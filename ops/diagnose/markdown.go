package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops/txt"
)

// Markdown writes the diagnosis for an incident channel.
func (d Diagnosis) Markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Diagnosis of %s\n\nMade at %s.\n", txt.Markdown(d.Subject()), d.At.UTC().Format(time.DateTime+" UTC"))
	if len(d.Causes) == 0 {
		out.WriteString("\nNo cause found.\n")
	}
	for i, cause := range d.Causes {
		cause.writeMarkdown(&out, i+1, d.At)
	}
	if len(d.Elsewhere) > 0 {
		out.WriteString("\n## Elsewhere in the cluster\n\n")
	}
	for _, cause := range d.Elsewhere {
		fmt.Fprintf(&out, "- %s\n", txt.Markdown(cause.Summary))
	}
	gaps := slices.Clone(d.Gaps)
	for _, source := range d.Pending {
		gaps = append(gaps, Gap{Source: source, Reason: "no answer yet"})
	}
	if len(gaps) > 0 {
		out.WriteString("\n## Not checked\n\n")
	}
	for _, gap := range gaps {
		fmt.Fprintf(&out, "- **%s**: %s\n", txt.Markdown(gap.Source), txt.Markdown(gap.Reason))
	}
	return out.String()
}

// FleetMarkdown writes the entries of many clusters for an incident channel.
func FleetMarkdown(entries []Entry, at time.Time) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Diagnosis of all clusters\n\nMade at %s.\n", at.UTC().Format(time.DateTime+" UTC"))
	if len(entries) == 0 {
		out.WriteString("\nNo cause found.\n")
	}
	for i, e := range entries {
		e.Summary = e.Heading()
		e.writeMarkdown(&out, i+1, at)
	}
	return out.String()
}

func (c Cause) writeMarkdown(out *strings.Builder, rank int, now time.Time) {
	fmt.Fprintf(out, "\n## %d. %s\n\n", rank, txt.Markdown(c.Summary))
	for _, e := range c.FoldedEvidence() {
		age := ""
		if !e.At.IsZero() {
			age = ", " + txt.Brief(now.Sub(e.At)) + " ago"
		}
		fmt.Fprintf(out, "- **%s**%s: %s\n", txt.Markdown(e.Source), age, txt.Markdown(e.Text))
	}
	for _, effect := range c.Effects {
		fmt.Fprintf(out, "- **Effect**: %s\n", txt.Markdown(effect))
	}
	fmt.Fprintf(out, "\n**Fix:** %s\n", txt.Markdown(c.Fix))
	for _, offer := range c.Offers {
		out.WriteString(txt.MarkdownCommand(offer.Label, offer.Change.Command()))
	}
}
