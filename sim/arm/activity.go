package arm

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"akspool/sim/link"
	"akspool/sim/login"
)

// The callers that the activity log names besides the login. A managed identity appears as its ID.
const (
	Colleague       = "colleague@example.com" // acts through a Handle
	ClusterIdentity = "3f6c1d52-8a07-4e9b-b1c4-5d2e7f90a300"
)

// Activity is a successful write that the activity log has at the start.
type Activity struct {
	Cluster string        `yaml:"cluster"`
	Pool    string        `yaml:"pool"` // empty for the cluster itself
	Caller  string        `yaml:"caller"`
	Ago     time.Duration `yaml:"ago"`
	Running bool          `yaml:"running"` // it has not ended
}

// call is what the entries of one operation share.
type call struct{ correlation, caller, resource, action string }

func newCall(caller, resource, action string) call {
	return call{uuid.NewString(), caller, resource, action}
}

// entry is a line of the activity log. Every write, deletion and action has one for its start and one for its end.
// https://learn.microsoft.com/azure/azure-monitor/essentials/activity-log-schema#administrative-category
type entry struct {
	call
	at                time.Time
	status, subStatus string
	failure           *link.Error
}

const started, accepted = "Started", "Accepted"

func (a *Azure) log(e entry) {
	const kept = 20_000
	e.at = cmp.Or(e.at, time.Now())
	a.activity = append(a.activity[max(0, len(a.activity)-kept):], e)
}

// logCall logs an operation that ends at once.
func (a *Azure) logCall(c call, subStatus string, failure *link.Error) {
	a.log(entry{call: c, status: started})
	a.log(entry{call: c, status: either(failure == nil, succeeded, failed), subStatus: subStatus, failure: failure})
}

// logRequest logs a request that is no read, unless it has started an operation, which logs itself.
func (a *Azure) logRequest(r *request, refused *refusal) {
	switch {
	case r.Method == http.MethodGet || r.action == "" || r.logged:
	case refused != nil:
		a.logCall(r.call(), strings.ReplaceAll(http.StatusText(refused.status), " ", ""), &link.Error{Code: refused.code, Message: refused.message})
	default:
		a.logCall(r.call(), "OK", nil)
	}
}

func (r *request) call() call {
	resource := r.spelled
	if r.Method == http.MethodPost { // the path ends in the action
		resource = resource[:strings.LastIndex(resource, "/")]
	}
	return newCall(login.ClientID, resource, r.action)
}

func (op *operation) logStart(c call) {
	op.call = c
	op.pool.cluster.azure.log(entry{call: c, status: started})
	op.pool.cluster.azure.log(entry{call: c, status: accepted, subStatus: accepted})
}

func (a *Azure) logEarlierActivity() {
	for _, earlier := range a.settings.Activity {
		for _, c := range a.clusters {
			if !c.named(earlier.Cluster) {
				continue
			}
			write, at := newCall(cmp.Or(earlier.Caller, Colleague), c.id, onClusters+"write"), time.Now().Add(-earlier.Ago)
			if earlier.Pool != "" {
				write.resource, write.action = c.id+"/agentPools/"+earlier.Pool, onPools+"write"
			}
			if a.log(entry{call: write, at: at, status: started}); !earlier.Running {
				a.log(entry{call: write, at: at.Add(min(updateTime, earlier.Ago)), status: succeeded})
			}
		}
	}
	slices.SortStableFunc(a.activity, func(x, y entry) int { return x.at.Compare(y.at) })
}

// part is a segment of the resource's ID: 4 is its group, and 6 its provider.
func (c call) part(n int) string {
	if parts := strings.Split(c.resource, "/"); n < len(parts) {
		return parts[n]
	}
	return ""
}

func (e entry) json() json.RawMessage {
	localized := func(text string) json.RawMessage {
		return object{"value": encode(text), "localizedValue": encode(text)}.json()
	}
	properties := object{}
	if e.failure != nil {
		set(properties, "statusMessage", string(object{"status": encode(failed), "error": errorJSON(e.failure)}.json()))
	}
	return object{
		"caller": encode(e.caller), "category": localized("Administrative"), "channels": encode("Operation"), "correlationId": encode(e.correlation),
		"eventName": localized(either(e.status == started, "BeginRequest", "EndRequest")), "level": encode(either(e.status == failed, "Error", "Informational")),
		"eventTimestamp": encode(e.at.UTC()), "submissionTimestamp": encode(e.at.UTC()), "operationName": localized(e.action),
		"resourceId": encode(e.resource), "subscriptionId": encode(e.part(2)), "resourceGroupName": encode(e.part(4)), "resourceProviderName": localized(e.part(6)),
		"status": localized(e.status), "subStatus": localized(e.subStatus), "properties": properties.json(),
	}.json()
}

func errorJSON(failure *link.Error) json.RawMessage {
	return object{"code": encode(failure.Code), "message": encode(failure.Message)}.json()
}
