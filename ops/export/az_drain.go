package export

import (
	"slices"
	"strings"

	"akspool/ops"
)

// drainFlags turns consents into kubectl's flags. Those apply to all workloads, so a comment warns if one exceeds the
// consent.
func (s *script) drainFlags() []string {
	flags := []string{"--ignore-daemonsets", s.timeout()}
	_, accepted := s.drainSettings()
	scratch := slices.ContainsFunc(s.plan.Findings, func(f ops.Finding) bool { return f.Check == ops.CheckScratch && f.Severity == ops.Warning })
	for _, blanket := range []struct {
		check        ops.Check
		flag, effect string
		forScratch   bool
	}{
		{ops.CheckBarePod, "--force", "deletes every pod that has no controller", false},
		{ops.CheckLocalData, "--delete-emptydir-data", "discards every pod's emptyDir volumes", scratch},
		{ops.CheckBypassBudget, "--disable-eviction", "bypasses every disruption budget", false},
	} {
		if !accepted.Mentions(blanket.check) && !blanket.forScratch {
			continue
		}
		if flags = append(flags, blanket.flag); accepted.CoversAll(blanket.check) {
			continue
		}
		covered := s.objectsOf(accepted, blanket.check)
		if blanket.forScratch {
			covered = append(covered, "scratch volumes")
		}
		s.add(comment("%s is wider than the consent: it %s, but akspool would do that only for %s.", blanket.flag, blanket.effect, strings.Join(covered, ", ")))
	}
	return flags
}

// objectsOf names what was typed. Of earlier consents, a rotation's tags keep only a hash.
func (s *script) objectsOf(accepted ops.Consents, check ops.Check) []string {
	typed := s.plan.Change.Accept
	var objects []string
	for _, consent := range typed {
		if kind, object := consent.Parts(); kind == check {
			objects = append(objects, object)
		}
	}
	earlier := slices.DeleteFunc(accepted.Stored(), func(c ops.Consent) bool { return slices.Contains(typed.Stored(), c) })
	if earlier.Mentions(check) {
		objects = append(objects, "the workloads that were named earlier")
	}
	return objects
}
