package rollout

import (
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/check"
)

// Plan puts the plans of each group together, and judges them jointly. The subscriptions are those that the search was limited to.
func (s Selection) Plan(plans [][]ops.Plan, subscriptions []string, author string, now time.Time) Plan {
	p := Plan{Command: s.Command(subscriptions), Author: author, MadeAt: now, Strategy: &s.Strategy, Members: []Member{}}
	for i, g := range s.Groups {
		for _, made := range plans[i] {
			if Needless(made) {
				p.Skipped = append(p.Skipped, Skipped{Target: g.target(made.Change.Pool), Reason: "already as wanted"})
			} else {
				p.Members = append(p.Members, MemberOf(made, g.Wave))
			}
		}
	}
	for _, t := range s.leftOut {
		p.Skipped = append(p.Skipped, Skipped{Target: t, Reason: "left out with --exclude", LeftOut: true})
	}
	p.Title = s.title(p)
	p.judgeLimits(s.Change.Accept)
	p.reviewConsents(s.Change.Accept)
	return p
}

// reviewConsents warns of those that no member has kept, which are probably mistyped.
func (p *Plan) reviewConsents(given ops.Consents) {
	for _, consent := range given {
		kind, object := consent.Parts()
		if !slices.ContainsFunc(p.Members, func(m Member) bool {
			kept := m.Shown.Change.Accept
			return kept.Covers(kind, object) || (object == "" || object[0] == '#') && kept.Mentions(kind)
		}) {
			p.Findings = append(p.Findings, check.IdleConsent(consent, "Leave it out, or correct its name."))
		}
	}
}
