package cli

import (
	"context"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/facts"
)

var snapshotColumns = []column[ops.PoolSnapshot]{
	{"NAME", func(s ops.PoolSnapshot) string { return s.Name }},
	{"POOL", ops.PoolSnapshot.SourcePool},
	{"VERSION", func(s ops.PoolSnapshot) string { return s.Version }},
	{"SIZE", func(s ops.PoolSnapshot) string { return s.Size }},
	{"NODE IMAGE", func(s ops.PoolSnapshot) string { return s.Image }},
	{"ID", func(s ops.PoolSnapshot) string { return s.ID }},
}

func (a *app) snapshots() *cobra.Command {
	return &cobra.Command{
		Use: "snapshots CLUSTER [SNAPSHOT]", Short: "List the pool snapshots of a cluster's subscription, or one of them",
		Example: "  akspool snapshots shop-prod-weu\n  akspool snapshots shop-prod-weu apps-tested -o json",
		Args:    asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			cluster, err := e.FindToLook(ctx, args[0])
			if err != nil {
				return err
			}
			all, err := engine.Read(ctx, e, facts.PoolSnapshots, cluster, "").Result()
			if err != nil {
				return err
			}
			if len(args) > 1 {
				one, err := ops.FindSnapshot(all, args[1], cluster.ID)
				if err != nil {
					return err
				}
				all = []ops.PoolSnapshot{one}
			}
			list(a, all, "No pool snapshots.", snapshotColumns)
			return nil
		}),
	}
}
