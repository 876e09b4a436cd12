package change

import (
	"fmt"
	"slices"

	"akspool/ops"
)

// choice is something that the operator can do about a finding.
type choice struct {
	id, label string // the id stays the same while other findings arrive
	change    ops.Change
	inPlace   bool // the same plan, with other consents
}

func (r *review) choicesOf(f ops.Finding) []choice {
	var choices []choice
	add := func(label string, change ops.Change, inPlace bool) {
		choices = append(choices, choice{fmt.Sprint(f.Check, f.Message, label), label, change, inPlace})
	}
	for _, offer := range f.Offers {
		add(offer.Label, offer.Change, false)
	}
	switch amended := r.change; {
	case f.Accepted && r.change.Accept.CoversAll(f.Check):
		amended.Accept = slices.DeleteFunc(slices.Clone(amended.Accept), func(c ops.Consent) bool { return c == f.Check.ForAll() })
		add("No longer accept "+string(f.Check), amended, true)
	case f.Overridable && f.Severity == ops.Blocker:
		amended.Accept = amended.Accept.With(f.Check.ForAll())
		add("Accept "+string(f.Check)+" and go on anyway", amended, true)
	}
	return choices
}

// findings are the plan's, blockers first.
func (r *review) findings() []ops.Finding {
	if r.plan == nil {
		return nil
	}
	order := []ops.Severity{ops.Blocker, ops.Warning, ops.Unknown}
	return slices.SortedStableFunc(slices.Values(r.plan.Findings), func(a, b ops.Finding) int {
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
}

func (r *review) choices() []choice {
	var all []choice
	for _, f := range r.findings() {
		all = append(all, r.choicesOf(f)...)
	}
	return all
}

func (r *review) hasChoices() bool { return !r.starting && len(r.choices()) > 0 }

func (r *review) choice() (choice, bool) {
	for _, c := range r.choices() {
		if c.id == r.selected && !r.starting {
			return c, true
		}
	}
	return choice{}, false
}

func (r *review) cycle(by int) {
	all := r.choices()
	at := slices.IndexFunc(all, func(c choice) bool { return c.id == r.selected })
	if at < 0 && by < 0 {
		at = 0
	}
	r.selected, r.reveal = all[(at+by+len(all))%len(all)].id, true
}

// take opens an offer as a plan of its own, so that going back returns to this one.
func (r *review) take() {
	switch c, ok := r.choice(); {
	case ok && c.inPlace:
		r.load(c.change)
	case ok:
		Review(r.ctx, c.change)
	}
}
