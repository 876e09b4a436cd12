package ops

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// PoolType is how Azure backs a pool.
type PoolType string

const (
	ScaleSet        PoolType = "VirtualMachineScaleSets"
	VirtualMachines PoolType = "VirtualMachines"
	AvailabilitySet PoolType = "AvailabilitySet"
)

type Autoscaler struct {
	On  bool `json:"on"`
	Min int  `json:"min,omitempty"`
	Max int  `json:"max,omitempty"`
}

// Edits writes the setting. Azure refuses bounds while the autoscaler is off.
func (a Autoscaler) Edits() props.Edits {
	if !a.On {
		return props.Edits{props.Set(props.Autoscale, false), props.Unset(props.MinCount), props.Unset(props.MaxCount)}
	}
	return props.Edits{props.Set(props.Autoscale, true), props.Set(props.MinCount, a.Min), props.Set(props.MaxCount, a.Max)}
}

func (a Autoscaler) String() string {
	if !a.On {
		return "off"
	}
	return fmt.Sprintf("%d-%d", a.Min, a.Max)
}

// Pool is a node pool. Spec holds all of it; the members below it are what lists need, read once by NewPool.
type Pool struct {
	Cluster ClusterID
	Name    string
	Spec    props.Spec

	Type       PoolType
	Mode       string
	OS         string
	Size       string     // of a VirtualMachines pool: its first size
	Count      int        // the target, not the number of Ready nodes
	Autoscaler Autoscaler // of a scale set; see Range
	Spot       bool
	Version    string // the exact version that runs
	State      State
	Stopped    bool
	ETag       string // can be missing
	Claimed    bool   // carries a rotation's tags: see Intent
}

// NewPool reads a pool from its ARM properties.
func NewPool(cluster ClusterID, name string, spec props.Spec) Pool {
	p := Pool{Cluster: cluster, Name: name, Spec: spec, Type: ScaleSet, Mode: "User", OS: "Linux"}
	for key, value := range gjson.Parse(string(spec)).ForEach {
		if value.Type != gjson.Null {
			p.read(key.Str, value)
		}
	}
	if p.Type == VirtualMachines {
		p.Count, p.Autoscaler = 0, Autoscaler{}
		for i, part := range p.Sizes() {
			if i == 0 {
				p.Size = part.Size
			}
			p.Count += part.Count
		}
	}
	return p
}

func (p *Pool) read(property string, value gjson.Result) {
	switch property {
	case "type":
		p.Type = PoolType(value.Str)
	case "mode":
		p.Mode = value.Str
	case "osType":
		p.OS = value.Str
	case "vmSize":
		p.Size = value.Str
	case "count":
		p.Count = int(value.Int())
	case "enableAutoScaling":
		p.Autoscaler.On = value.Bool()
	case "minCount":
		p.Autoscaler.Min = int(value.Int())
	case "maxCount":
		p.Autoscaler.Max = int(value.Int())
	case "scaleSetPriority":
		p.Spot = strings.EqualFold(value.Str, "Spot")
	case "currentOrchestratorVersion":
		p.Version = value.Str
	case "orchestratorVersion":
		if p.Version == "" {
			p.Version = value.Str
		}
	case "provisioningState":
		p.State = State(value.Str)
	case "powerState":
		p.Stopped = value.Get("code").Str == "Stopped"
	case "eTag":
		p.ETag = value.Str
	case "tags":
		p.Claimed = hasIntent(value)
	}
}

// With is the pool as it would be after the edits.
func (p Pool) With(edits ...props.Edit) Pool {
	return NewPool(p.Cluster, p.Name, p.Spec.With(edits...))
}

// ID is the ARM resource ID.
func (p Pool) ID() string { return p.Cluster.PoolID(p.Name) }

// PoolID is the resource ID of a pool, which need not exist.
func (id ClusterID) PoolID(name string) string { return id.String() + "/agentPools/" + name }

// System reports whether the pool hosts the cluster's own pods.
func (p Pool) System() bool { return strings.EqualFold(p.Mode, "System") }

// Gateway reports whether the pool's nodes carry egress traffic, and no workloads.
func (p Pool) Gateway() bool { return strings.EqualFold(p.Mode, "Gateway") }

// ManagedByAKS reports whether AKS, and not the operator, sizes and changes the pool.
func (p Pool) ManagedByAKS() bool { return p.Mode == "ManagedSystem" || p.Mode == "Machines" }

func (p Pool) Windows() bool { return strings.EqualFold(p.OS, "Windows") }

func (p Pool) Zones() []string { return p.Spec.List(props.Zones) }

func (p Pool) NodeImage() string { return p.Spec.At("nodeImageVersion").Str }

// LastError is why the pool is Failed, or nil if Azure does not say.
func (p Pool) LastError() *errs.Error {
	cause := p.Spec.At("status.provisioningError")
	if !cause.IsObject() {
		return nil
	}
	return &errs.Error{Kind: errs.Remote, Code: txt.Clean(cause.Get("code").Str), Message: txt.Clean(cause.Get("message").Str)}
}

// Azure puts these on every spot pool by itself.
// https://learn.microsoft.com/azure/aks/spot-node-pool
const (
	SpotLabel = "kubernetes.azure.com/scalesetpriority"
	SpotTaint = SpotLabel + "=spot:NoSchedule"
)

// Clone is the request for a new pool like this one: everything but what Azure adds and a rotation's tags.
func (p Pool) Clone() props.Spec {
	spec := p.Spec.Writable().With(props.Edit{Path: "powerState"})
	if p.Claimed {
		spec = spec.With(props.Set(props.Tags, p.OwnTags()))
	}
	if p.Spot {
		labels := spec.Pairs(props.Labels)
		delete(labels, SpotLabel)
		taints := slices.DeleteFunc(spec.List(props.Taints), func(t string) bool { return t == SpotTaint })
		spec = spec.With(props.Set(props.Labels, labels), props.Set(props.Taints, taints), props.Unset(props.MaxSurge), props.Edit{Path: "upgradeSettings.maxUnavailable"})
	}
	return spec
}

// LongestName is the number of characters that Azure allows in the name.
// https://learn.microsoft.com/azure/aks/create-node-pools#limitations
func (p Pool) LongestName() int {
	if p.Windows() {
		return 6
	}
	return 12
}

// VersionParts are the numbers of 1.33 or 1.33.5.
func VersionParts(version string) []int {
	var parts []int
	for part := range strings.SplitSeq(version, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		parts = append(parts, n)
	}
	return parts
}

// OlderThan compares as far as both versions go: 1.33 is neither older nor newer than 1.33.5.
func OlderThan(a, b string) bool {
	left, right := VersionParts(a), VersionParts(b)
	n := min(len(left), len(right))
	return slices.Compare(left[:n], right[:n]) < 0
}
