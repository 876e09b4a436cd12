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

// activityFilter has the only patterns that the API takes: a start, perhaps an end, and at most one more condition.
// https://learn.microsoft.com/rest/api/monitor/activity-logs/list
var activityFilter = regexp.MustCompile(`(?i)^eventTimestamp ge '([^']+)'(?: and eventTimestamp le '([^']+)')?` +
	`(?: and (resourceGroupName|resourceUri|resourceProvider|correlationId) eq '((?:[^']|'')*)')?$`)

// activityKept is from https://learn.microsoft.com/azure/azure-monitor/essentials/activity-log
const activityKept = 90 * 24 * time.Hour

func (a *Azure) listActivity(r *request) (reply, *refusal) {
	filter := activityFilter.FindStringSubmatch(r.URL.Query().Get("$filter"))
	if filter == nil {
		return reply{}, badRequest("BadRequest", "The filter needs a start, eventTimestamp ge, and one of the documented patterns.")
	}
	from, err := time.Parse(time.RFC3339, filter[1])
	var to time.Time
	if err == nil && filter[2] != "" {
		to, err = time.Parse(time.RFC3339, filter[2])
	}
	if err != nil || time.Since(from) > activityKept {
		return reply{}, badRequest("BadRequest", "The filter's times must be valid, and its start cannot be more than 90 days in the past.")
	}
	wanted := strings.ReplaceAll(filter[4], "''", "'")
	field := map[string]func(entry) string{
		"":                  func(entry) string { return "" },
		"resourcegroupname": func(e entry) string { return e.part(4) },
		"resourceprovider":  func(e entry) string { return e.part(6) },
		"resourceuri":       func(e entry) string { return e.resource },
		"correlationid":     func(e entry) string { return e.correlation },
	}[strings.ToLower(filter[3])]
	var found []entry
	for _, e := range slices.Backward(a.activity) {
		if !e.at.Before(from) && (to.IsZero() || !e.at.After(to)) && strings.EqualFold(e.part(2), r.subscription()) && strings.EqualFold(field(e), wanted) {
			found = append(found, e)
		}
	}
	page := object{}
	query := r.URL.Query()
	skip, _ := strconv.Atoi(query.Get("$skipToken"))
	found = found[min(max(skip, 0), len(found)):]
	if size := cmp.Or(a.settings.PageSize, 200); len(found) > size {
		found = found[:size]
		query.Set("$skipToken", strconv.Itoa(skip+size))
		set(page, "nextLink", a.cfg.URL+r.spelled+"?"+query.Encode())
	}
	shown := make([]json.RawMessage, len(found))
	for i, e := range found {
		shown[i] = e.json()
	}
	page["value"] = array(shown)
	return reply{body: page.json()}, nil
}
