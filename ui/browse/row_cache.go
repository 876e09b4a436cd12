package browse

import (
	"akspool/ops"
	"akspool/ops/seq"
)

// rowCache keeps what a list shows of each cluster. The signs of some cluster change several times a second, and a large
// fleet's rows cannot all be made again that often.
type rowCache[R any] map[ops.ClusterID]*cachedRows[R]

type cachedRows[R any] struct {
	cluster *ops.Cluster
	key     string
	signs   ops.Reading[*ops.Signs]
	rows    R
}

// of gives the rows of each cluster in the snapshot, and calls build only where they may have changed.
func (cache *rowCache[R]) of(snapshot *ops.Snapshot, build func(*ops.Cluster) R) []R {
	if *cache == nil || len(*cache) > len(snapshot.Fleet.Clusters) { // some clusters have gone
		*cache = rowCache[R]{}
	}
	return seq.Map(snapshot.Fleet.Clusters, func(c *ops.Cluster) R {
		kept := (*cache)[c.ID]
		if kept == nil {
			kept = &cachedRows[R]{key: c.ID.Key()}
			(*cache)[c.ID] = kept
		}
		// A cluster never changes, but a busy one's health does with time.
		if signs := snapshot.Signs.OfKey(kept.key); c != kept.cluster || signs != kept.signs || c.BusySince != nil {
			kept.cluster, kept.signs, kept.rows = c, signs, build(c)
		}
		return kept.rows
	})
}
