// Package timeline joins what Azure, the autoscaler and akspool have recorded about a pool. It does no I/O.
package timeline

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/journal"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// The sources of entries.
const (
	Azure      = "azure"
	Autoscaler = "autoscaler"
	Akspool    = "akspool"
)

const (
	DefaultPeriod = 24 * time.Hour
	// LongestPeriod is how long Azure keeps the activity log, less a margin for the time that a request takes.
	LongestPeriod = 89 * 24 * time.Hour
	// Limits says what a timeline cannot show even if every source has answered.
	Limits = "Azure's log can be several minutes behind, Kubernetes keeps events for about an hour, and akspool's history has only this computer's runs."
)

type Timeline struct {
	Cluster string    `json:"cluster"`
	Pool    string    `json:"pool"`
	From    time.Time `json:"from"`
	To      time.Time `json:"to"`
	Entries []Entry   `json:"entries"` // newest first
	Unread  []Unread  `json:"unread"`
	Pending []string  `json:"-"` // the sources that have not answered yet
}

// Entry is one operation or event.
type Entry struct {
	At     time.Time `json:"at"`
	Ended  time.Time `json:"ended,omitzero"`
	Source string    `json:"source"`
	Who    string    `json:"who"`
	What   string    `json:"what"`
	Result string    `json:"result,omitempty"`
	Failed bool      `json:"failed"`
	Detail string    `json:"detail,omitempty"`

	Operation string `json:"operation,omitempty"` // Azure's name for it, the event's reason, or akspool's command
	Resource  string `json:"resource,omitempty"`
	ID        string `json:"id,omitempty"` // Azure's correlation ID, or the ID of the run
}

// Took is how long the operation ran, or empty if that is unknown.
func (e Entry) Took() string {
	if e.Ended.IsZero() {
		return ""
	}
	return txt.Brief(e.Ended.Sub(e.At))
}

// Unread is a source that could not be read.
type Unread struct {
	Source string `json:"source"`
	Reason string `json:"reason"`
}

func (u Unread) String() string { return u.Source + " could not be read: " + u.Reason }

// Of is the timeline of a pool, which need not exist any more.
func Of(set *facts.Set, pool string, period time.Duration, history ops.Reading[[]journal.Record]) (Timeline, error) {
	c, pool := set.Cluster, strings.ToLower(pool)
	t := Timeline{Cluster: c.ID.Name, Pool: pool, From: set.Now.Add(-period).Truncate(time.Second), To: set.Now.Truncate(time.Second), Unread: []Unread{}}
	var own, ofCluster []Entry
	misses := set.Track(func() {
		own, ofCluster = fromAzure(set, pool, period)
		if !c.Stopped {
			own = append(own, fromAutoscaler(facts.Events.Get(set).Value, pool)...)
		}
	})
	own = slices.Concat(own, fromHistory(history.Value, pool), fromTags(c, pool, history.Value))
	for _, miss := range misses {
		if miss.Source == facts.Events {
			miss.Phrase = "the autoscaler's events"
		}
		if miss.Err == nil {
			t.Pending = append(t.Pending, miss.Phrase)
		} else {
			t.Unread = append(t.Unread, Unread{miss.Phrase, miss.Err.Summary()})
		}
	}
	if history.Err != nil {
		t.Unread = append(t.Unread, Unread{"akspool's history", history.Err.Summary()})
	}
	if _, err := c.FindPool(pool); err != nil && len(own) == 0 && !misses.Loading() {
		return t, errs.From(err)
	}
	t.Entries = append([]Entry{}, seq.Filter(append(own, ofCluster...), func(e Entry) bool { return !e.At.Before(t.From) })...)
	slices.SortStableFunc(t.Entries, func(a, b Entry) int { return b.At.Compare(a.At) })
	return t, nil
}

// fromAutoscaler folds the event that each pod gets for the same scale-up.
func fromAutoscaler(events []ops.KubeEvent, pool string) []Entry {
	named := regexp.MustCompile(ops.MachinePattern(pool)).MatchString
	ofNode := func(e ops.KubeEvent) bool { return e.Kind == "Node" && named(e.Name) }
	events = seq.Filter(events, func(e ops.KubeEvent) bool { return e.Reason != "FailedScheduling" && (named(e.Message) || ofNode(e)) })
	what := func(e ops.KubeEvent) string {
		if ofNode(e) {
			return e.Name + ": " + e.Message
		}
		return e.Message
	}
	return seq.Map(seq.Group(events, what), func(same []ops.KubeEvent) Entry {
		e := same[0]
		entry := Entry{At: e.At, Source: Autoscaler, Who: "cluster-autoscaler", What: txt.Readable(what(e)), Operation: e.Reason, Failed: e.Warning}
		if e.Warning {
			entry.Result = "warning"
		}
		if e.Kind == "Pod" {
			pods := seq.Map(same, func(e ops.KubeEvent) string { return e.Namespace + "/" + e.Name })
			entry.Detail = fmt.Sprintf("for %s: %s", txt.Plural(len(pods), "pod"), txt.Enumerate(pods, 3))
		}
		return entry
	})
}

func fromHistory(records []journal.Record, pool string) []Entry {
	records = seq.Filter(records, func(r journal.Record) bool {
		return slices.Contains([]string{r.Change.Pool, r.Change.NewName, r.Change.TempName}, pool)
	})
	return seq.Map(records, func(r journal.Record) Entry {
		entry := Entry{
			At: r.Started, Ended: r.Ended, Source: Akspool, Who: cmp.Or(r.By, "this computer"), What: r.Title, Result: string(r.State), Failed: r.State == ops.RunFailed,
			Detail: strings.Join(append(seq.Map(r.Diffs, props.Diff.String), r.Outcome), "; "), Operation: r.Change.Command(), ID: r.ID,
		}
		if entry.Detail = strings.TrimSuffix(entry.Detail, "; "); r.State == ops.RunActive {
			entry.Result = noEnd
		}
		return entry
	})
}

// fromTags is the start of an unfinished rotation that was begun on another computer.
func fromTags(c ops.Cluster, pool string, history []journal.Record) []Entry {
	r, found := c.RotationOf(pool)
	if !found || slices.ContainsFunc(history, func(run journal.Record) bool { return run.ID == r.ID }) {
		return nil
	}
	return []Entry{{
		At: r.Started, Source: Akspool, Who: cmp.Or(r.By, "unknown"), What: "Begin the " + r.Goal.Noun() + " of " + r.Pool, Result: "unfinished",
		Detail: strings.Join(seq.Map(r.Diffs(), props.Diff.String), "; "), ID: r.ID,
	}}
}
