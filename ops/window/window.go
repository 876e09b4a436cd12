// Package window says when a change may start: in weekly hours that an operator has typed, or in a cluster's maintenance window.
package window

import (
	"slices"
	"time"
)

const day = 24 * time.Hour

// HorizonYears is how far ahead an opening is looked for.
const HorizonYears = 5

// Window is open whenever a clock in its zone shows one of its hours. So it is an hour shorter or longer on the night when
// the clocks change.
type Window struct {
	zone   *time.Location
	hours  []hours
	from   time.Time // it is closed before then
	except []span
}

// hours recur on some dates. They are counted from midnight, and may end on the next day.
type hours struct {
	on         func(date time.Time) bool
	start, end time.Duration
}

// span includes its start and not its end.
type span struct{ Start, End time.Time }

// at reports whether the window is open at t, and a later time until which that does not change.
func (w Window) at(t time.Time) (open bool, until time.Time) {
	if t.Before(w.from) {
		return false, w.from
	}
	local := t.In(w.zone)
	_, offset := local.Zone()
	clock := t.UTC().Add(time.Duration(offset) * time.Second) // in UTC, every day has 24 hours
	today := clock.Truncate(day)
	lasts := today.Add(day).Sub(clock)
	changesIn := func(d time.Duration) {
		if d > 0 {
			lasts = min(lasts, d)
		}
	}
	covers := func(s span, now time.Time) bool {
		changesIn(s.Start.Sub(now))
		changesIn(s.End.Sub(now))
		return !now.Before(s.Start) && now.Before(s.End)
	}
	_, clocksChange := local.ZoneBounds()
	changesIn(clocksChange.Sub(t))
	for _, h := range w.hours {
		for _, date := range []time.Time{today.Add(-day), today} {
			open = h.on(date) && covers(span{date.Add(h.start), date.Add(h.end)}, clock) || open
		}
	}
	for _, s := range w.except {
		open = !covers(s, t) && open
	}
	return open, t.Add(lasts)
}

// All is open while each of its windows is, and so always if it has none.
type All []Window

// Opens is the first time, from t on, at which all are open. It is in the zone of the first window.
func (all All) Opens(t time.Time) (at time.Time, ever bool) {
	for _, w := range all {
		t = slices.MaxFunc([]time.Time{t, w.from}, time.Time.Compare)
	}
	return all.first(true, t)
}

// Longest is the length of the longer of the next two openings, as the first may be nearly over.
func (all All) Longest(t time.Time) (longest time.Duration) {
	for range 2 {
		if opens, ever := all.Opens(t); ever {
			t, _ = all.first(false, opens)
			longest = max(longest, t.Sub(opens))
		}
	}
	return longest
}

// first is the first time, from t on, at which they are open or closed as wanted, or else the horizon.
func (all All) first(wantOpen bool, t time.Time) (_ time.Time, found bool) {
	horizon := t.AddDate(HorizonYears, 0, 0)
	for t.Before(horizon) {
		allOpen, next := true, horizon
		for _, w := range slices.Backward(all) {
			t = t.In(w.zone)
			open, until := w.at(t)
			if allOpen = allOpen && open; until.Before(next) {
				next = until
			}
		}
		if allOpen == wantOpen {
			return t, true
		}
		t = next
	}
	return horizon, false
}
