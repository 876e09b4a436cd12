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

// premises are the consents that only state the cause itself, so an offer carries them.
var premises = map[ops.Check]string{
	ops.CheckDeadNode: "that pods may still be running on unreachable node", ops.CheckUnjoined: "the removal of unjoined machine",
}

// losses are the consents that only the operator can give. A fix that needs one is described, but is not offered.
var losses = map[ops.Check]string{
	ops.CheckBarePod: "the loss of pod", ops.CheckLocalData: "the loss of the local data of", ops.CheckDoNotEvict: "the eviction of",
}

// Vet returns the diagnosis with only the offers whose plans have no blocker. Of several new pools, or ways to
// remove a node, it keeps the first. If a cause loses its best offer, its fix says why.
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
		alike := func(o ops.Offer) bool { return o.Change.Kind == offer.Change.Kind }
		if (adds(offer) || offer.Change.Kind == ops.RemoveNodes) && slices.ContainsFunc(slices.Concat(harmless, costly), alike) {
			continue
		}
		switch passing, why := passing(offer, plan); {
		case why != "" && i == 0:
			refusal = fmt.Sprintf("%q is not offered, because %s", offer.Label, why)
		case why != "":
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

// passing returns the offer with the premises that it needs, which its label names, or else why it cannot be offered.
func passing(offer ops.Offer, plan Planner) (_ ops.Offer, why string) {
	refused := func(message string) string {
		return "its plan would be refused: " + strings.TrimRight(message, ". ") + "."
	}
	made, err := plan(offer.Change)
	if err != nil {
		return offer, refused(errs.From(err).Message)
	}
	for _, f := range made.Blockers() {
		if !f.Overridable || premises[f.Check]+losses[f.Check] == "" {
			return offer, refused(f.Message)
		}
	}
	if lost, words := consentsIn(made, losses); len(lost) > 0 {
		return offer, fmt.Sprintf("it needs your consent to %s. To decide, see the plan of `%s`.", words, offer.Change.Command())
	}
	if stated, words := consentsIn(made, premises); len(stated) > 0 {
		offer.Change.Accept, offer.Label = offer.Change.Accept.With(stated...), offer.Label+", accepting "+words
	}
	return offer, ""
}

// consentsIn are those of some kinds that a plan asks for. A warning counts too: without its consent the run would pause halfway.
func consentsIn(made ops.Plan, kinds map[ops.Check]string) (consents ops.Consents, words string) {
	for _, f := range seq.Filter(made.Findings, func(f ops.Finding) bool { return kinds[f.Check] != "" }) {
		consents = consents.With(f.Accept...)
	}
	return consents, txt.Enumerate(seq.Map(consents, func(consent ops.Consent) string {
		check, object := consent.Parts()
		return kinds[check] + " " + object
	}), 4)
}
