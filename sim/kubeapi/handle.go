package kubeapi

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"akspool/sim/link"
)

// This file is how tests inspect and change a cluster. Objects are named namespace/name
// (or just name, in the default namespace), and nodes by name or as POOL/INDEX.

// Apply creates or replaces the objects in multi-document YAML.
func (c *Cluster) Apply(yaml string) error {
	return c.try(func() error { return c.load([]byte(yaml)) })
}

// Delete removes an object of a kind such as "Deployment", as its owner would. It counts as no harm.
func (c *Cluster) Delete(kindName, name string) error {
	return c.try(func() error {
		k := kindNamed(kindName)
		if k != nil && k.namespaced {
			name = qualified(name)
		}
		if k == nil || c.get(k, name) == nil {
			return fmt.Errorf("there is no %s %s", kindName, name)
		}
		c.remove(k, c.get(k, name))
		return nil
	})
}

// Scale sets the replicas of a Deployment, StatefulSet or ReplicaSet.
func (c *Cluster) Scale(workload string, replicas int) error {
	return c.try(func() error {
		for _, k := range kinds {
			if w := c.workloads[workloadID{k, qualified(workload)}]; w != nil && k.scalable() {
				return c.applyWorkload(k, w.scaled(int32(replicas)))
			}
		}
		return fmt.Errorf("there is no workload %s with replicas", workload)
	})
}

// DoubleLoad doubles the replicas of every Deployment outside kube-system, and returns how many pods that adds.
func (c *Cluster) DoubleLoad() (added int, err error) {
	err = c.try(func() error {
		for _, id := range slices.SortedFunc(maps.Keys(c.workloads), func(a, b workloadID) int { return strings.Compare(a.key, b.key) }) {
			if w := c.workloads[id]; id.kind == deployments && w.obj.GetNamespace() != metav1.NamespaceSystem {
				added += w.wanted()
				if err := c.applyWorkload(id.kind, w.scaled(int32(2*w.wanted()))); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return added, err
}

func qualified(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	return key(corev1.NamespaceDefault, name)
}

func all[T object](c *Cluster, k *kind) []T {
	items, _ := c.snapshot(query{kind: k, labels: labels.Everything(), fields: fields.Everything()})
	typed := make([]T, len(items))
	for i, item := range items {
		typed[i] = item.(T)
	}
	return typed
}

// Nodes lists the nodes by name. Like Pods and Leases, it gives objects that must not be modified.
func (c *Cluster) Nodes() []*corev1.Node { return all[*corev1.Node](c, nodes) }

func (c *Cluster) Pods() []*corev1.Pod { return all[*corev1.Pod](c, pods) }

func (c *Cluster) Leases() []*coordinationv1.Lease { return all[*coordinationv1.Lease](c, leases) }

// Harms is the account so far.
func (c *Cluster) Harms() (harms []link.Harm) {
	c.do(func() { harms = slices.Clone(c.harms) })
	return harms
}

// Moves is the log of evictions and placements since the start.
func (c *Cluster) Moves() (moves []Move) {
	c.do(func() { moves = slices.Clone(c.moves) })
	return moves
}

// availabilityOf panics on an unknown workload, so that a mistyped name cannot pass a test.
func (c *Cluster) availabilityOf(name string) Availability {
	for _, a := range c.Availabilities() {
		if a.Name == qualified(name) {
			return a
		}
	}
	panic("kubeapi: there is no workload " + name)
}

// Ready counts a workload's Ready pods that are not terminating.
func (c *Cluster) Ready(workload string) int { return c.availabilityOf(workload).Ready }

// LowestReady is the lowest that Ready has ever fallen to, or Ready itself if it never fell.
func (c *Cluster) LowestReady(workload string) int { return c.availabilityOf(workload).Lowest }

// Downtime is how long a workload that had been Ready has been without a Ready pod, in all.
func (c *Cluster) Downtime(workload string) time.Duration { return c.availabilityOf(workload).Downtime }

func (c *Cluster) withNode(name string, act func(*node)) error {
	return c.try(func() error {
		n, err := c.findNode(name)
		if err == nil {
			act(n)
		}
		return err
	})
}

// KillNode silences a node's kubelet. It is an accident, so it counts as no harm.
func (c *Cluster) KillNode(name string) error {
	return c.withNode(name, func(n *node) {
		n.killed = true
		c.refreshNode(n, nil)
	})
}

// Cordon cordons or uncordons a node, as somebody with kubectl would.
func (c *Cluster) Cordon(name string, on bool) error {
	return c.withNode(name, func(n *node) { c.cordon(n, on) })
}

type right struct{ verb, resource string }

type faults struct {
	denied   map[right]bool
	slow     map[string]time.Duration
	dropped  chan struct{}
	taintLag time.Duration
}

// Deny answers 403 to a verb on a resource, such as "create" on "pods/eviction". Either may be "*".
func (c *Cluster) Deny(verb, resource string) (allow func()) {
	c.do(func() { c.denied[right{verb, resource}] = true })
	return func() { c.do(func() { delete(c.denied, right{verb, resource}) }) }
}

func (c *Cluster) allows(verb, resource string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.denied[right{verb, resource}] && !c.denied[right{"*", resource}] && !c.denied[right{verb, "*"}] && !c.denied[right{"*", "*"}]
}

// SlowLists makes a whole list of a resource, such as "pods", take a simulated duration.
func (c *Cluster) SlowLists(resource string, d time.Duration) {
	c.do(func() { c.slow[resource] = d })
}

// SlowTaints leaves a node tainted for a simulated duration after it turns Ready or is uncordoned. A real node
// lifecycle controller always takes a moment.
func (c *Cluster) SlowTaints(d time.Duration) { c.do(func() { c.taintLag = d }) }

// DropWatches ends every open watch. Clients can resume where they were.
func (c *Cluster) DropWatches() {
	c.do(func() {
		close(c.dropped)
		c.dropped = make(chan struct{})
	})
}

// ExpireWatches ends every open watch and paged list, and answers 410 to clients that try to resume.
func (c *Cluster) ExpireWatches() {
	c.do(func() {
		c.version++
		clear(c.listings)
		for _, t := range c.tables {
			t.history, t.forgotten = nil, c.version
		}
	})
	c.DropWatches()
}

// PauseBudgets stops the disruption controller, so that a budget applied meanwhile is "still being processed".
func (c *Cluster) PauseBudgets() (resume func()) {
	c.do(func() { c.budgetsPaused = true })
	return func() { c.do(func() { c.budgetsPaused = false }) }
}

// UseTextStatus has the autoscaler write its status as it did before 1.30, whatever the cluster's version.
func (c *Cluster) UseTextStatus() { c.do(func() { c.statusText = true }) }
