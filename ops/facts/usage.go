package facts

import "akspool/ops"

var (
	// UsageHistory is what Azure Monitor has recorded of the pool that is the key. A new pool's is known, and covers no time.
	UsageHistory = declare(Source[ops.UsageHistory]{
		Name: "usage history", Phrase: func(pool string) string { return "the usage history of " + pool },
		Lost:   "the past peak in right-sizing",
		Rights: []Right{{Action: "Microsoft.Insights/metrics/read", Scope: OnCluster}},
	})
	// NodeUsage is what every node uses now, according to metrics-server.
	NodeUsage = declare(Source[ops.UsageSample]{Name: "nodes' present use"})
	// PodUsage is the same for every pod.
	PodUsage = declare(Source[ops.UsageSample]{Name: "pods' present use"})
)
