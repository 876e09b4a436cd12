package fit

// domains numbers the values of one node label.
type domains struct {
	key   string
	of    []int32 // by node; -1 if the node has no such label, or is left out
	count int
}

func newDomains(nodes []node, key string, includes func(node int) bool) *domains {
	d := &domains{key: key, of: make([]int32, len(nodes))}
	numbers := map[string]int32{}
	for i := range nodes {
		value, labelled := nodes[i].Labels[key]
		if !labelled || !includes(i) {
			d.of[i] = -1
			continue
		}
		if _, seen := numbers[value]; !seen {
			numbers[value] = int32(len(numbers))
		}
		d.of[i] = numbers[value]
	}
	d.count = len(numbers)
	return d
}

// tally counts some pods in each domain.
type tally struct {
	*domains
	about string // the pods' selector
	// The counts are in few, after one for the nodes of no domain. Where that would take too much memory, they are in many.
	few   []int32
	many  map[int32]int32
	total int
	// levels[n] is the number of domains with n pods, which keeps least current without a search.
	levels []int
	least  int32
}

func newTally(d *domains, about string) *tally {
	const mostFew = 2048
	t := &tally{domains: d, about: about, levels: []int{d.count}}
	if d.count < mostFew {
		t.few = make([]int32, 1+d.count)
	} else {
		t.many = map[int32]int32{}
	}
	return t
}

// at is the number of pods in the domain of a node.
func (t *tally) at(node int) int32 {
	if t.few != nil {
		return t.few[1+t.of[node]]
	}
	return t.many[t.of[node]]
}

func (t *tally) add(node int, sign int32) {
	domain := t.of[node]
	if domain < 0 {
		return
	}
	before := t.at(node)
	after := before + sign
	if int(after) == len(t.levels) {
		t.levels = append(t.levels, 0)
	}
	if t.few != nil {
		t.few[1+domain] = after
	} else {
		t.many[domain] = after
	}
	t.total += int(sign)
	t.levels[before]--
	t.levels[after]++
	if after < t.least || t.levels[t.least] == 0 {
		t.least = after
	}
}

// membership is how a pod bears on the rules of other pods, and they on it.
type membership struct {
	countedIn  []*tally
	excludedBy []*tally // of pods whose anti-affinity selects this one
	drawnBy    []*tally // of pods whose affinity does
}

func (m membership) count(node int, sign int32) {
	for _, t := range m.countedIn {
		t.add(node, sign)
	}
}

// pull is the number of pods around a node that have affinity to this one.
func (m membership) pull(node int) (pods int32) {
	for _, t := range m.drawnBy {
		pods += t.at(node)
	}
	return pods
}
