// Package kubeapi is a small Kubernetes: an API that client-go can talk to, the controllers behind
// it, and an account of the harm done to workloads.
//
// One lock guards a cluster. Stored objects are never modified, only replaced, so they are encoded
// outside it. Nothing polls: each change settles at once and schedules what follows from it.
package kubeapi

import (
	"container/heap"
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/sim/link"
)

// Cluster is the Kubernetes side of one simulated cluster.
type Cluster struct {
	cfg     link.Cluster
	started time.Time

	mu      sync.Mutex
	booting bool            // what exists at the start has long been running
	life    context.Context // ends with Close
	stop    context.CancelFunc
	tasks   taskHeap
	timer   *time.Timer
	outbox  []func() // calls into Azure, made without the lock
	calling sync.WaitGroup
	serial  uint64

	store
	faults
	account
	nodeIndex
	scheduler
	autoscaler
	podIndex
	budgetIndex
	balancerIndex

	workloads        map[workloadID]*workload
	daemonSets       []*workload
	changedWorkloads queue[*workload]
	podGroups        map[podGroupID]*podGroup
	changedGroups    queue[*podGroup]
}

// New starts a cluster with its nodes registered and its pods running.
func New(cfg link.Cluster) (*Cluster, error) {
	c := &Cluster{
		cfg:           cfg,
		started:       time.Now(),
		booting:       true,
		store:         newStore(),
		faults:        faults{denied: map[right]bool{}, slow: map[string]time.Duration{}, dropped: make(chan struct{})},
		nodeIndex:     nodeIndex{nodes: map[string]*node{}},
		scheduler:     scheduler{classes: map[string]*class{}, repellers: map[*shape]set[*pod]{}},
		autoscaler:    autoscaler{scans: set[time.Time]{}},
		podIndex:      podIndex{pods: map[string]*pod{}, labelled: map[podLabel]set[*pod]{}},
		budgetIndex:   budgetIndex{budgets: map[string][]*budget{}},
		balancerIndex: balancerIndex{balancers: map[string]*balancer{}},
		podGroups:     map[podGroupID]*podGroup{},
		workloads:     map[workloadID]*workload{},
	}
	c.life, c.stop = context.WithCancel(context.Background())
	for _, name := range []string{corev1.NamespaceDefault, "kube-system", "kube-public", corev1.NamespaceNodeLease} {
		c.ensureNamespace(name)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.syncPools(cfg.Pools)
	if err := c.load(cfg.Objects); err != nil {
		return nil, fmt.Errorf("objects of cluster %s: %w", cfg.Name, err)
	}
	if c.restoring() {
		c.keepAsGiven()
	}
	c.addImpliedNodePools()
	c.settle()
	c.booting = false
	c.scan()
	c.resetTimer()
	return c, nil
}

func (c *Cluster) Endpoint() link.Endpoint { return link.Endpoint{Handler: c} }

// Close stops the clock and ends every watch.
func (c *Cluster) Close() {
	c.mu.Lock()
	c.stop()
	if c.timer != nil {
		c.timer.Stop()
	}
	c.mu.Unlock()
	c.calling.Wait()
}

// do runs fn on an up-to-date cluster, and then lets the controllers react.
func (c *Cluster) do(fn func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runDue()
	fn()
	c.settle()
	c.resetTimer()
}

// try is do for work that can fail.
func (c *Cluster) try(fn func() error) (err error) {
	c.do(func() { err = fn() })
	return err
}

func (c *Cluster) runDue() {
	for now := time.Now(); len(c.tasks) > 0 && !c.tasks[0].at.After(now); {
		heap.Pop(&c.tasks).(task).run()
	}
	c.settle()
}

// settle runs the controllers until none has work left.
func (c *Cluster) settle() {
	for c.changedNodes.pending() || c.changedWorkloads.pending() || c.changedGroups.pending() || c.retry || len(c.arrivals) > 0 {
		c.changedNodes.drain(c.placeDaemons)
		c.changedWorkloads.drain(c.reconcile)
		c.changedGroups.drain(c.operate)
		c.schedule()
		c.scanSoon()
	}
	if !c.budgetsPaused {
		c.staleBudgets.drain(c.updateBudget)
	}
}

// after runs fn under the lock once a simulated duration has passed.
func (c *Cluster) after(d time.Duration, fn func()) { c.at(time.Now().Add(c.cfg.Scale(d)), fn) }

func (c *Cluster) at(when time.Time, fn func()) {
	heap.Push(&c.tasks, task{at: when, order: c.next(), run: fn})
}

// callUnlocked runs fn soon, without the lock.
func (c *Cluster) callUnlocked(fn func()) { c.outbox = append(c.outbox, fn) }

// elapsed reports whether a simulated duration has passed since a moment.
func (c *Cluster) elapsed(since time.Time, d time.Duration) bool {
	return time.Since(since) >= c.cfg.Scale(d)
}

func (c *Cluster) next() uint64 {
	c.serial++
	return c.serial
}

func (c *Cluster) resetTimer() {
	var wait time.Duration
	switch {
	case c.life.Err() != nil, len(c.outbox) == 0 && len(c.tasks) == 0:
		return
	case len(c.outbox) == 0:
		wait = time.Until(c.tasks[0].at)
	}
	if c.timer == nil {
		c.timer = time.AfterFunc(wait, c.tick)
	} else {
		c.timer.Reset(wait)
	}
}

func (c *Cluster) tick() {
	var calls []func()
	c.do(func() {
		if c.life.Err() == nil {
			calls, c.outbox = c.outbox, nil
			c.calling.Add(len(calls))
		}
	})
	for _, call := range calls {
		call()
		c.calling.Done()
	}
}
