package rightsize_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"akspool/ops"
	"akspool/ops/fit"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/sim/estate"
)

const mostNodes = 60

// layout is an answer. The zero value is none.
type layout struct {
	size  string
	count int
	total float64
}

// randomWorld has a pool without pods, and a catalogue in which the best bargains are of kinds that must not be offered.
func randomWorld(r *rand.Rand, zonal bool) *world {
	w := &world{}
	for _, series := range []struct {
		name   string
		memory float64
		rate   float64
	}{{"D%dls_v5", 2, 0.04}, {"D%das_v5", 4, 0.045}, {"E%ds_v5", 8, 0.06}, {"B%ds_v2", 4, 0.02}, {"D%dps_v5", 4, 0.02}, {"L%ds_v3", 8, 0.02}} {
		for _, vCPUs := range []int{2, 4, 8, 16} {
			name := fmt.Sprintf(series.name, vCPUs)
			size := w.addSize(name, vCPUs, series.memory*float64(vCPUs), 2*vCPUs, series.rate*float64(vCPUs)*(0.8+0.4*r.Float64()))
			size.Arm64, size.Restricted = strings.Contains(name, "p"), r.IntN(10) == 0
			if r.IntN(10) == 0 {
				size.Zones = allZones[1:]
			}
			if vCPUs == 2 && r.IntN(5) == 0 {
				w.quotas = append(w.quotas, ops.Quota{Name: size.Family, Limit: 0})
			}
		}
	}
	w.addSize("D16s_v5", 16, 64, 32, 0.77)
	traits := estate.Props{"maxPods": []int{10, 20, 110}[r.IntN(3)]}
	if zonal {
		traits = traits.With(estate.Zonal)
	}
	w.addPool("D16s_v5", 3+r.IntN(4), traits)
	w.addDaemonSet("agent", ops.Resources{MilliCPU: 50 + r.Int64N(400), Memory: (100 + r.Int64N(900)) * mib})
	if r.IntN(4) == 0 {
		w.peak = ops.Resources{MilliCPU: r.Int64N(20_000), Memory: r.Int64N(80_000) * mib}
	}
	return w
}

func randomRequests(r *rand.Rand) ops.Resources {
	return ops.Resources{MilliCPU: 50 + r.Int64N(1+r.Int64N(3000)), Memory: (64 + r.Int64N(1+r.Int64N(9000))) * mib}
}

func (w *world) newNodes(size ops.Size, count int) []*ops.Node {
	return fit.Nodes(w.kube, w.cluster, w.pool.With(props.Set(props.VMSize, size.Name)), size, count)
}

// exhaustive tries every size at every count, with no bound and no shortcut. Of each size it lists the lowest count that
// holds, the cheapest first.
func (w *world) exhaustive(holds func(ops.Size, int) bool) (all []layout) {
	vms := func(size string, count int) float64 { return float64(count) * w.hourly[size] * 730 }
	today := vms(w.pool.Size, w.pool.Count) + float64(w.pool.Count)*diskPrice
	for _, size := range w.sizes {
		_, noQuota := w.quotas.Find(size.Family)
		if noQuota || size.Restricted || size.Arm64 || strings.ContainsAny(size.Name, "BL") || len(size.Zones) < len(w.pool.Zones()) {
			continue
		}
		left := w.newNodes(size, 1)[0].Allocatable
		for count := max(2, len(w.pool.Zones())); count <= mostNodes; count++ {
			total := vms(size.Name, count) + float64(count)*diskPrice
			if total <= 0.95*today && vms(size.Name, count) < vms(w.pool.Size, w.pool.Count) &&
				int64(count-1)*left.MilliCPU >= w.peak.MilliCPU && int64(count-1)*left.Memory >= w.peak.Memory && holds(size, count) {
				all = append(all, layout{size.Name, count, total})
				break
			}
		}
	}
	slices.SortFunc(all, func(a, b layout) int { return int(math.Round(100*a.total) - math.Round(100*b.total)) })
	return all
}

// options are the search's, without today's size if it is only shown for being today's.
func (w *world) options(t *testing.T) []layout {
	a := search(t, w.facts(), rightsize.Request{MinSaving: 0.05})
	t.Log(a.WhyNone, a.Notes)
	return seq.Map(a.Options[:min(3, len(a.Options))], func(o rightsize.Option) layout { return layout{o.Size, o.Count, o.Total().Amount} })
}

func sameLayouts(t *testing.T, got, want []layout) {
	t.Helper()
	if want = want[:min(3, len(want))]; !slices.EqualFunc(got, want, func(a, b layout) bool {
		return a.size == b.size && a.count == b.count && math.Abs(a.total-b.total) < 0.01
	}) {
		t.Errorf("the search finds %v, and trying everything %v", got, want)
	}
}

// AKSPOOL_SOAK_RUNS raises the number of seeds.
func eachSeed(t *testing.T, seeds int, try func(*testing.T, *rand.Rand) (found bool)) {
	if more, err := strconv.Atoi(os.Getenv("AKSPOOL_SOAK_RUNS")); err == nil {
		seeds = max(seeds, more)
	}
	answered := 0
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if try(t, rand.New(rand.NewPCG(uint64(seed), 7))) {
				answered++
			}
		})
	}
	if answered < seeds/2 && !t.Failed() {
		t.Errorf("only %d of %d cases have an option", answered, seeds)
	}
}

// packs is true bin packing onto all the nodes but one, by trying every assignment.
func (w *world) packs(size ops.Size, count int) bool {
	type room struct{ cpu, memory, pods int64 }
	node, daemon := w.newNodes(size, 1)[0], w.kube.Nodes[0].Pods[0].Requests
	rooms := slices.Repeat([]room{{node.Allocatable.MilliCPU - daemon.MilliCPU, node.Allocatable.Memory - daemon.Memory, int64(node.MaxPods - 1)}}, count-1)
	var place func(pods []*ops.Pod, from int) bool
	place = func(pods []*ops.Pod, from int) bool {
		if len(pods) == 0 {
			return true
		}
		for i := from; i < len(rooms); i++ {
			was := rooms[i]
			left := room{was.cpu - pods[0].Requests.MilliCPU, was.memory - pods[0].Requests.Memory, was.pods - 1}
			if min(left.cpu, left.memory, left.pods) < 0 || slices.Contains(rooms[from:i], was) {
				continue
			}
			// Replicas are alike, so the next one need not try an earlier node.
			next := 0
			if rooms[i] = left; len(pods) > 1 && pods[1].PodShape == pods[0].PodShape {
				next = i
			}
			if place(pods[1:], next) {
				return true
			}
			rooms[i] = was
		}
		return false
	}
	return place(w.pods, 0)
}

func TestForPodsOfOneShapeTheAnswerIsThatOfBinPacking(t *testing.T) {
	eachSeed(t, 80, func(t *testing.T, r *rand.Rand) bool {
		w := randomWorld(r, r.IntN(2) == 0)
		w.addWorkload("web", 1+r.IntN(14), randomRequests(r), plain)
		got := w.options(t)
		sameLayouts(t, got, w.exhaustive(w.packs))
		return len(got) > 0
	})
}

// The scheduler does not find the best packing of mixed pods, so the search may need more. It can never need less.
func TestNoAnswerIsTighterThanBinPacking(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, r *rand.Rand) bool {
		w := randomWorld(r, false)
		for i := range 2 + r.IntN(2) {
			w.addWorkload(fmt.Sprint("app", i), 1+r.IntN(3), randomRequests(r), plain)
		}
		got := w.options(t)
		for _, l := range got {
			if size, _ := w.sizes.Find(l.size); !w.packs(size, l.count) {
				t.Errorf("%v cannot be packed", l)
			}
		}
		return len(got) > 0
	})
}

// placed asks the placement model, with a new model each time, about every way to deal the nodes to the zones, with no
// node lost and with one of each zone.
func (w *world) placed(size ops.Size, count int) bool {
	zones := max(1, len(w.pool.Zones()))
	rows := w.newNodes(size, (count/zones+1)*zones)
	for first := range zones {
		nodes := slices.Clone(rows[:count/zones*zones])
		for zone := range zones {
			if (zone-first+zones)%zones < count%zones {
				nodes = append(nodes, rows[count/zones*zones+zone])
			}
		}
		inZones := seq.Group(nodes, func(n *ops.Node) string { return n.Zone })
		for _, lost := range append(seq.Map(inZones, func(zone []*ops.Node) []*ops.Node { return zone[len(zone)-1:] }), nil) {
			closed := ops.NodeNames(slices.Concat(w.kube.Nodes, lost))
			if !fit.Place(w.kube, fit.Leaving(w.kube.Nodes), closed, nodes).Fits() {
				return false
			}
		}
	}
	return true
}

// reachable asks the plan whether the pods also fit at each step of the way.
func (w *world) reachable(size ops.Size, count int) bool {
	change := ops.Change{Kind: ops.Rotate, Cluster: w.cluster.ID, Pool: "apps", Edits: props.Edits{props.Set(props.Count, count), props.Set(props.VMSize, size.Name)}}
	if size.Name == w.pool.Size {
		change.Kind, change.DrainFirst = ops.Scale, true
	}
	made, err := plan.Make(change, w.facts())
	return err == nil && !slices.ContainsFunc(made.Findings, func(f ops.Finding) bool { return f.Check == ops.CheckPodFit })
}

func TestForMixedPodsTheAnswerIsThatOfPlacingThemOnEverySizeAndCount(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, r *rand.Rand) bool {
		w := randomWorld(r, r.IntN(3) > 0)
		for i := range 2 + r.IntN(3) {
			w.addWorkload(fmt.Sprint("app", i), 1+r.IntN(5), randomRequests(r), []rule{plain, plain, onePerNode, spreadOverZones, withDisks, inOneZone, spreadOverNodes}[r.IntN(7)])
		}
		got := w.options(t)
		sameLayouts(t, got, w.exhaustive(func(size ops.Size, count int) bool { return w.placed(size, count) && w.reachable(size, count) }))
		return len(got) > 0
	})
}
