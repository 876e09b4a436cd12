package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Planner plans a change from the facts at hand.
type Planner func(ops.Change) (ops.Plan, error)

// costs are the consents without which a node cannot be emptied at all, so that a fix rightly needs them. Any other
// blocker means that the change would fail or stall.
var costs = map[ops.Check]string{
	ops.CheckDeadNode: "that pods may still be running on unreachable node", ops.CheckUnjoined: "the removal of unjoined machine",
	ops.CheckBarePod: "the loss of pod", ops.CheckLocalData: "the loss of the local data of", ops.CheckDoNotEvict: "the eviction of",
}

// Vet returns the diagnosis with only the offers whose plans have no blocker. Of several new pools it keeps the first.
// If a cause loses its best offer, its fix says why.
func (d Diagnosis) Vet(plan Planner) Diagnosis {
	d.Causes = slices.Clone(d.Causes)
	for i, c := range d.Causes {
		d.Causes[i] = c.vet(plan)
	}
	return d
}

// Unvetted is the diagnosis as it is shown until its offers have been planned. Taking one still leads to its plan.
func (d Diagnosis) Unvetted() Diagnosis {
	if len(d.Pending) == 0 && slices.ContainsFunc(d.Causes, func(c Cause) bool { return len(c.Offers) > 0 }) {
		d.Pending = []string{"the plans of the fixes"}
	}
	return d.Vet(func(ops.Change) (ops.Plan, error) { return ops.Plan{}, nil })
}

func (c Cause) vet(plan Planner) Cause {
	var harmless, costly []ops.Offer
	var refusal string
	adds := func(o ops.Offer) bool { return o.Change.Kind == ops.Add }
	for i, offer := range c.Offers {
		if adds(offer) && slices.ContainsFunc(harmless, adds) {
			continue
		}
		switch passing, blocker := passing(offer, plan); {
		case blocker != "" && i == 0:
			refusal = fmt.Sprintf("%q is not offered, because its plan would be refused: %s.", offer.Label, strings.TrimRight(blocker, ". "))
		case blocker != "":
		case len(passing.Change.Accept) > 0:
			costly = append(costly, passing)
		default:
			if harmless = append(harmless, passing); adds(offer) && adds(c.Offers[0]) {
				refusal = ""
			}
		}
	}
	c.Fix, c.Offers = txt.Sentences(c.Fix, refusal), append(harmless, costly...)
	return c
}

// passing returns the offer with the consents that it needs, which its label names, or else the blocker that refuses it.
func passing(offer ops.Offer, plan Planner) (_ ops.Offer, blocker string) {
	made, err := plan(offer.Change)
	if err != nil {
		return offer, errs.From(err).Message
	}
	for _, f := range made.Blockers() {
		if !f.Overridable || costs[f.Check] == "" {
			return offer, f.Message
		}
	}
	// A warning counts too: without its consent the run would pause halfway.
	var missing ops.Consents
	for _, f := range seq.Filter(made.Findings, func(f ops.Finding) bool { return costs[f.Check] != "" }) {
		missing = missing.With(f.Accept...)
	}
	if len(missing) == 0 {
		return offer, ""
	}
	offer.Change.Accept = offer.Change.Accept.With(missing...)
	offer.Label += ", accepting " + txt.Enumerate(seq.Map(missing, func(consent ops.Consent) string {
		check, object := consent.Parts()
		return costs[check] + " " + object
	}), 4)
	return offer, ""
}
