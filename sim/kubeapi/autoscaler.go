package kubeapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/sim/link"
)

// The default profile: https://learn.microsoft.com/azure/aks/cluster-autoscaler#cluster-autoscaler-profile-settings
const (
	scanInterval     = 10 * time.Second
	unneededTime     = 10 * time.Minute
	delayAfterAdd    = 10 * time.Minute
	provisionTime    = 15 * time.Minute
	idleUtilisation  = 0.5
	emptyBulkDelete  = 10
	firstBackoff     = 5 * time.Minute
	longestBackoff   = 30 * time.Minute
	lowestPriority   = -10
	maxEvictionTime  = 2 * time.Minute
	azureRequestTime = time.Second
)

type autoscaler struct {
	scans           set[time.Time] // that are on the agenda
	scanDue         bool
	lastScaleUp     time.Time
	statusGiven     bool // by the scenario
	statusText      bool
	autoscalerHangs bool
}

// group is the autoscaler's memory of a pool.
type group struct {
	asking       bool
	backoff      time.Duration
	backoffUntil time.Time
	failure      link.Error
}

func (p *pool) autoscaled() bool { return p.Autoscale && !p.Frozen }
func (p *pool) backedOff() bool  { return time.Now().Before(p.backoffUntil) }

// target counts the machines that run or are meant to.
func (p *pool) target() (count int) {
	for _, n := range p.nodes {
		if !n.machine.Deallocated && !n.leaving {
			count++
		}
	}
	return count
}

func (c *Cluster) scanSoon() {
	if !c.scanDue && slices.ContainsFunc(c.pools, (*pool).autoscaled) {
		c.scanDue = true
		c.after(scanInterval, func() {
			c.scanDue = false
			c.scan()
		})
	}
}

// scanAt schedules a scan for a moment at which time alone changes the result, so that no regular scans are needed.
func (c *Cluster) scanAt(since time.Time, d time.Duration) {
	when := since.Add(c.cfg.Scale(d))
	if _, planned := c.scans[when]; planned || !when.After(time.Now()) {
		return
	}
	c.scans[when] = struct{}{}
	c.at(when, func() {
		delete(c.scans, when)
		c.scanSoon()
	})
}

func (c *Cluster) scan() {
	managed := slices.DeleteFunc(slices.Clone(c.pools), func(p *pool) bool { return !p.autoscaled() })
	if len(managed) > 0 && c.cfg.Azure != nil && !c.autoscalerHangs {
		c.scaleUp(managed)
		c.scaleDown(managed)
	}
	c.publishAutoscalerStatus()
}

// overdue reports whether a machine has failed to join in time.
func (c *Cluster) overdue(n *node) bool {
	return n.obj == nil && !n.machine.Deallocated && c.elapsed(n.machine.Created, provisionTime) &&
		(n.machine.NeverJoins || !n.machine.Created.IsZero())
}

// upcoming reports whether a machine is expected to take pods soon.
func (c *Cluster) upcoming(n *node) bool {
	m := n.machine
	return !m.Deallocated && !m.Silent && !n.killed && !n.gone && !c.overdue(n) && (!n.ready || time.Now().Before(m.GPUsAt))
}

// obstacle gives the autoscaler's words for why a pool cannot have more nodes, or nothing.
func (c *Cluster) obstacle(p *pool, planned int) string {
	switch {
	case p.target()+planned >= p.Max:
		return "max node group size reached"
	case p.backedOff():
		return "in backoff after failed scale-up"
	case slices.ContainsFunc(p.nodes, c.overdue):
		return "not ready for scale-up"
	}
	return ""
}

// scaleUp tries the Pending pods on template nodes: first those of machines that are starting, then new ones.
func (c *Cluster) scaleUp(managed []*pool) {
	if slices.ContainsFunc(managed, func(p *pool) bool { return p.asking }) {
		return
	}
	trial := &trial{c: c, added: map[*pool][]*node{}}
	for _, p := range managed {
		for _, n := range p.nodes {
			if c.upcoming(n) {
				c.scanAt(n.machine.Created, provisionTime)
				trial.coming = append(trial.coming, n)
			}
		}
	}
	helped := map[*pool][]*pod{}
	for _, p := range c.waiting {
		if p.active() && p.node == nil && p.pinned == nil && priorityOf(p) >= lowestPriority {
			if grown := trial.place(p, managed); grown != nil {
				helped[grown] = append(helped[grown], p)
			}
		}
	}
	for _, p := range trial.held {
		c.unhold(p)
		p.node = nil
	}
	for _, p := range managed {
		if by := max(len(trial.added[p]), p.Min-p.target()); by > 0 && !p.backedOff() {
			c.grow(p, by, helped[p])
		}
	}
}

type trial struct {
	c         *Cluster
	coming    []*node
	templates []*node
	added     map[*pool][]*node
	held      []*pod
}

// place returns the pool that has to grow for the pod, if any.
func (t *trial) place(p *pod, managed []*pool) *pool {
	c := t.c
	for _, n := range t.coming {
		t.templates = append(t.templates, c.templateNode(n.pool, n.machine))
	}
	t.coming = nil
	needs, near := c.storageOf(p), c.neighboursOf(p.shape)
	try := func(n *node) string {
		refusal := cmp.Or(needs.missing, p.shape.class.refusal(n.obj), n.refusal(p, needs, near))
		if refusal == "" {
			c.hold(p, n)
			t.held = append(t.held, p)
		}
		return refusal
	}
	for _, n := range t.templates {
		if try(n) != "" {
			continue
		}
		if slices.Contains(t.added[n.pool], n) {
			return n.pool
		}
		return nil
	}
	reasons := map[string]int{}
	for _, candidate := range managed {
		refusal := c.obstacle(candidate, len(t.added[candidate]))
		if refusal == "" {
			n := c.templateNode(candidate, link.Machine{Name: fmt.Sprint("template-", len(t.templates)), Zone: t.nextZone(candidate)})
			if refusal = try(n); refusal == "" {
				t.templates, t.added[candidate] = append(t.templates, n), append(t.added[candidate], n)
				return candidate
			}
		}
		countReasons(reasons, refusal)
	}
	c.autoscalerEvent(p.obj, corev1.EventTypeNormal, "NotTriggerScaleUp", "pod didn't trigger scale-up: "+listReasons(reasons))
	return nil
}

// nextZone expects a scale set to keep its zones balanced.
func (t *trial) nextZone(p *pool) string {
	if len(p.Zones) == 0 {
		return ""
	}
	counts := map[string]int{}
	for _, n := range slices.Concat(p.nodes, t.added[p]) {
		counts[n.machine.Zone]++
	}
	return slices.MinFunc(p.Zones, func(a, b string) int { return counts[a] - counts[b] })
}

// templateNode gives a machine's node as it will be: Ready, with its DaemonSet pods.
func (c *Cluster) templateNode(p *pool, m link.Machine) *node {
	n := newNode(p, link.Machine{Name: m.Name, Zone: m.Zone, Size: m.Size})
	n.obj = c.cfg.Node(p.Pool, n.machine, time.Now())
	n.allocatable = amountsOf(n.obj.Status.Allocatable)
	for _, w := range c.daemonSets {
		if w.shape.class.refusal(n.obj) == "" {
			n.reserve(w.shape, 0, 1)
		}
	}
	return n
}

func (c *Cluster) grow(p *pool, by int, helped []*pod) {
	from, name := p.target(), p.Name
	for _, waiting := range helped {
		c.autoscalerEvent(waiting.obj, corev1.EventTypeNormal, "TriggeredScaleUp",
			fmt.Sprintf("pod triggered scale-up: [{%s %d->%d (max: %d)}]", p.ScaleSet, from, from+by, p.Max))
	}
	p.asking = true
	c.after(azureRequestTime, func() {
		if !p.autoscaled() || p.target() != from {
			p.asking = false
			c.scanSoon()
			return
		}
		c.callUnlocked(func() {
			err := c.cfg.Azure.Grow(name, by)
			c.do(func() { c.grown(p, from+by, err) })
		})
	})
}

func (c *Cluster) grown(p *pool, size int, err error) {
	p.asking = false
	c.scanSoon()
	if err == nil {
		p.backoff, c.lastScaleUp = 0, time.Now()
		c.statusEvent(corev1.EventTypeNormal, "ScaledUpGroup", fmt.Sprintf("Scale-up: group %s size set to %d (max: %d)", p.ScaleSet, size, p.Max))
		return
	}
	p.failure = link.Error{Code: "cloudProviderError", Message: err.Error()}
	if refusal, ok := errors.AsType[*link.Error](err); ok {
		p.failure = *refusal
	}
	p.backoff = min(max(2*p.backoff, firstBackoff), longestBackoff)
	p.backoffUntil = time.Now().Add(c.cfg.Scale(p.backoff))
	c.scanAt(time.Now(), p.backoff)
	c.statusEvent(corev1.EventTypeWarning, "FailedToScaleUpGroup", fmt.Sprintf("Scale-up failed for group %s: %v", p.ScaleSet, err))
}
