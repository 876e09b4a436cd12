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

type SizeCount struct {
	Size  string `json:"size"`
	Count int    `json:"count"`
}

// Sizes are the machines that the pool asks for. Only a VirtualMachines pool has more than one size.
func (p Pool) Sizes() []SizeCount {
	parts := p.Spec.At("virtualMachinesProfile.scale.manual").Array()
	if len(parts) == 0 {
		parts = p.Spec.At("virtualMachineNodesStatus").Array()
	}
	if len(parts) == 0 {
		return []SizeCount{{p.Size, p.Count}}
	}
	return seq.Map(parts, func(part gjson.Result) SizeCount {
		return SizeCount{part.Get("size").Str, int(part.Get("count").Int())}
	})
}

// SizeIndex is the place of a VM size among the pool's Sizes, or -1.
func (p Pool) SizeIndex(size string) int {
	return slices.IndexFunc(p.Sizes(), func(part SizeCount) bool { return strings.EqualFold(part.Size, size) })
}

// Resize is the edit that gives the pool this many nodes. size picks among those of a VirtualMachines pool.
func (p Pool) Resize(size string, count int) props.Edit {
	if p.Type != VirtualMachines {
		return props.Set(props.Count, count)
	}
	manual := p.Spec.At(props.VMScale.Path).Raw
	if manual == "" {
		encoded, _ := json.Marshal(p.Sizes()) // strings and numbers only
		manual = string(encoded)
	}
	manual, _ = sjson.Set(manual, strconv.Itoa(max(0, p.SizeIndex(size)))+".count", count) // fails only on a bad path
	return props.Edit{Path: props.VMScale.Path, JSON: manual}
}

// Grown is the pool with so many more nodes of its first size, or fewer.
func (p Pool) Grown(more int) Pool { return p.With(p.Resize(p.Size, max(0, p.Sizes()[0].Count+more))) }

// UpgradeSurge is the number of nodes that an upgrade adds for its duration. A percentage is rounded up.
// https://learn.microsoft.com/azure/aks/upgrade-aks-node-pools-rolling
func (p Pool) UpgradeSurge() int {
	if p.Spot {
		return 0
	}
	number, percent := strings.CutSuffix(cmp.Or(p.Spec.Text(props.MaxSurge), "1"), "%")
	n, _ := strconv.Atoi(number) // Azure has validated it
	if percent {
		n = (p.Count*n + 99) / 100
	}
	return min(n, p.Count)
}
