package arm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/sim/link"
)

// This file is Azure Monitor's platform metrics: https://learn.microsoft.com/rest/api/monitor/metrics/list

func init() {
	serveRoutes(route{"GET " + atCluster + "/providers/microsoft.insights/metrics", "Microsoft.Insights/metrics/read", limit{}, onCluster(listMetrics)})
}

type metric struct {
	unit string
	of   func(link.Amount) float64
}

// The metrics, with their dimensions and grains, are from https://learn.microsoft.com/azure/aks/monitor-aks-reference
var (
	nodeMetrics = map[string]metric{
		"node_cpu_usage_millicores":     {"MilliCores", func(a link.Amount) float64 { return a.MilliCPU }},
		"node_memory_working_set_bytes": {"Bytes", func(a link.Amount) float64 { return a.Bytes }},
	}
	metricGrains = map[string]time.Duration{
		"PT1M": time.Minute, "PT5M": 5 * time.Minute, "PT15M": 15 * time.Minute, "PT30M": 30 * time.Minute,
		"PT1H": time.Hour, "PT6H": 6 * time.Hour, "PT12H": 12 * time.Hour,
	}
	metricCondition = regexp.MustCompile(`(?i)^(node|nodepool) eq '((?:[^']|'')*)'$`)
)

const (
	// metricsKept is from https://learn.microsoft.com/azure/azure-monitor/metrics/data-platform-metrics
	metricsKept = 93 * 24 * time.Hour
	// longestTimespan is where Azure cuts a longer one without an error, in the Azure CLI's test_monitor_metrics_scenario.yaml.
	longestTimespan = 31 * 24 * time.Hour
	defaultTop      = 10
)

type metricsQuery struct {
	from, to              time.Time
	interval, aggregation string
	top                   int
	filter                map[string]string // by dimension; "*" splits by it
}

func parseMetricsQuery(values url.Values) (metricsQuery, *refusal) {
	q := metricsQuery{
		from: time.Now().Add(-time.Hour), to: time.Now(), top: defaultTop, filter: map[string]string{},
		interval: cmp.Or(values.Get("interval"), "PT1M"), aggregation: strings.ToLower(cmp.Or(values.Get("aggregation"), "average")),
	}
	var fromErr, toErr, topErr error
	if from, to, given := strings.Cut(values.Get("timespan"), "/"); given {
		q.from, fromErr = time.Parse(time.RFC3339, from)
		q.to, toErr = time.Parse(time.RFC3339, to)
	}
	if values.Has("top") {
		q.top, topErr = strconv.Atoi(values.Get("top"))
	}
	if cmp.Or(fromErr, toErr, topErr) != nil || !q.from.Before(q.to) || q.top < 1 || metricGrains[q.interval] == 0 {
		return q, badRequest("BadRequest", "The timespan, the interval or top is not valid.")
	}
	if q.to.Sub(q.from) > longestTimespan {
		q.from = q.to.Add(-longestTimespan)
	}
	for condition := range strings.SplitSeq(values.Get("$filter"), " and ") {
		if parts := metricCondition.FindStringSubmatch(condition); parts != nil {
			q.filter[strings.ToLower(parts[1])] = strings.ReplaceAll(parts[2], "''", "'")
		} else if condition != "" {
			return q, badRequest("BadRequest", "The simulator takes conditions on node and nodepool, joined by and.")
		}
	}
	return q, nil
}

func listMetrics(c *cluster, r *request) (reply, *refusal) {
	q, refused := parseMetricsQuery(r.URL.Query())
	if refused != nil {
		return reply{}, refused
	}
	groups := q.split(c.reporters(q))
	var shown []json.RawMessage
	for name := range strings.SplitSeq(r.URL.Query().Get("metricnames"), ",") {
		m, known := nodeMetrics[strings.ToLower(name)]
		if !known {
			return reply{}, badRequest("BadRequest", "Failed to find metric configuration for provider: Microsoft.ContainerService, resource Type: managedClusters, metric: %s", name)
		}
		var series []json.RawMessage
		for _, group := range groups[:min(q.top, len(groups))] {
			series = append(series, q.series(m, group))
		}
		shown = append(shown, object{
			"id": encode(c.id + "/providers/Microsoft.Insights/metrics/" + name), "type": encode("Microsoft.Insights/metrics"),
			"name": localized(name), "unit": encode(m.unit), "timeseries": array(series), "errorCode": encode("Success"),
		}.json())
	}
	return reply{body: object{
		"timespan": encode(q.from.UTC().Format(time.RFC3339) + "/" + q.to.UTC().Format(time.RFC3339)), "interval": encode(q.interval),
		"value": array(shown), "namespace": encode("Microsoft.ContainerService/managedClusters"), "resourceregion": encode(c.region),
	}.json()}, nil
}

func localized(name string) json.RawMessage {
	return object{"value": encode(name), "localizedValue": encode(name)}.json()
}

// reporter is a node, for as long as it has sent metrics.
type reporter struct {
	link.Load
	pool     string
	from, to time.Time
}

func (n reporter) dimension(name string) string { return either(name == "node", n.Node, n.pool) }

// reporters are the nodes that have sent metrics within the timespan, whether or not they still exist.
func (c *cluster) reporters(q metricsQuery) (all []reporter) {
	kube, _ := c.kubernetes() // a cluster that cannot start has no nodes
	meter, metered := kube.(link.Meter)
	for _, p := range c.pools {
		usage := c.poolUsage(p.name)
		if !metered || usage.NoHistory {
			continue
		}
		loads := meter.Loads(p.name)
		for _, load := range loads {
			from := slices.MaxFunc([]time.Time{load.Created, load.Start.Add(-cmp.Or(usage.History, metricsKept))}, time.Time.Compare)
			all = append(all, reporter{load, p.name, from, time.Now()})
		}
		if len(loads) > 0 {
			all = append(all, p.peakNodes(usage, loads[0])...)
		}
	}
	return slices.DeleteFunc(all, func(n reporter) bool { return !n.from.Before(q.to) || !n.to.After(q.from) })
}

// peakNodes worked like the given one for six hours around each past peak. A scale set never uses a name twice.
func (p *pool) peakNodes(usage link.Usage, like link.Load) (gone []reporter) {
	const half = 3 * time.Hour
	for ago := usage.SincePeak(); ago+half <= cmp.Or(usage.History, metricsKept); ago += 24 * time.Hour {
		for range usage.PeakNodes {
			like.Node = fmt.Sprintf("%sz%05d", p.scaleSet, len(gone))
			gone = append(gone, reporter{like, p.name, like.Start.Add(-ago - half), like.Start.Add(min(0, half-ago))})
		}
	}
	return gone
}

func (c *cluster) usage() []link.Usage {
	return slices.DeleteFunc(slices.Clone(c.azure.settings.Usage), func(u link.Usage) bool { return !c.named(u.Cluster) })
}

func (c *cluster) poolUsage(pool string) (last link.Usage) {
	for _, u := range c.usage() {
		if u.Workload == "" && matches(u.Pool, pool) {
			last = u
		}
	}
	return last
}

// split gives the nodes of each series.
func (q metricsQuery) split(nodes []reporter) (groups [][]reporter) {
	index := map[string]int{}
	for _, n := range nodes {
		key, wanted := string(q.metadata(n)), true
		for name, value := range q.filter {
			wanted = wanted && (value == "*" || strings.EqualFold(value, n.dimension(name)))
		}
		if at, seen := index[key]; wanted && seen {
			groups[at] = append(groups[at], n)
		} else if wanted {
			index[key], groups = len(groups), append(groups, []reporter{n})
		}
	}
	return groups
}

func (q metricsQuery) metadata(n reporter) json.RawMessage {
	var values []json.RawMessage
	for _, name := range []string{"node", "nodepool"} {
		if _, named := q.filter[name]; named {
			values = append(values, object{"name": localized(name), "value": encode(n.dimension(name))}.json())
		}
	}
	return array(values)
}

// series aggregates the samples of all its nodes, so that of a whole pool is its mean or its busiest node, and never its total.
// A point without data has only its time.
func (q metricsQuery) series(m metric, nodes []reporter) json.RawMessage {
	var points []json.RawMessage
	step := metricGrains[q.interval]
	for at := q.from.Truncate(time.Minute); at.Before(q.to); at = at.Add(step) {
		var sum, highest, samples float64
		for _, n := range nodes {
			for t := at; t.Before(at.Add(step)); t = t.Add(30 * time.Minute) {
				if !t.Before(n.from) && t.Before(n.to) {
					value := m.of(n.At(t))
					sum, highest, samples = sum+value, max(highest, value), samples+1
				}
			}
		}
		point := at.UTC().AppendFormat([]byte(`{"timeStamp":"`), time.RFC3339+`"`)
		if samples > 0 && strings.Contains(q.aggregation, "average") {
			point = fmt.Appendf(point, `,"average":%.1f`, sum/samples)
		}
		if samples > 0 && strings.Contains(q.aggregation, "maximum") {
			point = fmt.Appendf(point, `,"maximum":%.1f`, math.Round(highest))
		}
		points = append(points, append(point, '}'))
	}
	return object{"metadatavalues": q.metadata(nodes[0]), "data": array(points)}.json()
}
