package fit

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
)

// Packing is a Demand on any number of nodes of one kind.
type Packing struct {
	// Node is one such node, and Room what its DaemonSets leave of its allocatable resources.
	Node *ops.Node
	Room ops.Resources
	// Load is the number of nodes that the pods' requests fill, Scarce the resource that fills so many, and AtLeast the
	// same in whole nodes. AtLeast is 0 if some pod is too large for a node.
	Load    float64
	Scarce  corev1.ResourceName
	AtLeast int

	demand    *Demand
	blueprint Blueprint
	zones     int
	modelKey  string

	needed, withSpare int // the answers of Nodes and NodesWithSpare, or -1
	survives          map[int]bool
}

// fewPods is the number up to which a Packing makes every trial.
const fewPods = 64

// ResourceDisks stands for a node's data disk slots.
const ResourceDisks corev1.ResourceName = "attachable-volumes-azure-disk"

func newPacking(d *Demand, b Blueprint, inEachZone []*ops.Node, modelKey string) *Packing {
	p := &Packing{
		Node: inEachZone[0], demand: d, blueprint: b, zones: len(inEachZone), modelKey: modelKey,
		needed: -1, withSpare: -1, survives: map[int]bool{},
	}
	// A DaemonSet may select a zone, so a bound has to assume the zone with the most room.
	r := p.model(1)
	room := map[corev1.ResourceName]int64{}
	for _, n := range r.nodes[r.firstAdded:][:p.zones] {
		for name, left := range map[corev1.ResourceName]int64{
			corev1.ResourceCPU: n.cpu, corev1.ResourceMemory: n.memory, corev1.ResourceEphemeralStorage: n.storage, corev1.ResourcePods: int64(n.pods), ResourceDisks: int64(n.disks),
		} {
			room[name] = max(room[name], left)
		}
		for name, all := range n.Allocatable.Extended {
			room[name] = max(room[name], all-n.extended[name])
		}
	}
	p.Room = ops.Resources{MilliCPU: room[corev1.ResourceCPU], Memory: room[corev1.ResourceMemory], Storage: room[corev1.ResourceEphemeralStorage]}
	for _, name := range slices.Sorted(maps.Keys(r.requests)) {
		switch asked := r.requests[name]; {
		case asked.total == 0, name == ResourceDisks && p.Node.MaxDisks == 0:
		case asked.largest > room[name]:
			p.Scarce = name
			return p
		case room[name] > 0 && float64(asked.total)/float64(room[name]) > p.Load:
			p.Load, p.Scarce = float64(asked.total)/float64(room[name]), name
		}
	}
	p.AtLeast = max(int(math.Ceil(p.Load)), 1)
	return p
}

// model has nodes of this kind, and enough of them for the count.
func (p *Packing) model(count int) *resizable {
	rows, r := (count+p.zones-1)/p.zones, p.demand.models[p.modelKey]
	if r == nil || r.rows < rows {
		r = newResizable(p.demand, p.blueprint, max(8, rows, min(3*rows, props.MaxPoolNodes/p.zones+1)))
		p.demand.models[p.modelKey] = r
	}
	r.resize(p.Node)
	return r
}

// Most is the count beyond which more nodes cannot help: one for each pod and a spare, in every zone.
func (p *Packing) Most() int { return min((len(p.demand.pods)+1)*p.zones, props.MaxPoolNodes) }

// Nodes is how many nodes the pods need, or 0 if no number is enough.
func (p *Packing) Nodes() int {
	if p.needed < 0 {
		p.needed = p.search()
	}
	return p.needed
}

func (p *Packing) search() int {
	fits := func(count int, e effort) bool {
		r := p.model(count)
		r.arrange(balanced(count, p.zones, 0))
		return r.fits(e)
	}
	// Chance matters less among many pods, and the order that puts the hardest last is nearly always the worst.
	first, second := quick, thorough
	if pods := len(p.demand.pods); pods > fewPods {
		first, second = 1, max(eachKindOnce, thorough*fewPods/effort(pods))
	}
	count := p.fewest(func(count int) bool { return fits(count, first) })
	// The plan checks the count with more trials, and must not warn about a count that akspool chose.
	for spare := 0; spare < 3 && count > 0; spare++ {
		if more := min(count+spare*(1+count/32), p.Most()); fits(more, second) {
			return more
		}
	}
	return count
}

// fewest takes it that more nodes never hold less. It stops within 3%, because the scheduler's own results vary by more.
func (p *Packing) fewest(holds func(count int) bool) int {
	if p.AtLeast == 0 {
		return 0
	}
	tooFew := min(p.AtLeast, p.Most()) - 1
	enough := tooFew + 1
	for step := 1 + enough/8; !holds(enough); step *= 3 {
		if enough == p.Most() {
			return 0
		}
		tooFew, enough = enough, min(enough+step, p.Most())
	}
	for enough-tooFew > 1+enough/32 {
		if middle := (tooFew + enough) / 2; holds(middle) {
			enough = middle
		} else {
			tooFew = middle
		}
	}
	return enough
}

// NodesWithSpare is Nodes for a pool that Survives.
func (p *Packing) NodesWithSpare() int {
	if p.withSpare >= 0 {
		return p.withSpare
	}
	count := p.fewest(func(count int) bool {
		_, failed := p.failure(count, false)
		return failed < 0
	})
	for count > 0 && count < p.Most() && !p.Survives(count) {
		count = min(count+1+count/32, p.Most())
	}
	p.withSpare = count
	return count
}

// Survives reports whether the pods fit on so many nodes, and also on those that are left when any one is lost. Azure
// does not say which zones get the nodes that do not divide evenly, so it tries each way. A lost node stays registered
// for a time, and meanwhile it counts as a domain of a spread constraint.
func (p *Packing) Survives(count int) bool {
	if count <= p.AtLeast && len(p.demand.pods) > 0 || p.AtLeast == 0 {
		return false
	}
	if _, known := p.survives[count]; !known {
		_, failed := p.failure(count, true)
		p.survives[count] = failed < 0
	}
	return p.survives[count]
}

// WhyNot is the first pod that has no node if the pool does not survive at this count.
func (p *Packing) WhyNot(count int) (_ Verdict, found bool) {
	r, failed := p.failure(count, true)
	if failed < 0 {
		return Verdict{}, false
	}
	return r.try(failed, true)[0], true
}

// failure is the number of a trial that fails, or -1, and the model as it was arranged for it. Nearly every count that
// fails does so with the hardest pods last, so the other trials come after that one, and only if asked for.
func (p *Packing) failure(count int, allTrials bool) (*resizable, int) {
	r, layouts := p.model(count), p.layouts(count)
	for _, l := range layouts {
		if r.arrange(l); !r.succeeds(hardestLast) {
			return r, hardestLast
		}
	}
	if !allTrials {
		return r, -1
	}
	// The layouts are much alike, so with many pods they share out the trials of one judgement.
	const others = int(thorough) - 1
	each := others
	if len(r.toPlace) > fewPods {
		each = min(others, max(1, placementsPerJudgement/(len(layouts)*len(r.toPlace))))
	}
	for at, l := range layouts {
		r.arrange(l)
		for i := range each {
			if number := 1 + (at*each+i)%others; !r.succeeds(number) {
				return r, number
			}
		}
	}
	return r, -1
}

// layouts are the ways to have so many nodes with one of them lost, the likeliest to fail first, and then with none lost.
func (p *Packing) layouts(count int) []layout {
	var lossy, whole []layout
	for first := range p.zones {
		if first > 0 && count%p.zones == 0 {
			break
		}
		whole = append(whole, balanced(count, p.zones, first))
		for i := range p.zones {
			l := balanced(count, p.zones, first)
			if l.lost = (first + p.zones - 1 - i) % p.zones; l.counts[l.lost] > 0 {
				l.counts[l.lost]--
				lossy = append(lossy, l)
			}
		}
	}
	return append(lossy, whole...)
}
