package arm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"time"
)

// Maintenance configurations follow https://learn.microsoft.com/rest/api/aks/maintenance-configurations
const (
	atMaintenance = atCluster + "/maintenanceconfigurations"
	onMaintenance = onClusters + "maintenanceConfigurations/"
)

func init() {
	serveRoutes(
		route{"GET " + atMaintenance, onMaintenance + "read", otherCalls, onCluster(listMaintenance)},
		route{"GET " + atMaintenance + "/{name}", onMaintenance + "read", otherCalls, onCluster(getMaintenance)},
		route{"PUT " + atMaintenance + "/{name}", onMaintenance + "write", otherCalls, onCluster(putMaintenance)},
		route{"DELETE " + atMaintenance + "/{name}", onMaintenance + "delete", otherCalls, onCluster(deleteMaintenance)},
	)
}

// The names of a Maintenance.
const (
	ReleaseSchedule = "default"
	UpgradeSchedule = "aksManagedAutoUpgradeSchedule"
	NodeOSSchedule  = "aksManagedNodeOSUpgradeSchedule"
)

var schedules = []string{ReleaseSchedule, UpgradeSchedule, NodeOSSchedule}

// Maintenance is a maintenance configuration. Of several that match a cluster and a name, the last holds.
// As in Azure, it holds back no request.
type Maintenance struct {
	Cluster string            `yaml:"cluster" json:"-"`
	Name    string            `yaml:"name" json:"-"`
	Window  MaintenanceWindow `yaml:"maintenanceWindow" json:"maintenanceWindow,omitzero"`
	// These two are the older form.
	TimeInWeek     []HourSlots `yaml:"timeInWeek" json:"timeInWeek,omitempty"`
	NotAllowedTime []Span      `yaml:"notAllowedTime" json:"notAllowedTime,omitempty"`

	deleted bool
}

type MaintenanceWindow struct {
	Schedule        Schedule `yaml:"schedule" json:"schedule"`
	DurationHours   int      `yaml:"durationHours" json:"durationHours"`
	UTCOffset       string   `yaml:"utcOffset" json:"utcOffset,omitempty"`
	StartDate       string   `yaml:"startDate" json:"startDate,omitempty"`
	StartTime       string   `yaml:"startTime" json:"startTime"`
	NotAllowedDates []Span   `yaml:"notAllowedDates" json:"notAllowedDates,omitempty"`
}

// Schedule has exactly one of its members.
type Schedule struct {
	Daily           Recurrence `yaml:"daily" json:"daily,omitzero"`
	Weekly          Recurrence `yaml:"weekly" json:"weekly,omitzero"`
	AbsoluteMonthly Recurrence `yaml:"absoluteMonthly" json:"absoluteMonthly,omitzero"`
	RelativeMonthly Recurrence `yaml:"relativeMonthly" json:"relativeMonthly,omitzero"`
}

type Recurrence struct {
	IntervalDays   int    `yaml:"intervalDays" json:"intervalDays,omitempty"`
	IntervalWeeks  int    `yaml:"intervalWeeks" json:"intervalWeeks,omitempty"`
	IntervalMonths int    `yaml:"intervalMonths" json:"intervalMonths,omitempty"`
	DayOfMonth     int    `yaml:"dayOfMonth" json:"dayOfMonth,omitempty"`
	DayOfWeek      string `yaml:"dayOfWeek" json:"dayOfWeek,omitempty"`
	WeekIndex      string `yaml:"weekIndex" json:"weekIndex,omitempty"`
}

type HourSlots struct {
	Day   string `yaml:"day" json:"day"`
	Hours []int  `yaml:"hourSlots" json:"hourSlots"`
}

type Span struct {
	Start string `yaml:"start" json:"start"`
	End   string `yaml:"end" json:"end"`
}

var (
	dayName   = regexp.MustCompile(`^(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day$`)
	weekIndex = regexp.MustCompile(`^(First|Second|Third|Fourth|Last)$`)
)

// problem is empty if Azure would take the configuration.
func (m Maintenance) problem() string {
	w, s := m.Window, m.Window.Schedule
	spelled := func(layout string, values ...string) bool {
		return !slices.ContainsFunc(values, func(value string) bool { _, err := time.Parse(layout, value); return err != nil })
	}
	spans := func(layout string, all []Span) bool {
		return !slices.ContainsFunc(all, func(s Span) bool { return !spelled(layout, s.Start, s.End) })
	}
	badSlots := func(h HourSlots) bool {
		return !dayName.MatchString(h.Day) || len(h.Hours) == 0 || slices.Min(h.Hours) < 0 || slices.Max(h.Hours) > 23
	}
	switch {
	case m.Name == "" || !slices.ContainsFunc(schedules, func(name string) bool { return matches(m.Name, name) }):
		return fmt.Sprintf("the name %q is none of %v", m.Name, schedules)
	case slices.ContainsFunc(m.TimeInWeek, badSlots) || !spans(time.RFC3339, m.NotAllowedTime):
		return "timeInWeek needs days such as Monday with hourSlots from 0 to 23, and notAllowedTime times such as 2027-01-31T03:00:00Z"
	case len(m.TimeInWeek) > 0 && s == Schedule{}:
		return ""
	case !s.valid():
		return "the schedule needs one of daily, weekly, absoluteMonthly and relativeMonthly, with its interval and its day"
	case w.DurationHours < 4 || w.DurationHours > 24:
		return "durationHours is not from 4 to 24"
	case !spelled("15:04", w.StartTime) || !spelled("-07:00", cmp.Or(w.UTCOffset, "+00:00")):
		return "startTime is not like 22:00, or utcOffset not like +01:00"
	case w.StartDate != "" && !spelled(time.DateOnly, w.StartDate) || !spans(time.DateOnly, w.NotAllowedDates):
		return "a date is not like 2027-01-31"
	}
	return ""
}

func (s Schedule) valid() bool {
	switch absolute, relative := s.AbsoluteMonthly, s.RelativeMonthly; s {
	case Schedule{Daily: s.Daily}:
		return s.Daily.IntervalDays > 0
	case Schedule{Weekly: s.Weekly}:
		return s.Weekly.IntervalWeeks > 0 && dayName.MatchString(s.Weekly.DayOfWeek)
	case Schedule{AbsoluteMonthly: absolute}:
		return absolute.IntervalMonths > 0 && absolute.DayOfMonth >= 1 && absolute.DayOfMonth <= 31
	case Schedule{RelativeMonthly: relative}:
		return relative.IntervalMonths > 0 && dayName.MatchString(relative.DayOfWeek) && weekIndex.MatchString(relative.WeekIndex)
	}
	return false
}

// maintenance is the body of a configuration, or nil.
func (c *cluster) maintenance(name string) json.RawMessage {
	var body json.RawMessage
	for _, m := range c.azure.settings.Maintenance {
		if c.named(m.Cluster) && matches(name, m.Name) {
			shown := object{"id": encode(c.id + "/maintenanceConfigurations/" + m.Name), "name": encode(m.Name), "properties": encode(m)}
			body = either(m.deleted, nil, shown.json())
		}
	}
	return body
}

// setMaintenance makes a new list, because the old one may be the scenario's.
func (c *cluster) setMaintenance(r *request, m Maintenance) {
	m.Cluster, m.Name = c.group+"/"+c.name, path.Base(r.spelled)
	c.azure.settings.Maintenance = append(slices.Clip(c.azure.settings.Maintenance), m)
}

func listMaintenance(c *cluster, _ *request) (reply, *refusal) {
	var items []json.RawMessage
	for _, name := range schedules {
		if body := c.maintenance(name); body != nil {
			items = append(items, body)
		}
	}
	return listReply(items), nil
}

func getMaintenance(c *cluster, r *request) (reply, *refusal) {
	body := c.maintenance(r.PathValue("name"))
	if body == nil {
		return reply{}, refuse(http.StatusNotFound, "NotFound", "The maintenance configuration %s was not found.", path.Base(r.spelled))
	}
	return reply{body: body}, nil
}

func putMaintenance(c *cluster, r *request) (reply, *refusal) {
	sent := struct{ Properties Maintenance }{Maintenance{Name: path.Base(r.spelled)}}
	if err := json.Unmarshal(r.body, &sent); err != nil || sent.Properties.problem() != "" {
		return reply{}, invalid("maintenanceWindow", "The maintenance configuration is not valid: %s.", cmp.Or(sent.Properties.problem(), fmt.Sprint(err)))
	}
	c.setMaintenance(r, sent.Properties)
	return getMaintenance(c, r)
}

func deleteMaintenance(c *cluster, r *request) (reply, *refusal) {
	existed := c.maintenance(r.PathValue("name")) != nil
	c.setMaintenance(r, Maintenance{deleted: true})
	return reply{status: either(existed, http.StatusOK, http.StatusNoContent)}, nil
}
