package fit

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/seq"
)

// resizable is a model whose added nodes can change in size and number, which costs far less than making another model.
// They are rows of one node for each zone. The last row is closed, and stands for nodes that have been lost.
type resizable struct {
	*model
	zones, rows int
	present     []bool         // by added node
	daemons     [][]membership // of the pods that every added node starts with, by zone
	allFilters  []*filter
	orders      map[string]orders // by how the filters rank in the number of nodes that they admit
	admittedOld []int             // by filter: how many of its admitted nodes are live ones
	oldDomains  map[*domains]int32
	requests    map[corev1.ResourceName]request
}

// request is what the pods ask of one resource.
type request struct{ total, largest int64 }

// layout is the number of added nodes in each zone, and the zone that also has a lost node, or -1.
type layout struct {
	counts []int
	lost   int
}

// balanced spreads nodes over the zones. Those that are left over go to the zones from first on.
func balanced(count, zones, first int) layout {
	l := layout{make([]int, zones), -1}
	for i := range zones {
		l.counts[(first+i)%zones] = (count + zones - 1 - i) / zones
	}
	return l
}

func newResizable(d *Demand, b Blueprint, rows int) *resizable {
	zones := max(1, len(b.Pool.Zones()))
	added := b.Nodes(d.kube, d.cluster, (rows+1)*zones)
	closed := slices.Concat(ops.NodeNames(d.kube.Nodes), ops.NodeNames(added[rows*zones:]))
	r := &resizable{
		model: newModel(d.kube, d.pods, closed, added, everyPod), zones: zones, rows: rows,
		present: slices.Repeat([]bool{true}, len(added)), oldDomains: map[*domains]int32{}, requests: map[corev1.ResourceName]request{},
		orders: map[string]orders{},
	}
	for _, n := range added[:zones] {
		all := seq.Map(d.daemons.podsOn(n), r.topology.membershipOf)
		r.daemons = append(r.daemons, seq.Filter(all, func(m membership) bool { return len(m.countedIn) > 0 }))
	}
	for i := range added {
		for _, p := range d.perNode {
			r.nodes[r.firstAdded+i].take(p.PodShape, r.disksOf(p), 1)
		}
	}
	for _, mv := range r.toPlace {
		mv.unknown = mv.unknown && !d.strict
		r.addRequests(mv)
	}
	r.allFilters = slices.Collect(maps.Values(r.filters))
	r.admittedOld = seq.Map(r.allFilters, func(f *filter) int { return seq.Count(f.admitted, func(i int) bool { return i < r.firstAdded }) })
	for _, ds := range r.topology.domains {
		r.oldDomains[ds] = 1 + slices.Max(append([]int32{-1}, ds.of[:r.firstAdded]...))
	}
	return r
}

func (r *resizable) addRequests(mv *movingPod) {
	add := func(name corev1.ResourceName, amount int64) {
		asked := r.requests[name]
		if asked.total += amount; !mv.unknown { // a pod that cannot be judged rules out no size
			asked.largest = max(asked.largest, amount)
		}
		r.requests[name] = asked
	}
	add(corev1.ResourceCPU, mv.Requests.MilliCPU)
	add(corev1.ResourceMemory, mv.Requests.Memory)
	add(corev1.ResourceEphemeralStorage, mv.Requests.Storage)
	add(corev1.ResourcePods, 1)
	add(ResourceDisks, int64(mv.disks))
	for name, amount := range mv.Requests.Extended {
		add(name, amount)
	}
}

// resize gives the added nodes the room of another.
func (r *resizable) resize(like *ops.Node) {
	for i := r.firstAdded; i < len(r.nodes); i++ {
		n := &r.nodes[i]
		n.cpu += like.Allocatable.MilliCPU - n.Allocatable.MilliCPU
		n.memory += like.Allocatable.Memory - n.Allocatable.Memory
		n.storage += like.Allocatable.Storage - n.Allocatable.Storage
		n.disks += like.MaxDisks - n.MaxDisks
		n.Allocatable, n.MaxDisks = like.Allocatable, like.MaxDisks
		n.weigh()
	}
}

// arrange leaves only the nodes of the layout, as if the model had been made without the others.
func (r *resizable) arrange(l layout) {
	var nodes []int
	for at, was := range r.present {
		i, row, zone := r.firstAdded+at, at/r.zones, at%r.zones
		is := row < l.counts[zone] || row == r.rows && zone == l.lost
		if is {
			nodes = append(nodes, i)
		}
		if is == was {
			continue
		}
		r.present[at], r.nodes[i].open = is, is && row < r.rows
		sign := int32(-1)
		if is {
			sign = 1
		}
		for _, m := range r.daemons[zone] {
			m.count(i, sign)
		}
	}
	r.admit(nodes)
	r.recountDomains(nodes)
}

func (r *resizable) admit(nodes []int) {
	for at, f := range r.allFilters {
		f.admitted = f.admitted[:r.admittedOld[at]]
		for _, i := range nodes {
			if f.selects[i] && f.tolerates[i] {
				f.admitted = append(f.admitted, i)
			}
		}
	}
	// The order of the pods depends on which filters admit more nodes than others.
	counts := seq.Map(r.allFilters, func(f *filter) int { return len(f.admitted) })
	distinct := slices.Compact(slices.Sorted(slices.Values(counts)))
	ranks := string(seq.Map(counts, func(count int) rune { return rune(slices.Index(distinct, count)) }))
	if r.orders[ranks] == nil {
		r.orders[ranks] = orders{}
	}
	r.sorted = r.orders[ranks]
}

// recountDomains keeps a domain without nodes from counting as the emptiest of a spread constraint.
func (r *resizable) recountDomains(nodes []int) {
	gained, seen := make(map[*domains]int, len(r.oldDomains)), make([]bool, len(r.nodes))
	for ds, old := range r.oldDomains {
		count := int(old)
		clear(seen)
		for _, i := range nodes {
			if domain := ds.of[i]; domain >= old && !seen[domain] {
				seen[domain] = true
				count++
			}
		}
		gained[ds], ds.count = count-ds.count, count
	}
	for _, t := range r.topology.tallies {
		t.levels[0] += gained[t.domains]
		t.least = int32(max(0, slices.IndexFunc(t.levels, func(domains int) bool { return domains > 0 })))
	}
}
