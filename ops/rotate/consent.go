package rotate

import (
	"fmt"
	"strings"

	"akspool/ops"
)

// withRemedy says how the operator can remove the obstacle, and which consents would override it.
func (d Decision) withRemedy(remedy string, consents ...ops.Consent) Decision {
	d.Needs = ops.Consents{}.With(consents...)
	d.Remedy = fmt.Sprintf("%s, or continue with %s.", remedy, d.Needs.Flags())
	return d
}

// needsConsent blocks on harms that have appeared since the plan. It describes the first, and asks consent for all.
func needsConsent(pods []*pod, accept ops.Consents) *Decision {
	var reason, remedy string
	var missing ops.Consents
	ask := func(check ops.Check, p *pod, fix, format string, args ...any) {
		if name := p.workload.id.String(); !accept.Covers(check, name) {
			if missing = append(missing, check.For(name)); reason == "" {
				reason, remedy = fmt.Sprintf(format, args...), fix
			}
		}
	}
	for _, p := range pods {
		if p.Terminating {
			continue
		}
		if p.Bare() {
			ask(ops.CheckBarePod, p, "Move it yourself", "pod %s on %s has no controller, so evicting it would lose it", p, p.Node)
		}
		if len(p.LocalData) > 0 {
			ask(ops.CheckLocalData, p, "Save the data", "evicting pod %s would lose its %s", p, strings.Join(p.LocalData, ", "))
		}
		if p.DoNotEvict != "" {
			ask(ops.CheckDoNotEvict, p, "Let it finish or move it yourself", "pod %s is annotated %s", p, p.DoNotEvict)
		}
	}
	if missing == nil {
		return nil
	}
	return new(Decision{Verb: Blocked, Reason: reason}.withRemedy(remedy, missing...))
}
