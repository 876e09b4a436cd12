package arm

import (
	"math"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

// limit is a token bucket, one for each value of the path's parts in per. The zero value is no limit.
type limit struct {
	name   string
	burst  int
	refill time.Duration
	per    []string
}

// AKS's limits are from https://learn.microsoft.com/azure/aks/quotas-skus-regions#throttling-limits-on-aks-resource-provider-apis,
// ARM's from https://learn.microsoft.com/azure/azure-resource-manager/management/request-limits-and-throttling and
// Resource Graph's from https://learn.microsoft.com/azure/governance/resource-graph/concepts/guidance-for-throttled-requests.
// The harsher reading is taken throughout: no bucket is split by region, and all other calls share one.
var (
	listsBySubscription = limit{"ListManagedClusters", 500, time.Second, []string{"subscription"}}
	listsByGroup        = limit{"ListManagedClustersByGroup", 60, time.Second, []string{"subscription", "group"}}
	clusterReads        = limit{"GetManagedCluster", 60, time.Second, []string{"subscription", "group", "cluster"}}
	poolWrites          = limit{"PutAgentPool", 20, time.Minute, []string{"subscription", "group", "cluster", "pool"}}
	polls               = limit{"GetOperationStatus", 200, time.Second / 2, []string{"subscription"}}
	otherCalls          = limit{"AllOtherAPIs", 60, time.Second, []string{"subscription"}}
	armReads            = limit{"SubscriptionReads", 250, time.Second / 25, []string{"subscription"}}
	armWrites           = limit{"SubscriptionWrites", 200, time.Second / 10, []string{"subscription"}}
	graphQueries        = limit{"ResourceGraph", 15, time.Second / 3, nil}
)

func (a *Azure) throttle(own limit, r *request) *refusal {
	if a.settings.Unlimited {
		return nil
	}
	for _, l := range []limit{either(r.Method == http.MethodGet, armReads, armWrites), own} {
		if l.burst == 0 {
			continue
		}
		key := l.name
		for _, part := range l.per {
			key += "/" + r.PathValue(part)
		}
		if a.buckets[key] == nil {
			a.buckets[key] = rate.NewLimiter(rate.Every(a.realTime(l.refill)), l.burst)
		}
		if !a.buckets[key].Allow() {
			wait := int(math.Ceil(a.realTime(l.refill).Seconds()))
			refused := refuse(http.StatusTooManyRequests, "Throttled", "The %s request limit has been exceeded for SubID='%s', please retry again in %d seconds.", l.name, r.subscription(), wait)
			refused.retryAfter = wait
			return refused
		}
	}
	return nil
}
