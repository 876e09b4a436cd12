package azure

import (
	"cmp"
	"context"
	"path"
	"regexp"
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

func init() {
	provide(facts.Activity, (*Client).Activity)
	provide(facts.Operations, (*Client).operations)
}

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
	items, err := c.activityLog(ctx, subscription, group, activityWindow)
	items = slices.DeleteFunc(items, func(e gjson.Result) bool { return !strings.EqualFold(e.Get("status.value").Str, "Failed") })
	return seq.Map(items, decodeActivity), err
}

func (c *Client) activityLog(ctx context.Context, subscription, group string, period time.Duration) ([]gjson.Result, error) {
	// Each filter that the API documents has both ends. The end allows for a clock that is behind Azure's.
	at := func(d time.Duration) string { return odata(time.Now().Add(d).UTC().Format(time.RFC3339)) }
	return c.list(ctx, "/subscriptions/"+subscription+"/providers/Microsoft.Insights/eventtypes/management/values", "2015-04-01",
		"eventTimestamp ge "+at(-period)+" and eventTimestamp le "+at(time.Hour)+" and resourceGroupName eq "+odata(group))
}

// changesNothing matches the operations that are logged although they only read, such as listClusterUserCredential.
var changesNothing = regexp.MustCompile(`(?i)/list\w*/action$|/read$`)

// operations folds the entries of each operation. A deployment gives many operations one correlation ID, so the name and
// the resource have to match too.
// https://learn.microsoft.com/azure/azure-monitor/essentials/activity-log-schema#administrative-category
func (c *Client) operations(ctx context.Context, r facts.Request) ([]ops.LoggedOperation, error) {
	period, _ := time.ParseDuration(path.Base(r.Key)) // facts.LogKey wrote it
	items, err := c.activityLog(ctx, r.Cluster.ID.Subscription, path.Dir(r.Key), period)
	var entries []ops.LoggedOperation
	for _, item := range items {
		e := ops.LoggedOperation{Activity: decodeActivity(item), Caller: text(item.Get("caller")), Correlation: text(item.Get("correlationId"))}
		if cmp.Or(item.Get("category.value").Str, "Administrative") == "Administrative" && !changesNothing.MatchString(e.Operation) {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, func(a, b ops.LoggedOperation) int { return b.At.Compare(a.At) })
	operations := seq.Map(seq.Group(entries, func(e ops.LoggedOperation) string {
		return strings.ToLower(cmp.Or(e.Correlation, e.At.String()) + e.Operation + e.Resource)
	}), foldEntries)
	slices.SortStableFunc(operations, func(a, b ops.LoggedOperation) int { return b.Began.Compare(a.Began) })
	return operations, err
}

// foldEntries takes the entries of one operation, newest first.
func foldEntries(entries []ops.LoggedOperation) ops.LoggedOperation {
	op, ended := seq.Find(entries, func(e ops.LoggedOperation) bool {
		return e.Status == string(ops.Succeeded) || ops.State(e.Status).Broken()
	})
	if ended {
		op.Ended = op.At
	} else {
		op = entries[0]
	}
	first := entries[len(entries)-1]
	op.Began, op.Caller = first.At, cmp.Or(first.Caller, op.Caller)
	return op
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
