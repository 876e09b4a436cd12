package kubeapi

import (
	"slices"
	"time"

	"akspool/sim/link"
)

// cause is why a pod stopped.
type cause int

const (
	evicted    cause = iota + 1
	rebalanced       // evicted by the autoscaler, which is nobody's fault
	killed
)

// Action is what happened to a pod.
type Action string

// The actions in the log of moves.
const (
	Evicted Action = "evicted"
	Placed  Action = "placed"
)

// Move is an eviction or a placement. Those of DaemonSets are left out.
type Move struct {
	Time     time.Time
	Action   Action
	Workload string // namespace/name; empty for a bare pod
	Pool     string
}

// movesLimit bounds the log of a demo that is left running.
const movesLimit = 50_000

type account struct {
	harms    []link.Harm
	moves    []Move
	lostPods []Availability // that had no controller
}

// availability is a workload's record of Ready pods.
type availability struct {
	ready, lowest int
	dipped        bool // lowest is set
	downSince     time.Time
	downtime      time.Duration
	stranded      bool // this outage is in the account
	stops         int  // of pods that were evicted or killed
	lostData      bool
}

func (a *availability) countReady(delta int) {
	a.ready += delta
	switch {
	case delta < 0 && (!a.dipped || a.ready < a.lowest):
		a.lowest, a.dipped = a.ready, true
	case delta > 0 && !a.downSince.IsZero():
		a.downtime += time.Since(a.downSince)
		a.downSince, a.stranded = time.Time{}, false
	}
	if a.ready == 0 {
		a.downSince = time.Now()
	}
}

func (c *Cluster) harm(kind link.HarmKind, object, detail string) {
	h := link.Harm{Time: time.Now(), Kind: kind, Object: object, Detail: detail}
	c.harms = append(c.harms, h)
	if c.cfg.Harm != nil {
		c.cfg.Harm(h)
	}
}

func (c *Cluster) logMove(action Action, p *pod) {
	if c.booting || p.daemon() || p.node == nil {
		return
	}
	workload, _ := p.availability()
	if len(c.moves) == 2*movesLimit {
		c.moves = slices.Clone(c.moves[movesLimit:])
	}
	c.moves = append(c.moves, Move{Time: time.Now(), Action: action, Workload: workload, Pool: p.node.pool.Name})
}

// accountStop records what is lost with a pod that is about to stop. A pod whose node was already
// dead has nothing left to lose.
func (c *Cluster) accountStop(p *pod, why cause, detail string) {
	if p.node == nil || p.daemon() || p.finished() || p.stopped == killed || why != killed && !p.node.ready {
		return
	}
	name := keyOf(p.obj)
	if !p.active() {
		p.stopped = killed
		c.harm(link.PodKilled, name, detail+" before the pod had shut down")
		return
	}
	p.stopped = why
	if _, a := p.availability(); a != nil && why != rebalanced {
		a.stops++
		a.lostData = a.lostData || p.hasLocalData()
	}
	if why == killed {
		c.harm(link.PodKilled, name, detail)
		for _, b := range c.budgetsOf(p.shape) {
			if p.ready() && b.status().DisruptionsAllowed == 0 {
				c.harm(link.BudgetViolated, keyOf(b.obj), name+": "+detail)
			}
		}
	}
	if p.bare() {
		c.harm(link.BarePodLost, name, detail)
		c.lostPods = append(c.lostPods, Availability{Name: name, Kind: "Pod", Wanted: 1, Stops: 1, LostData: p.hasLocalData()})
	}
	if p.hasLocalData() {
		c.harm(link.LocalDataLost, name, detail)
	}
	if why == rebalanced {
		return
	}
	c.accountEndpoint(p, detail)
	if workload, a := p.availability(); p.ready() && p.replicated() && a.ready == 1 {
		c.harm(link.NoReadyPod, workload, name+": "+detail)
	}
	if p.owner != nil {
		p.owner.lost = append(p.owner.lost, p)
	}
}

// availability gives the name and the record of the pod's controller, or nil if none is kept.
func (p *pod) availability() (string, *availability) {
	switch {
	case p.owner != nil:
		return p.owner.key, &p.owner.availability
	case p.podGroup != nil:
		return p.podGroup.key, &p.podGroup.availability
	}
	return "", nil
}

// replicated reports whether the pod is one of several that are meant to keep running.
func (p *pod) replicated() bool {
	if p.runsOnce() || p.daemon() {
		return false
	}
	return p.owner != nil && p.owner.kind != jobs && p.owner.wanted() > 1 || p.podGroup != nil && p.podGroup.size > 1
}

// accountStranded records a replacement that fits no node. It waits until the pod that it replaces
// is gone, since that one may be all that is in its way.
func (c *Cluster) accountStranded(p *pod, why string) {
	old, w := p.replaces, p.owner
	if old == nil || !old.gone {
		return
	}
	p.replaces = nil
	if old.stopped == evicted {
		c.harm(link.NowhereToGo, keyOf(old.obj), why)
	}
	if w != nil && w.ready == 0 && len(w.onNode) == 0 && !w.stranded {
		w.stranded = true
		c.harm(link.NoCapacity, w.key, why)
	}
}
