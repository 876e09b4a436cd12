//go:build conformance

package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/link"
)

const region = "westeurope"

var (
	clusterID = ops.ClusterID{Subscription: "00000000-0000-0000-0000-000000000001", Group: "shop", Name: "shop"}
	azure     = link.Cluster{Name: "shop", Region: region, Version: "1.33.5", NodeResourceGroup: "MC_shop"}

	d2, d4, d8 = size("Standard_D2s_v5", 2, 8, 0, 4), size("Standard_D4s_v5", 4, 16, 0, 8), size("Standard_D8s_v5", 8, 32, 0, 16)
	e2, f4     = size("Standard_E2s_v5", 2, 16, 0, 4), size("Standard_F4s_v2", 4, 8, 0, 8)
	nc6, nc12  = size("Standard_NC6s_v3", 6, 112, 1, 12), size("Standard_NC12s_v3", 12, 224, 2, 24)
	catalogue  = ops.Sizes{d2, d4, d8, e2, f4, nc6, nc12}
)

func size(name string, cores int, gib float64, gpus, disks int) ops.Size {
	return ops.Size{Name: name, VCPUs: cores, UsableVCPUs: cores, MemoryGiB: gib, GPUs: gpus, MaxDataDisks: disks, Zones: []string{"1", "2", "3"}}
}

// pool is told to akspool as ARM properties, and to Kubernetes as the simulator's nodes.
type pool struct {
	name           string
	size           ops.Size
	count, maxPods int
	diskGiB        int
	zones, taints  []string
	labels         map[string]string
}

func (p pool) edits() props.Edits {
	return props.Edits{
		props.Set(props.VMSize, p.size.Name), props.Set(props.Count, p.count), props.Set(props.MaxPods, p.maxPods), props.Set(props.DiskSize, p.diskGiB),
		props.Set(props.Zones, append([]string{}, p.zones...)), props.Set(props.Taints, append([]string{}, p.taints...)), props.Set(props.Labels, p.labels),
	}
}

func (p pool) inAzure() ops.Pool {
	spec := props.Spec(`{"provisioningState":"Succeeded","orchestratorVersion":"1.33.5","mode":"User"}`).With(p.edits()...)
	if p.name == "system" {
		spec = spec.With(props.Set(props.Mode, "System"))
	}
	return ops.NewPool(clusterID, p.name, spec)
}

// nodes start in a random zone, as akspool cannot know which Azure picks.
func (p pool) nodes(d dice, batch string) []*corev1.Node {
	simulated := link.Pool{
		Name: p.name, Type: string(ops.ScaleSet), System: p.name == "system", Labels: p.labels, Taints: p.taints, MaxPods: p.maxPods, DiskGiB: p.diskGiB,
		Size: link.Size{Name: p.size.Name, VCPUs: p.size.VCPUs, MemoryMiB: int(p.size.MemoryGiB * 1024), GPUs: p.size.GPUs},
	}
	var nodes []*corev1.Node
	first := d.IntN(6)
	for i := range p.count {
		m := link.Machine{Name: fmt.Sprintf("aks-%s-%s-vmss%06d", p.name, batch, i)}
		m.ProviderID = fmt.Sprintf("azure:///subscriptions/%s/resourceGroups/%s/providers/%s", clusterID.Subscription, azure.NodeResourceGroup, m.Name)
		if len(p.zones) > 0 {
			m.Zone = p.zones[(first+i)%len(p.zones)]
		}
		nodes = append(nodes, azure.Node(simulated, m, time.Now()))
	}
	return nodes
}

type dice struct{ *rand.Rand }

func (d dice) percent(chance int) bool   { return d.IntN(100) < chance }
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// scenario is a cluster, its pods, and a change that empties the pool apps.
type scenario struct {
	seed   int
	dice   dice
	pools  []pool // apps is the last
	pods   []*corev1.Pod
	change ops.Change
	moves  []pool // the pools that the pods go to, in turn; one without nodes for a deletion
}

func newScenario(seed int) scenario {
	d := dice{rand.New(rand.NewPCG(uint64(seed), 6))}
	s := scenario{seed: seed, dice: d}
	zones := func() []string {
		return oneOf(d, nil, []string{"1", "2"}, []string{"1", "2", "3"}, []string{"1", "2", "3"})
	}
	apps := pool{name: "apps", size: oneOf(d, d4, d4, d4, d8, f4, nc6), count: d.between(2, 3), maxPods: 30, diskGiB: 128, zones: zones(), labels: map[string]string{"tier": "web"}}
	if d.percent(15) {
		apps.taints = []string{"team=shop:NoSchedule"}
	}
	system := pool{name: "system", size: d2, count: 1, maxPods: 30, diskGiB: 128, zones: apps.zones, labels: map[string]string{}}
	if d.percent(80) {
		system.taints = []string{"CriticalAddonsOnly=true:NoSchedule"}
	}
	s.pools = []pool{system}
	deleting := d.percent(12)
	if deleting || d.percent(15) {
		other := apps
		other.name, other.size, other.count, other.taints = "other", oneOf(d, d2, d4, d8), d.between(1, 3), nil
		s.pools = append(s.pools, other)
	}
	s.pools = append(s.pools, apps)
	s.pods = newPods(d, apps)
	s.change = ops.Change{Kind: ops.Delete, Cluster: clusterID, Pool: apps.name, Drain: ops.DrainOptions{Batch: ops.Batch{Nodes: oneOf(d, 1, 1, 1, 2)}}}
	if deleting {
		s.moves = []pool{{}}
		return s
	}

	next := apps
	next.name, next.size, next.count = "next", oneOf(d, d2, d4, d4, d8, d8, e2, f4), d.between(1, 4)
	if apps.size.GPUs > 0 && d.percent(80) {
		next.size = oneOf(d, nc6, nc12)
	}
	if d.percent(60) {
		next.count = max(next.count, apps.count, len(apps.zones))
	}
	if d.percent(15) {
		next.zones = zones()
	}
	if d.percent(8) {
		next.labels = map[string]string{"tier": "batch"}
	}
	if d.percent(8) {
		next.taints = slices.Concat(next.taints, []string{oneOf(d, "sku=new:NoSchedule", "sku=new:NoExecute", "sku=new:PreferNoSchedule")})
	}
	if d.percent(15) {
		next.maxPods, next.count = 10, 3
	}
	if d.percent(15) {
		next.diskGiB = 64
	}
	s.change.Kind, s.change.Edits, s.change.NewName, s.moves = ops.Rotate, next.edits(), next.name, []pool{next}
	// With nothing to change and the name kept, there would be nothing to do.
	if d.percent(20) && next.size.Name != apps.size.Name {
		final := next
		final.name = apps.name
		s.change.NewName, s.change.TempName, s.moves = "", next.name, append(s.moves, final)
	}
	return s
}

func (s scenario) cluster() ops.Cluster {
	c := ops.Cluster{ID: clusterID, Location: region, Version: azure.Version, State: ops.Succeeded, NodeGroup: azure.NodeResourceGroup, MaxPools: 100}
	for _, p := range s.pools {
		c.Pools = append(c.Pools, p.inAzure())
	}
	return c
}
