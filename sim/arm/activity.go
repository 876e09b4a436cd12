package arm

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"

	"akspool/sim/link"
)

// activity is a failure in the activity log.
type activity struct {
	at               time.Time
	resource, action string
	failure          link.Error
}

func (a *Azure) logFailure(resource, action string, failure *link.Error) {
	const kept = 1000
	a.activity = append(a.activity[max(0, len(a.activity)-kept):], activity{time.Now(), resource, action, *failure})
}

var groupFilter = regexp.MustCompile(`(?i)resourceGroupName eq '([^']*)'`)

// https://learn.microsoft.com/rest/api/monitor/activity-logs/list
func (a *Azure) listActivity(r *request) (reply, *refusal) {
	filter := r.URL.Query().Get("$filter")
	if !strings.Contains(filter, "eventTimestamp ge") {
		return reply{}, badRequest("BadRequest", "The filter needs a start: eventTimestamp ge.")
	}
	scope := "/subscriptions/" + r.subscription() + "/"
	if group := groupFilter.FindStringSubmatch(filter); group != nil {
		scope += "resourcegroups/" + strings.ToLower(group[1]) + "/"
	}
	localized := func(text string) json.RawMessage {
		return object{"value": encode(text), "localizedValue": encode(text)}.json()
	}
	var entries []json.RawMessage
	for _, e := range slices.Backward(a.activity) {
		if strings.HasPrefix(strings.ToLower(e.resource), scope) {
			statusMessage := object{"status": encode(failed), "error": errorJSON(&e.failure)}.json()
			entries = append(entries, object{
				"eventTimestamp": encode(e.at.UTC()), "resourceId": encode(e.resource), "level": encode("Error"),
				"operationName": localized(e.action), "status": localized(failed),
				"properties": object{"statusMessage": encode(string(statusMessage))}.json(),
			}.json())
		}
	}
	return listReply(entries), nil
}

func errorJSON(failure *link.Error) json.RawMessage {
	return object{"code": encode(failure.Code), "message": encode(failure.Message)}.json()
}
