package rightsize_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/fit"
	"akspool/ops/props"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/sim/estate"
)

const (
	mib       = 1 << 20
	diskPrice = 20
)

var allZones = []string{"1", "2", "3"}

// world is the facts of a cluster with the one pool apps.
type world struct {
	cluster ops.Cluster
	pool    ops.Pool
	kube    *ops.Kube
	pods    []*ops.Pod
	sizes   ops.Sizes
	hourly  map[string]float64
	quotas  ops.Quotas
	peak    ops.Resources
}

func (w *world) addSize(name string, vCPUs int, memoryGiB float64, disks int, hourly float64) *ops.Size {
	family := "standard" + strings.Replace(name, fmt.Sprint(vCPUs), "", 1) + "Family"
	w.sizes = append(w.sizes, ops.Size{
		Name: "Standard_" + name, Family: family, VCPUs: vCPUs, UsableVCPUs: vCPUs, MemoryGiB: memoryGiB, MaxDataDisks: disks, Zones: allZones,
	})
	if w.hourly == nil {
		w.hourly = map[string]float64{}
	}
	w.hourly["Standard_"+name] = hourly
	return &w.sizes[len(w.sizes)-1]
}

// addPool makes the pool and its nodes, of a size that has been added.
func (w *world) addPool(name string, count int, traits ...estate.Props) {
	id := ops.ClusterID{Subscription: estate.Subscription, Group: estate.Group, Name: estate.Name}
	settings := estate.Props{"osDiskType": "Managed", "osDiskSizeGB": 128, "orchestratorVersion": estate.Version, "provisioningState": "Succeeded"}
	w.pool = ops.NewPool(id, "apps", props.Spec(estate.Pool("apps", name, count, settings).With(traits...).JSON()))
	w.cluster = ops.Cluster{ID: id, Location: estate.Region, Version: estate.Version, Pools: []ops.Pool{w.pool}}
	w.kube = &ops.Kube{Complete: true, Workloads: map[ops.WorkloadID]*ops.Workload{}, Claims: map[string]*ops.Claim{}}
	size, _ := w.sizes.Find(w.pool.Size)
	w.kube.Nodes = fit.Nodes(w.kube, w.cluster, w.pool, size, count)
	for i, n := range w.kube.Nodes {
		n.Name = fmt.Sprintf("node-%03d", i)
		n.Labels[corev1.LabelHostname] = n.Name
	}
}

func (w *world) addDaemonSet(name string, requests ops.Resources) {
	template := w.workload("DaemonSet", name, len(w.kube.Nodes), ops.PodShape{Requests: requests})
	for _, n := range w.kube.Nodes {
		bind(template, n, n.Name)
	}
}

func (w *world) workload(kind, name string, replicas int, shape ops.PodShape) *ops.Pod {
	id := ops.WorkloadID{Kind: kind, Namespace: "shop", Name: name}
	template := &ops.Pod{Namespace: id.Namespace, Name: name, Owner: id, Running: true, Ready: true, Labels: map[string]string{"app": name}, PodShape: &shape}
	w.kube.Workloads[id] = &ops.Workload{ID: id, Wanted: replicas, Available: replicas, Template: template}
	return template
}

func bind(template *ops.Pod, n *ops.Node, suffix any) *ops.Pod {
	p := new(*template)
	p.Name, p.Node = fmt.Sprint(p.Name, "-", suffix), n.Name
	n.Pods = append(n.Pods, p)
	n.Requested.MilliCPU, n.Requested.Memory = n.Requested.MilliCPU+p.Requests.MilliCPU, n.Requested.Memory+p.Requests.Memory
	return p
}

// rule is what a workload asks for besides room.
type rule int

const (
	plain rule = iota
	onePerNode
	spreadOverZones
	withDisks // in the zones where its pods are
	inOneZone
	spreadOverNodes // that are not cordoned
)

// addWorkload deals the replicas out over the nodes in turn.
func (w *world) addWorkload(name string, replicas int, requests ops.Resources, r rule) {
	shape, nodes := ops.PodShape{Requests: requests}, w.kube.Nodes
	own := &metav1.LabelSelector{MatchLabels: map[string]string{"app": name}}
	switch r {
	case onePerNode:
		replicas = min(replicas, len(nodes))
		shape.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: own, TopologyKey: corev1.LabelHostname}},
		}}
	case spreadOverZones:
		shape.Spread = []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: own}}
	case spreadOverNodes:
		shape.Spread = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: own, NodeTaintsPolicy: new(corev1.NodeInclusionPolicyHonor),
		}}
	case inOneZone:
		zone := nodes[len(w.pods)%len(nodes)].Zone
		shape.NodeSelector, nodes = map[string]string{corev1.LabelTopologyZone: zone}, seq.Filter(nodes, func(n *ops.Node) bool { return n.Zone == zone })
	}
	template := w.workload("Deployment", name, replicas, shape)
	for i := range replicas {
		n := nodes[len(w.pods)%len(nodes)]
		p := bind(template, n, i)
		if w.pods = append(w.pods, p); r == withDisks {
			inZone := corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{n.Zone}}
			p.Claims = []string{p.Name}
			w.kube.Claims[p.String()] = &ops.Claim{Bound: true, AzureDisk: true, NodeAffinity: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}},
			}}
		}
	}
}

func (w *world) facts() *facts.Set {
	set := &facts.Set{Now: time.Now(), Cluster: w.cluster}
	prices := ops.Prices{VMs: map[string]ops.Rates{}, Disks: map[string]float64{"P10": diskPrice}}
	for name, hourly := range w.hourly {
		prices.VMs[strings.ToLower(name)] = ops.Rates{Linux: hourly}
	}
	history := ops.UsageHistory{Step: ops.UsagePeriod, MilliCPU: ops.Series{w.peak.MilliCPU}, Memory: ops.Series{w.peak.Memory}, Nodes: ops.Series{int64(w.pool.Count)}}
	facts.Kubernetes.Put(set, "", ops.ReadingOf(w.kube, nil))
	facts.Sizes.Put(set, "", ops.ReadingOf(w.sizes, nil))
	facts.Prices.Put(set, "", ops.ReadingOf(prices, nil))
	facts.Quotas.Put(set, "", ops.ReadingOf(w.quotas, nil))
	facts.UsageHistory.Put(set, "apps", ops.ReadingOf(history, nil))
	facts.Machines.Put(set, "apps", ops.ReadingOf(seq.Map(w.kube.Nodes, func(n *ops.Node) ops.Machine { return ops.Machine{Name: n.Name} }), nil))
	return set
}

// search does as package gather does, except that any fact which the set lacks is unreadable.
func search(t testing.TB, set *facts.Set, request rightsize.Request) rightsize.Advice {
	s := rightsize.New(request, ops.DrainOptions{})
	for {
		report, err := s.Run(t.Context(), set)
		if err != nil {
			t.Fatal(err)
		}
		wanted := set.TakeWanted()
		if len(wanted) == 0 {
			return report.Pools[0]
		}
		for _, id := range wanted {
			set.Put(id, ops.ReadingOf[any](nil, errors.New("there is no such fact")))
		}
	}
}
