package window_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops/errs"
	"akspool/ops/window"
)

const stamp = "Mon 2006-01-02 15:04"

func utc(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(stamp, text)
	if err != nil || at.Format(stamp) != text {
		t.Fatalf("%q is no time: %v", text, err)
	}
	return at
}

func parse(t *testing.T, text string) window.Window {
	t.Helper()
	w, err := window.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func maintenance(t *testing.T, properties string) (window.Window, error) {
	t.Helper()
	m := window.Maintenance{Name: "default"}
	if err := json.Unmarshal([]byte(properties), &m.Properties); err != nil {
		t.Fatal(err)
	}
	return m.Window()
}

// opens is in UTC.
func opens(from time.Time, all ...window.Window) string {
	if at, ever := window.All(all).Opens(from); ever {
		return at.UTC().Format(stamp)
	}
	return "never"
}

func TestTypedWindows(t *testing.T) {
	const monday = "Mon 2027-01-04 12:00"
	for _, c := range []struct{ text, from, opens, lasts string }{
		{window.Example, monday, "Mon 2027-01-04 21:00", "8h"},
		{"  mon – FRI   22:00 — 06:00  europe/berlin ", monday, "Mon 2027-01-04 21:00", "8h"},
		{"weekdays, 10pm to 6 AM, EUROPE/BERLIN", monday, "Mon 2027-01-04 21:00", "8h"},
		{window.Example, "Sat 2027-01-09 04:59", "Sat 2027-01-09 04:59", "8h"}, // Friday's night
		{window.Example, "Sat 2027-01-09 05:00", "Mon 2027-01-11 21:00", "8h"},
		{window.Example, "Mon 2027-01-11 02:00", "Mon 2027-01-11 21:00", "8h"}, // Sunday's night
		{"Sat,Sun 02:00-05:00 UTC", monday, "Sat 2027-01-09 02:00", "3h"},
		{"Saturdays and Sundays 0-24 Z", monday, "Sat 2027-01-09 00:00", "48h"},
		{"Fri-Mon 2.30-5 utc", monday, "Fri 2027-01-08 02:30", "2h30m"},
		{"22:00-06:00 UTC", monday, "Mon 2027-01-04 22:00", "8h"},
		{"12am-12pm UTC", monday, "Tue 2027-01-05 00:00", "12h"},
		{"22:00-24:00 UTC+5:30", monday, "Mon 2027-01-04 16:30", "2h"},
		{"22:00-00:00 -08:00", monday, "Tue 2027-01-05 06:00", "2h"},
		{"22:00-23:00 America/Port-au-Prince", monday, "Tue 2027-01-05 03:00", "1h"},
		{"22:00-23:00 america/new york", monday, "Tue 2027-01-05 03:00", "1h"},
		{"22:00-23:00 US/Eastern", monday, "Tue 2027-01-05 03:00", "1h"},
		{"22:00-23:00 Etc/GMT-3", monday, "Mon 2027-01-04 19:00", "1h"},
		{"22:00-23:00 CET", "Mon 2027-07-05 12:00", "Mon 2027-07-05 20:00", "1h"},
		// Berlin's clocks skip from 02:00 to 03:00 on 28 March, and go back from 03:00 to 02:00 on 31 October.
		{"Sun 02:30-05:00 Europe/Berlin", "Sat 2027-03-27 12:00", "Sun 2027-03-28 01:00", "2h30m"},
		{"Sun 02:00-03:00 Europe/Berlin", "Sat 2027-03-27 12:00", "Sun 2027-04-04 00:00", "1h"},
		{"Sat 22:00-06:00 Europe/Berlin", "Sat 2027-10-30 12:00", "Sat 2027-10-30 20:00", "9h"},
	} {
		w, from := parse(t, c.text), utc(t, c.from)
		lasts, _ := time.ParseDuration(c.lasts)
		if got, longest := opens(from, w), (window.All{w}).Longest(from); got != c.opens || longest != lasts {
			t.Errorf("after %s, %q opens on %s for %s, want %s for %s", c.from, c.text, got, longest, c.opens, c.lasts)
		}
	}
}

func TestBadWindowsSayWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "has no hours",
		"Mon-Fri UTC":                 "has no hours",
		"Mon-Fri 22:00-06:00":         "has no time zone",
		"22:00-06:00 Local":           "does not name one time zone",
		"22:00-06:00 EST":             "does not name one time zone",
		"22:00-06:00 UTC+25":          "does not name one time zone",
		"22:00-06:00 Europe/Berlim":   `unknown time zone "Europe/Berlim"`,
		"22:00-06:00 ../../etc/hosts": "unknown time zone",
		"Mon-Fry 22:00-06:00 UTC":     `"mon-fry"`,
		"S 22:00-06:00 UTC":           "is not a day",
		"25:00-06:00 UTC":             "no clock shows",
		"24:00-06:00 UTC":             "no clock shows",
		"22:60-06:00 UTC":             "no clock shows",
		"2200-0600 UTC":               "no clock shows",
		"10-11pm UTC":                 "only one time",
		"02:00-02:00 UTC":             "00:00-24:00",
		"\x1b[J 1-2 UTC":              "is not a day",
		strings.Repeat("Mon,", 1e5):   "longer than",
	} {
		_, err := window.Parse(text)
		if !errs.Is(err, errs.Invalid) || !strings.Contains(err.Error(), want) || errs.From(err).Fix == "" || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

// The oracle reads a clock every quarter of an hour, around the changes of zones that shift at midnight or by half an hour.
func TestTypedWindowsFollowTheClockOnTheWall(t *testing.T) {
	const quarter = 15 * time.Minute
	random := rand.New(rand.NewPCG(1, 2))
	zones := []string{"Europe/Berlin", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Pacific/Chatham", "America/Nuuk"}
	for range 300 {
		zone, _ := time.LoadLocation(zones[random.IntN(len(zones))])
		days := []time.Weekday{time.Weekday(random.IntN(7)), time.Weekday(6 * random.IntN(2))} // clocks change at weekends
		start := random.IntN(96)
		end := (start + 1 + random.IntN(95)) % 96
		text := fmt.Sprintf("%s,%s %02d:%02d-%02d:%02d %s", days[0], days[1], start/4, start%4*15, end/4, end%4*15, zone)
		open := func(at time.Time) bool {
			at = at.In(zone)
			now, today := at.Hour()*4+at.Minute()/15, at.Weekday()
			return slices.Contains(days, today) && now >= start && (now < end || end < start) || slices.Contains(days, (today+6)%7) && end < start && now < end
		}
		_, change := time.Date(2027, time.Month(1+random.IntN(12)), 1, 0, 0, 0, 0, zone).ZoneBounds()
		w, next := parse(t, text), ""
		for at := change.Add(16 * 24 * time.Hour); change.Sub(at) < 48*time.Hour; at = at.Add(-quarter) {
			if open(at) {
				next = at.UTC().Format(stamp)
			}
			if at.Sub(change) < 24*time.Hour && opens(at, w) != next {
				t.Fatalf("after %s, %q opens on %s, want %s", at.UTC(), text, opens(at, w), next)
			}
		}
	}
}

func scheduled(schedule, more string) string {
	return `{"maintenanceWindow":{"schedule":{` + schedule + `},"startTime":"22:00","durationHours":4` + more + `}}`
}

func TestMaintenanceSchedules(t *testing.T) {
	const daily, since = `"daily":{"intervalDays":1}`, `,"startDate":"2026-12-20"`
	for properties, want := range map[string]string{
		scheduled(daily, ""):                                                                              "Mon 2027-01-04 22:00",
		scheduled(daily, `,"utcOffset":"+05:30"`):                                                         "Mon 2027-01-04 16:30",
		scheduled(daily, `,"startDate":"2123-01-01"`):                                                     "Fri 2123-01-01 22:00",
		scheduled(daily, `,"notAllowedDates":[{"start":"2027-01-01","end":"2027-01-06"}]`):                "Thu 2027-01-07 00:00",
		scheduled(daily, `,"notAllowedDates":[{"start":"2027-01-01","end":"2099-01-01"}]`):                "never",
		scheduled(`"daily":{"intervalDays":7}`, since):                                                    "Sun 2027-01-10 22:00",
		scheduled(`"weekly":{"intervalWeeks":3,"dayOfWeek":"Friday"}`, since):                             "Fri 2027-01-15 22:00",
		scheduled(`"absoluteMonthly":{"intervalMonths":3,"dayOfMonth":1}`, since):                         "Thu 2027-04-01 22:00",
		scheduled(`"absoluteMonthly":{"intervalMonths":2,"dayOfMonth":31}`, since):                        "Tue 2027-08-31 22:00",
		scheduled(`"relativeMonthly":{"intervalMonths":1,"dayOfWeek":"Friday","weekIndex":"Last"}`, ""):   "Fri 2027-01-29 22:00",
		scheduled(`"relativeMonthly":{"intervalMonths":1,"dayOfWeek":"Friday","weekIndex":"Fourth"}`, ""): "Fri 2027-01-22 22:00",

		`{"timeInWeek":[{"day":"Tuesday","hourSlots":[6,1]}]}`:                                                                                  "Tue 2027-01-05 01:00",
		`{"timeInWeek":[{"day":"Tuesday","hourSlots":[6,1]}],"notAllowedTime":[{"start":"2027-01-01T00:00:00Z","end":"2027-01-05T06:20:00Z"}]}`: "Tue 2027-01-05 06:20",

		`{}`: "has no hours",
		`{"timeInWeek":[{"day":"Someday","hourSlots":[1]}]}`:            "unknown time",
		scheduled(`"yearly":{}`, ""):                                    "does not know",
		scheduled(`"daily":{}`, ""):                                     "does not know",
		scheduled(`"absoluteMonthly":{"intervalMonths":1}`, ""):         "does not know",
		scheduled(`"daily":{"intervalDays":2}`, ""):                     "no start date",
		scheduled(daily, `,"utcOffset":"CET"`):                          "unknown offset",
		scheduled(daily, `,"startTime":"late"`):                         "unknown hours",
		scheduled(daily, `,"notAllowedDates":[{"start":"2027-01-01"}]`): "unknown date",
	} {
		w, err := maintenance(t, properties)
		if err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", properties, err, want)
		} else if err == nil && opens(utc(t, "Mon 2027-01-04 12:00"), w) != want {
			t.Errorf("%s opens on %s, want %s", properties, opens(utc(t, "Mon 2027-01-04 12:00"), w), want)
		}
	}
}

// The oracle writes out a calendar from the start date on, and then looks at every hour.
func TestMaintenanceAndTypedHoursMeetWhereACalendarSays(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		zone := time.FixedZone("", (random.IntN(25)-12)*3600)
		start := time.Date(2027, time.January, 1+random.IntN(500), 0, 0, 0, 0, zone)
		every, weekday, week, dayOfMonth := 1+random.IntN(4), time.Weekday(random.IntN(7)), random.IntN(5), 1+random.IntN(28)
		kind, hour, hours := random.IntN(4), random.IntN(24), 4+random.IntN(21)
		var dates []time.Time
		for month := time.Date(2027, time.January, 1, 0, 0, 0, 0, zone); month.Year() < 2036; month = month.AddDate(0, 1, 0) {
			var all, onWeekday []time.Time
			for date := month; date.Month() == month.Month(); date = date.AddDate(0, 0, 1) {
				if all = append(all, date); date.Weekday() == weekday {
					onWeekday = append(onWeekday, date)
				}
			}
			dates = append(dates, [][]time.Time{all, onWeekday, {all[dayOfMonth-1]}, {onWeekday[min(week, len(onWeekday)-1)]}}[kind]...)
		}
		open := map[int64]bool{}
		for chunk := range slices.Chunk(slices.DeleteFunc(dates, start.After), every) {
			for h := range hours {
				open[chunk[0].Add(time.Duration(hour+h)*time.Hour).Unix()] = true
			}
		}
		from := start.Add(time.Duration(random.IntN(4000)-500) * time.Hour)
		freeze, thaw := from.AddDate(0, 0, random.IntN(9)).Format(time.DateOnly), from.AddDate(0, 0, 9+random.IntN(40)).Format(time.DateOnly)
		properties := fmt.Sprintf(`{"maintenanceWindow":{"schedule":{%s},"startDate":%q,"utcOffset":%q,"startTime":"%02d:00","durationHours":%d,"notAllowedDates":[{"start":%q,"end":%q}]}}`,
			[]string{
				fmt.Sprintf(`"daily":{"intervalDays":%d}`, every),
				fmt.Sprintf(`"weekly":{"intervalWeeks":%d,"dayOfWeek":%q}`, every, weekday),
				fmt.Sprintf(`"absoluteMonthly":{"intervalMonths":%d,"dayOfMonth":%d}`, every, dayOfMonth),
				fmt.Sprintf(`"relativeMonthly":{"intervalMonths":%d,"dayOfWeek":%q,"weekIndex":%q}`, every, weekday, []string{"First", "Second", "Third", "Fourth", "Last"}[week]),
			}[kind], start.Format(time.DateOnly), start.Format("-07:00"), hour, hours, freeze, thaw)
		own, err := maintenance(t, properties)
		if err != nil {
			t.Fatal(err)
		}
		want := "never"
		for at := from; want == "never" && at.Year() < 2035; at = at.Add(time.Hour) {
			if !open[at.Unix()] || at.UTC().Weekday() == time.Sunday || at.UTC().Hour() < 6 {
				continue
			}
			if date := at.Format(time.DateOnly); date < freeze || date > thaw {
				want = at.UTC().Format(stamp)
			}
		}
		if got := opens(from, parse(t, "Mon-Sat 06:00-24:00 UTC"), own); got != want {
			t.Fatalf("after %s, %s opens on %s, want %s", from, properties, got, want)
		}
	}
}

func TestTheBareFlagPrefersTheScheduleForNodes(t *testing.T) {
	var all []window.Maintenance
	for _, name := range []string{"default", "aksManagedAutoUpgradeSchedule", "aksManagedNodeOSUpgradeSchedule"} {
		if _, has := window.Choose(all, name); has {
			t.Errorf("another stands in for %s", name)
		}
		all = append(all, window.Maintenance{Name: strings.ToLower(name)})
		if chosen, _ := window.Choose(all, window.Auto); chosen.Name != name {
			t.Errorf("chose %q, want %s", chosen.Name, name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(window.Example)
	f.Add("sa,su 10pm–6am utc-3:30")
	f.Fuzz(func(t *testing.T, text string) {
		if w, err := window.Parse(text); err == nil && opens(time.Unix(18e8, 0), w) == "never" {
			t.Errorf("%q never opens", text)
		}
	})
}
