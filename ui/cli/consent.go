package cli

import (
	"bufio"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/seq"
)

// consent holds the flags that decide whether a plan is applied.
type consent struct {
	dryRun, yes     bool
	confirm, export string
	out             string
}

func (c *consent) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the plan and stop")
	choiceFlag(command, flags, &c.export, "export", "", "print the plan for this `TOOL` (az or terraform) and stop", "az", "terraform")
	outFlag(command, &c.out)
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask for confirmation; this does not override blockers")
	flags.StringVar(&c.confirm, "confirm", "", "the cluster's `NAME`, which a protected cluster needs in addition to --yes")
}

// confirm gets consent, and returns the name that was typed for it.
func (a *app) confirm(ctx context.Context, p ops.Plan, how consent, protected bool) (string, error) {
	cluster := p.Change.Cluster.Name
	switch {
	case how.confirm != "" && !strings.EqualFold(how.confirm, cluster):
		return "", errs.Errorf(errs.Refused, "--confirm says %q, but the cluster is %s", how.confirm, cluster).WithFix("Nothing was written.")
	case how.yes && protected && how.confirm == "":
		return "", errs.Errorf(errs.Refused, "cluster %s is protected", cluster).WithFix("Add --confirm %s.", cluster)
	case how.yes:
		return how.confirm, nil
	case !a.Interactive && protected:
		return "", errNobodyToAsk.WithFix("Add --yes --confirm %s to apply it, or --dry-run to only see it.", cluster)
	case !a.Interactive:
		return "", errNobodyToAsk.WithFix("Add --yes to apply it, or --dry-run to only see it.")
	}
	question, answers := "Apply this plan? [y/N] ", []string{"y", "yes"}
	if p.TypeToConfirm != "" {
		question, answers = "Type "+p.TypeToConfirm+" to apply this plan: ", []string{p.TypeToConfirm}
	}
	typed := a.ask(ctx, question)
	for _, answer := range answers {
		if strings.EqualFold(typed, answer) {
			return typed, nil
		}
	}
	return "", errs.Errorf(errs.Refused, "the plan was not confirmed").WithFix("Nothing was written.")
}

var errNobodyToAsk = errs.Errorf(errs.Refused, "there is no terminal on which to confirm the plan")

// ask gives up when ctx ends. A read of the terminal cannot be cancelled, and ends with the program.
func (a *app) ask(ctx context.Context, question string) string {
	a.err.line("")
	a.err.write(a.err.paint(strong, question))
	_ = a.err.flush() // nobody confirms a question that was not printed
	if a.answers == nil {
		a.answers = bufio.NewScanner(a.In)
	}
	typed := make(chan string, 1)
	go func() {
		a.answers.Scan()
		typed <- strings.TrimSpace(a.answers.Text())
	}()
	select {
	case answer := <-typed:
		return answer
	case <-ctx.Done():
		a.err.line("")
		return ""
	}
}

func (r *request) acceptFlag() {
	starts := seq.Map(check.Names(), func(c ops.Check) string { return string(c.For("")) })
	const usage = "consent to one finding for one object, as `CHECK=NAMESPACE/NAME`; a node or a pool has no namespace, and CHECK alone covers every object; repeatable"
	r.command.Flags().Func("accept", usage, func(text string) error {
		for item := range strings.SplitSeq(strings.ToLower(text), ",") {
			consent, err := check.ParseConsent(item)
			if err != nil {
				return err
			}
			r.change.Accept = r.change.Accept.With(consent)
		}
		return nil
	})
	complete := cobra.FixedCompletions(starts, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)
	_ = r.command.RegisterFlagCompletionFunc("accept", complete) // fails only for an unknown flag
}
