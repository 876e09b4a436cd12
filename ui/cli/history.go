package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/props"
	"akspool/ops/txt"
)

var historyColumns = []column[ops.Record]{
	{"STARTED", func(r ops.Record) string { return r.Started.Local().Format(time.DateTime) }},
	{"CLUSTER", func(r ops.Record) string { return r.Change.Cluster.Short() }},
	{"STATE", func(r ops.Record) string { return string(r.State) }},
	{"TOOK", func(r ops.Record) string {
		if r.Ended.IsZero() {
			return ""
		}
		return txt.Brief(r.Ended.Sub(r.Started))
	}},
	{"OPERATION", func(r ops.Record) string { return r.Title }},
	{"OUTCOME", func(r ops.Record) string { return r.Outcome }},
}

func (a *app) history() *cobra.Command {
	var limit int
	command := &cobra.Command{
		Use: "history [CLUSTER]", Short: "List the operations started on this machine, newest first",
		Long: `List the operations started on this machine, newest first.

One that shows as running is either still at it, or was killed.`,
		Example: `  akspool history
  akspool history shop-prod-weu --limit 5 -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			records, err := e.History(ctx)
			if err != nil {
				return err
			}
			// The cluster may be gone, so Azure is not asked.
			records = slices.DeleteFunc(records, func(r ops.Record) bool {
				id := r.Change.Cluster
				names := []string{id.Name, id.Short(), id.String()}
				return len(args) > 0 && !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, args[0]) })
			})
			if limit > 0 {
				records = records[:min(limit, len(records))]
			}
			list(a, records, "No operations yet.", historyColumns)
			return nil
		}),
	}
	parsedFlag(command.Flags(), &limit, func(text string) (int, error) {
		if n, err := props.ParseCount(text, 1, math.MaxInt32); err == nil {
			return n, nil
		}
		return 0, fmt.Errorf("%q is not a whole number above 0", text)
	}, "limit", "show only the latest `N`")
	return command
}
