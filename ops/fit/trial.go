package fit

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// effort is the largest number of trials. Large placements get fewer, because chance matters less in them.
type effort int

const (
	quick    effort = 3
	thorough effort = 96

	placementsPerJudgement = 20_000
	// Like the scheduler, a trial scores only some of a large cluster's nodes.
	nodesToScore, nodesToSearch = 12, 64
)

// The first trials take the pods in a fixed order. The others shuffle them, with a seed so that a plan is repeatable.
const (
	hardestLast = iota
	hardestFirst
	asGiven
)

func (m *model) trials(most effort) int {
	return min(int(most), max(2, placementsPerJudgement/max(1, len(m.toPlace))))
}

// fits is judge without the reasons, so it can stop at the first failure.
func (m *model) fits(most effort) bool {
	for number := range m.trials(most) {
		if len(m.try(number, false)) > 0 {
			return false
		}
	}
	return true
}

func (m *model) judge(most effort) Result {
	result := Result{Unknown: m.unknown}
	best, fewest, failed := 0, len(m.toPlace)+1, -1
	for number := range m.trials(most) {
		left := len(m.try(number, false))
		if left < fewest {
			best, fewest = number, left
		}
		if left > 0 {
			failed = number
		}
		if fewest == 0 && failed >= 0 {
			result.Tight = m.try(failed, true)
			return result
		}
	}
	if fewest > 0 {
		result.Unplaced = m.try(best, true)
	}
	return result
}

// trial is one order in which the scheduler might place the pods.
type trial struct {
	*model
	random *rand.Rand
	jitter float64 // how far the scheduler's other preferences outweigh free room
	cursor int
	placed []placement
	// stuck are the kinds of pod for which the last search failed, with the number of changes at the time.
	stuck   map[kind]int
	changes int
	reasons map[kind]Verdict // nil unless they are wanted
}

type placement struct {
	*movingPod
	node int
}

// kind is equal for pods that the same nodes would take.
type kind struct {
	class  *class
	volume *filter
	disks  int
	alone  *movingPod
}

func (mv *movingPod) kind() kind {
	k := kind{class: mv.class, disks: mv.disks}
	switch {
	case len(mv.volumes) > 1 || len(mv.excludedBy) > len(mv.antiAffinity):
		k.alone = mv
	case len(mv.volumes) == 1:
		k.volume = mv.volumes[0].filter
	}
	return k
}

// try places the pods and puts them back again. It returns those that were left over.
func (m *model) try(number int, explained bool) []Verdict {
	t := trial{model: m, random: rand.New(rand.NewPCG(uint64(number), 0)), stuck: map[kind]int{}, placed: make([]placement, 0, len(m.toPlace))}
	if explained {
		t.reasons = map[kind]Verdict{}
	}
	var left []Verdict
	for _, batch := range m.batches {
		waiting := t.ordered(batch, number)
		t.countAtOrigins(batch, -1)
		// A pod that waits for a neighbour, or for a skew to even out, may fit once others have been placed.
		for before := -1; before < len(t.placed); {
			before = len(t.placed)
			waiting = slices.DeleteFunc(waiting, t.place)
		}
		for _, mv := range waiting {
			if !mv.unknown {
				left = append(left, t.verdict(mv))
			}
		}
	}
	for _, p := range slices.Backward(t.placed) {
		t.put(p, -1)
	}
	t.countAtOrigins(m.toPlace, 1)
	if explained {
		slices.SortFunc(left, func(a, b Verdict) int {
			return cmp.Or(cmp.Compare(a.Pod.Namespace, b.Pod.Namespace), cmp.Compare(a.Pod.Name, b.Pod.Name))
		})
	}
	return left
}

func (t *trial) ordered(batch []*movingPod, number int) []*movingPod {
	pods := slices.Clone(batch)
	switch number {
	case hardestLast:
		slices.SortFunc(pods, byDifficulty)
	case hardestFirst:
		slices.SortFunc(pods, func(a, b *movingPod) int { return byDifficulty(b, a) })
	case asGiven:
	default:
		t.random.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
		t.jitter = [...]float64{0.05, 0.3, 1, 4}[number%4]
	}
	return pods
}

func (t *trial) countAtOrigins(pods []*movingPod, sign int32) {
	t.changes++
	for _, mv := range pods {
		if mv.origin >= 0 {
			mv.count(mv.origin, sign)
		}
	}
}

func byDifficulty(a, b *movingPod) int {
	if a.class == b.class {
		return len(a.volumes) - len(b.volumes)
	}
	return cmp.Or(len(b.filter.admitted)-len(a.filter.admitted), a.constraintCount()-b.constraintCount(), cmp.Compare(a.weight(), b.weight()))
}

func (mv *movingPod) constraintCount() int {
	return len(mv.volumes) + len(mv.HostPorts) + len(mv.affinity) + len(mv.antiAffinity) + len(mv.spread) + len(mv.Requests.Extended)
}

// weight weighs a vCPU like 4 GiB, as general-purpose sizes do.
func (mv *movingPod) weight() int64 { return mv.Requests.MilliCPU + mv.Requests.Memory>>22 }

func (t *trial) place(mv *movingPod) bool {
	kind := mv.kind()
	// Room only shrinks during a trial, but a rule about other pods can become satisfied.
	if at, stuck := t.stuck[kind]; stuck && (at == t.changes || len(mv.affinity)+len(mv.antiAffinity)+len(mv.excludedBy)+len(mv.spread) == 0) {
		return false
	}
	nodes := mv.filter.admitted
	best, bestScore, scored := -1, 0.0, 0
	at := t.cursor % max(1, len(nodes))
	for searched := 0; searched < len(nodes) && scored < nodesToScore && (scored == 0 || searched < nodesToSearch); searched++ {
		i := nodes[at]
		if at++; at == len(nodes) {
			at = 0
		}
		n := &t.nodes[i]
		if !n.open || mv.Requests.MilliCPU > max(n.cpu, 0) || t.obstacle(mv, i) != none {
			continue
		}
		scored++
		if score := t.score(mv, n); best < 0 || score > bestScore {
			best, bestScore = i, score
		}
	}
	if best < 0 {
		t.stuck[kind] = t.changes
		return false
	}
	t.cursor = at
	t.placed = append(t.placed, placement{mv, best})
	t.put(placement{mv, best}, 1)
	return true
}

// score prefers the node that would have the largest share of its CPU and memory left, as the scheduler does.
func (t *trial) score(mv *movingPod, n *node) float64 {
	cpu := float64(n.cpu-mv.Requests.MilliCPU) / float64(max(1, n.Allocatable.MilliCPU))
	memory := float64(n.memory-mv.Requests.Memory) / float64(max(1, n.Allocatable.Memory))
	if t.jitter == 0 {
		return (cpu + memory) / 2
	}
	return (cpu+memory)/2 + t.jitter*t.random.Float64()
}

func (t *trial) put(p placement, sign int) {
	t.changes++
	t.nodes[p.node].take(p.PodShape, p.disks, sign)
	p.count(p.node, int32(sign))
}

func (t *trial) verdict(mv *movingPod) Verdict {
	key := mv.kind()
	if len(mv.volumes) > 0 {
		key.alone = mv // the reason names its claim
	}
	v, seen := t.reasons[key]
	if t.reasons != nil && !seen {
		v = t.explain(mv)
		t.reasons[key] = v
	}
	v.Pod = mv.pod
	return v
}
