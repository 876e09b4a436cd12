package fit_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/props"
)

// crowd is a pool whose pods ask for a share of its CPU. Of its workloads, a tenth each have anti-affinity, a zone
// spread, a zone selector and zonal disks.
func crowd(pods, nodes int, share float64) (*ops.Kube, []*ops.Pod, []string) {
	random := rand.New(rand.NewPCG(1, 1))
	k := &ops.Kube{Claims: map[string]*ops.Claim{}, Workloads: daemonSets(map[string]ops.PodShape{"logs": cpu(50), "proxy": cpu(50), "disks": cpu(30)})}
	var names []string
	for i := range nodes {
		n := node(fmt.Sprint("old", i), fmt.Sprint(1+i%3))
		n.Pool = "old"
		k.Nodes, names = append(k.Nodes, n), append(names, n.Name)
	}
	var all []*ops.Pod
	for w := 0; len(all) < pods; w++ {
		app, shape := fmt.Sprint("app", w), cpu(int64((0.2+1.6*random.Float64())*share*7690*float64(nodes)/float64(pods)))
		shape.Requests.Memory = shape.Requests.MilliCPU << 21
		switch w % 10 {
		case 0:
			shape.Affinity = apart(term(app, host))
		case 1:
			shape.Spread = spread(app, zone)
		case 2:
			shape.NodeSelector = map[string]string{zone: fmt.Sprint("westeurope-", 1+w%3)}
			shape.Tolerations = []corev1.Toleration{{Key: fmt.Sprint("team", w%20), Operator: corev1.TolerationOpExists}}
		}
		for i, p := range replicas(app, min(1+random.IntN(19), pods-len(all)), shape) {
			if w%10 == 3 {
				p.Claims = []string{p.Name}
				k.Claims[p.String()] = &ops.Claim{AzureDisk: true, NodeAffinity: nodesWith(zone, fmt.Sprint("westeurope-", 1+(w+i)%3))}
			}
			n := k.Nodes[len(all)%nodes]
			p.Node = n.Name
			n.Pods, all = append(n.Pods, p), append(all, p)
		}
	}
	return k, all, names
}

var zonal = pool("new", props.Set(props.Zones, []string{"1", "2", "3"}))

func BenchmarkPlace(b *testing.B) {
	for _, scale := range [][2]int{{10_000, 1_000}, {100_000, 5_000}} {
		for _, share := range []float64{0.7, 1.1} {
			b.Run(fmt.Sprintf("pods=%d/nodes=%d/full=%.0f%%", scale[0], scale[1], 100*share), func(b *testing.B) {
				k, pods, closed := crowd(scale[0], scale[1], share)
				b.ReportAllocs()
				for b.Loop() {
					if result := fit.Drain(k, pods, closed, fit.Nodes(k, cluster, zonal, d8, scale[1]), 1); result.Fits() != (share < 1) {
						b.Fatalf("%d unplaced, %d tight", len(result.Unplaced), len(result.Tight))
					}
				}
			})
		}
	}
}

// BenchmarkDemand is the size picker's work: 800 sizes of 80 different builds, for a pool of 1,000 pods.
func BenchmarkDemand(b *testing.B) {
	k, _, _ := crowd(1_000, 50, 0.7)
	for b.Loop() {
		demand := fit.DemandOf(k, cluster, "old")
		for i := range 800 {
			cores := 2 << (i % 5)
			size := ops.Size{Name: fmt.Sprint("size", i), UsableVCPUs: cores, MemoryGiB: float64(cores * (1 + i%16)), MaxDataDisks: 2 * cores}
			if demand.Nodes(zonal, size) == 0 {
				b.Fatalf("nothing fits %+v", size)
			}
		}
	}
}
