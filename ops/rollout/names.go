package rollout

import (
	"slices"
	"strings"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Targets are the pools among which an operator's words are looked up.
type Targets []Target

// Targets are all that were selected: the members, and the skipped pools.
func (p Plan) Targets() Targets {
	return append(seq.Map(p.Members, Member.Target), seq.Map(p.Skipped, func(s Skipped) Target { return s.Target })...)
}

func (t Target) Is(other Target) bool {
	return t.Cluster.Is(other.Cluster) && strings.EqualFold(t.Pool, other.Pool)
}

func (ts Targets) Has(t Target) bool { return slices.ContainsFunc(ts, t.Is) }

// Excluded returns the pools that the values of --exclude name. Each is CLUSTER/POOL or a whole CLUSTER.
func (ts Targets) Excluded(references []string) (excluded Targets, err error) {
	for _, reference := range references {
		reference = strings.TrimSpace(reference)
		found := seq.Filter(ts, func(t Target) bool { return t.Cluster.IsCalled(reference) || t.Cluster.PoolIsCalled(t.Pool, reference) })
		if err := ts.ofOneCluster("--exclude", reference, "pool", found, ts.Name); err != nil {
			return nil, err
		}
		excluded = append(excluded, found...)
	}
	return excluded, nil
}

// Only returns the cluster that the value of --only names.
func (ts Targets) Only(reference string) (ops.ClusterID, error) {
	found := seq.Filter(ts, func(t Target) bool { return t.Cluster.IsCalled(strings.TrimSpace(reference)) })
	if err := ts.ofOneCluster("--only", reference, "cluster", found, func(t Target) string { return ts.ClusterName(t.Cluster) }); err != nil {
		return ops.ClusterID{}, err
	}
	return found[0].Cluster, nil
}

func (ts Targets) ofOneCluster(flag, reference, noun string, found []Target, name func(Target) string) error {
	switch {
	case len(found) == 0:
		return errs.Invalidf(txt.Suggest(reference, seq.Distinct(seq.Map(ts, name))), "%s %.200q names no %s of this plan", flag, reference, noun)
	case slices.ContainsFunc(found, func(t Target) bool { return !t.Cluster.Is(found[0].Cluster) }):
		return errs.Invalidf("Choose from "+txt.Enumerate(seq.Distinct(seq.Map(found, name)), 12)+".", "%s %.200q is ambiguous: it fits several clusters", flag, reference)
	}
	return nil
}

// Name is CLUSTER/POOL, as --exclude takes it.
func (ts Targets) Name(t Target) string { return ts.ClusterName(t.Cluster) + "/" + t.Pool }

// ClusterName is the shortest of the cluster's name, GROUP/NAME and resource ID that fits no other cluster.
func (ts Targets) ClusterName(id ops.ClusterID) string {
	for _, name := range []string{id.Name, id.Short()} {
		if !slices.ContainsFunc(ts, func(t Target) bool { return t.Cluster.IsCalled(name) && !t.Cluster.Is(id) }) {
			return name
		}
	}
	return id.String()
}
