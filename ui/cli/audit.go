package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/audit"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/lifecycle"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// reportFormats are those that only audit has.
var reportFormats = []string{"markdown", "csv"}

type auditRequest struct {
	failOn              string
	rules               []string
	azureOnly, silenced bool
}

func (a *app) audit() *cobra.Command {
	var r auditRequest
	command := &cobra.Command{
		Use: "audit [CLUSTER]", Short: "List what should be changed before it becomes an incident",
		Long: `List what should be changed before it becomes an incident, in one cluster or in all. The worst comes first, and then the
nearest deadline. Besides table and json, -o takes markdown and csv.

A source that could not be read is an entry with the rule "unknown", so [] means that akspool looked and found nothing.

The exit code is 0 whatever it finds. With --fail-on it is 3 if a finding reaches that severity, and otherwise 1 if a source
could not be read. Findings that the configuration silences do not count.`,
		Example: `  akspool audit
  akspool audit shop-prod-weu
  akspool audit --azure-only --fail-on high -o markdown`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(nil),
		PreRunE: action(func(context.Context, []string) error { return r.check() }),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			summary, err := r.run(ctx, e, optional(args, 0))
			if err != nil {
				return err
			}
			a.printAudit(summary, r.silenced, len(args) > 0 || len(r.rules) > 0)
			return r.verdict(summary)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	choiceFlag(command, flags, &r.failOn, "fail-on", "", "exit with 3 if a finding has this `SEVERITY` or a worse one: high, medium or low", "high", "medium", "low")
	flags.Func("rule", "apply only the rule of this `NAME`; repeatable", func(names string) error {
		r.rules = append(r.rules, seq.Map(strings.Split(strings.ToLower(names), ","), strings.TrimSpace)...)
		return nil
	})
	completeFlag(command, "rule", seq.Map(audit.Rules, func(rule *audit.Rule) string { return cobra.CompletionWithDesc(rule.Name, rule.Checks) }))
	flags.BoolVar(&r.azureOnly, "azure-only", false, "leave out the rules that need Kubernetes, and connect to no cluster")
	flags.BoolVar(&r.silenced, "show-silenced", false, "also list the findings that the configuration silences, with their reasons")
	choiceFlag(command, flags, &a.format, "output", "o", "print in this `FORMAT`: table, json, markdown or csv", append([]string{"table", "json"}, reportFormats...)...)
	return command
}

func (r auditRequest) check() error {
	for _, name := range r.rules {
		rule, err := audit.FindRule(name)
		if err != nil {
			return err
		}
		if r.azureOnly && rule.NeedsKubernetes() {
			return errs.Errorf(errs.Invalid, "the rule %s needs Kubernetes", name).WithFix("Leave out --azure-only.")
		}
	}
	return nil
}

func (r auditRequest) run(ctx context.Context, e *engine.Engine, reference string) (audit.Summary, error) {
	scope := engine.AuditScope{AzureOnly: r.azureOnly, Rules: r.rules}
	var id ops.ClusterID
	if reference != "" {
		cluster, err := e.FindToLook(ctx, reference)
		if err != nil {
			return audit.Summary{}, err
		}
		scope.Cluster, id = &cluster, cluster.ID
	}
	var reports []audit.Report
	err := e.Audit(ctx, scope, func(report audit.Report) { reports = append(reports, report) })
	summary := audit.Summarize(reports, id, time.Now())
	if len(r.rules) > 0 {
		summary.Omitted = "The audit was limited to " + strings.Join(seq.Distinct(r.rules), ", ") + "."
	} else if r.azureOnly {
		summary.Omitted = "The rules that need Kubernetes were left out."
	}
	return summary, err
}

// verdict never lets a pipeline pass on what was not looked at.
func (r auditRequest) verdict(s audit.Summary) error {
	if r.failOn == "" {
		return nil
	}
	least, err := audit.ParseSeverity(r.failOn)
	if n := seq.Count(s.Findings, func(f audit.Finding) bool { return f.Severity >= least }); err == nil && n > 0 {
		return errs.Errorf(errs.Refused, "%s reached --fail-on %s", txt.Plural(n, "finding"), least)
	}
	if len(s.Gaps) > 0 {
		return errs.Errorf(errs.Remote, "the audit is incomplete: %s could not be read", txt.Plural(len(s.Gaps), "source"))
	}
	return err
}

type findingRow struct {
	Rule         string      `json:"rule"`
	Severity     string      `json:"severity"`
	Cluster      string      `json:"cluster"`
	Group        string      `json:"resourceGroup"`
	Subscription string      `json:"subscription"`
	Pool         string      `json:"pool"`
	Summary      string      `json:"summary"`
	Message      string      `json:"message"`
	Deadline     string      `json:"deadline,omitempty"`
	Source       string      `json:"source,omitempty"`
	Fix          string      `json:"fix"`
	Offers       []ops.Offer `json:"offers"`
	Silenced     string      `json:"silenced,omitempty"`
	DatesChecked string      `json:"datesChecked"`
}

func (a *app) printAudit(s audit.Summary, silenced, inFull bool) {
	switch a.format {
	case "table":
		a.out.audit(s, silenced, inFull)
	case "markdown":
		a.out.text(s.Markdown(silenced))
	case "csv":
		a.out.text(s.CSV(silenced))
	case "json":
		a.out.json(array(seq.Map(s.Entries(silenced), func(f audit.Finding) findingRow {
			return findingRow{f.Rule, f.Grade(), f.Cluster.Name, f.Cluster.Group, f.Cluster.Subscription, f.Pool,
				f.Brief, f.Message, f.Deadline, f.Source, f.Fix, array(f.Offers), f.Silenced, lifecycle.Checked()}
		})))
	}
	if !slices.Contains([]string{"csv", "json"}, a.format) { // only these two have no room for sentences
		return
	}
	if dated, stale := audit.Dated(s.At); stale {
		a.warn(dated)
	}
	if caveats := s.Caveats(); caveats != "" {
		a.warn(txt.Sentences(caveats, howToSeeSilenced(s, silenced)))
	}
}

func howToSeeSilenced(s audit.Summary, shown bool) string {
	if shown || len(s.Silenced) == 0 {
		return ""
	}
	return "--show-silenced lists what is silenced."
}
