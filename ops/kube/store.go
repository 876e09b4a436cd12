package kube

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
)

type key struct{ namespace, name string }

// table holds one kind, and knows whether it has changed. An update of fields that are not kept is no change.
type table[T any] struct {
	items map[key]T
	dirty bool
	// All of these may be nil.
	same            func(old, item T) bool
	onAdd, onRemove func(T)
}

func (t *table[T]) put(at key, item T) {
	if old, had := t.items[at]; had && (t.same != nil && t.same(old, item) || reflect.DeepEqual(old, item)) {
		return
	}
	t.drop(at)
	if t.items == nil {
		t.items = map[key]T{}
	}
	t.items[at], t.dirty = item, true
	if t.onAdd != nil {
		t.onAdd(item)
	}
}

func (t *table[T]) drop(at key) {
	if old, had := t.items[at]; had {
		delete(t.items, at)
		if t.dirty = true; t.onRemove != nil {
			t.onRemove(old)
		}
	}
}

// resetDirty reports whether the table had changed, and forgets that.
func (t *table[T]) resetDirty() (wasDirty bool) {
	wasDirty, t.dirty = t.dirty, false
	return wasDirty
}

// store holds what is kept of a cluster's objects. A view shares with the last one all that has not changed.
type store struct {
	nodes       table[*ops.Node] // without their pods
	pods        table[*pod]
	workloads   map[string]*table[*ops.Workload] // by kind
	replicaSets table[replicas]
	budgets     table[*ops.Budget]
	claims      table[claim]
	volumes     table[ops.Claim]
	namespaces  table[map[string]string]
	services    table[*ops.Balancer] // nil for the other types

	podsOn     map[string]map[*pod]struct{} // by node; "" for none
	staleNodes map[string]bool
	// These are updated with each change, because copying them is far cheaper than hashing or sorting them again.
	allWorkloads  map[ops.WorkloadID]*ops.Workload
	sortedBudgets []*ops.Budget

	last ops.Kube
}

func newStore() *store {
	s := &store{
		workloads: map[string]*table[*ops.Workload]{deployment: {}, statefulSet: {}, daemonSet: {}, cronJob: {}},
		podsOn:    map[string]map[*pod]struct{}{}, staleNodes: map[string]bool{},
		allWorkloads: map[ops.WorkloadID]*ops.Workload{},
	}
	for _, t := range s.workloads {
		t.onAdd, t.onRemove = s.addWorkload, s.removeWorkload
	}
	s.replicaSets.onAdd = func(r replicas) { s.addWorkload(r.standalone) }
	s.replicaSets.onRemove = func(r replicas) { s.removeWorkload(r.standalone) }
	s.budgets.onAdd, s.budgets.onRemove = s.addBudget, s.removeBudget
	s.nodes.onAdd = func(n *ops.Node) { s.staleNodes[n.Name] = true }
	s.nodes.onRemove = s.nodes.onAdd
	s.pods.onAdd, s.pods.onRemove, s.pods.same = s.indexPod, s.unindexPod, samePod
	return s
}

func (s *store) addWorkload(w *ops.Workload) {
	if w != nil {
		s.allWorkloads[w.ID] = w
	}
}

func (s *store) removeWorkload(w *ops.Workload) {
	if w != nil {
		delete(s.allWorkloads, w.ID)
	}
}

func (s *store) addBudget(b *ops.Budget) {
	at, _ := slices.BinarySearchFunc(s.sortedBudgets, b, compareBudgets)
	s.sortedBudgets = slices.Insert(s.sortedBudgets, at, b)
}

func (s *store) removeBudget(b *ops.Budget) {
	at, _ := slices.BinarySearchFunc(s.sortedBudgets, b, compareBudgets)
	s.sortedBudgets = slices.Delete(s.sortedBudgets, at, at+1)
}

func compareBudgets(a, b *ops.Budget) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

func (s *store) indexPod(p *pod) {
	if s.podsOn[p.Node] == nil {
		s.podsOn[p.Node] = map[*pod]struct{}{}
	}
	p.Owner = s.ownerOf(p)
	s.podsOn[p.Node][p], s.staleNodes[p.Node] = struct{}{}, true
}

func (s *store) unindexPod(p *pod) {
	s.staleNodes[p.Node] = true
	if delete(s.podsOn[p.Node], p); len(s.podsOn[p.Node]) == 0 {
		delete(s.podsOn, p.Node)
	}
}

// samePod ignores the owner, because only the stored pod has had its ReplicaSet resolved to a Deployment.
func samePod(stored, fresh *pod) bool {
	if stored.replicaSet == "" || stored.replicaSet != fresh.replicaSet {
		return false
	}
	owned := *fresh.Pod
	owned.Owner = stored.Owner
	return reflect.DeepEqual(stored.Pod, &owned)
}

func (s *store) dirty() bool {
	for _, t := range s.workloads {
		if t.dirty {
			return true
		}
	}
	return len(s.staleNodes) > 0 || s.replicaSets.dirty || s.budgets.dirty || s.claims.dirty || s.volumes.dirty || s.namespaces.dirty || s.services.dirty
}

func (s *store) view() *ops.Kube {
	workloadsChanged := s.replicaSets.resetDirty()
	if workloadsChanged {
		s.markNewOwners()
	}
	for _, t := range s.workloads {
		workloadsChanged = t.resetDirty() || workloadsChanged
	}
	if workloadsChanged {
		s.last.Workloads = maps.Clone(s.allWorkloads)
	}
	s.rebuildNodes()
	if s.budgets.resetDirty() {
		s.last.Budgets = slices.Clone(s.sortedBudgets)
	}
	if claims, volumes := s.claims.resetDirty(), s.volumes.resetDirty(); claims || volumes {
		s.last.Claims = make(map[string]*ops.Claim, len(s.claims.items))
		for at, stored := range s.claims.items {
			claim := s.volumes.items[key{name: stored.volume}]
			claim.Bound, claim.Class, claim.Provisioning = stored.volume != "", stored.class, stored.volume == "" && stored.hasNode
			s.last.Claims[at.namespace+"/"+at.name] = &claim
		}
	}
	if s.namespaces.resetDirty() {
		s.last.Namespaces = make(map[string]map[string]string, len(s.namespaces.items))
		for at, labels := range s.namespaces.items {
			s.last.Namespaces[at.name] = labels
		}
	}
	if s.services.resetDirty() {
		s.last.Balancers = slices.DeleteFunc(slices.Collect(maps.Values(s.services.items)), func(b *ops.Balancer) bool { return b == nil })
		slices.SortFunc(s.last.Balancers, func(a, b *ops.Balancer) int {
			return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
		})
	}
	view := s.last
	view.PodsLoaded = len(s.pods.items)
	return &view
}

func (s *store) ownerOf(p *pod) ops.WorkloadID {
	if p.replicaSet == "" {
		return p.Owner
	}
	if name := s.replicaSets.items[key{p.Namespace, p.replicaSet}].deployment; name != "" {
		return ops.WorkloadID{Kind: deployment, Namespace: p.Namespace, Name: name}
	}
	return ops.WorkloadID{Kind: replicaSet, Namespace: p.Namespace, Name: p.replicaSet}
}

// markNewOwners marks the nodes of pods whose ReplicaSet has arrived or changed owner since the last view.
func (s *store) markNewOwners() {
	for _, p := range s.pods.items {
		if s.ownerOf(p) != p.Owner {
			s.staleNodes[p.Node] = true
		}
	}
}

func (s *store) rebuildNodes() {
	if s.staleNodes[""] {
		s.last.Unbound = s.sortedPods(maps.Keys(s.podsOn[""]))
	}
	all := slices.Clone(s.last.Nodes)
	for _, name := range slices.Sorted(maps.Keys(s.staleNodes)) {
		at, shown := findNode(all, name)
		switch n := s.nodes.items[key{name: name}]; {
		case n == nil && shown:
			all = slices.Delete(all, at, at+1)
		case n != nil && shown:
			all[at] = withPods(n, s.sortedPods(maps.Keys(s.podsOn[name])))
		case n != nil:
			all = slices.Insert(all, at, withPods(n, s.sortedPods(maps.Keys(s.podsOn[name]))))
		}
	}
	s.last.Nodes = all
	clear(s.staleNodes)
}

// sortedPods gives pods in order, each with its top controller.
func (s *store) sortedPods(pods iter.Seq[*pod]) []*ops.Pod {
	var shown []*ops.Pod
	for p := range pods {
		if owner := s.ownerOf(p); owner != p.Owner {
			adopted := *p.Pod
			adopted.Owner = owner
			p.Pod = &adopted
		}
		shown = append(shown, p.Pod)
	}
	slices.SortFunc(shown, comparePods)
	return shown
}

func comparePods(a, b *ops.Pod) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

func findNode(sorted []*ops.Node, name string) (int, bool) {
	return slices.BinarySearchFunc(sorted, name, func(n *ops.Node, name string) int { return strings.Compare(n.Name, name) })
}

func withPods(bare *ops.Node, pods []*ops.Pod) *ops.Node {
	n := *bare
	n.Pods = pods
	for _, p := range pods {
		n.Requested.AddCPUAndMemory(p.Requests)
		n.Requested.Storage += p.Requests.Storage
		for name, amount := range p.Requests.Extended {
			if n.Requested.Extended == nil {
				n.Requested.Extended = map[corev1.ResourceName]int64{}
			}
			n.Requested.Extended[name] += amount
		}
	}
	return &n
}
