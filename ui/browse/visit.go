package browse

import (
	"akspool/ops"
	"akspool/ui/screen"
)

// Visit opens a cluster from anywhere as if from the list of clusters, and selects a pool if one is named.
func Visit(ctx *screen.Context, cluster *ops.Cluster, pool string) {
	bottom := ctx.Stack()[0].(*clusters)
	ctx.BackTo(bottom)
	bottom.Refresh()
	bottom.list.Select(func(r *clusterRow) bool { return r.ID.Is(cluster.ID) })
	openPools(ctx, cluster, pool)
}
