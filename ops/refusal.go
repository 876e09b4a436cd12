package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"akspool/ops/errs"
)

// WhyNot says why this kind of change is impossible on the pool whatever its values, or returns "".
// The UI's keys and the plan both ask it, so both give the same reason. pool may be empty for Add.
func WhyNot(kind ChangeKind, c Cluster, pool string) string {
	if obstacle := Obstacle(kind, c, pool); obstacle != nil {
		return obstacle.Error()
	}
	return Needless(kind, c, pool)
}

// OnRotation reports whether the change goes on with an unfinished rotation.
func (k ChangeKind) OnRotation() bool { return k.among(Resume, Rollback, Keep) }

// OnNodes reports whether the change names nodes.
func (k ChangeKind) OnNodes() bool { return k.among(Cordon, Uncordon, DrainNodes, RemoveNodes) }

func (k ChangeKind) among(kinds ...ChangeKind) bool { return slices.Contains(kinds, k) }

func (k ChangeKind) writesToAzure() bool { return !k.among(Cordon, Uncordon, DrainNodes) }

// Needless says why there is nothing for this kind of change to do, or returns "".
func Needless(kind ChangeKind, c Cluster, pool string) string {
	p, exists := c.Pool(pool)
	_, rotating := c.RotationOf(strings.ToLower(pool))
	switch {
	case kind.OnRotation() && !rotating:
		return fmt.Sprintf("pool %s has no unfinished rotation", pool)
	case !exists:
		return ""
	case kind == Abort && !p.State.Busy():
		return fmt.Sprintf("no operation is running on pool %s", p.Name)
	case kind.among(Reconcile, Settle) && !p.State.Broken():
		return fmt.Sprintf("pool %s is neither Failed nor Canceled", p.Name)
	case kind == Start && !p.Stopped:
		return fmt.Sprintf("pool %s is running", p.Name)
	case kind == Stop && p.Stopped:
		return fmt.Sprintf("pool %s is stopped already", p.Name)
	case kind == ClearBackoff && !p.Autoscaler.On:
		return fmt.Sprintf("the autoscaler of pool %s is off, so it has no backoff", p.Name)
	}
	return ""
}

// Obstacle is what rules this kind of change out, with the remedy, or nil.
func Obstacle(kind ChangeKind, c Cluster, pool string) *errs.Error {
	p, exists := c.Pool(pool)
	switch {
	case c.Stopped:
		return refuse("Start it with `az aks start`.", "cluster %s is stopped", c.ID.Name)
	case kind.OnRotation():
		return rotationObstacle(kind, c, pool)
	case kind == Add && exists, kind != Add && pool == "":
		return cmp.Or(roomObstacle(kind, c), clusterObstacle(kind, c))
	case kind == Add:
		return cmp.Or(roomObstacle(kind, c), claimObstacle(kind, c, Pool{Name: pool}), clusterObstacle(kind, c))
	case !exists:
		return refuse("", "cluster %s has no pool %q", c.ID.Name, pool)
	}
	return cmp.Or(typeObstacle(kind, p), roomObstacle(kind, c), claimObstacle(kind, c, p),
		stateObstacle(kind, p), clusterObstacle(kind, c), systemObstacle(kind, c, p))
}

func refuse(fix, format string, args ...any) *errs.Error {
	return errs.Errorf(errs.Refused, format, args...).WithFix("%s", fix)
}

// https://learn.microsoft.com/azure/aks/availability-sets-on-aks
const migrateAvailabilitySet = "Migrate the cluster with `az aks update --migrate-vmas-to-vms`, or move to a new one."

func typeObstacle(kind ChangeKind, p Pool) *errs.Error {
	switch {
	case kind.writesToAzure() && (p.Mode == "ManagedSystem" || p.Mode == "Machines"):
		return refuse("", "pool %s has mode %s, so AKS manages it", p.Name, p.Mode)
	case p.Type == AvailabilitySet && kind.among(SetAutoscaler, ClearBackoff, Rotate, Stop, Start, RemoveNodes):
		return refuse(migrateAvailabilitySet, "pool %s is an AvailabilitySet pool, and %s needs scale sets", p.Name, kind)
	case p.Type == VirtualMachines && kind.among(SetAutoscaler, ClearBackoff):
		return refuse("Scale it by hand, or add a scale set pool.", "pool %s is a VirtualMachines pool, whose autoscaler is a preview feature", p.Name)
	case p.Type == VirtualMachines && kind == Rotate:
		return refuse("Change its sizes in place with `az aks nodepool manual-scale`, or add a scale set pool and delete this one.",
			"pool %s is a VirtualMachines pool, and a rotation needs scale sets", p.Name)
	}
	return nil
}

// roomObstacle is about clusters that can never have another pool.
// https://learn.microsoft.com/azure/aks/create-node-pools#limitations
func roomObstacle(kind ChangeKind, c Cluster) *errs.Error {
	switch {
	case !kind.among(Add, Rotate):
		return nil
	case slices.ContainsFunc(c.Pools, func(p Pool) bool { return p.Type == AvailabilitySet }):
		return refuse(migrateAvailabilitySet, "cluster %s has an AvailabilitySet pool: more pools, zones and the autoscaler need scale sets", c.ID.Name)
	case c.Network.BasicBalancer:
		return refuse("Upgrade it with `az aks update --load-balancer-sku standard`.",
			"cluster %s has a Basic load balancer, and a second pool needs a Standard one", c.ID.Name)
	}
	return nil
}

func claimObstacle(kind ChangeKind, c Cluster, p Pool) *errs.Error {
	if kind.among(Abort, Start) { // a paused rotation may be waiting for just these
		return nil
	}
	if _, err := p.Intent(); err != nil {
		return errs.From(err)
	}
	r, found := c.RotationOf(p.Name)
	// A pool that only has one of the rotation's names is not part of it.
	ours := slices.ContainsFunc([]*Pool{r.OriginalPool, r.TemporaryPool, r.FinalPool}, func(q *Pool) bool { return q != nil && q.Name == p.Name })
	if !found || p.Name == "" || !ours && kind != Add {
		return nil
	}
	resume := Change{Kind: Resume, Cluster: c.ID, Pool: r.Pool}
	what := map[Goal]string{DeleteGoal: "deletion", RestartAutoscaler: "restart of the autoscaler"}[r.Goal]
	return refuse(fmt.Sprintf("Finish that first: `%s`.", resume.Command()),
		"pool %s is part of an unfinished %s of %s", p.Name, cmp.Or(what, "rotation"), r.Pool)
}

func stateObstacle(kind ChangeKind, p Pool) *errs.Error {
	switch {
	case kind == Abort || !kind.writesToAzure():
		return nil
	case p.State.Busy():
		return refuse("Wait for it to end.", "another operation is running on pool %s: it is %s", p.Name, p.State)
	case p.Stopped && !kind.among(Start, Stop, Delete, Reconcile):
		start := Change{Kind: Start, Cluster: p.Cluster, Pool: p.Name}
		return refuse(fmt.Sprintf("Start it first: `%s`.", start.Command()), "pool %s is stopped", p.Name)
	}
	return nil
}

func clusterObstacle(kind ChangeKind, c Cluster) *errs.Error {
	// A cluster may read Updating only because one of its pools is busy, which does not hold up the others.
	echo := c.State == "Updating" && slices.ContainsFunc(c.Pools, func(p Pool) bool { return p.State.Busy() })
	if !c.State.Busy() || echo || kind == Abort || !kind.writesToAzure() {
		return nil
	}
	return refuse("Wait for it to end.", "another operation is running on cluster %s: it is %s", c.ID.Name, c.State)
}

// https://learn.microsoft.com/azure/aks/use-system-pools
func systemObstacle(kind ChangeKind, c Cluster, p Pool) *errs.Error {
	switch {
	case kind == Stop && p.System():
		return refuse("Stop the whole cluster with `az aks stop`.", "pool %s is a System pool, which cannot be stopped", p.Name)
	case kind == Delete && c.LastSystemPool(p):
		return refuse("Add another System pool first, or rotate this one.", "pool %s is the last System pool, and a cluster needs one", p.Name)
	}
	return nil
}

// LastSystemPool reports whether the cluster would have no working System pool without this one.
func (c Cluster) LastSystemPool(p Pool) bool {
	return p.System() && !slices.ContainsFunc(c.Pools, func(other Pool) bool {
		// A broken pool stands in only for one that is no better off.
		working := other.State != Deleting && (!other.State.Broken() || p.State.Broken())
		return other.Name != p.Name && (other.System() || other.Mode == "ManagedSystem") && working
	})
}

func rotationObstacle(kind ChangeKind, c Cluster, pool string) *errs.Error {
	if p, exists := c.Pool(pool); exists {
		if _, err := p.Intent(); err != nil {
			return errs.From(err)
		}
	}
	switch r, found := c.RotationOf(strings.ToLower(pool)); {
	case !found:
		return nil
	case kind == Rollback && !r.CanRollBack() && r.Untagged == nil: // of such a pool, only its nodes can tell
		return refuse("Resume, or keep the new pool.", "the original pool %s is gone, so there is nothing to roll back to", r.Pool)
	case kind == Keep && r.Direction != KeepTemp && !r.CanKeep():
		return refuse("Resume or roll back.", "there is no temporary pool of %s to keep", r.Pool)
	}
	return nil
}
