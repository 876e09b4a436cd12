package ops

import (
	"time"

	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Describe is the condition with its duration and its reason, such as "DiskPressure=True for 12m (KubeletHasDiskPressure)".
func (c Condition) Describe(now time.Time) string {
	text := c.Type + "=" + c.Status
	if !c.Since.IsZero() {
		text += " for " + txt.Brief(now.Sub(c.Since))
	}
	if c.Reason != "" {
		text += " (" + c.Reason + ")"
	}
	return text
}

// OtherFaults are the node's faults other than not being Ready, which its Status has.
func (n *Node) OtherFaults() []Condition {
	return seq.Filter(n.Faults(), func(c Condition) bool { return c.Type != "Ready" })
}

// Troubles are the names of its OtherFaults.
func (n *Node) Troubles() []string {
	return seq.Map(n.OtherFaults(), func(c Condition) string { return c.Type })
}
