package cli

import (
	"fmt"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"akspool/ops/audit"
	"akspool/ops/txt"
)

// mostInFull is how many findings of one rule an audit of the fleet explains. Each further one gets a line.
const mostInFull = 3

var auditStyles = map[audit.Severity]lipgloss.Style{audit.High: bad, audit.Medium: caution, audit.Low: strong}

var briefColumns = []column[audit.Finding]{
	{"CLUSTER", func(f audit.Finding) string { return f.Cluster.Short() }},
	{"POOL", func(f audit.Finding) string { return f.Pool }},
	{"DEADLINE", func(f audit.Finding) string { return f.Deadline }},
	{"FINDING", func(f audit.Finding) string { return f.Brief }},
}

// audit ends with the verdict, because the end is what stays on the screen.
func (p *printer) audit(s audit.Summary, silenced, inFull bool) {
	var advice string
	for _, group := range audit.ByRule(s.Entries(silenced)) {
		first, explained := group[0], len(group)
		if !inFull && first.Silenced == "" && explained > mostInFull+1 {
			explained, advice = mostInFull, "To see every reason and fix, name a cluster or give --rule."
		}
		p.write(p.paint(auditStyles[first.Severity], fmt.Sprintf("%-9s", first.Grade())), p.paint(strong, audit.Heading(group)), "\n")
		for i, f := range group[:explained] {
			p.auditFinding(f, s.At, i+1 == explained || group[i+1].Source != f.Source)
		}
		if rest := group[explained:]; len(rest) > 0 {
			table(p, "  ", briefColumns, rest)
			p.write("\n")
		}
	}
	dated, _ := audit.Dated(s.At)
	p.wrapped("", "", txt.Sentences(s.Verdict(), howToSeeSilenced(s, silenced), advice))
	p.wrapped("", "", dated)
}

// auditFinding leaves a source that several share to the last of them.
func (p *printer) auditFinding(f audit.Finding, now time.Time, withSource bool) {
	const indent = "    "
	p.write("  ", p.paint(strong, f.Place()), "\n")
	p.wrapped(indent, "", f.Message)
	if f.Silenced != "" {
		p.wrapped(indent, "Silenced: ", f.Silenced)
	}
	if f.Deadline != "" {
		p.wrapped(indent, "Deadline: ", f.Due(now))
	}
	const underFix = "     "
	label, rest := p.paint(good, "Fix: "), txt.Clean(f.Fix)
	for _, command := range f.Commands() { // each has a line of its own, so that it can be copied
		before, after, _ := strings.Cut(rest, "`"+command+"`")
		p.wrapped(indent, label, before)
		p.write(indent+underFix+"  ", p.paint(strong, command), "\n")
		label, rest = underFix, strings.TrimLeft(after, ". ")
	}
	if rest != "" {
		p.wrapped(indent, label, rest)
	}
	p.offers(indent+underFix, f.Offers)
	if withSource && f.Source != "" {
		p.wrapped(indent, "Source: ", f.Source)
	}
	p.write("\n")
}
