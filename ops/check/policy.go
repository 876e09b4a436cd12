package check

import (
	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// judgePolicy asks only about the first new pool, because a rotation's final pool is a copy of it.
func judgePolicy(s *Subject) []ops.Finding {
	denials := facts.PolicyDenials.At(s.Facts, facts.PolicyKey(*s.created)).Value
	if len(denials) == 0 {
		return nil
	}
	return []ops.Finding{OverridableBlocker(ops.PolicyFix, "%s would deny pool %s of %s",
		txt.Enumerate(seq.Distinct(seq.Map(denials, ops.Policy.String)), 3), s.created.Name, s.created.Size)}
}
