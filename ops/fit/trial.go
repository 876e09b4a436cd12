package fit

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"akspool/ops/seq"
)

// effort is the largest number of trials. Large placements get fewer, because chance matters less in them.
type effort int

const (
	quick        effort = 3
	eachKindOnce effort = 7 // the fixed orders, and a shuffled one at each level of jitter
	thorough     effort = 96

	placementsPerJudgement = 20_000
	// Like the scheduler, a trial scores only some of a large cluster's nodes.
	nodesToScore, nodesToSearch = 12, 64
	// scoreUnit is the score of an empty node.
	scoreUnit = 1 << 32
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
		if !m.succeeds(number) {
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
	random rand.PCG
	jitter float64 // how far the scheduler's other preferences outweigh free room
	drawn  bool    // whether pods go to those that have affinity to them
	cursor int
	found  [nodesToScore]int
	// hasty ends the trial at the first pod that can no longer be placed, and sets hopeless.
	hasty, hopeless bool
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
	t := trial{model: m}
	if explained {
		t.reasons = map[kind]Verdict{}
	}
	left := t.run(number)
	if explained {
		slices.SortFunc(left, func(a, b Verdict) int {
			return cmp.Or(cmp.Compare(a.Pod.Namespace, b.Pod.Namespace), cmp.Compare(a.Pod.Name, b.Pod.Name))
		})
	}
	return left
}

// succeeds is whether try would leave no pod over.
func (m *model) succeeds(number int) bool {
	t := trial{model: m, hasty: true}
	return len(t.run(number)) == 0 && !t.hopeless
}

func (t *trial) run(number int) (left []Verdict) {
	t.random.Seed(uint64(number), 0)
	t.stuck, t.placed = map[kind]int{}, slices.Grow(t.placed[:0], len(t.toPlace))
	for batch := range t.batches {
		waiting := t.ordered(batch, number)
		t.countAtOrigins(waiting, -1)
		// A pod that waits for a neighbour, or for a skew to even out, may fit once others have been placed.
		for before := -1; before < len(t.placed); {
			before = len(t.placed)
			waiting = slices.DeleteFunc(waiting, t.place)
		}
		for _, mv := range waiting {
			if !mv.unknown && !t.hopeless {
				left = append(left, t.verdict(mv))
			}
		}
	}
	for _, p := range slices.Backward(t.placed) {
		t.put(p, -1)
	}
	t.countAtOrigins(t.toPlace, 1)
	return left
}

func (t *trial) ordered(batch, number int) []*movingPod {
	pods := t.batches[batch]
	if number < asGiven {
		pods = t.sortedBatch(batch, number)
	}
	t.waiting = append(t.waiting[:0], pods...)
	if pods = t.waiting; number > asGiven {
		rand.New(&t.random).Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
		t.jitter, t.drawn = [...]float64{0.05, 0.3, 1, 4}[number%4], number%8 >= 4
	}
	return pods
}

// sortedBatch keeps each order, because a model that is tried with other nodes seldom needs another.
func (m *model) sortedBatch(batch, order int) []*movingPod {
	compare := func(a, b *movingPod) int {
		if difference := byDifficulty(a, b); difference != 0 {
			return [...]int{hardestLast: difference, hardestFirst: -difference}[order]
		}
		return a.number - b.number
	}
	key := [2]int{batch, order}
	if m.sorted[key] == nil {
		m.sorted[key] = slices.SortedFunc(slices.Values(m.batches[batch]), compare)
	}
	return m.sorted[key]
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
	if t.hopeless {
		return false
	}
	// Room only shrinks during a trial, but a rule about other pods can become satisfied.
	related := len(mv.affinity)+len(mv.antiAffinity)+len(mv.excludedBy)+len(mv.spread) > 0
	if len(t.stuck) > 0 {
		if at, stuck := t.stuck[mv.kind()]; stuck && (at == t.changes || !related) {
			return false
		}
	}
	best := t.bestNode(mv, related)
	if best < 0 {
		t.stuck[mv.kind()], t.hopeless = t.changes, t.hasty && !related && !mv.unknown
		return false
	}
	t.placed = append(t.placed, placement{mv, best})
	t.put(placement{mv, best}, 1)
	return true
}

// bestNode prefers the node that would have the largest share of its CPU and memory left, as the scheduler does. It is
// -1 if none takes the pod.
func (t *trial) bestNode(mv *movingPod, related bool) int {
	found := t.feasible(mv, related)
	if len(found) == 0 {
		return -1
	}
	if t.drawn && len(mv.drawnBy) > 0 {
		// The scheduler weighs this above free room, which can gather pods in a zone that is too small for all who must follow.
		// See hardPodAffinityWeight in https://kubernetes.io/docs/reference/config-api/kube-scheduler-config.v1/
		strongest := slices.Max(seq.Map(found, mv.pull))
		found = slices.DeleteFunc(found, func(i int) bool { return mv.pull(i) < strongest })
	}
	// A rank has the score, the order for a tie and the node in one number, so that the best is found without a branch.
	const orderBits, nodeBits = 4, 20
	all, cpu, memory, best := t.nodes, mv.Requests.MilliCPU, mv.Requests.Memory, int64(math.MinInt64)
	noise, jitter := t.random.Uint64()|1, uint64(t.jitter*scoreUnit)
	for order, i := range found {
		n := &all[i]
		noise *= 0xd1342543de82ef95 // a multiplicative generator, which costs far less than another draw
		score := int64(float64(n.cpu-cpu)*n.perCPU+float64(n.memory-memory)*n.perByte) + int64(noise>>40*jitter>>24)
		best = max(best, (score<<orderBits-int64(order))<<nodeBits|int64(i))
	}
	return int(best & (1<<nodeBits - 1))
}

// feasible are the next nodes that would take the pod. Nearly all the time of a placement is spent here and in bestNode, so
// a pod is tested only for the rules that it has.
func (t *trial) feasible(mv *movingPod, related bool) []int {
	choosy := mv.disks+len(mv.volumes)+len(mv.HostPorts)+len(mv.Requests.Extended) > 0 || mv.Requests.Storage > 0
	nodes, all, cpu, memory := mv.filter.admitted, t.nodes, mv.Requests.MilliCPU, mv.Requests.Memory
	at, count := t.cursor, 0
	if at >= len(nodes) {
		at %= max(1, len(nodes))
	}
	for searched := 0; searched < len(nodes) && count < nodesToScore && (count == 0 || searched < nodesToSearch); searched++ {
		i := nodes[at]
		if at++; at == len(nodes) {
			at = 0
		}
		n := &all[i]
		if !n.open || cpu > max(n.cpu, 0) || memory > max(n.memory, 0) || n.pods < 1 || choosy && t.obstacleOfNode(mv, i) != none {
			continue
		}
		if related {
			if cause, _ := mv.brokenRule(i); cause != none {
				continue
			}
		}
		t.found[count] = i
		count++
	}
	if count > 0 {
		t.cursor = at
	}
	return t.found[:count]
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
