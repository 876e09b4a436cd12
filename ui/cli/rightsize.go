package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/rightsize"
	"akspool/ops/seq"
	"akspool/ops/txt"
	sizer "akspool/ui/rightsize"
	"akspool/ui/widget"
)

type optionRow struct {
	rightsize.Option
	Recommended bool             `json:"recommended"`
	Currency    string           `json:"currency"`
	Today       rightsize.Layout `json:"today"`
	UsedHistory bool             `json:"usedHistory"`
}

func (a *app) rightsize() *cobra.Command {
	request := rightsize.Request{MinSaving: rightsize.DefaultMinSaving}
	command := &cobra.Command{
		Use: "rightsize CLUSTER [POOL]", Short: "Find the cheapest VM size and node count on which a pool's pods fit",
		Long: `Find the cheapest VM size and node count on which a pool's pods fit.

Each option has room to lose one node, stays within quota, and holds the highest use of the last seven days. It comes with the
command that carries it out. This command itself changes nothing.

JSON lists the options of each pool, the recommended one first. Its monthly and saving are those of the VMs alone, while the
table's saving includes the OS disks. [] means that nothing cheaper is safe, and standard error says why. If a pool could not
be searched, for example without prices or Kubernetes, the exit code is not 0.`,
		Example: `  akspool rightsize shop-prod-weu
  akspool rightsize shop-prod-weu workers --allow-other-architecture -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(completePools),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			cluster, pool, err := findPool(ctx, e, args)
			if err != nil {
				return err
			}
			request.Pool = pool.Name
			report, err := e.Rightsize(ctx, cluster.ID, request, nil)
			if err != nil {
				return err
			}
			return a.printRightsizing(report)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	for _, w := range sizer.Widenings {
		flags.BoolVar(w.In(&request.Allow), w.Flag, false, "also offer "+w.What)
	}
	parsedFlag(flags, &request.MinSaving, parseShare, "min-saving",
		"offer only what saves this `PERCENT` of the pool's cost (default "+txt.Percent(rightsize.DefaultMinSaving)+")")
	_ = command.RegisterFlagCompletionFunc("min-saving", cobra.NoFileCompletions) // the flag exists
	return command
}

func parseShare(text string) (float64, error) {
	if percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err == nil && percent >= 0 && percent < 100 {
		return percent / 100, nil
	}
	return 0, errors.New("write a percentage from 0 to below 100, such as 15")
}

// printRightsizing fails if some pool could not be searched. JSON is then printed only if another pool has options, so that []
// never stands for a search that was not made.
func (a *app) printRightsizing(report rightsize.Report) error {
	var rows []optionRow
	for _, advice := range report.Pools {
		for i, o := range advice.Options {
			o.Command += a.out.scope
			rows = append(rows, optionRow{o, i == 0, report.Terms.Currency, advice.Today, advice.History.Value.Covered() > 0})
		}
	}
	// A pool that akspool declines to search, such as one of several sizes, does not fail the search of a whole cluster.
	failed := seq.Filter(report.Pools, func(p rightsize.Advice) bool {
		return p.Err != nil && (p.Err.Kind != errs.Refused || len(report.Pools) == 1)
	})
	if a.json() {
		if len(failed) < len(report.Pools) { // otherwise the error says why
			a.explainRightsizing(report)
		}
		if len(failed) == 0 || len(rows) > 0 {
			a.out.json(array(rows))
		}
	} else {
		a.out.rightsizing(report)
	}
	switch {
	case len(failed) == 0:
		return nil
	case len(failed) == len(report.Pools):
		return failed[0].Err
	}
	names := seq.Map(failed, func(p rightsize.Advice) string { return p.Pool.Name })
	return errs.Errorf(errs.Remote, "%s could not be searched: %s", txt.Plural(len(failed), "pool"), txt.Enumerate(names, 5))
}

// explainRightsizing prints on standard error what JSON has no place for.
func (a *app) explainRightsizing(report rightsize.Report) {
	for _, advice := range report.Pools {
		if text := txt.Sentences(append([]string{advice.WhyNone}, sizer.Notes(advice)...)...); text != "" {
			a.err.wrapped("", a.err.paint(strong, advice.Pool.Name+": "), text)
		}
	}
	_ = a.err.flush() // the notes are optional
}

func (p *printer) rightsizing(report rightsize.Report) {
	for i, advice := range report.Pools {
		if i > 0 {
			p.write("\n")
		}
		p.advice(advice, report.Terms.Currency)
	}
	if _, priced := seq.Find(report.Pools, func(a rightsize.Advice) bool { return a.Today.Monthly.Known }); priced {
		p.write("\n")
		p.wrapped("", "", txt.Sentences(sizer.Total(report), sizer.Caveat(report.Terms, report.Pools...)))
	}
}

func (p *printer) advice(a rightsize.Advice, currency string) {
	const indent, sparkline, narrow = "  ", 24, 6
	p.wrapped("", p.paint(strong, "Pool "+a.Pool.Name+": "), sizer.Today(a, currency))
	if sizer.Measured(a) {
		widgetTable(p, indent, sizer.UseColumns(0, sparkline), sizer.Resources(a))
		p.write("\n")
	}
	if len(a.Options) == 0 {
		p.wrapped(indent, "", a.WhyNone)
	} else {
		best := a.Options[0]
		p.write(indent, p.paint(good, sizer.Verdict(a, currency)), "\n")
		widgetTable(p, indent, sizer.OptionColumns(a, currency)[:narrow], a.Options)
		p.write("\n")
		p.offers(indent, []ops.Offer{best.Offer})
		p.bullets(indent, append([]string{sizer.Difference(best)}, best.Notes...))
	}
	p.bullets(indent, slices.Concat(sizer.Notes(a), []string{sizer.PeakTimes(a)}))
}

func (p *printer) bullets(indent styled, sentences []string) {
	for _, text := range sentences {
		if text != "" {
			p.wrapped(indent, "- ", fullStop(text))
		}
	}
}

// widgetTable prints the columns of a screen's table.
func widgetTable[T any](p *printer, indent styled, columns []widget.Column[T], rows []T) {
	table(p, indent, seq.Map(columns, func(c widget.Column[T]) column[T] {
		return column[T]{c.Title, func(row T) string { return strings.Join(strings.Fields(c.Cell(row).String()), " ") }}
	}), rows)
}
