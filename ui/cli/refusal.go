package cli

import (
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

// blocked is the refusal of a plan that has blockers, with the command that gives every consent that they ask for.
func blocked(p ops.Plan) error {
	blockers := p.Blockers()
	if len(blockers) == 0 {
		return nil
	}
	refusal := errs.Errorf(errs.Refused, "the plan is blocked by %s: %s", blockers[0].Check, blockers[0].Message).WithFix("Nothing was written.")
	if len(blockers) > 1 {
		refusal = refusal.WithFix("The plan has %s. Nothing was written.", txt.Plural(len(blockers), "blocker"))
	}
	if missing := p.MissingConsents(); len(missing) > 0 {
		offer := ops.Offer{Label: "To consent to all that the blockers name", Change: p.Change}
		offer.Change.Accept = p.NamedConsents().With(missing...)
		if at := slices.IndexFunc(blockers, func(f ops.Finding) bool { return len(f.Accept) == 0 }); at >= 0 {
			offer.Label = "No consent overrides " + string(blockers[at].Check) + ". Once that is mended, to consent to the rest"
		}
		refusal.Cause = &stoppedRun{[]ops.Offer{offer}}
	}
	return refusal
}
