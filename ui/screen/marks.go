package screen

import (
	"maps"
	"slices"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Marks are the pools that the operator has marked for a rollout, by their cluster's key and then by their name.
type Marks map[string]map[string]*ops.Pool

func (m Marks) Has(p *ops.Pool) bool { return len(m) > 0 && m[p.Cluster.Key()][p.Name] != nil }

func (m Marks) Set(p *ops.Pool, marked bool) {
	key := p.Cluster.Key()
	if m[key] == nil {
		m[key] = map[string]*ops.Pool{}
	}
	if m[key][p.Name] = p; !marked {
		delete(m[key], p.Name)
	}
	if len(m[key]) == 0 {
		delete(m, key)
	}
}

// Follow brings the marked pools up to date, and forgets those that their clusters no longer have.
func (m Marks) Follow(fleet *ops.Fleet) {
	if len(m) == 0 {
		return
	}
	for _, c := range fleet.Clusters {
		for name, was := range m[c.ID.Key()] {
			if now, exists := c.Pool(name); exists {
				m.Set(&now, true)
			} else {
				m.Set(was, false)
			}
		}
	}
}

func (m Marks) Count() (pools int) {
	for _, ofCluster := range m {
		pools += len(ofCluster)
	}
	return pools
}

// Pools are in the order of their clusters and names.
func (m Marks) Pools() (pools []*ops.Pool) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		pools = append(pools, seq.Map(slices.Sorted(maps.Keys(m[key])), func(name string) *ops.Pool { return m[key][name] })...)
	}
	return pools
}

// Extent is the size of a rollout, such as "3 pools in 2 clusters".
func Extent(pools, clusters int) string {
	return txt.Plural(pools, "pool") + " in " + txt.Plural(clusters, "cluster")
}
