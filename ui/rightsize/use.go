package rightsize

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/screen"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// Resource is one row of the table of a pool's use.
type Resource struct {
	name                              string
	allocatable, requested, now, peak figure
	peakAt                            time.Time
	past                              ops.Series // nil without a history
	write                             func(int64) string
}

// figure is an amount, or the reason that there is none.
type figure struct {
	value   int64
	missing string // shown in its place
}

var (
	stillLoading  = figure{missing: "…"}
	notApplicable = figure{missing: "-"}
	unknown       = figure{missing: theme.UnknownSym}
)

func figureOf[T any](reading ops.Reading[T], value int64) figure {
	switch {
	case reading.Loading():
		return stillLoading
	case reading.Err != nil:
		return unknown
	}
	return figure{value: value}
}

// Measured reports whether a finished advice has figures. A pool that is not searched, such as a stopped one, has none.
func Measured(a rightsize.Advice) bool { return !a.History.Loading() }

// Resources are the pool's CPU, memory and pods, in this order, and its nodes if their number has varied.
func Resources(a rightsize.Advice) []Resource {
	// Without Kubernetes the advice has zeros, which a pool with nodes cannot have.
	ofNodes := func(value int64) figure {
		switch {
		case a.Allocatable.MilliCPU > 0:
			return figure{value: value}
		case a.Sample.Loading():
			return stillLoading
		}
		return unknown
	}
	h, count := a.History.Value, func(n int64) string { return strconv.FormatInt(n, 10) }
	withPast := func(r Resource, past ops.Series) Resource {
		peak, found := h.Peak(past)
		if r.peak = figureOf(a.History, peak.Value); found {
			r.past, r.peakAt = past, peak.At
		} else if a.History.Known() {
			r.peak = unknown
		}
		return r
	}
	slots := unknown
	if a.Pool.Spec.Has(props.MaxPods) {
		slots = figure{value: int64(a.Pool.Spec.Int(props.MaxPods) * a.Pool.Count)}
	}
	rows := []Resource{
		withPast(Resource{name: "CPU", write: txt.Cores,
			allocatable: ofNodes(a.Allocatable.MilliCPU), requested: ofNodes(a.Requests.MilliCPU), now: figureOf(a.Sample, a.Sample.Value.MilliCPU)}, h.MilliCPU),
		withPast(Resource{name: "Memory", write: txt.Bytes,
			allocatable: ofNodes(a.Allocatable.Memory), requested: ofNodes(a.Requests.Memory), now: figureOf(a.Sample, a.Sample.Value.Memory)}, h.Memory),
		{name: "Pods", write: count, allocatable: slots, requested: ofNodes(int64(a.Pods)), now: notApplicable, peak: notApplicable},
	}
	if counts := seq.Filter(h.Nodes, func(n int64) bool { return n != ops.Gap }); len(seq.Distinct(counts)) > 1 {
		rows = append(rows, withPast(Resource{name: "Nodes", write: count, allocatable: notApplicable, requested: notApplicable, now: figure{value: int64(a.Pool.Count)}}, h.Nodes))
	}
	return rows
}

// cell is a figure with its share of what is allocatable, behind a bar of so many cells.
func (r Resource) cell(f figure, bar int) widget.Line {
	const shareWidth = len(" 100%")
	if bar > 0 {
		bar++
	}
	if f.missing != "" {
		return widget.Line{widget.S(theme.Muted, f.missing), widget.Space(shareWidth + bar)}
	}
	line := widget.Text(theme.Plain, r.write(f.value))
	if r.allocatable.value == 0 {
		return append(line, widget.Space(shareWidth+bar))
	}
	share := float64(f.value) / float64(r.allocatable.value)
	if bar > 0 {
		line = widget.Concat(line, widget.Bar(theme.Accent, share, bar-1).Indent(1))
	}
	return append(line, widget.F(theme.Muted, "%*s", shareWidth, txt.Percent(share)))
}

// UseColumns draw Resources with bars and sparklines of so many cells.
func UseColumns(bar, sparkline int) []widget.Column[Resource] {
	return []widget.Column[Resource]{
		{Title: "RESOURCE", Cell: func(r Resource) widget.Line { return widget.Text(theme.Bold, r.name) }},
		{Title: "CAPACITY", Right: true, Cell: func(r Resource) widget.Line { return r.cell(r.allocatable, 0)[:1] }},
		{Title: "REQUESTED", Right: true, Cell: func(r Resource) widget.Line { return r.cell(r.requested, bar) }},
		{Title: "USED NOW", Right: true, Drop: 1, Cell: func(r Resource) widget.Line { return r.cell(r.now, bar) }},
		{Title: "PEAK USE", Right: true, Cell: func(r Resource) widget.Line { return r.cell(r.peak, bar) }},
		{Title: "LAST 7 DAYS", Cell: func(r Resource) widget.Line {
			switch {
			case r.past != nil:
				return widget.Sparkline{Values: r.past, Top: r.peak.value * 4 / 3}.View(sparkline, 1)[0] // lower than the row, to stand apart from the next
			case r.peak == unknown:
				return widget.Text(theme.Warn, "no history")
			}
			return nil
		}},
	}
}

// PeakTimes says when the pool was busiest, and is empty without a history.
func PeakTimes(a rightsize.Advice) string {
	if a.History.Value.Covered() == 0 {
		return ""
	}
	at := seq.Map(Resources(a), func(r Resource) string { return r.peakAt.UTC().Format("Mon 15:04 MST") })
	if at[0] == at[1] {
		return fmt.Sprintf("CPU and memory peaked on %s.", at[0])
	}
	return fmt.Sprintf("CPU peaked on %s, and memory on %s.", at[0], at[1])
}

// Notes are the search's own, and why the present use is missing. That only matters if Kubernetes itself has answered.
func Notes(a rightsize.Advice) []string {
	if err := a.Sample.Err; err != nil && a.Allocatable.MilliCPU > 0 {
		return append(slices.Clip(a.Notes), txt.Sentences(screen.Sentence("The present use is not available: "+err.Summary()), err.Fix))
	}
	return a.Notes
}
