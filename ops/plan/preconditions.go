package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// targetPool is the pool that an operation is asked for. Pool is zero if the cluster has none of that name.
type targetPool struct {
	ops.Pool
	name    string // in lower case; empty if it is not known yet
	cluster ops.Cluster
	kind    ops.ChangeKind
}

// precondition returns the reason why an operation is impossible, with the fix, or nil.
type precondition func(targetPool) *errs.Error

// WhyNot says why the operation is impossible on a pool with any values, or returns "".
// The UI's keys and the plan both ask it, so both give the same reason. The pool may be empty.
func (op *Operation) WhyNot(c ops.Cluster, pool string) string {
	if obstacle := op.obstacle(c, pool); obstacle != nil {
		return obstacle.Error()
	}
	return op.whyNeedless(c, pool)
}

func (op *Operation) on(c ops.Cluster, name string) targetPool {
	pool, _ := c.Pool(name)
	return targetPool{pool, strings.ToLower(name), c, op.Kind}
}

func (op *Operation) whyNeedless(c ops.Cluster, pool string) string {
	if op.needless == nil {
		return ""
	}
	return op.needless(op.on(c, pool))
}

func (op *Operation) obstacle(c ops.Cluster, pool string) *errs.Error {
	p := op.on(c, pool)
	switch {
	case c.Stopped && op.Target != Snapshot:
		return refused("Start it with `az aks start`.", "cluster %s is stopped", c.ID.Name)
	case p.Name == "" && pool != "" && (op.Target == ExistingPool || op.Target == Nodes):
		return refused("", "cluster %s has no pool %q", c.ID.Name, pool)
	}
	return cmp.Or(seq.Map(op.requires, func(unmet precondition) *errs.Error { return unmet(p) })...)
}

func refused(fix, format string, args ...any) *errs.Error {
	return errs.Errorf(errs.Refused, format, args...).WithFix("%s", fix)
}

// writable returns the preconditions of most writes to a pool. The operation's own come before the temporary ones.
func writable(own ...precondition) []precondition {
	return slices.Concat([]precondition{notManagedByAKS}, own, []precondition{notInRotation, poolIdle, poolRunning, clusterIdle})
}

func notManagedByAKS(p targetPool) *errs.Error {
	if p.ManagedByAKS() {
		return refused("", "pool %s has mode %s, so AKS manages it", p.Name, p.Mode)
	}
	return nil
}

// https://learn.microsoft.com/azure/aks/availability-sets-on-aks
const migrateAvailabilitySet = "Migrate the cluster with `az aks update --migrate-vmas-to-vms`, or move to a new one."

func notAvailabilitySet(p targetPool) *errs.Error {
	if p.Type == ops.AvailabilitySet {
		return refused(migrateAvailabilitySet, "pool %s is an AvailabilitySet pool, and %s needs scale sets", p.Name, p.kind)
	}
	return nil
}

func supportsAutoscaler(p targetPool) *errs.Error {
	if p.Type == ops.VirtualMachines {
		return refused("Use `akspool scale-profiles`.", "pool %s is a VirtualMachines pool, whose autoscaler is set for each size", p.Name)
	}
	if p.Gateway() {
		return refused("Use `akspool scale`.", "pool %s is a Gateway pool, which cannot have an autoscaler", p.Name)
	}
	return notAvailabilitySet(p)
}

// https://learn.microsoft.com/azure/aks/create-node-pools#limitations
func takesAnotherPool(p targetPool) *errs.Error {
	switch c := p.cluster; {
	case slices.ContainsFunc(c.Pools, func(p ops.Pool) bool { return p.Type == ops.AvailabilitySet }):
		return refused(migrateAvailabilitySet, "cluster %s has an AvailabilitySet pool: more pools, zones and the autoscaler need scale sets", c.ID.Name)
	case c.Network.BasicBalancer:
		return refused("Upgrade it with `az aks update --load-balancer-sku standard`.",
			"cluster %s has a Basic load balancer, and a second pool needs a Standard one", c.ID.Name)
	}
	return nil
}

func readableTags(p targetPool) *errs.Error {
	_, err := p.Intent()
	return errs.From(err)
}

func notInRotation(p targetPool) *errs.Error {
	r, _ := p.cluster.RotationOf(p.Name)
	// A pool that only has one of the rotation's names is not part of it.
	if !slices.ContainsFunc([]*ops.Pool{r.OriginalPool, r.TemporaryPool, r.FinalPool}, func(q *ops.Pool) bool { return q != nil && q.Name == p.Name }) {
		return readableTags(p)
	}
	return finishFirst(p, r)
}

func finishFirst(p targetPool, r ops.Rotation) *errs.Error {
	resume := ops.Change{Kind: ops.Resume, Cluster: p.cluster.ID, Pool: r.Pool}
	return refused(fmt.Sprintf("Finish that first: `%s`.", resume.Command()), "pool %s is part of an unfinished %s of %s", p.name, r.Goal.Noun(), r.Pool)
}

func poolIdle(p targetPool) *errs.Error {
	if p.State.Busy() {
		return refused("Wait for it to end.", "another operation is running on pool %s: it is %s", p.Name, p.State)
	}
	return nil
}

func poolRunning(p targetPool) *errs.Error {
	if start := (ops.Change{Kind: ops.Start, Cluster: p.Cluster, Pool: p.Name}); p.Stopped {
		return refused(fmt.Sprintf("Start it first: `%s`.", start.Command()), "pool %s is stopped", p.Name)
	}
	return nil
}

func clusterIdle(p targetPool) *errs.Error {
	c := p.cluster
	// A cluster may be Updating only because one of its pools is busy, which does not block the other pools.
	if !c.State.Busy() || c.State == "Updating" && slices.ContainsFunc(c.Pools, func(p ops.Pool) bool { return p.State.Busy() }) {
		return nil
	}
	return refused("Wait for it to end.", "another operation is running on cluster %s: it is %s", c.ID.Name, c.State)
}

// reason is the message if it holds, and otherwise empty.
func reason(holds bool, format string, args ...any) string {
	if !holds {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
