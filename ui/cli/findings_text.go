package cli

import (
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/txt"
	"akspool/ui/screen"
)

// Text names so many of a kind, and counts the others. JSON has them all.
const (
	mostFindings = 8
	mostNames    = 12
)

const underFinding = "           "

var severityTones = map[ops.Severity]tone{ops.Blocker: bad, ops.Warning: caution, ops.Unknown: strong}

func (p *printer) findings(plan ops.Plan) {
	var groups [][]ops.Finding
	for _, f := range plan.Findings {
		at := slices.IndexFunc(groups, func(g []ops.Finding) bool {
			return g[0].Check == f.Check && g[0].Severity == f.Severity && g[0].Accepted == f.Accepted
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], f)
	}
	for _, group := range groups {
		p.alike(group)
	}
}

// alike prints findings of one check and grade. Advice that several share follows the last of them.
func (p *printer) alike(group []ops.Finding) {
	grade := string(group[0].Severity)
	if group[0].Accepted {
		grade = "accepted"
	}
	label := p.paint(severityTones[group[0].Severity], fmt.Sprintf("%-9s", grade))
	shown := group[:min(len(group), mostFindings)]
	var asked ops.Consents
	for i, f := range shown {
		p.wrapped("  ", label, string(f.Check)+": "+screen.Abridged(f))
		if asked = append(asked, f.Accept...); i+1 < len(shown) && shown[i+1].Fix == f.Fix && len(f.Offers) == 0 {
			continue
		}
		if f.Fix != "" {
			p.wrapped(underFinding, "", f.Fix)
		}
		p.offers(underFinding, f.Offers)
		p.asks(f.Severity, asked)
		asked = nil
	}
	if others := group[len(shown):]; len(others) > 0 {
		var objects []string
		for _, f := range others {
			objects = append(objects, f.Objects...)
		}
		p.wrapped("  ", label, fmt.Sprintf("%s: %d more like these, about %s (-o json lists all)",
			group[0].Check, len(others), txt.Enumerate(slices.Compact(objects), mostNames)))
	}
}

func (p *printer) asks(severity ops.Severity, consents ops.Consents) {
	if len(consents) == 0 {
		return
	}
	flags := consents[:min(len(consents), mostNames)].Flags()
	if len(consents) > mostNames {
		flags += fmt.Sprintf(" and %d more", len(consents)-mostNames)
	}
	if severity == ops.Blocker {
		p.wrapped(underFinding, "", "To go on regardless, add "+flags+".")
	} else {
		p.wrapped(underFinding, "", "To consent in advance, add "+flags+".")
	}
}
