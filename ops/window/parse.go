package window

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows and the container image have no zone files

	"akspool/ops/errs"
)

// Example is a window as an operator types it.
const Example = "Mon-Fri 22:00-06:00 Europe/Berlin"

const (
	longestText = 200
	typedTime   = `(\d+)(?:[:.](\d+))? ?([ap]m\b)?`
	formFix     = `Give the days, the hours and the time zone, as in "` + Example + `". Without days, it is every day.`
	zoneFix     = "End it with a zone such as Europe/Berlin or America/New_York, with UTC, or with an offset such as UTC+05:30."
)

var (
	dash       = regexp.MustCompile(` ?[\p{Pd}−] ?| to `)
	weekly     = regexp.MustCompile(`^(\D*)` + typedTime + `-` + typedTime + `,? ?(.*)$`)
	offset     = regexp.MustCompile(`^(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?$`)
	daySets    = strings.NewReplacer("every day", "mon-sun", "daily", "mon-sun", "weekdays", "mon-fri", "weekends", "sat-sun", "weekend", "sat-sun", " and ", " ", ",", " ")
	zoneWord   = regexp.MustCompile(`[a-z]+`)
	zoneQuirks = strings.NewReplacer("Us/", "US/", "Utc", "UTC", "Gmt", "GMT", "_Of_", "_of_", "_Es_", "_es_", "-Au-", "-au-", "Mcm", "McM",
		"Dumontdu", "DumontDU", "Denoronha", "DeNoronha", "/Nsw", "/NSW", "/Act", "/ACT", "Bajan", "BajaN", "Bajas", "BajaS", "Easteri", "EasterI")
)

// Parse reads weekly hours, such as Example. Hours that pass midnight belong to the day on which they start.
func Parse(typed string) (Window, error) {
	w, problem := parse(typed)
	if problem != nil {
		return w, errs.Errorf(errs.Invalid, "the window %.60q %s", typed, problem.Message).WithFix("%s", problem.Fix)
	}
	return w, nil
}

func parse(typed string) (w Window, problem *errs.Error) {
	if len(typed) > longestText {
		return w, errs.Invalidf(formFix, "is longer than %d characters", longestText)
	}
	parts := weekly.FindStringSubmatch(dash.ReplaceAllString(strings.Join(strings.Fields(strings.ToLower(typed)), " "), "-"))
	if parts == nil {
		return w, errs.Invalidf(formFix, "has no hours")
	}
	days, problem := parseDays(parts[1])
	if problem != nil {
		return w, problem
	}
	start, startValid := timeOfDay(parts[2], parts[3], parts[4])
	end, endValid := timeOfDay(parts[5], parts[6], parts[7])
	switch {
	case !startValid || !endValid || start == day:
		return w, errs.Invalidf("Times go from 00:00 to 23:59, and a window may end at 24:00.", "has a time that no clock shows")
	case (parts[4] == "") != (parts[7] == ""):
		return w, errs.Invalidf("Give it for both times, or use the 24-hour clock.", "has am or pm for only one time")
	case end == start:
		return w, errs.Invalidf("For whole days, use 00:00-24:00.", "ends when it starts")
	case end < start:
		end += day
	}
	w.hours = []hours{{onDays(days...), start, end}}
	w.zone, problem = parseZone(parts[8])
	return w, problem
}

func onDays(days ...time.Weekday) func(time.Time) bool {
	return func(date time.Time) bool { return len(days) == 0 || slices.Contains(days, date.Weekday()) }
}

// parseDays reads a list of days and ranges. A range may pass Sunday, as Fri-Mon does.
func parseDays(text string) (days []time.Weekday, _ *errs.Error) {
	for item := range strings.FieldsSeq(daySets.Replace(text)) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstKnown := weekday(from)
		last, lastKnown := weekday(to)
		if !firstKnown || !lastKnown {
			return nil, errs.Invalidf(formFix, "has %q, which is not a day such as Sat or a range such as Mon-Fri", item)
		}
		for i := range (last-first+7)%7 + 1 {
			days = append(days, (first+i)%7)
		}
	}
	return days, nil
}

// weekday takes the English name, or at least its first two letters.
func weekday(name string) (time.Weekday, bool) {
	for d := range time.Weekday(7) {
		if len(name) >= 2 && strings.HasPrefix(strings.ToLower(d.String())+"s", strings.ToLower(name)) {
			return d, true
		}
	}
	return 0, false
}

// timeOfDay takes digits, and for half "am", "pm" or nothing.
func timeOfDay(hour, minute, half string) (_ time.Duration, valid bool) {
	h, _ := strconv.Atoi(hour)
	m, _ := strconv.Atoi(minute)
	if len(hour) > 2 || minute != "" && len(minute) != 2 || m > 59 || half != "" && (h < 1 || h > 12) {
		return 0, false
	}
	switch half {
	case "am":
		h %= 12
	case "pm":
		h = h%12 + 12
	}
	since := time.Duration(h)*time.Hour + time.Duration(m)*time.Minute
	return since, since <= day
}

// parseZone takes lower case. It refuses names that mean the machine's own zone, and abbreviations such as EST, which
// people use for a zone with daylight saving and the zone files for one without.
func parseZone(name string) (*time.Location, *errs.Error) {
	if zone, isOffset := fixedZone(name); isOffset {
		return zone, nil
	}
	spelled := zoneQuirks.Replace(zoneWord.ReplaceAllStringFunc(strings.ReplaceAll(name, " ", "_"), func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }))
	switch name {
	case "":
		return nil, errs.Invalidf(zoneFix, "has no time zone, so it would mean other hours on a laptop than on a CI runner")
	case "utc", "gmt", "z":
		return time.UTC, nil
	case "cet", "eet", "wet":
		spelled = strings.ToUpper(name)
	default:
		if !strings.Contains(name, "/") {
			return nil, errs.Invalidf(zoneFix, "ends in %q, which does not name one time zone", name)
		}
	}
	zone, err := time.LoadLocation(spelled)
	if err != nil {
		return nil, errs.Invalidf("Check its spelling. "+zoneFix, "has the unknown time zone %q", spelled)
	}
	return zone, nil
}

// fixedZone reads an offset from UTC, such as -08:00 or utc+2.
func fixedZone(text string) (_ *time.Location, isOffset bool) {
	parts := offset.FindStringSubmatch(text)
	if parts == nil {
		return nil, false
	}
	ahead, _ := timeOfDay(parts[2], parts[3], "")
	if ahead == 0 {
		return time.UTC, true
	}
	name := "UTC" + parts[1] + time.Time{}.Add(ahead).Format("15:04")
	if parts[1] == "-" {
		ahead = -ahead
	}
	return time.FixedZone(name, int(ahead.Seconds())), true
}
