package sim_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"akspool/sim/arm"
	"akspool/sim/link"
)

func TestAzureMonitorHasTheRealOnesPitfalls(t *testing.T) {
	under(t, arm.Settings{Usage: []link.Usage{{Pool: "apps", PeakNodes: 1, History: 20 * 24 * time.Hour}}}, func(c client) {
		ask := func(days int, more string) answer {
			span := time.Now().AddDate(0, 0, -days).UTC().Format(time.RFC3339) + "/" + time.Now().UTC().Format(time.RFC3339)
			return c.get(c.URL + c.Main().ID() + "/providers/Microsoft.Insights/metrics?api-version=2024-02-01&interval=PT12H&timespan=" + span + more)
		}
		const cpu = "&metricnames=node_cpu_usage_millicores"
		byNode := cpu + "&$filter=" + url.QueryEscape("nodepool eq 'apps' and node eq '*'")
		for query, want := range map[string]int64{cpu: 1, byNode: 10, byNode + "&top=99": 23} {
			if got := ask(60, query).body.Get("value.0.timeseries.#").Int(); got != want {
				t.Errorf("%s gives %d series, not %d", query, got, want)
			}
		}
		points := ask(60, byNode).body.Get("value.0.timeseries.0.data").Array()
		if len(points) != 2*31 || len(points[0].Map()) != 1 || points[61].Get("average").Num <= 0 {
			t.Errorf("got %v", points)
		}
		c.wants(ask(1, "&metricnames=cpu"), http.StatusBadRequest, "BadRequest")
		c.wants(ask(-1, cpu), http.StatusBadRequest, "BadRequest")
	})
}
