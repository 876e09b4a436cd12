package facts

import (
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
)

// PricesWait is how long a plan waits for prices. It leaves room for the plan to be made within a second.
const PricesWait = 900 * time.Millisecond

// Prices are the list prices of the cluster's region. With the empty key they cover every VM size, which can take many
// seconds. With a PricesKey they cover at least those sizes, and the read ends after PricesWait. Their reader keeps the cache.
var Prices = declare(Source[ops.Prices]{
	Name: "prices", Lost: "every cost, and right-sizing; all else works without prices", Timeout: 3 * DefaultTimeout,
	Probes: func(c ops.Cluster) []string {
		return seq.Map(c.Pools[:min(1, len(c.Pools))], func(p ops.Pool) string { return PricesKey(p) })
	},
})

// PricesKey names the sizes of some pools.
func PricesKey(pools ...ops.Pool) string {
	var sizes []string
	for _, p := range pools {
		for _, part := range p.Sizes() {
			sizes = append(sizes, strings.ToLower(part.Size))
		}
	}
	return strings.Join(seq.Distinct(sizes), " ")
}
