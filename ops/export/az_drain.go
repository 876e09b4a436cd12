package export

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/plan"
)

// drainFlags turns consents into kubectl's flags. Those name no workload, so a comment says where one goes further.
func (s *script) drainFlags() []string {
	flags := []string{"--ignore-daemonsets", s.timeout()}
	_, accepted := s.orders()
	scratch := slices.ContainsFunc(s.plan.Findings, func(f ops.Finding) bool { return f.Check == plan.CheckScratch && f.Severity == ops.Warning })
	for _, blanket := range []struct {
		check        ops.Check
		flag, effect string
		forScratch   bool
	}{
		{ops.CheckBarePod, "--force", "deletes every pod that has no controller", false},
		{ops.CheckLocalData, "--delete-emptydir-data", "discards every pod's emptyDir volumes", scratch},
		{ops.CheckBypassBudget, "--disable-eviction", "goes around every disruption budget", false},
	} {
		if !accepted.Mentions(blanket.check) && !blanket.forScratch {
			continue
		}
		if flags = append(flags, blanket.flag); accepted.CoversAll(blanket.check) {
			continue
		}
		covered := objectsOf(accepted, blanket.check)
		if blanket.forScratch {
			covered = append(covered, "scratch volumes")
		}
		s.add(comment("%s is wider than the consent: it %s, and akspool would go no further than %s.", blanket.flag, blanket.effect, strings.Join(covered, ", ")))
	}
	return flags
}

func objectsOf(accepted ops.Consents, check ops.Check) []string {
	var objects []string
	for _, consent := range accepted {
		kind, object := consent.Parts()
		if strings.HasPrefix(object, "#") {
			object = "the workloads named when the rotation began" // the tags keep only a hash
		}
		if kind == check {
			objects = append(objects, object)
		}
	}
	return slices.Compact(objects)
}
