package demo

import (
	"time"

	"akspool/sim/link"
)

// usage gives every pool a daily curve. The pool workers is oversized. The pool data has few requests and is quiet when the
// demo starts, but its reports need all of its CPU by day.
var usage = []link.Usage{
	{CPU: 0.15, PeakCPU: 0.7, Memory: 0.5, PeakMemory: 0.7, PeakAgo: 3 * time.Hour},
	{Cluster: MainCluster, Pool: "workers", CPU: 0.06, PeakCPU: 0.42, Memory: 0.3, PeakMemory: 0.45, PeakAgo: 4 * time.Hour},
	{Cluster: MainCluster, Pool: "data", CPU: 0.08, PeakCPU: 1.7, Memory: 0.6, PeakMemory: 1.2},
	{Cluster: "shop-staging", NoHistory: true},
}
