package change

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// choice is something that the operator can do about a plan: take an offer, or give or withdraw a consent.
type choice struct {
	id      string // stays the same while findings arrive and consents are given
	offer   ops.Offer
	consent ops.Consent
}

func offerChoices(origin string, offers []ops.Offer) []choice {
	return seq.Map(offers, func(offer ops.Offer) choice { return choice{id: origin + offer.Label, offer: offer} })
}

// topic is a finding with its choices. One without a finding holds the consents that no finding speaks of.
type topic struct {
	finding ops.Finding
	choices []choice
}

// topics list each consent once, under the first finding that asks for it or has it.
func (r *review) topics() []topic {
	listed := map[ops.Consent]bool{}
	boxes := func(consents ops.Consents) (choices []choice) {
		for _, consent := range consents {
			if !listed[consent] {
				listed[consent], choices = true, append(choices, choice{id: string(consent), consent: consent})
			}
		}
		return choices
	}
	var topics []topic
	for _, f := range screen.Folded(r.findings()) {
		offers := offerChoices(fmt.Sprint(f.Check, f.Message), r.offers(f.Offers))
		topics = append(topics, topic{f, slices.Concat(offers, boxes(f.Accept.With(r.answers(f)...)), boxes(f.Instead))})
	}
	if others := boxes(r.change.Accept); len(others) > 0 && r.plan != nil {
		topics = append(topics, topic{choices: others})
	}
	return topics
}

// answers are the given consents that belong to a finding. A warning may have asked for those of another check.
func (r *review) answers(f ops.Finding) ops.Consents {
	if !f.Accepted && len(f.Accept) == 0 {
		return nil
	}
	var own, others ops.Consents
	for _, consent := range r.change.Accept {
		switch check, object := consent.Parts(); {
		case !slices.Contains(f.Objects, object):
		case check == f.Check:
			own = append(own, consent)
		case !slices.ContainsFunc(r.plan.Findings, func(g ops.Finding) bool { return g.Check == check }):
			others = append(others, consent)
		}
	}
	if len(own) == 0 && f.Accepted {
		return others
	}
	return own
}

// findings are the plan's, blockers first. One that is accepted keeps its place, so that no line moves under the operator.
func (r *review) findings() []ops.Finding {
	if r.plan == nil {
		return nil
	}
	const askable = 1
	rank := func(f ops.Finding) int {
		if f.Overridable {
			return askable
		}
		return map[ops.Severity]int{ops.Blocker: 0, ops.Warning: 2, ops.Unknown: 3}[f.Severity]
	}
	return slices.SortedStableFunc(slices.Values(r.plan.Findings), func(a, b ops.Finding) int {
		if rank(a) != askable || rank(b) != askable {
			return rank(a) - rank(b)
		}
		return cmp.Or(cmp.Compare(a.Check, b.Check), slices.Compare(a.Objects, b.Objects))
	})
}

func (r *review) choices() []choice {
	if r.plan == nil || r.starting || r.frozen() {
		return nil
	}
	return append(slices.Concat(seq.Map(r.topics(), func(t topic) []choice { return t.choices })...), r.furtherOffers()...)
}

// furtherOffers are those of the plan that have no key of their own.
func (r *review) furtherOffers() []choice {
	return offerChoices("", r.offers(r.plan.Offers[min(1, len(r.plan.Offers)):]))
}

func (r *review) hasChoices() bool { return len(r.choices()) > 0 }

func (r *review) choice() (choice, bool) {
	for _, c := range r.choices() {
		if c.id == r.selected {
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
	r.selected = all[(at+by+len(all))%len(all)].id
	r.scroll.Reveal()
}

// take opens an offer as a plan of its own, so that going back returns to this one.
func (r *review) take() {
	switch c, ok := r.choice(); {
	case !ok:
	case c.consent == "":
		Review(r.ctx, c.offer.Change)
	case slices.Contains(r.change.Accept, c.consent):
		r.consent(seq.Filter(r.change.Accept, func(given ops.Consent) bool { return given != c.consent }))
	default:
		r.consent(r.change.Accept.With(c.consent))
	}
}

func (r *review) click(c choice) {
	if c.id == r.selected {
		r.take()
	}
	r.selected = c.id
}

func (r *review) asksConsent() bool {
	return r.plan != nil && !r.starting && !r.frozen() && len(r.plan.MissingConsents()) > 0
}

func (r *review) hasOffer() bool {
	return r.plan != nil && !r.checking && !r.starting && len(r.offers(r.plan.Offers)) > 0
}

// choiceLines wrap a label, as the end of a name or the second of two estimates is what tells it from another.
func (r *review) choiceLines(c choice, width int) []widget.Line {
	mark, style, label := "▸ ", theme.Accent, r.ctx.Reword(c.offer.Label)
	if check, object := c.consent.Parts(); check != "" {
		mark, label = "[ ] ", "Accept "+string(check)+" for "+cmp.Or(object, "everything")
		if slices.Contains(r.change.Accept, c.consent) {
			mark, style = "[x] ", theme.Warn
		}
	}
	return seq.Map(widget.Hang(widget.Text(style, mark), style, label, width-2), func(line widget.Line) widget.Line {
		return widget.Row(line, c.id == r.selected, width).OnClick(func() { r.click(c) })
	})
}
