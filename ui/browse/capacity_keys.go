package browse

import (
	"akspool/ui/capacity"
	"akspool/ui/screen"
)

// These keys open the views of quota and VM sizes.
var (
	clusterCapacityKeys = screen.Declare("Clusters",
		screen.Action[*clusters]{Name: "quota", Keys: []string{"Q"}, Help: "Show the vCPU quota of every subscription and region that has a cluster.",
			Run: func(s *clusters) { capacity.OpenQuota(s.ctx, nil) }},
		screen.Action[*clusters]{Name: "sizes", Keys: []string{"z"}, Help: "List the VM sizes of the cluster's region.",
			When: (*clusters).hasSelection, Run: func(s *clusters) { capacity.OpenSizes(s.ctx, *s.selected().Cluster, "") }},
	)
	poolCapacityKeys = screen.Declare("Pools",
		poolAction{Name: "quota", Keys: []string{"Q"}, Help: "Show the vCPU quota that the pools count against.",
			Run: func(s *pools) { capacity.OpenQuota(s.ctx, s.cluster) }},
		poolAction{Name: "sizes", Keys: []string{"z"}, Help: "List the VM sizes, with those that are comparable to the pool's first.",
			When: (*pools).hasSelection, Run: func(s *pools) { capacity.OpenSizes(s.ctx, *s.target(), s.selected().Name) }},
	)
)
