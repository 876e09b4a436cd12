package fit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"akspool/ops"
)

// model is a cluster without the pods that move, in a form that is quick to try placements on.
type model struct {
	kube       *ops.Kube
	nodes      []node
	firstAdded int
	toPlace    []*movingPod
	batches    [][]*movingPod // the movers, in the order in which they leave
	unknown    []Verdict

	classes  map[classKey]*class
	filters  map[string]*filter
	topology topology

	sorted orders
	// Every trial uses these again.
	waiting []*movingPod
	placed  []placement
}

// orders are the batches as the first trials sort them, by the numbers of the batch and the trial.
type orders map[[2]int][]*movingPod

// node is a node with the room that is left on it.
type node struct {
	cpu, memory, storage int64
	pods, disks          int
	perCPU, perByte      float64 // what a free unit adds to its score
	open                 bool
	extended             map[corev1.ResourceName]int64 // in use
	ports                []corev1.ContainerPort        // in use
	*ops.Node
	api    *corev1.Node // what Kubernetes' helpers read
	taints []corev1.Taint
}

// class is what the replicas of a workload have in common.
type class struct {
	*ops.PodShape
	filter *filter
	doubt  string // what cannot be judged, if anything
	rules
}

type classKey struct {
	shape              *ops.PodShape
	namespace, variant string
}

// movingPod is a pod to be placed.
type movingPod struct {
	pod    *ops.Pod
	number int // its place in toPlace
	*class
	volumes []volume
	disks   int
	unknown bool
	origin  int // the node on which it is counted until its turn, or -1
	membership
}

// newModel leaves out the pods that are terminating, and those that do not count.
func newModel(k *ops.Kube, pods []*ops.Pod, closed []string, added []*ops.Node, counts func(*ops.Pod) bool) *model {
	m := &model{kube: k, firstAdded: len(k.Nodes), classes: map[classKey]*class{}, filters: map[string]*filter{}, sorted: orders{}}
	m.addNodes(slices.Concat(k.Nodes, added), closed)
	m.topology = newTopology(m.nodes, k.Namespaces)
	moving := make(map[*ops.Pod]bool, len(pods))
	for _, p := range pods {
		if !moving[p] && counts(p) {
			m.addMovingPod(p)
		}
		moving[p] = true
	}
	residents := make([][]*ops.Pod, len(m.nodes))
	var daemons daemons
	if len(added) > 0 {
		daemons = daemonsOf(k).asAdmitted(k.Nodes)
	}
	for i, n := range m.nodes {
		all := n.Pods
		if i >= m.firstAdded {
			all = daemons.podsOn(n.Node)
		}
		for _, p := range all {
			if !moving[p] && !p.Terminating && counts(p) {
				residents[i] = append(residents[i], p)
				m.topology.ownTallies(p)
			}
		}
	}
	// Only now is every selector known that a pod could match.
	for _, mv := range m.toPlace {
		mv.membership = m.topology.membershipOf(mv.pod)
	}
	for i, pods := range residents {
		for _, p := range pods {
			m.nodes[i].take(p.PodShape, m.disksOf(p), 1)
			m.topology.membershipOf(p).count(i, 1)
		}
	}
	m.batches = [][]*movingPod{m.toPlace}
	return m
}

// inBatches groups the pods by the nodes that are drained together. Pods that have no node come first.
func (m *model) inBatches(size int) *model {
	if size == 0 {
		return m
	}
	index := make(map[string]int, len(m.nodes))
	for i, n := range m.nodes {
		index[n.Name] = i
	}
	m.batches = [][]*movingPod{nil}
	leaving := map[int][]*movingPod{}
	for _, mv := range m.toPlace {
		if i, bound := index[mv.pod.Node]; bound {
			mv.origin, leaving[i] = i, append(leaving[i], mv)
			mv.count(i, 1)
		} else {
			m.batches[0] = append(m.batches[0], mv)
		}
	}
	order := slices.SortedFunc(maps.Keys(leaving), func(a, b int) int { return cmp.Or(len(m.nodes[a].Pods)-len(m.nodes[b].Pods), a-b) })
	for nodes := range slices.Chunk(order, size) {
		var batch []*movingPod
		for _, i := range nodes {
			batch = append(batch, leaving[i]...)
		}
		m.batches = append(m.batches, batch)
	}
	return m
}

func (m *model) addNodes(nodes []*ops.Node, closed []string) {
	shut := sets.New(closed...)
	m.nodes = make([]node, len(nodes))
	for i, n := range nodes {
		m.nodes[i] = node{
			cpu: n.Allocatable.MilliCPU, memory: n.Allocatable.Memory, storage: n.Allocatable.Storage, pods: n.MaxPods, disks: n.MaxDisks,
			open: n.Ready && !n.Cordoned && !shut.Has(n.Name), Node: n, api: apiNode(n), taints: n.Taints,
		}
		m.nodes[i].weigh()
		if n.Cordoned || shut.Has(n.Name) {
			m.nodes[i].taints = append(slices.Clip(n.Taints), corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
		}
	}
}

func (n *node) weigh() {
	n.perCPU, n.perByte = scoreUnit/2/float64(max(1, n.Allocatable.MilliCPU)), scoreUnit/2/float64(max(1, n.Allocatable.Memory))
}

func (m *model) addMovingPod(p *ops.Pod) {
	key := classKey{p.PodShape, p.Namespace, variantOf(p)}
	c := m.classes[key]
	if c == nil {
		c = &class{PodShape: p.PodShape, filter: m.filterOf(p.PodShape)}
		c.rules, c.doubt = m.topology.rulesOf(p, c.filter), p.Unmodelled
		if m.firstAdded < len(m.nodes) {
			if key := GuessedLabel(p.PodShape, m.nodes[m.firstAdded].Node); key != "" {
				c.doubt = fmt.Sprintf("its selector on %s, whose value on the new nodes is not known", key)
			}
		}
		m.classes[key] = c
	}
	mv := &movingPod{pod: p, number: len(m.toPlace), class: c, disks: m.disksOf(p), origin: -1}
	doubt := c.doubt
	for _, name := range p.Claims {
		switch claim := m.kube.Claims[p.Namespace+"/"+name]; {
		case claim == nil:
			doubt = fmt.Sprintf("its volume claim %s, which could not be read", name)
		case claim.NodeAffinity != nil:
			mv.volumes = append(mv.volumes, volume{name, claim.NodeAffinity, m.filterOf(pinnedTo(claim.NodeAffinity))})
		}
	}
	if mv.unknown = doubt != ""; mv.unknown {
		m.unknown = append(m.unknown, Verdict{Pod: p, Cause: Unmodelled, Reason: "akspool cannot judge " + doubt})
	}
	m.toPlace = append(m.toPlace, mv)
}

func (m *model) disksOf(p *ops.Pod) int {
	disks := 0
	for _, name := range p.Claims {
		if claim := m.kube.Claims[p.Namespace+"/"+name]; claim != nil && claim.AzureDisk {
			disks++
		}
	}
	return disks
}

// take reserves a pod's room on the node. A sign of -1 releases the room of the pod that was added last.
func (n *node) take(p *ops.PodShape, disks, sign int) {
	n.cpu -= int64(sign) * p.Requests.MilliCPU
	n.memory -= int64(sign) * p.Requests.Memory
	n.storage -= int64(sign) * p.Requests.Storage
	n.pods -= sign
	n.disks -= sign * disks
	if len(p.Requests.Extended)+len(p.HostPorts) == 0 {
		return
	}
	for name, amount := range p.Requests.Extended {
		if n.extended == nil {
			n.extended = map[corev1.ResourceName]int64{}
		}
		n.extended[name] += int64(sign) * amount
	}
	if sign > 0 {
		n.ports = append(n.ports, p.HostPorts...)
	} else {
		n.ports = n.ports[:len(n.ports)-len(p.HostPorts)]
	}
}

// lacks names a resource of which the node has too little left, or is empty.
func (n *node) lacks(r *ops.Resources) corev1.ResourceName {
	switch {
	case r.MilliCPU > max(n.cpu, 0):
		return corev1.ResourceCPU
	case r.Memory > max(n.memory, 0):
		return corev1.ResourceMemory
	case n.pods < 1:
		return corev1.ResourcePods
	case r.Storage > max(n.storage, 0):
		return corev1.ResourceEphemeralStorage
	case len(r.Extended) == 0:
		return ""
	}
	var first corev1.ResourceName
	for name, amount := range r.Extended {
		if amount > max(n.Allocatable.Extended[name]-n.extended[name], 0) && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

// takenPort is the first of the ports that a pod on the node already holds.
func (n *node) takenPort(wanted []corev1.ContainerPort) (corev1.ContainerPort, bool) {
	anyAddress := func(p corev1.ContainerPort) bool { return p.HostIP == "" || p.HostIP == "0.0.0.0" }
	for _, a := range wanted {
		for _, b := range n.ports {
			if a.HostPort == b.HostPort && protocol(a) == protocol(b) && (a.HostIP == b.HostIP || anyAddress(a) || anyAddress(b)) {
				return a, true
			}
		}
	}
	return corev1.ContainerPort{}, false
}

func protocol(p corev1.ContainerPort) corev1.Protocol { return cmp.Or(p.Protocol, corev1.ProtocolTCP) }

// obstacle is the first rule that keeps the pod off node i, which its class's filter admits.
func (m *model) obstacle(mv *movingPod, i int) Cause {
	cause := m.obstacleOfNode(mv, i)
	if cause == none {
		cause, _ = mv.brokenRule(i)
	}
	return cause
}

// obstacleOfNode leaves out the pod's relations to other pods.
func (m *model) obstacleOfNode(mv *movingPod, i int) Cause {
	for _, v := range mv.volumes {
		if !v.filter.selects[i] {
			return Volume
		}
	}
	n := &m.nodes[i]
	if n.lacks(&mv.Requests) != "" {
		return Room
	}
	if mv.disks > 0 && n.MaxDisks > 0 && mv.disks > n.disks {
		return Disks
	}
	if _, taken := n.takenPort(mv.HostPorts); taken {
		return HostPort
	}
	return none
}
