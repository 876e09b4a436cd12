package ops

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"akspool/ops/props"
	"akspool/ops/seq"
)

// SizeCount is a number of machines of one size. In a VirtualMachines pool it is a scale profile.
type SizeCount struct {
	Size  string `json:"size"`
	Count int    `json:"count"`
	// Autoscaler is on only for an autoscale profile, whose Count is the machines that exist.
	Autoscaler Autoscaler `json:"autoscaler,omitzero"`
}

// machinesPath is where Azure lists the machines that a VirtualMachines pool has.
const machinesPath = "virtualMachineNodesStatus"

// Sizes are the machines that the pool asks for. Only a VirtualMachines pool has more than one size.
func (p Pool) Sizes() []SizeCount {
	if p.Type != VirtualMachines {
		return []SizeCount{{Size: p.Size, Count: p.Count}}
	}
	parts, existing := sizeCounts(p.Spec.At(props.VMScale.Path)), sizeCounts(p.Spec.At(machinesPath))
	for _, profile := range p.Spec.At(props.VMAutoscale.Path).Array() {
		part := SizeCount{Size: profile.Get("size").Str, Autoscaler: Autoscaler{true, int(profile.Get("minCount").Int()), int(profile.Get("maxCount").Int())}}
		has, _ := seq.Find(existing, func(s SizeCount) bool { return strings.EqualFold(s.Size, part.Size) })
		part.Count = max(has.Count, part.Autoscaler.Min)
		parts = append(parts, part)
	}
	switch {
	case len(parts) > 0:
		return parts
	case len(existing) > 0:
		return existing
	}
	return []SizeCount{{Size: p.Size, Count: p.Count}}
}

// ScaledSizes are Sizes in which a scale set's one size has the pool's autoscaler, as a profile has its own.
func (p Pool) ScaledSizes() []SizeCount {
	parts := p.Sizes()
	if p.Type != VirtualMachines {
		parts[0].Autoscaler = p.Autoscaler
	}
	return parts
}

func sizeCounts(list gjson.Result) []SizeCount {
	return seq.Map(list.Array(), func(part gjson.Result) SizeCount {
		return SizeCount{Size: part.Get("size").Str, Count: int(part.Get("count").Int())}
	})
}

// Range is the bounds within which the autoscaler keeps the pool, whether it has one setting or autoscale profiles.
func (p Pool) Range() Autoscaler {
	if p.Type != VirtualMachines {
		return p.Autoscaler
	}
	var total Autoscaler
	for _, part := range p.Sizes() {
		if a := part.Autoscaler; a.On {
			total = Autoscaler{true, total.Min + a.Min, total.Max + a.Max}
		} else {
			total.Min, total.Max = total.Min+part.Count, total.Max+part.Count
		}
	}
	if !total.On {
		return Autoscaler{}
	}
	return total
}

// MostNodes is the count that the pool can reach without another write.
func (p Pool) MostNodes() int { return max(p.Count, p.Range().Max) }

// SizeIndex is the place of a VM size among the pool's Sizes, or -1.
func (p Pool) SizeIndex(size string) int {
	return slices.IndexFunc(p.Sizes(), func(part SizeCount) bool { return strings.EqualFold(part.Size, size) })
}

// SizesAbove are the sizes of which the pool has more nodes than another.
func (p Pool) SizesAbove(other Pool) (sizes []string) {
	for _, part := range p.Sizes() {
		if at := other.SizeIndex(part.Size); at < 0 && part.Count > 0 || at >= 0 && part.Count > other.Sizes()[at].Count {
			sizes = append(sizes, part.Size)
		}
	}
	return sizes
}

// DescribeSizes is such as "2 x Standard_D2s_v5, 1-5 x Standard_D4s_v5".
func (p Pool) DescribeSizes() string { return strings.Join(seq.Map(p.Sizes(), SizeCount.String), ", ") }

func (s SizeCount) String() string {
	if s.Autoscaler.On {
		return s.Autoscaler.String() + " x " + s.Size
	}
	return strconv.Itoa(s.Count) + " x " + s.Size
}

// Resize is the edit that gives the pool this many nodes. size picks among those of a VirtualMachines pool. No write sets
// the count of an autoscale profile, so there the edit is good only for a forecast.
func (p Pool) Resize(size string, count int) props.Edit {
	if p.Type != VirtualMachines {
		return props.Set(props.Count, count)
	}
	parts, at, path := p.Sizes(), max(0, p.SizeIndex(size)), props.VMScale.Path
	if parts[at].Count = count; parts[at].Autoscaler.On {
		path = machinesPath
	} else if manual := p.Spec.At(path); manual.IsArray() {
		edited, _ := sjson.Set(manual.Raw, strconv.Itoa(at)+".count", count) // fails only on a bad path
		return props.Edit{Path: path, JSON: edited}
	}
	encoded, _ := json.Marshal(parts) // strings and numbers only
	return props.Edit{Path: path, JSON: string(encoded)}
}

// Grown is the pool with so many more nodes of its first size, or fewer.
func (p Pool) Grown(more int) Pool { return p.With(p.Resize(p.Size, max(0, p.Sizes()[0].Count+more))) }

// GatewayNodes is the number of nodes that a Gateway pool's public IP prefix has addresses for.
// https://learn.microsoft.com/azure/aks/configure-static-egress-gateway
func (p Pool) GatewayNodes() int { return 1 << (32 - min(cmp.Or(p.Spec.Int(props.Gateway), 31), 32)) }
