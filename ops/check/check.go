// Package check judges a plan: what Azure would refuse, and what would happen to the workloads. It does no I/O.
package check

import (
	"fmt"

	"akspool/ops"
	"akspool/ops/facts"
)

// check is one row of docs/checks.md.
type check struct {
	name ops.Check
	// judge is called only once all that the check needs is known. It may also read other facts. Either way, the check
	// is pending while a fact that it uses is loading, and cannot pass if one could not be read.
	needs     []facts.AnySource
	alsoReads []facts.AnySource // for the manual
	// about and blind are sentences for the manual: what the check finds, and what it cannot know.
	about, cannotKnow string
	// optional means that it runs only for the operations that name it.
	optional bool
	// applies says whether the change gives the check anything to look at. It must not read facts. Nil is always.
	applies func(*Subject) bool
	// judge finds nothing if the check passes. A finding with no Check gets this one's name.
	judge func(*Subject) []ops.Finding
}

// OverridableBlocker is a blocker that gives way to a consent for each of its objects.
func OverridableBlocker(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Blocker, Overridable: true, Message: fmt.Sprintf(format, args...), Fix: fix}
}

// Blocker is a blocker that nothing overrides.
func Blocker(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Blocker, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func warning(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Warning, Message: fmt.Sprintf(format, args...), Fix: fix}
}

func unknown(fix, format string, args ...any) ops.Finding {
	return ops.Finding{Severity: ops.Unknown, Message: fmt.Sprintf(format, args...), Fix: fix}
}
