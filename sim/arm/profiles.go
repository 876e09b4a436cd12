package arm

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// scaleProfiles follow https://learn.microsoft.com/azure/aks/virtual-machines-node-pools
type scaleProfiles struct {
	Manual    []group            `json:"manual,omitempty"`
	Autoscale []autoscaleProfile `json:"autoscale,omitempty"`
}

type autoscaleProfile struct {
	Size     string `json:"size"`
	MinCount int    `json:"minCount"`
	MaxCount int    `json:"maxCount"`
}

// profiles are the machines that a VirtualMachines pool asks for. An autoscale profile keeps those that it has, and at
// least its minimum.
func (s poolSpec) profiles() []group {
	if s.Type != virtualMachinesType {
		return nil
	}
	scale := s.VirtualMachinesProfile.Scale
	groups := slices.Clone(scale.Manual)
	for _, profile := range scale.Autoscale {
		g := group{profile.Size, profile.MinCount}
		for _, has := range s.VirtualMachineNodesStatus {
			if matches(has.Size, g.Size) {
				g.Count = max(g.Count, has.Count)
			}
		}
		groups = append(groups, g)
	}
	return groups
}

// mostNodes is the count at the autoscaler's maximum.
func (s poolSpec) mostNodes() int {
	most := s.MaxCount + countOf(s.VirtualMachinesProfile.Scale.Manual)
	for _, profile := range s.VirtualMachinesProfile.Scale.Autoscale {
		most += profile.MaxCount
	}
	return max(most, s.nodes())
}

// recountProfiles makes a VirtualMachines pool ask for what it has.
func (p *pool) recountProfiles(o object) {
	scale := p.spec.VirtualMachinesProfile.Scale
	scale.Manual = slices.Clone(scale.Manual)
	for i, g := range scale.Manual {
		scale.Manual[i].Count = p.live(g.Size)
	}
	o["virtualMachinesProfile"] = object{"scale": encode(scale)}.json()
	set(o, "virtualMachineNodesStatus", p.present())
}

func (c *cluster) checkProfiles(s poolSpec) *refusal {
	sizes, withGPUs := map[string]bool{}, 0
	for _, g := range s.profiles() {
		if sizes[strings.ToLower(g.Size)] = true; family(g.Size) == "n" {
			withGPUs++
		}
	}
	switch {
	case len(sizes) > 5 || len(sizes) < len(s.profiles()):
		return invalid("virtualMachinesProfile", "A pool can have at most 5 scale profiles, each of another size.")
	case withGPUs > 0 && withGPUs < len(sizes):
		return invalid("virtualMachinesProfile", "The sizes of a pool must be of a similar family.")
	case slices.ContainsFunc(s.profiles(), func(g group) bool { return c.azure.size(g.Size).Arm64 != c.azure.size(s.profiles()[0].Size).Arm64 }):
		return invalid("virtualMachinesProfile", "The sizes of a pool must be of one architecture.")
	case slices.ContainsFunc(s.VirtualMachinesProfile.Scale.Autoscale, func(a autoscaleProfile) bool { return a.MinCount > a.MaxCount }):
		return invalid("virtualMachinesProfile", "The minCount of a profile cannot be above its maxCount.")
	}
	return nil
}

// family is the first letter of a size's name.
func family(size string) string {
	letter, _ := utf8.DecodeRuneInString(strings.TrimPrefix(strings.ToLower(size), "standard_"))
	return string(letter)
}
