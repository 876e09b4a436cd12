package browse

import (
	"akspool/ops"
	"akspool/ui/audit"
	"akspool/ui/screen"
)

// The audit's key is in force everywhere. These put it in the footer, and say what it covers.
var (
	clusterAuditKeys = screen.Declare("Clusters",
		screen.Action[*clusters]{Name: "audit", Keys: []string{"!"}, Label: "audit", Help: "List what should be changed in all clusters before it becomes an incident.",
			Run: func(s *clusters) { audit.Open(s.ctx, ops.ClusterID{}) }})
	poolAuditKeys = screen.Declare("Pools",
		poolAction{Name: "audit", Keys: []string{"!"}, Label: "audit", Help: "List what should be changed in this cluster; in the list of all pools, in all clusters.",
			Run: func(s *pools) { audit.Open(s.ctx, s.Cluster()) }})
)
