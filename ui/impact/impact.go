// Package impact tells what a change will do, or did, to each workload. The screens and the command line share its words.
package impact

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// Row is one workload. In a forecast only its Impact is set.
type Row = ops.ObservedImpact

// Report is the workloads of a plan or of a run, worst first.
type Report struct {
	Rows      []Row
	past      bool
	rehearsed bool
}

// Planned is what a plan predicts.
func Planned(plan ops.Plan) Report {
	return Report{Rows: seq.Map(plan.Impact, func(i ops.Impact) Row { return Row{Impact: i} })}
}

// Observed is what a run did.
func Observed(run ops.Run) Report { return Report{Rows: run.Impact, past: true} }

// Rehearsed is what a run did to a copy.
func Rehearsed(rows []Row) Report { return Report{Rows: rows, past: true, rehearsed: true} }

func (r Report) Title() string {
	if r.rehearsed {
		return "What happened on the copy"
	}
	if r.past {
		return "What happened"
	}
	return "Impact"
}

var verbs = map[ops.Disruption]struct{ one, many, didOne, didMany string }{
	ops.Whole:    {"is unaffected", "are unaffected", "was unaffected", "were unaffected"},
	ops.Reduced:  {"has fewer pods", "have fewer pods", "had fewer pods", "had fewer pods"},
	ops.Down:     {"goes down", "go down", "was down", "were down"},
	ops.DataLost: {"loses data", "lose data", "lost data", "lost data"},
}

func (r Report) verb(effect ops.Disruption, workloads int) string {
	switch v := verbs[effect]; {
	case r.past && workloads == 1:
		return v.didOne
	case r.past:
		return v.didMany
	case workloads == 1:
		return v.one
	default:
		return v.many
	}
}

// Effect is what follows a workload's name in a sentence, such as "goes down".
func (r Report) Effect(row Row) string {
	switch {
	case row.Effect != ops.Whole || row.ReadyBefore >= row.Replicas:
		return r.verb(row.Effect, 1)
	case r.past:
		return "was no worse than before"
	}
	return "is no worse than now"
}

// Surprise is a sentence, without its full stop, about a workload that fared worse than planned.
func Surprise(row Row) string {
	if row.Planned == "" {
		return row.Workload + " " + row.Worse + "; the plan did not list it"
	}
	return row.Workload + " " + row.Worse + "; the plan said that it " + verbs[row.Planned].one
}

// Worse are the workloads that fared worse than planned.
func (r Report) Worse() []Row {
	return seq.Filter(r.Rows, func(row Row) bool { return row.Worse != "" })
}

// outcome is the effect, or how it was worse than planned. A rehearsal also knows how long that lasted.
func (r Report) outcome(row Row) string {
	text := cmp.Or(row.Worse, r.Effect(row))
	switch {
	case row.StaysShort:
		return fmt.Sprintf("stayed at %d of %d", row.ReadyAfter, row.Replicas)
	case row.DownSeconds > 0 && row.Effect == ops.Down:
		return text + " for " + txt.Brief(time.Duration(row.DownSeconds)*time.Second)
	}
	return text
}

// Count is a phrase such as "2 lose data", and empty if no workload has the effect.
func (r Report) Count(effect ops.Disruption) string {
	n := seq.Count(r.Rows, func(row Row) bool { return row.Effect == effect })
	if n == 0 {
		return ""
	}
	return fmt.Sprint(n, " ", r.verb(effect, n))
}

// Tally counts the workloads by effect.
func (r Report) Tally() string {
	counts := []string{r.Count(ops.DataLost), r.Count(ops.Down), r.Count(ops.Reduced), r.Count(ops.Whole)}
	return strings.Join(slices.DeleteFunc(counts, func(count string) bool { return count == "" }), ", ")
}

// Cut keeps so many rows, and sums the others up. rest is empty if there are none.
func (r Report) Cut(rows int) (kept Report, rest string) {
	if len(r.Rows) <= rows {
		return r, ""
	}
	kept, others := r, r
	kept.Rows, others.Rows = r.Rows[:rows], r.Rows[rows:]
	return kept, fmt.Sprintf("and %d more: %s", len(others.Rows), others.Tally())
}

// Abridged cuts a long tail of mild effects, and never a workload that is down, loses data, fared worse or stays short.
func (r Report) Abridged() (kept Report, rest string) {
	rows := 12
	for i, row := range r.Rows {
		if row.Worse != "" || row.StaysShort || row.Effect.Compare(ops.Down) >= 0 || i == rows && i == len(r.Rows)-1 {
			rows = max(rows, i+1)
		}
	}
	return r.Cut(rows)
}

type Column struct {
	Title string
	Text  func(Row) string
}

func (r Report) Columns() []Column {
	pods := Column{"REPLICAS", func(row Row) string { return strconv.Itoa(row.Replicas) }}
	if r.past {
		pods = Column{"LEAST READY", func(row Row) string { return fmt.Sprint(row.LowestReady, " of ", row.Replicas) }}
	}
	columns := []Column{
		{"WORKLOAD", func(row Row) string { return row.Workload }},
		{"KIND", func(row Row) string { return row.Kind }},
		pods,
		{"MOVES", func(row Row) string { return strconv.Itoa(row.Moves) }},
		{"EFFECT", r.outcome},
	}
	if r.past {
		return columns
	}
	return append(columns, Column{"BUDGET", func(row Row) string { return cmp.Or(row.Budget, "none") }})
}
