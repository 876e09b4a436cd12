package demo

import (
	"time"

	"akspool/sim/link"
)

// usage gives every pool a daily curve. The pool workers is oversized. The pool reports looks so too, by its requests and
// when the demo starts, but it needs its CPU by day.
var usage = []link.Usage{
	{CPU: 0.15, PeakCPU: 0.7, Memory: 0.5, PeakMemory: 0.7, PeakAgo: 3 * time.Hour},
	{Cluster: MainCluster, Pool: "workers", CPU: 0.08, PeakCPU: 0.9, Memory: 0.3, PeakMemory: 0.45, PeakAgo: 4 * time.Hour},
	{Cluster: "events-prod", Pool: "reports", CPU: 0.2, PeakCPU: 5, Memory: 0.4, PeakMemory: 2.4},
	{Cluster: "shop-staging", NoHistory: true},
}
