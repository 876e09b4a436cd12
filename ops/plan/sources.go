package plan

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Source is a set of the parts of ops.Facts that take a request of their own.
type Source uint8

// The sources.
const (
	Kubernetes Source = 1 << iota
	Sizes
	Quotas
	Subnets  // those that SubnetIDs names
	Machines // of the pools that MachinePools names
	Upgrades
	rights // of a change that Drains
)

// Has reports whether the set holds any of these sources.
func (s Source) Has(other Source) bool { return s&other != 0 }

// Needs says what Make wants to see of the facts, besides the cluster.
func Needs(change ops.Change) Source {
	const capacity = Sizes | Quotas | Subnets
	needs := Kubernetes
	switch change.Kind {
	case ops.Abort, ops.ClearBackoff:
		return 0
	case ops.Scale, ops.Reconcile:
		needs |= capacity | Machines
	case ops.SetAutoscaler, ops.Add, ops.Rotate, ops.Resume, ops.Rollback, ops.Keep:
		needs |= capacity
	case ops.Upgrade:
		needs |= capacity | Upgrades
	case ops.Settle, ops.RemoveNodes:
		needs |= Sizes | Machines
	case ops.Update, ops.Delete, ops.Stop, ops.Start, ops.Cordon, ops.Uncordon, ops.DrainNodes:
		needs |= Sizes
	}
	if change.Replace || change.Edits.Has(props.MinCount) || change.Edits.Has(props.MaxCount) {
		needs |= capacity
	}
	if Drains(change) {
		needs |= rights
	}
	if change.Drain.None {
		needs &^= Kubernetes
	}
	return needs
}

// Drains reports whether Make wants to see ops.Facts.MissingToDrain.
func Drains(change ops.Change) bool {
	kinds := []ops.ChangeKind{ops.Rotate, ops.Resume, ops.Rollback, ops.Keep, ops.Delete, ops.RemoveNodes}
	return !change.Drain.None && (change.DrainFirst || slices.Contains(kinds, change.Kind))
}

// SubnetIDs are the keys of ops.Facts.Subnets that a change needs, in lower case. "" is the subnet that AKS made.
func SubnetIDs(change ops.Change, cluster ops.Cluster) []string {
	if !Needs(change).Has(Subnets) {
		return nil
	}
	var pools []ops.Pool
	if change.Kind == ops.Add {
		pools = append(pools, ops.NewPool(cluster.ID, change.Pool, modelOf(change, cluster)))
	} else if pool, exists := cluster.Pool(change.Pool); exists {
		pools = append(pools, pool)
	} else if change.Replace { // its pool is known only once its nodes are
		likely := MachinePools(change, cluster)
		pools = seq.Filter(cluster.Pools, func(p ops.Pool) bool { return slices.Contains(likely, p.Name) })
	}
	edits := change.Edits
	if r, found := cluster.RotationOf(strings.ToLower(change.Pool)); found {
		edits = r.Edits
		if via, exists := cluster.Pool(r.Via); exists {
			pools = append(pools, via)
		}
	}
	var ids []string
	for _, p := range pools {
		ids = append(ids, subnetsOf(p.With(edits...))...)
		if change.Kind == ops.Rollback {
			ids = append(ids, subnetsOf(p)...)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func subnetsOf(p ops.Pool) []string {
	ids := []string{strings.ToLower(p.Spec.Text(props.Subnet))}
	if p.Spec.Text(props.PodSubnet) != "" {
		ids = append(ids, strings.ToLower(p.Spec.Text(props.PodSubnet)))
	}
	return ids
}

// MachinePools are the keys of ops.Facts.Machines that a change needs.
func MachinePools(change ops.Change, cluster ops.Cluster) []string {
	if !Needs(change).Has(Machines) {
		return nil
	}
	var all, likely []string
	for _, p := range cluster.Pools {
		if strings.EqualFold(p.Name, change.Pool) {
			if change.Kind != ops.RemoveNodes && !change.DrainFirst && !p.State.Broken() {
				return nil // its count says as much
			}
			return []string{p.Name}
		}
		all = append(all, p.Name)
		if slices.ContainsFunc(change.Nodes, func(node string) bool { return namedAfter(node, p) }) {
			likely = append(likely, p.Name)
		}
	}
	if len(likely) > 0 {
		return likely
	}
	return all
}

// namedAfter only saves requests: a node belongs to the pool that its label or Azure's list of machines says.
// https://learn.microsoft.com/azure/aks/node-access
func namedAfter(node string, p ops.Pool) bool {
	node = strings.ToLower(node)
	return strings.HasPrefix(node, "aks-"+p.Name+"-") || p.Windows() && strings.HasPrefix(node, "aks"+p.Name)
}
