package azure

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The percentages are not read, because they cannot be added up and their denominator is not documented.
// https://learn.microsoft.com/azure/aks/monitor-aks-reference
const (
	cpuMetric    = "node_cpu_usage_millicores"
	memoryMetric = "node_memory_working_set_bytes"
)

// grain is a step of time, and the number of nodes for which it is asked.
type grain struct {
	interval string
	step     time.Duration
	top      int
}

// grains give each metric about 85,000 points at most. Coarser steps lose no peak, since each holds its maximum.
var grains = []grain{{"PT1H", time.Hour, 500}, {"PT6H", 6 * time.Hour, 3000}, {"PT12H", 12 * time.Hour, 6000}}

func init() { provide(facts.UsageHistory, (*Client).UsageHistory) }

// UsageHistory asks for each node's series and adds them up, because a pool's own series is not its total. Nodes that are
// gone have series too, so only the reply shows whether `top` was enough.
// https://learn.microsoft.com/rest/api/monitor/metrics/list
func (c *Client) UsageHistory(ctx context.Context, r facts.Request) (history ops.UsageHistory, err error) {
	pool, _ := r.Cluster.Pool(r.Key)
	for i, g := range grains {
		if pool.Count >= g.top && i < len(grains)-1 {
			continue
		}
		now := time.Now().UTC()
		query := url.Values{
			"metricnames": {cpuMetric + "," + memoryMetric}, "aggregation": {"Maximum"}, "interval": {g.interval}, "top": {strconv.Itoa(g.top)},
			"timespan": {now.Add(-ops.UsagePeriod).Truncate(g.step).Format(time.RFC3339) + "/" + now.Format(time.RFC3339)},
		}
		address := c.address(r.Cluster.ID.String()+"/providers/Microsoft.Insights/metrics", "2024-02-01", "nodepool eq "+odata(r.Key)+" and node eq '*'")
		reply, err := object(c.send(ctx, http.MethodGet, address+"&"+query.Encode(), nil))
		if err != nil {
			return ops.UsageHistory{}, explainMetrics(errs.From(err))
		}
		if history, err = decodeUsage(reply, r.Key, g); err != nil || !history.Partial {
			return history, err
		}
	}
	return history, nil
}

// explainMetrics names both causes of a 403, which Azure's own message does not always tell apart.
// https://learn.microsoft.com/azure/azure-monitor/metrics/migrate-to-batch-api
func explainMetrics(e *errs.Error) *errs.Error {
	const register = "`az provider register --namespace Microsoft.Insights`"
	switch {
	case strings.Contains(e.Code, "Regist"):
		return e.WithFix("Register Azure Monitor in the subscription with %s.", register)
	case e.Kind == errs.Forbidden && e.Code != "InvalidAuthenticationTokenTenant":
		return e.WithFix("Ask for the Monitoring Reader role on the cluster. If you have it, run %s.", register)
	}
	return e
}

// decodeUsage takes the period and the step from the reply, since Azure changes either without an error.
func decodeUsage(reply gjson.Result, pool string, asked grain) (ops.UsageHistory, error) {
	from, to, _ := strings.Cut(reply.Get("timespan").Str, "/")
	start, startErr := time.Parse(time.RFC3339, from)
	end, endErr := time.Parse(time.RFC3339, to)
	step := cmp.Or(isoDuration(reply.Get("interval").Str), asked.step)
	const mostSteps = 31 * 24 * 60
	if startErr != nil || endErr != nil || !end.After(start) || end.Sub(start)/step > mostSteps {
		return ops.UsageHistory{}, errs.Errorf(errs.Remote, "Azure Monitor's reply has no valid timespan")
	}
	start = start.Truncate(time.Minute) // as the points' times are
	steps := int((end.Sub(start) + step - 1) / step)
	h := ops.UsageHistory{Start: start, Step: step, MilliCPU: ops.Gaps(steps), Memory: ops.Gaps(steps), Nodes: ops.Gaps(steps)}
	for _, metric := range reply.Get("value").Array() {
		name := strings.ToLower(metric.Get("name.value").Str)
		if code := text(metric.Get("errorCode")); code != "" && code != "Success" {
			return ops.UsageHistory{}, &errs.Error{Code: code, Message: txt.Readable("Azure Monitor could not give " + name + ": " + metric.Get("errorMessage").Str)}
		}
		sums, wanted := map[string]ops.Series{cpuMetric: h.MilliCPU, memoryMetric: h.Memory}[name]
		if !wanted {
			continue
		}
		all := metric.Get("timeseries").Array()
		h.Partial = h.Partial || len(all) >= asked.top
		reporting := ops.Gaps(steps)
		for _, series := range seq.Filter(all, func(s gjson.Result) bool { return strings.EqualFold(cmp.Or(dimension(s, "nodepool"), pool), pool) }) {
			for i, value := range highestByStep(series.Get("data"), h) {
				if value != ops.Gap {
					sums[i], reporting[i] = max(sums[i], 0)+value, max(reporting[i], 0)+1
					h.Nodes[i] = max(h.Nodes[i], reporting[i])
				}
			}
		}
	}
	return h, nil
}

// highestByStep places one node's points by their times. A point without data has only its time.
func highestByStep(points gjson.Result, h ops.UsageHistory) ops.Series {
	values := ops.Gaps(len(h.Nodes))
	for _, point := range points.ForEach {
		highest, since := point.Get("maximum"), point.Get("timeStamp").Time().Sub(h.Start)
		if highest.Type != gjson.Number {
			highest = point.Get("average")
		}
		// The division rounds towards zero, so a step that began before the period counts as the first.
		if i := int(since / h.Step); highest.Type == gjson.Number && i >= 0 && i < len(values) {
			values[i] = max(values[i], int64(math.Ceil(highest.Num)))
		}
	}
	return values
}

func dimension(series gjson.Result, name string) string {
	found, _ := seq.Find(series.Get("metadatavalues").Array(), func(d gjson.Result) bool { return strings.EqualFold(d.Get("name.value").Str, name) })
	return found.Get("value").Str
}

// isoDuration reads one of Azure Monitor's grains, from PT1M to P1D. It is zero for any other text.
func isoDuration(interval string) time.Duration {
	d, _ := time.ParseDuration(strings.NewReplacer("P1D", "24h", "PT", "", "H", "h", "M", "m").Replace(interval))
	return max(d, 0)
}
