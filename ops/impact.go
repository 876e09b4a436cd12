package ops

import (
	"cmp"
	"slices"
)

// Disruption is what a change does to a workload.
type Disruption string

// The disruptions, from the mildest to the worst.
const (
	Whole    Disruption = "none"      // no pod that was serving is taken away
	Reduced  Disruption = "reduced"   // it runs with fewer pods for a while
	Down     Disruption = "down"      // it has no Ready pod for a while
	DataLost Disruption = "data-lost" // data is deleted with a pod
)

// Compare orders disruptions from the mildest to the worst.
func (d Disruption) Compare(other Disruption) int {
	order := []Disruption{Whole, Reduced, Down, DataLost}
	return slices.Index(order, d) - slices.Index(order, other)
}

// Impact is what a change does to one workload, or to one pod that has no controller.
type Impact struct {
	Workload    string     `json:"workload"` // namespace/name
	Kind        string     `json:"kind"`
	Replicas    int        `json:"replicas"`
	ReadyBefore int        `json:"readyBefore"`
	Moves       int        `json:"moves"` // evictions in all
	Effect      Disruption `json:"effect"`
	// Budget is the rule and the name of the disruption budget that covers its pods, such as "minAvailable 2 (web)". Only a plan has it.
	Budget string `json:"budget,omitempty"`
}

// Compare puts the worst first.
func (i Impact) Compare(other Impact) int {
	return cmp.Or(other.Effect.Compare(i.Effect), cmp.Compare(i.Workload, other.Workload), cmp.Compare(i.Kind, other.Kind))
}

// ObservedImpact is what a run really did to a workload.
type ObservedImpact struct {
	Impact
	Planned     Disruption `json:"planned,omitempty"` // empty if the plan did not list the workload
	LowestReady int        `json:"lowestReady"`
	ReadyAfter  int        `json:"readyAfter"`
	// Only a rehearsal measures the time without a Ready pod, and whether the missing pods ever come back.
	DownSeconds int  `json:"downSeconds,omitempty"`
	StaysShort  bool `json:"staysShort,omitempty"`
	// Worse says how the workload fared worse than the plan said, such as "was down". It is empty if it did not.
	Worse string `json:"worse,omitempty"`
}

// WorseThanPlanned reports whether any workload fared worse than the plan said.
func (r Run) WorseThanPlanned() bool {
	return slices.ContainsFunc(r.Impact, func(i ObservedImpact) bool { return i.Worse != "" })
}
