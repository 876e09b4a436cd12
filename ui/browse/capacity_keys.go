package browse

import "akspool/ui/screen"

// These keys open the views of quota and VM sizes.
var (
	clusterCapacityKeys = screen.Declare[*clusters]("Clusters")
	poolCapacityKeys    = screen.Declare[*pools]("Pools")
)
