package azure

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

const activityWindow = time.Hour

func init() { provide(facts.Activity, (*Client).Activity) }

// Activity lists the recent failures of the cluster and of its node resource group, newest first. A role often covers
// just one of the two logs, so what one shows is returned even if the other cannot be read.
// https://learn.microsoft.com/rest/api/monitor/activity-logs/list
func (c *Client) Activity(ctx context.Context, r facts.Request) ([]ops.Activity, error) {
	cluster := r.Cluster
	machines, machinesErr := c.failures(ctx, cluster.ID.Subscription, cluster.NodeGroup)
	own, ownErr := c.failures(ctx, cluster.ID.Subscription, cluster.ID.Group)
	// The group can hold other clusters, with pools of the same names.
	own = slices.DeleteFunc(own, func(a ops.Activity) bool {
		return !strings.HasPrefix(strings.ToLower(a.Resource+"/"), strings.ToLower(cluster.ID.String()+"/"))
	})
	all := slices.Concat(machines, own)
	if len(all) == 0 {
		return nil, cmp.Or(machinesErr, ownErr)
	}
	slices.SortStableFunc(all, func(a, b ops.Activity) int { return b.At.Compare(a.At) })
	return all, nil
}

func (c *Client) failures(ctx context.Context, subscription, group string) ([]ops.Activity, error) {
	// Each filter that the API documents has both ends.
	at := func(d time.Duration) string { return odata(time.Now().Add(d).UTC().Format(time.RFC3339)) }
	items, err := c.list(ctx, "/subscriptions/"+subscription+"/providers/Microsoft.Insights/eventtypes/management/values", "2015-04-01",
		"eventTimestamp ge "+at(-activityWindow)+" and eventTimestamp le "+at(activityWindow)+" and resourceGroupName eq "+odata(group))
	items = slices.DeleteFunc(items, func(e gjson.Result) bool { return !strings.EqualFold(e.Get("status.value").Str, "Failed") })
	return seq.Map(items, decodeActivity), err
}

func decodeActivity(event gjson.Result) ops.Activity {
	// The status message is JSON inside a string, and the real cause is its innermost detail.
	status := event.Get("properties.statusMessage").Str
	cause := gjson.Parse(status)
	for _, inner := range []string{"error", "details.0", "details.0"} {
		if next := cause.Get(inner); next.Get("message").Str != "" {
			cause = next
		}
	}
	return ops.Activity{
		At:        event.Get("eventTimestamp").Time(),
		Operation: text(event.Get("operationName.value")),
		Resource:  text(event.Get("resourceId")),
		Status:    text(event.Get("status.value")),
		Code:      cmp.Or(text(cause.Get("code")), text(event.Get("subStatus.value"))),
		Message:   txt.Readable(cmp.Or(cause.Get("message").Str, status)),
	}
}
