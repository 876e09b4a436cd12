package cli

import (
	"bufio"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/check"
	"akspool/ops/errs"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// consent holds the flags that decide whether a plan is applied.
type consent struct {
	dryRun, yes bool
	confirm     []string
	export, out string
}

func (c *consent) addFlags(command *cobra.Command) {
	choiceFlag(command, command.Flags(), &c.export, "export", "", "print the plan for this `TOOL` (az or terraform) and stop", "az", "terraform")
	outFlag(command, &c.out)
	c.addAnswerFlags(command)
}

func (c *consent) addAnswerFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the plan and stop")
	flags.BoolVarP(&c.yes, "yes", "y", false, "do not ask for confirmation; this does not override blockers")
	flags.StringSliceVar(&c.confirm, "confirm", nil, "a cluster's `NAME`, which a protected cluster needs in addition to --yes; repeatable")
}

// question is what has to be confirmed.
type question struct {
	// clusters are all that --confirm may name, and protected those that it must.
	clusters, protected []string
	// toType are the names that take the place of a yes at a terminal.
	toType []string
}

func questionOf(p ops.Plan, protected bool) question {
	q := question{clusters: []string{p.Change.Cluster.Name}, toType: strings.Fields(p.TypeToConfirm)}
	if protected {
		q.protected = q.clusters
	}
	return q
}

// confirm gets consent, which includes the name of every protected cluster.
func (a *app) confirm(ctx context.Context, q question, how consent) error {
	flags := func(names []string) string {
		return strings.Join(seq.Map(names, func(name string) string { return " --confirm " + name }), "")
	}
	switch wrong, missing := without(how.confirm, q.clusters), without(q.protected, how.confirm); {
	case len(wrong) > 0:
		return errs.Errorf(errs.Refused, "--confirm says %q, but the %s %s", wrong[0], oneOrMany(q.clusters, "cluster is", "clusters are"),
			txt.Enumerate(q.clusters, mostNames)).WithFix("Nothing was written.")
	case how.yes && len(missing) > 0:
		return errs.Errorf(errs.Refused, oneOrMany(missing, "cluster %s is protected", "clusters %s are protected"), txt.Enumerate(missing, mostNames)).
			WithFix("Add%s.", flags(missing))
	case how.yes:
		return nil
	case !a.Interactive:
		return errNobodyToAsk.WithFix("Add --yes%s to apply it, or --dry-run to only see it.", flags(q.protected))
	case len(q.toType) == 0 && !a.agrees(ctx, "Apply this plan?"):
		return errUnconfirmed
	}
	for _, name := range q.toType {
		if !strings.EqualFold(a.ask(ctx, "Type "+name+" to apply this plan: "), name) {
			return errUnconfirmed
		}
	}
	return nil
}

func without(names, others []string) []string {
	return seq.Filter(names, func(name string) bool { return !slices.ContainsFunc(others, sameAs(name)) })
}

func sameAs(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(name, other) }
}

func oneOrMany(names []string, one, many string) string {
	if len(names) == 1 {
		return one
	}
	return many
}

func (a *app) agrees(ctx context.Context, question string) bool {
	return slices.ContainsFunc([]string{"y", "yes"}, sameAs(a.ask(ctx, question+" [y/N] ")))
}

var errUnconfirmed = errs.Errorf(errs.Refused, "the plan was not confirmed").WithFix("Nothing was written.")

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
		consents, err := parseConsents(text)
		r.change.Accept = r.change.Accept.With(consents...)
		return err
	})
	complete := cobra.FixedCompletions(starts, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace)
	_ = r.command.RegisterFlagCompletionFunc("accept", complete) // fails only for an unknown flag
}

func parseConsents(list string) (consents ops.Consents, err error) {
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		consent, err := check.ParseConsent(item)
		if err != nil {
			return nil, err
		}
		consents = append(consents, consent)
	}
	return consents, nil
}
