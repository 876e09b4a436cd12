package ops

import "regexp"

// MachinePattern is a regular expression for a text that names the pool's scale set, or one of its machines or nodes.
// https://learn.microsoft.com/azure/aks/node-access
func MachinePattern(pool string) string {
	name := regexp.QuoteMeta(pool)
	return `(?i)\baks-` + name + `-\d+-|\baks` + name + `([0-9a-z]{6})?($|[^-\w])`
}

// MachineState is a VM's instance view.
type MachineState struct {
	Power        string `json:"power"`        // such as running or deallocated
	Provisioning string `json:"provisioning"` // such as succeeded or failed
	Agent        string `json:"agent,omitempty"`
	// Problems are the warnings and errors of the VM and of its extensions, and any maintenance that is planned.
	Problems []string `json:"problems,omitempty"`
}

func (m MachineState) Well() bool {
	return m.Power == "running" && m.Provisioning == "succeeded" && len(m.Problems) == 0
}

func (m MachineState) String() string {
	text := "VM " + m.Power + ", provisioning " + m.Provisioning
	if m.Agent != "" {
		text += ", agent " + m.Agent
	}
	return text
}
