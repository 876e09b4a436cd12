package window

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Auto stands for the first of Names that a cluster has. It is the value of --maintenance-window without a name.
const Auto = "auto"

// Names are those of a cluster's maintenance configurations. The first is for replacing nodes, the second for upgrading
// them with the control plane, and the last for AKS's own releases, which need not touch a node.
// https://learn.microsoft.com/azure/aks/planned-maintenance
var Names = []string{"aksManagedNodeOSUpgradeSchedule", "aksManagedAutoUpgradeSchedule", "default"}

// ParseName gives Auto or one of Names, in its own spelling.
func ParseName(typed string) (string, error) {
	choices := append([]string{Auto}, Names...)
	name, known := seq.Find(choices, func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(typed)) })
	if !known {
		return "", errs.Invalidf(txt.Suggest(typed, choices), "AKS has no maintenance configuration called %.60q", typed)
	}
	return name, nil
}

// Maintenance is a maintenance configuration, in the shape of Azure's JSON.
// https://learn.microsoft.com/rest/api/aks/maintenance-configurations/get
type Maintenance struct {
	Name       string
	Properties struct {
		MaintenanceWindow *schedule
		// These two are the older form, in UTC.
		TimeInWeek []struct {
			Day       string
			HourSlots []int
		}
		NotAllowedTime []span
	}
}

type schedule struct {
	Schedule                        struct{ Daily, Weekly, AbsoluteMonthly, RelativeMonthly *recurrence }
	StartDate, StartTime, UTCOffset string
	DurationHours                   int
	NotAllowedDates                 []struct{ Start, End string }
}

type recurrence struct {
	IntervalDays, IntervalWeeks, IntervalMonths int
	DayOfWeek, WeekIndex                        string
	DayOfMonth                                  int
}

// Choose finds the configuration that a name from ParseName means.
func Choose(all []Maintenance, name string) (Maintenance, bool) {
	for _, candidate := range Names {
		m, has := seq.Find(all, func(m Maintenance) bool { return strings.EqualFold(m.Name, candidate) })
		if m.Name = candidate; has && (name == Auto || name == candidate) {
			return m, true
		}
	}
	return Maintenance{}, false
}

// SkipsSome reports whether the schedule has an interval above one. Azure does not document from when it counts those.
// Window counts from the first occurrence on or after the start date.
func (m Maintenance) SkipsSome() bool {
	return m.Properties.MaintenanceWindow != nil && m.Properties.MaintenanceWindow.interval() > 1
}

// Window fails for a configuration that it does not fully understand.
func (m Maintenance) Window() (Window, error) {
	read := m.hourSlots
	if m.Properties.MaintenanceWindow != nil {
		read = m.Properties.MaintenanceWindow.window
	}
	w, err := read()
	if err != nil {
		return w, errs.Errorf(errs.Refused, "the maintenance configuration %s %v", m.Name, err).
			WithFix("Correct it with `az aks maintenanceconfiguration update`, or use --window instead.")
	}
	w.except = append(w.except, m.Properties.NotAllowedTime...)
	return w, nil
}

func (m Maintenance) hourSlots() (Window, error) {
	w := Window{zone: time.UTC}
	for _, entry := range m.Properties.TimeInWeek {
		d, known := weekday(entry.Day)
		for _, slot := range entry.HourSlots {
			if !known || slot < 0 || slot > 23 {
				return w, fmt.Errorf("has the unknown time %.20q, hour %d", entry.Day, slot)
			}
			w.hours = append(w.hours, hours{onDays(d), time.Duration(slot) * time.Hour, time.Duration(slot+1) * time.Hour})
		}
	}
	if len(w.hours) == 0 {
		return w, errors.New("has no hours")
	}
	return w, nil
}

func (s *schedule) window() (w Window, err error) {
	var valid bool
	if w.zone, valid = fixedZone(cmp.Or(s.UTCOffset, "+00:00")); !valid {
		return w, fmt.Errorf("has the unknown offset %.20q", s.UTCOffset)
	}
	midnight := func(date string) time.Time {
		t, bad := time.ParseInLocation(time.DateOnly, date, w.zone)
		if bad != nil {
			err = fmt.Errorf("has the unknown date %.30q", date)
		}
		return t
	}
	if s.StartDate != "" {
		w.from = midnight(s.StartDate)
	}
	for _, dates := range s.NotAllowedDates {
		w.except = append(w.except, span{midnight(dates.Start), midnight(dates.End).Add(day)})
	}
	clock, bad := time.Parse("15:04", s.StartTime)
	if bad != nil || s.DurationHours < 1 || s.DurationHours > 24 {
		return w, fmt.Errorf("has the unknown hours %.20q, for %d hours", s.StartTime, s.DurationHours)
	}
	start := clock.Sub(clock.Truncate(day))
	on, bad := s.dates()
	w.hours = []hours{{on, start, start + time.Duration(s.DurationHours)*time.Hour}}
	return w, cmp.Or(err, bad)
}

func (s *schedule) recurrence() recurrence {
	return *cmp.Or(s.Schedule.Daily, s.Schedule.Weekly, s.Schedule.AbsoluteMonthly, s.Schedule.RelativeMonthly, &recurrence{})
}

func (s *schedule) interval() int {
	r := s.recurrence()
	return cmp.Or(r.IntervalDays, r.IntervalWeeks, r.IntervalMonths)
}

// dates are those on which the window opens.
func (s *schedule) dates() (func(time.Time) bool, error) {
	matches, period := s.pattern()
	first, _ := time.Parse(time.DateOnly, s.StartDate)
	switch {
	case matches == nil || s.interval() < 1:
		return nil, errors.New("has a schedule that akspool does not know")
	case s.interval() > 1 && s.StartDate == "":
		return nil, errors.New("has an interval, and no start date to count it from")
	}
	for !matches(first) {
		first = first.Add(day)
	}
	return func(date time.Time) bool {
		return matches(date) && !date.Before(first) && (period(date)-period(first))%s.interval() == 0
	}, nil
}

// pattern gives the dates of the schedule with an interval of one, or nil, and numbers the days, weeks or months.
// A month that lacks the day of the month has no such date.
func (s *schedule) pattern() (matches func(time.Time) bool, period func(time.Time) int) {
	days := func(date time.Time) int { return int((date.Unix() - time.Time{}.Unix()) / int64(day.Seconds())) }
	months := func(date time.Time) int { return 12*date.Year() + int(date.Month()) }
	r := s.recurrence()
	d, dayKnown := weekday(r.DayOfWeek)
	week := slices.Index([]string{"first", "second", "third", "fourth"}, strings.ToLower(r.WeekIndex))
	switch kind := s.Schedule; {
	case kind.Daily != nil:
		return onDays(), days
	case kind.Weekly != nil && dayKnown:
		return onDays(d), func(date time.Time) int { return days(date) / 7 }
	case kind.AbsoluteMonthly != nil && r.DayOfMonth >= 1 && r.DayOfMonth <= 31:
		return func(date time.Time) bool { return date.Day() == r.DayOfMonth }, months
	case kind.RelativeMonthly != nil && dayKnown && week >= 0:
		return func(date time.Time) bool { return date.Weekday() == d && (date.Day()-1)/7 == week }, months
	case kind.RelativeMonthly != nil && dayKnown && strings.EqualFold(r.WeekIndex, "last"):
		return func(date time.Time) bool { return date.Weekday() == d && date.Add(7*day).Day() <= 7 }, months
	}
	return nil, nil
}
