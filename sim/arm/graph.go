package arm

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// graphLag is a guess: Azure does not say how far Resource Graph may be behind.
const graphLag = 30 * time.Second

var (
	nameFilter = regexp.MustCompile(`\bname\s*=~\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")`)
	limited    = regexp.MustCompile(`\|\s*(limit|take)\b`)
)

// queryGraph answers any query with whole managed clusters, and understands only a filter on the name.
// https://learn.microsoft.com/azure/governance/resource-graph/concepts/work-with-data
func (a *Azure) queryGraph(r *request) (reply, *refusal) {
	var q struct {
		Subscriptions []string
		Query         string
		Options       struct {
			Top       int    `json:"$top"`
			Skip      int    `json:"$skip"`
			SkipToken string `json:"$skipToken"`
		}
	}
	if err := json.Unmarshal(r.body, &q); err != nil || q.Query == "" || len(q.Subscriptions) > 1000 {
		return reply{}, badRequest("BadRequest", "The request needs a query, and at most 1000 subscriptions.").byARM()
	}
	rows := a.graphRows(r, q.Subscriptions, nameFilter.FindStringSubmatch(q.Query))
	from, _ := strconv.Atoi(q.Options.SkipToken)
	from = min(max(cmp.Or(from, q.Options.Skip), 0), len(rows))
	to := min(from+min(max(cmp.Or(q.Options.Top, 100), 1), 1000), len(rows))
	var data []json.RawMessage
	for _, c := range rows[from:to] {
		if time.Since(c.indexedAt) > a.realTime(graphLag) {
			c.indexed, c.indexedAt = c.json(), time.Now()
		}
		columns := object{"subscriptionId": encode(c.subscription), "resourceGroup": encode(strings.ToLower(c.group))}.json()
		data = append(data, slices.Concat(columns[:len(columns)-1], []byte{','}, c.indexed[1:]))
	}
	page := object{"totalRecords": encode(len(rows)), "count": encode(len(data)), "data": array(data), "facets": array(nil), "resultTruncated": encode("false")}
	if to < len(rows) && !limited.MatchString(q.Query) {
		set(page, "$skipToken", strconv.Itoa(to))
	}
	return reply{body: page.json(), headers: map[string]string{"x-ms-user-quota-remaining": "14", "x-ms-user-quota-resets-after": "00:00:05"}}, nil
}

// graphRows silently leaves out what the caller may not read.
func (a *Azure) graphRows(r *request, subscriptions, nameMatch []string) []*cluster {
	readable := map[string]bool{}
	for _, s := range a.settings.Subscriptions {
		asked := len(subscriptions) == 0 || slices.ContainsFunc(subscriptions, func(id string) bool { return strings.EqualFold(id, s.ID) })
		readable[strings.ToLower(s.ID)] = asked && a.sees(r, s) && !s.Forbidden && a.allows(onClusters+"read")
	}
	return slices.DeleteFunc(slices.Clone(a.clusters), func(c *cluster) bool {
		return !readable[strings.ToLower(c.subscription)] || nameMatch != nil && !strings.EqualFold(nameMatch[1]+nameMatch[2], c.name)
	})
}
