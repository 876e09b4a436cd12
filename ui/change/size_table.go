package change

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/lifecycle"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

// The picker and the screen of sizes show the same table, from this file.

const SizeSearchExample = "a name or a shape: d8s, 8cpu 32gb, gpu, arm, like"

// SizeFacts is what the sizes in a table are judged against.
type SizeFacts struct {
	Cluster  *ops.Cluster
	Pool     ops.Pool // whose pods the sizes have to hold; zero if there is none
	Zones    []string
	AbsentIn map[string][]string // the other regions of a rollout that do not offer a size
	Complete bool                // a figure that is still missing could not be read
	Prices   ops.Reading[ops.Prices]
	Billed   ops.Pool // whose OS and priority choose the price
}

// SizeMatcher is the picker's search as a list's filter.
func SizeMatcher(all []ops.SizeOption, query string) func(ops.SizeOption) bool {
	found := map[string]bool{}
	for _, o := range searchSizes(all, query) {
		found[o.Name] = true
	}
	return func(o ops.SizeOption) bool { return found[o.Name] }
}

// SizeColumns reads facts for each cell, because they arrive after the table has opened.
func SizeColumns(facts *SizeFacts) []widget.Column[ops.SizeOption] {
	type option = ops.SizeOption
	text := func(title string, least, drop int, value func(option) string) widget.Column[option] {
		return widget.Column[option]{Title: title, Min: least, Drop: drop, Compare: list.By(value), Cell: func(o option) widget.Line {
			if o.Restricted {
				return widget.Text(theme.Muted, value(o))
			}
			return widget.Text(theme.Plain, value(o))
		}}
	}
	number := func(title string, drop int, value func(option) float64) widget.Column[option] {
		column := text(title, 0, drop, func(o option) string {
			if value(o) == 0 {
				return ""
			}
			return fmt.Sprintf("%g", value(o))
		})
		column.Right, column.Compare = true, list.By(value)
		return column
	}
	return []widget.Column[option]{
		text("SIZE", 24, 0, func(o option) string { return o.Name }),
		number("vCPU", 0, func(o option) float64 { return float64(cmp.Or(o.UsableVCPUs, o.VCPUs)) }),
		number("GiB", 0, func(o option) float64 { return o.MemoryGiB }),
		number("GPU", 3, func(o option) float64 { return float64(o.GPUs) }),
		text("ARCH", 0, 5, option.Architecture),
		number("LOCAL GiB", 6, func(o option) float64 { return float64(o.LocalGiB) }),
		number("EPHEMERAL GiB", 7, func(o option) float64 { return float64(o.EphemeralGiB) }),
		number("DISKS", 8, func(o option) float64 { return float64(o.MaxDataDisks) }),
		text("ZONES", 0, 2, func(o option) string { return orNone(strings.Join(o.Zones, ",")) }),
		{Title: "NODES LEFT", Right: true, Compare: list.By(option.NodesLeft), Cell: func(o option) widget.Line { return facts.figure(o.NodesLeft()) }},
		{Title: "NEEDED", Right: true, Compare: list.By(func(o option) int { return o.NodesNeeded }), Cell: func(o option) widget.Line { return facts.nodesNeeded(o) }},
		facts.priceColumn("PER VM", 1, cost.Whole, facts.monthly),
		facts.priceColumn("ALL NEEDED", 4, cost.Whole, facts.ofNeeded),
		facts.priceColumn("CHANGE", 4, signedWhole, facts.difference),
		{Min: 14, Drop: 1, Cell: func(o option) widget.Line { return facts.remark(o) }},
	}
}

func (f *SizeFacts) nodesNeeded(o ops.SizeOption) widget.Line {
	switch {
	case f.Pool.Name == "":
		return nil
	case o.NodesNeeded == 0:
		return widget.Text(theme.Muted, "-")
	}
	return f.figure(o.NodesNeeded)
}

// figure is a number that is negative while it is loading, or if it could not be read.
func (f *SizeFacts) figure(n int) widget.Line {
	switch {
	case n >= 0:
		return widget.Text(theme.Plain, strconv.Itoa(n))
	case f.Complete:
		return widget.Text(theme.Muted, theme.UnknownSym)
	}
	return widget.Text(theme.Muted, "…")
}

func (f *SizeFacts) remark(o ops.SizeOption) widget.Line {
	switch brief, _ := f.problem(o); {
	case strings.EqualFold(o.Name, f.Pool.Size):
		return widget.Text(theme.Accent, theme.OK+" current")
	case brief != "":
		return widget.Text(theme.Warn, theme.Alert+" "+brief)
	case o.Rank > 0:
		return widget.Text(theme.Good, theme.Done+" comparable")
	}
	return widget.Text(theme.Muted, lifecycle.OfSize(o.Name).Status(time.Now()))
}

// Foot describes the table's selected size, on a screen of this height.
func (f *SizeFacts) Foot(table *widget.Table[ops.SizeOption], width, height int) []widget.Line {
	const most = 4 // what a description needs at 80 columns
	var lines []widget.Line
	if o, selected := table.Selected(); selected {
		lines = f.describe(o, width)
	}
	return append([]widget.Line{widget.Caption(f.basis(), width)}, widget.Tall(lines, min(most, height/5))...)
}

// describe says how many nodes of a size are needed and allowed, what they cost, and how it compares with the pool's.
func (f *SizeFacts) describe(o ops.SizeOption, width int) []widget.Line {
	text := o.Name + " has " + shape(o.Size)
	if o.NodesNeeded > 0 {
		text = fmt.Sprintf("The pods of %s fit on %s, %s", f.Pool.Name, txt.Plural(o.NodesNeeded, "node"), txt.Plural(o.NodesNeeded*o.VCPUs, "vCPU"))
	}
	if o.NodesLeft() >= 0 {
		text += "; the quota allows " + txt.Plural(o.NodesLeft(), "more node")
	}
	lines := widget.Wrap(theme.Muted, text+".", width)
	if _, detail := f.problem(o); detail != "" {
		lines = widget.Note(theme.Warn, theme.Alert, detail, width)
	}
	lines = append(lines, f.describeCost(o).Clip(width))
	var comparison string
	switch {
	case strings.EqualFold(o.Name, f.Pool.Size):
	case o.Rank > 0:
		comparison = fmt.Sprintf("Comparable to %s: %s.", f.Pool.Size, o.Difference)
	case o.Objection != "":
		comparison = fmt.Sprintf("Not comparable to %s: %s.", f.Pool.Size, o.Objection)
	}
	return append(lines, widget.Wrap(theme.Muted, txt.Sentences(comparison, lifecycle.OfSize(o.Name).NoMoreQuota(time.Now())), width)...)
}

// problem says why a size may not work, in brief and as a sentence. The plan's checks decide.
func (f *SizeFacts) problem(o ops.SizeOption) (brief, detail string) {
	absent := o.MissingZones(f.Zones)
	switch nodes := max(o.NodesNeeded, 1); {
	case o.Restricted:
		return "not offered", "This subscription cannot use the size in " + f.Cluster.Location + "."
	case len(f.AbsentIn[o.Name]) > 0:
		regions := f.AbsentIn[o.Name]
		return "not in " + txt.Enumerate(regions, 1), "The size is not offered to some of the pools, in " + strings.Join(regions, ", ") + "."
	case o.NodesNeeded == 0 && f.Pool.Name != "":
		return "pods do not fit", "A pod of " + f.Pool.Name + " fits on no node of this size."
	case len(absent) > 0:
		return "not in zone " + strings.Join(absent, ","), "The pool needs zones " + strings.Join(f.Zones, ",") + ", but the size is offered in " + orNone(strings.Join(o.Zones, ",")) + "."
	case o.QuotaLeft >= 0 && nodes*o.VCPUs > o.QuotaLeft:
		return "over quota", fmt.Sprintf("%s × %d vCPUs = %d, and the quota has %d left.", txt.Plural(nodes, "node"), o.VCPUs, nodes*o.VCPUs, o.QuotaLeft)
	}
	return "", ""
}
