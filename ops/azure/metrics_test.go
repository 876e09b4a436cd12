package azure

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
)

func historyOf(t *testing.T, pool, body string) (ops.UsageHistory, *script, error) {
	c, s := play(t, ok(body))
	h, err := c.UsageHistory(t.Context(), facts.Request{Cluster: ops.Cluster{ID: testCluster}, Key: pool})
	return h, s, err
}

// readMetrics renames the metric, because no reply about AKS has been recorded.
func readMetrics(t *testing.T, name, body string) {
	h, _, err := historyOf(t, "apps", strings.NewReplacer(`"BlobCount"`, `"`+cpuMetric+`"`, `"Percentage CPU"`, `"`+cpuMetric+`"`).Replace(body))
	must(t, err)
	want, step := ops.Series{9, 9, ops.Gap, ops.Gap, ops.Gap}, time.Hour
	if name == "monitor-metrics-no-data" {
		want, step = ops.Gaps(61), time.Minute
	}
	if !slices.Equal(h.MilliCPU, want) || h.Step != step {
		t.Errorf("got %+v", h)
	}
}

func metricsReply(timespan, metric string) string {
	return fmt.Sprintf(`{"timespan":%q,"interval":"PT1H","value":[{"name":{"value":%q},%s}]}`, timespan, cpuMetric, metric)
}

const threeHours = "2026-03-01T00:00:00Z/2026-03-01T03:00:00Z"

func TestUsageIsPlacedByItsOwnTimesAndPool(t *testing.T) {
	series := func(pool, points string) string {
		return fmt.Sprintf(`{"metadatavalues":[{"name":{"value":"NodePool"},"value":%q}],"data":[%s]}`, pool, points)
	}
	h, s, err := historyOf(t, "o'apps", metricsReply(threeHours, `"timeseries":[`+
		series("O'Apps", `{"timeStamp":"2026-03-01T02:00:00Z","maximum":7.5,"average":1},{"timeStamp":"2026-03-01T00:00:00Z","maximum":0}`)+","+
		series("o'apps", `{"timeStamp":"2026-03-01T01:00:00Z","maximum":null},{"timeStamp":"2026-03-01T02:00:00Z","maximum":2},{"timeStamp":"2031-01-01T00:00:00Z","maximum":99},{"maximum":99}`)+","+
		series("other", `{"timeStamp":"2026-03-01T02:00:00Z","maximum":99}`)+"]"))
	must(t, err)
	if !slices.Equal(h.MilliCPU, ops.Series{0, ops.Gap, 10}) || !slices.Equal(h.Nodes, ops.Series{1, ops.Gap, 2}) || h.Start.Year() != 2026 {
		t.Errorf("got %+v", h)
	}
	if filter := s.sent[0].URL.Query().Get("$filter"); filter != "nodepool eq 'o''apps' and node eq '*'" {
		t.Errorf("the filter is %s", filter)
	}
}

func TestAReplyThatIsFullAtEveryStepIsMarkedAsPartial(t *testing.T) {
	h, s, err := historyOf(t, "apps", metricsReply(threeHours, `"timeseries":[{}`+strings.Repeat(",{}", 5999)+"]"))
	if err != nil || !h.Partial || len(s.sent) != len(grains) {
		t.Errorf("got %+v, %v after %d requests", h, err, len(s.sent))
	}
}

func TestAFailedMetricIsNotAnEmptyHistory(t *testing.T) {
	_, _, err := historyOf(t, "apps", metricsReply(threeHours, `"errorCode":"Throttled","errorMessage":"too \u001b[2Jmany"`))
	wantError(t, err, errs.Remote, "Throttled")
	for _, timespan := range []string{"", "2026-03-01T00:00:00Z/2026-02-01T00:00:00Z", "1026-03-01T00:00:00Z/2026-03-01T00:00:00Z"} {
		_, _, err = historyOf(t, "apps", metricsReply(timespan, `"timeseries":[]`))
		wantError(t, err, errs.Remote, "timespan")
	}
}
