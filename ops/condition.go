package ops

import (
	"time"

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

// Troubles names the node's faults other than not being Ready, which its Status has.
func (n *Node) Troubles() (names []string) {
	for _, c := range n.Faults() {
		if c.Type != "Ready" {
			names = append(names, c.Type)
		}
	}
	return names
}
