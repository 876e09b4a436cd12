package approval

import (
	"fmt"

	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const (
	otherNodes = "the change would now affect different nodes"
	otherSteps = "the change now needs different steps"
)

// Edited says what others have changed.
func Edited(diffs []props.Diff) string { return describe("%s was %.80q and is now %.80q", diffs) }

// Instead names the values that stand in the place of those that were shown, which are the diffs' old ones.
func Instead(diffs []props.Diff) string { return describe("%[1]s %.80[3]q instead of %.80[2]q", diffs) }

// OtherEnd is the difference of a plan that would leave such values.
func OtherEnd(diffs []props.Diff) string {
	return "it would end with different settings, " + Instead(diffs)
}

func describe(format string, diffs []props.Diff) string {
	return txt.Enumerate(seq.Map(diffs, func(d props.Diff) string { return fmt.Sprintf(format, d.Field, d.From, d.To) }), 4)
}
