package capture

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
)

// Ask requests every fact that Make uses. Some depend on others, so it has to be called again as they arrive.
func Ask(set *facts.Set, opts Options) {
	for _, source := range []facts.AnySource{facts.Sizes, facts.Quotas, facts.Locks, facts.PoolVersions, facts.Releases, facts.Maintenance, facts.PoolSnapshots} {
		source.Ask(set)
	}
	for _, p := range seq.Filter(set.Cluster.Pools, opts.details) {
		facts.Machines.At(set, p.Name)
		facts.Upgrades.At(set, p.Name)
	}
	for _, network := range networksOf(set.Cluster) {
		facts.Networks.At(set, network)
	}
	for _, id := range foreignSnapshots(set.Cluster) {
		facts.PoolSnapshot.At(set, id)
	}
	if opts.Rehearsed == nil {
		for _, scope := range roleScopes(set) {
			facts.Roles.At(set, scope)
		}
	}
	if !facts.Objects.At(set, "nodes").Known() { // if the API does not answer, once is enough to learn that
		return
	}
	for _, kind := range kinds {
		facts.Objects.At(set, kind)
	}
	for _, r := range set.Cluster.Rotations() {
		facts.Lease.At(set, r.Pool)
	}
	if opts.Rehearsed == nil {
		facts.MissingDrainRights.Ask(set)
		facts.MayDeletePods.Ask(set)
	}
	if set.Cluster.AutoProvisioning {
		facts.NodePools.Ask(set)
	}
}

// subnetsOf are those that the pools name.
func subnetsOf(c ops.Cluster) (subnets []string) {
	for _, p := range c.Pools {
		subnets = append(subnets, p.Spec.Text(props.Subnet), p.Spec.Text(props.PodSubnet))
	}
	return slices.DeleteFunc(seq.Distinct(subnets), func(id string) bool { return id == "" })
}

// subnetKeys are in lower case, and include the empty key of the subnet that AKS made.
func subnetKeys(c ops.Cluster) []string {
	return seq.Distinct(seq.Map(slices.Concat(seq.Map(c.Pools, facts.NodeSubnet), subnetsOf(c)), strings.ToLower))
}

// networksOf are keys of facts.Networks. The one that AKS made is first.
func networksOf(c ops.Cluster) []string { return seq.Distinct(seq.Map(subnetKeys(c), facts.NetworkOf)) }

// foreignSnapshots are the pool snapshots in other subscriptions that pools were made from.
func foreignSnapshots(c ops.Cluster) []string {
	ids := seq.Map(c.Pools, func(p ops.Pool) string { return p.Spec.Text(props.SourceSnapshot) })
	return seq.Distinct(seq.Filter(ids, func(id string) bool { return id != "" && !c.ID.SubscriptionScope().Contains(ops.Scope(id)) }))
}

// roleScopes are where a plan asks for the login's roles. Those of the pools matter only if the cluster's lack something.
func roleScopes(set *facts.Set) []string {
	id := set.Cluster.ID
	scopes := append([]string{id.String(), string(id.GroupScope(id.Group))}, subnetsOf(set.Cluster)...)
	if roles := facts.Roles.At(set, id.String()); roles.Known() && seq.Count(checkedActions, roles.Value.Allow) < len(checkedActions) {
		scopes = append(scopes, seq.Map(set.Cluster.Pools, ops.Pool.ID)...)
	}
	return scopes
}
