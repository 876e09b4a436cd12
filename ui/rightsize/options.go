package rightsize

import (
	"fmt"
	"slices"
	"strconv"

	"akspool/ops"
	"akspool/ops/cost"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/ops/txt"
	"akspool/ui/list"
	"akspool/ui/theme"
	"akspool/ui/widget"
)

type option = rightsize.Option

func describe(l rightsize.Layout) string {
	text := ops.SizeCount{Size: l.Size, Count: l.Count}.String()
	if l.Spot {
		text += " Spot"
	}
	if l.Autoscaler.On {
		text += ", autoscaled " + l.Autoscaler.String()
	}
	return text
}

// Today is the pool's layout and its cost. It leaves out a cost that is not known.
func Today(a rightsize.Advice, currency string) string {
	text := describe(a.Today)
	if len(a.Pool.Sizes()) > 1 {
		text = a.Pool.DescribeSizes()
	}
	if a.Today.Monthly.Known {
		text += " · " + cost.Whole(a.Today.Monthly, currency) + " a month"
	}
	if disks := a.Today.DiskMonthly; a.Today.Monthly.Known && disks.Amount > 0 {
		text += " + " + cost.Whole(disks, currency) + " for disks"
	}
	return text
}

// saving counts the OS disks if their price is known, since more and smaller nodes need more of them.
func saving(o option) (amount ops.Money, share string) {
	amount, left := o.Saving.Plus(o.DiskSaving), o.Total()
	if !amount.Known {
		amount, left = o.Saving, o.Monthly
	}
	return amount, txt.Percent(amount.Amount / amount.Plus(left).Amount)
}

// Verdict is the recommended option as a sentence. The advice must have one.
func Verdict(a rightsize.Advice, currency string) string {
	best := a.Options[0]
	amount, share := saving(best)
	return fmt.Sprintf("Save %s a month (%s) with %s.", cost.Whole(amount, currency), share, describe(best.Layout))
}

// Difference is a sentence on how the option's nodes differ from today's, or empty if they do not.
func Difference(o option) string {
	if o.Difference == "" {
		return ""
	}
	return "Compared with today's nodes: " + o.Difference + "."
}

// Total is what the recommended options of several pools save together, or empty if fewer than two have one.
func Total(report rightsize.Report) string {
	sum, pools := ops.Amount(0), seq.Filter(report.Pools, func(a rightsize.Advice) bool { return len(a.Options) > 0 })
	if len(pools) < 2 {
		return ""
	}
	for _, a := range pools {
		amount, _ := saving(a.Options[0])
		sum = sum.Plus(amount)
	}
	return fmt.Sprintf("Together, the recommended options of %d pools save %s a month. Each was found with the other pools as they are today.",
		len(pools), cost.Whole(sum, report.Terms.Currency))
}

// Caveat says what the amounts are. A plan and JSON give the VMs alone, so it says that a saving here has the disks in it.
func Caveat(terms ops.PriceTerms, pools ...rightsize.Advice) string {
	if slices.ContainsFunc(pools, func(a rightsize.Advice) bool { return len(a.Options) > 0 && a.Today.DiskMonthly.Known }) {
		return "Savings count the VMs and their OS disks. " + cost.Caveat(terms)
	}
	return cost.Caveat(terms)
}

// OptionColumns draw the options of an advice.
func OptionColumns(a rightsize.Advice, currency string) []widget.Column[option] {
	right := func(title string, drop int, text func(option) string) widget.Column[option] {
		column := list.TextColumn(title, theme.Plain, 0, drop, text)
		column.Right = true
		return column
	}
	share := func(requested, allocatable int64) string {
		return txt.Percent(float64(requested) / float64(max(allocatable, 1)))
	}
	return []widget.Column[option]{
		list.TextColumn("VM SIZE", theme.Plain, 16, 0, func(o option) string {
			if o.Spot {
				return o.Size + " Spot"
			}
			return o.Size
		}),
		right("NODES", 0, func(o option) string {
			if o.Autoscaler.On {
				return fmt.Sprintf("%d (%s)", o.Count, o.Autoscaler)
			}
			return strconv.Itoa(o.Count)
		}),
		right("VMS", 1, func(o option) string { return cost.Whole(o.Monthly, currency) }),
		right("DISKS", 2, func(o option) string { return cost.Whole(o.DiskMonthly, currency) }),
		{Title: "SAVING", Right: true, Cell: func(o option) widget.Line {
			amount, share := saving(o)
			return widget.Line{widget.S(theme.Good, cost.Whole(amount, currency)), widget.F(theme.Muted, " %3s", share)}
		}},
		list.TextColumn("BOUND BY", theme.Plain, 0, 0, func(o option) string { return o.Binds.Words() }),
		right("CPU REQUESTED", 3, func(o option) string { return share(a.Requests.MilliCPU, o.Allocatable.MilliCPU) }),
		right("MEM REQUESTED", 4, func(o option) string { return share(a.Requests.Memory, o.Allocatable.Memory) }),
		list.TextColumn("DIFFERENCE", theme.Muted, 24, 5, func(o option) string { return o.Difference }),
	}
}

// Widening is one way to let the search offer more. It is a flag of the command, and a key of the screen.
type Widening struct {
	Flag, What string
	In         func(*rightsize.Allow) *bool
	key, label string
}

// Widenings are all members of rightsize.Allow.
var Widenings = []Widening{
	{"allow-other-architecture", "sizes of the other CPU architecture, Arm64 or amd64", func(a *rightsize.Allow) *bool { return &a.OtherArchitecture }, "a", "arch"},
	{"allow-burstable", "burstable sizes", func(a *rightsize.Allow) *bool { return &a.Burstable }, "b", "burstable"},
	{"allow-retiring", "sizes that Azure is retiring", func(a *rightsize.Allow) *bool { return &a.Retiring }, "r", "retiring"},
	{"allow-other-priority", "Spot nodes for a regular pool, and regular nodes for a Spot pool", func(a *rightsize.Allow) *bool { return &a.OtherPriority }, "s", "Spot"},
	{"allow-other-gpu", "sizes with another model of GPU", func(a *rightsize.Allow) *bool { return &a.OtherGPU }, "o", "GPU"},
}
