package cli

import (
	"context"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/journal"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

func (a *app) undo() *cobra.Command {
	command := &cobra.Command{
		Use: "undo [ID]", Short: "Reverse a change in the history, by default the latest",
		Long: `Reverse a change in the history, by default the latest.

ID is that of a run in "akspool history", or the start of it. The reverse is an ordinary change with the usual
checks, and no consent carries over. It is blocked if someone has changed the same setting since.
A field's flag, such as --kubernetes-version, overrides the recorded value.`,
		Example: `  akspool undo --dry-run
  akspool undo 4495fe --batch auto
  akspool undo 4495fe3645fe --accept changed-since=apps --yes`,
		Args: asInUse, ValidArgsFunction: a.completeRuns,
	}
	command.Flags().SortFlags = false
	fields := seq.Map(ops.FieldParameters(props.Fields...), func(p ops.Parameter) ops.Parameter {
		p.Hidden = true
		return p
	})
	r := newRequest(command, &plan.Operation{
		Kind: ops.Undo, Parameters: append(fields, plan.UndoOptions...), Exclusive: [][2]ops.Parameter{{ops.DrainFlag, ops.NoDrainFlag}},
	})
	var how consent
	how.addFlags(command)
	a.rehearsalFlags(command)

	command.RunE = a.withRequest(r, func(ctx context.Context, e *engine.Engine, change ops.Change, args []string) error {
		record, err := e.Recorded(optional(args, 0))
		if err != nil {
			return err
		}
		change.Cluster, change.Undoes = record.Change.Cluster, &ops.Undone{ID: record.ID}
		return a.carryOut(ctx, e, change, how)
	})
	return command
}

// completeRuns offers the latest runs, with what each did.
func (a *app) completeRuns(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	const directive, most = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder, 50
	if len(args) > 0 {
		return nil, directive
	}
	titles := map[string]string{}
	ids := a.completions(command, typed, func(_ context.Context, e *engine.Engine) []string {
		records, _ := e.History(journal.Query{ID: typed, Limit: most}) // a shell cannot show an error
		return seq.Map(records, func(r journal.Record) string {
			titles[r.ID] = txt.Clean(r.Title + " in " + r.Change.Cluster.Name)
			return r.ID
		})
	})
	return seq.Map(ids, func(id string) string { return cobra.CompletionWithDesc(id, titles[id]) }), directive
}
