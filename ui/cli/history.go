package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops/engine"
	"akspool/ops/journal"
	"akspool/ops/txt"
)

var historyColumns = []column[journal.Record]{
	{"STARTED", func(r journal.Record) string { return r.Started.Local().Format(time.DateTime) }},
	{"CLUSTER", func(r journal.Record) string { return r.Change.Cluster.Short() }},
	{"STATE", func(r journal.Record) string { return string(r.State) }},
	{"TOOK", func(r journal.Record) string {
		if r.Ended.IsZero() {
			return ""
		}
		return txt.Brief(r.Ended.Sub(r.Started))
	}},
	{"ID", func(r journal.Record) string { return r.ID }},
	{"OPERATION", func(r journal.Record) string { return r.Title }},
	{"OUTCOME", func(r journal.Record) string { return r.Outcome }},
}

func (a *app) history() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use: "history [CLUSTER]", Short: "List the operations started on this computer, newest first",
		Long: `List the operations started on this computer, newest first.

An operation that shows as running is either still in progress or was killed. "akspool undo" takes its ID.`,
		Example: `  akspool history
  akspool history shop-prod-weu --limit 5 -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(_ context.Context, e *engine.Engine, args []string) error {
			records, err := e.History(journal.Query{Cluster: optional(args, 0), Limit: limit})
			if err == nil {
				list(a, records, "No operations yet.", historyColumns)
			}
			return err
		}),
	}
	parsedFlag(command.Flags(), &limit, parsePositive, "limit", "show only the latest `N`")
	return command
}
