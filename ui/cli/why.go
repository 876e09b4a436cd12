package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"al.essio.dev/pkg/shellescape"
	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

type causeRow struct {
	Cluster      string `json:"cluster"`
	Group        string `json:"resourceGroup"`
	Subscription string `json:"subscription"`
	diagnose.Cause
}

func (a *app) why() *cobra.Command {
	var all, exitCode bool
	var node string
	command := &cobra.Command{
		Use: "why [CLUSTER] [POOL]", Short: "Explain what is wrong with a cluster, a pool or a node, and how to fix it",
		Long: `Explain what is wrong with a cluster, a pool or a node, and how to fix it.

The root cause comes first. A terminal gets plain text, and a file or a pipe gets Markdown. In JSON, a source that could not be
read is an entry with the cause "unknown", so [] means that akspool looked and found nothing.

The exit code is 0 whatever it finds. With --exit-code it is 3 for a cause, and otherwise 1 for a source that could not be read.`,
		Example: `  akspool why --all
  akspool why shop-prod-weu
  akspool why shop-prod-weu apps -o json --exit-code`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(completePools),
		PreRunE: action(func(_ context.Context, args []string) error {
			switch {
			case all && (len(args) > 0 || node != ""):
				return errs.Errorf(errs.Invalid, "--all takes no cluster, pool or node").WithFix("Name a cluster, or give --all, but not both.")
			case !all && len(args) == 0:
				return errs.Errorf(errs.Invalid, "CLUSTER is missing").WithFix("Name a cluster, or look at every cluster with --all.")
			case node != "" && len(args) > 1:
				return errs.Errorf(errs.Invalid, "--node takes no pool").WithFix("Name a pool, or give --node, but not both.")
			}
			return nil
		}),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) (err error) {
			var entries []diagnose.Entry
			if all {
				entries, err = a.whyAll(ctx, e)
			} else {
				entries, err = a.whyOne(ctx, e, args, node)
			}
			if err != nil {
				return err
			}
			if a.json() {
				a.out.json(array(seq.Map(entries, func(e diagnose.Entry) causeRow {
					return causeRow{e.Cluster.Name, e.Cluster.Group, e.Cluster.Subscription, e.Cause}
				})))
			}
			if !exitCode {
				return nil
			}
			return verdictOf(entries)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&all, "all", false, "list the causes of every cluster, worst first")
	parsedFlag(flags, &node, func(name string) (string, error) {
		if name == "" {
			return "", errors.New("the name is empty")
		}
		return name, nil
	}, "node", "list the causes of the node of this `NAME`")
	flags.BoolVar(&exitCode, "exit-code", false, "exit with 3 for a cause, and otherwise with 1 for an unread source")
	return command
}

func verdictOf(entries []diagnose.Entry) error {
	unread := seq.Count(entries, func(e diagnose.Entry) bool { return e.ID == diagnose.Unread })
	switch {
	case len(entries) > unread:
		return errs.Errorf(errs.Refused, "found %s", txt.Plural(len(entries)-unread, "cause"))
	case unread > 0:
		return errs.Errorf(errs.Remote, "%s could not be read", txt.Plural(unread, "source"))
	}
	return nil
}

func (a *app) whyOne(ctx context.Context, e *engine.Engine, args []string, node string) ([]diagnose.Entry, error) {
	cluster, pool, err := findPool(ctx, e, args)
	if err != nil {
		return nil, err
	}
	examine := e.Diagnose
	if node != "" {
		examine = e.DiagnoseNode
	}
	d, err := examine(ctx, cluster.ID, cmp.Or(node, pool.Name), nil)
	if err != nil {
		return nil, err
	}
	if a.out.terminal && !a.json() {
		a.out.causes(d.Entries(), d.Subject(), func(e diagnose.Entry) string { return e.Summary })
		a.out.elsewhere(d)
		return d.Entries(), nil
	}
	for _, gap := range d.Gaps {
		a.warn("could not read " + gap.Source + ": " + gap.Reason)
	}
	if a.json() {
		a.err.elsewhere(d)
		return d.Entries(), a.err.flush()
	}
	a.out.text(d.Markdown())
	return d.Entries(), nil
}

func (a *app) whyAll(ctx context.Context, e *engine.Engine) ([]diagnose.Entry, error) {
	fleet, err := e.Fleet(ctx)
	if err != nil {
		return nil, err
	}
	var found []diagnose.Diagnosis
	if e.DiagnoseFleet(ctx, fleet, func(d diagnose.Diagnosis) { found = append(found, d) }); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	entries := diagnose.WorstFirst(found)
	switch {
	case a.json():
	case a.out.terminal:
		a.out.causes(entries, txt.Plural(len(fleet.Clusters), "cluster"), diagnose.Entry.Heading)
	default:
		a.out.text(diagnose.FleetMarkdown(entries, time.Now()))
	}
	return entries, nil
}

var levelStyles = map[ops.Level]lipgloss.Style{ops.HealthUnknown: strong, ops.Degraded: caution, ops.Failing: bad}

func (p *printer) severity(level ops.Level) styled {
	word := level.String()
	if level == ops.Healthy {
		word = "no fault"
	}
	return p.paint(levelStyles[level], fmt.Sprintf("%-9s", word))
}

// causes prints a diagnosis for a terminal.
func (p *printer) causes(entries []diagnose.Entry, subject string, heading func(diagnose.Entry) string) {
	const indent = "         "
	if len(entries) == 0 {
		p.wrapped("", p.paint(good, "No cause was found "), "in "+subject+".")
	}
	for i, e := range entries {
		if i > 0 {
			p.write("\n")
		}
		p.wrapped("", p.severity(e.Severity), fullStop(heading(e)))
		for _, effect := range e.Effects {
			p.wrapped(indent, "Effect: ", effect)
		}
		for _, found := range e.FoldedEvidence() {
			if age := time.Since(found.At); !found.At.IsZero() && age >= time.Minute {
				found.Source += ", " + txt.Brief(age) + " ago"
			}
			p.wrapped(indent, "- ", found.Source+": "+found.Text)
		}
		p.wrapped(indent, p.paint(good, "Fix: "), e.Fix)
		p.offers(indent, e.Offers)
	}
}

func (p *printer) elsewhere(d diagnose.Diagnosis) {
	if len(d.Elsewhere) == 0 {
		return
	}
	p.heading("Elsewhere in the cluster")
	for _, cause := range d.Elsewhere {
		p.wrapped("", p.severity(cause.Severity), fullStop(cause.Summary))
	}
	p.line("For the fixes, run: akspool why %s%s", shellescape.Quote(d.Cluster.Short()), p.scope)
}
