package cli

import (
	"fmt"
	"slices"

	"charm.land/lipgloss/v2"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
)

// Text output lists at most this many findings or names, and counts the rest. JSON has them all.
const (
	mostFindings = 8
	mostNames    = 12
)

const underLabel = "           "

var severityStyles = map[ops.Severity]lipgloss.Style{ops.Blocker: bad, ops.Warning: caution, ops.Unknown: strong}

func (p *printer) findings(plan ops.Plan) { p.findingGroups(screen.Folded(plan.Findings)) }

func (p *printer) findingGroups(findings []ops.Finding) {
	for _, group := range seq.Group(findings, func(f ops.Finding) string { return fmt.Sprint(f.Check, f.Severity, f.Accepted) }) {
		p.findingGroup(group)
	}
}

// findingGroup prints findings of one check and grade. Advice that several share follows the last of them.
func (p *printer) findingGroup(group []ops.Finding) {
	label := p.paint(severityStyles[group[0].Severity], fmt.Sprintf("%-9s", screen.Grade(group[0])))
	shown := group[:min(len(group), mostFindings)]
	var asked ops.Consents
	for i, f := range shown {
		p.wrapped("  ", label, string(f.Check)+": "+screen.Abridged(f))
		if asked = asked.With(f.Accept...); i+1 < len(shown) && shown[i+1].Fix == f.Fix && len(f.Offers) == 0 {
			continue
		}
		if f.Fix != "" {
			p.wrapped(underLabel, "", f.Fix)
		}
		p.offers(underLabel, f.Offers)
		p.consentFlags(f.Severity, asked)
		asked = nil
	}
	if others := group[len(shown):]; len(others) > 0 {
		objects := slices.Concat(seq.Map(others, func(f ops.Finding) []string { return f.Objects })...)
		p.wrapped("  ", label, fmt.Sprintf("%s: %d more like these, about %s (-o json lists all)",
			group[0].Check, len(others), txt.Enumerate(slices.Compact(objects), mostNames)))
	}
}

func (p *printer) consentFlags(severity ops.Severity, consents ops.Consents) {
	if len(consents) == 0 {
		return
	}
	flags := consents[:min(len(consents), mostNames)].Flags()
	if len(consents) > mostNames {
		flags += fmt.Sprintf(" and %d more", len(consents)-mostNames)
	}
	if severity == ops.Blocker {
		p.wrapped(underLabel, "", "To proceed anyway, add "+flags+".")
	} else {
		p.wrapped(underLabel, "", "To consent in advance, add "+flags+".")
	}
}
