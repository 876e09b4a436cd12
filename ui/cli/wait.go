package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
)

func (a *app) wait() *cobra.Command {
	var created, deleted, exists bool
	timeout := ops.Duration(time.Hour)
	command := &cobra.Command{
		Use: "wait CLUSTER POOL", Short: "Wait until the operation that Azure is running on a pool has ended",
		Long: `Wait until the operation that Azure is running on a pool has ended.

The exit code is 0 if the pool is Succeeded, and 1 if it is Failed or Canceled or the time is up.`,
		Example: "  akspool scale shop-prod-weu workers --node-count 5 --yes --no-wait\n  akspool wait shop-prod-weu workers",
		Args:    asInUse, ValidArgsFunction: a.completeArgs(completePools),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if deleted && (created || exists) {
				return errs.Errorf(errs.Invalid, "--deleted cannot be used with --created or --exists")
			}
			cluster, err := e.Find(ctx, args[0])
			if err != nil {
				return err
			}
			if _, err := cluster.FindPool(args[1]); err != nil && !created && !deleted && !exists {
				return err
			}
			pool, err := e.Await(ctx, cluster.ID, args[1], time.Duration(timeout), func(p *ops.Pool) bool {
				switch {
				case p == nil:
					return !created && !exists
				case deleted:
					return p.State.Broken()
				}
				return exists || !p.State.Busy()
			})
			switch {
			case err != nil:
				return err
			case pool == nil && !deleted:
				return errs.Errorf(errs.Remote, "pool %s has been deleted", args[1])
			case pool == nil:
				list(a, nil, "Pool "+args[1]+" does not exist.", poolColumns)
			case pool.State.Broken() && !exists:
				return errs.Errorf(errs.Remote, "pool %s is %s", pool.Name, pool.State).WithFix("`akspool why` explains the cause.")
			default:
				rows := []poolRow{newPoolRow(&cluster, pool)}
				a.addDetails(ctx, e, rows)
				list(a, rows, "", poolColumns[1:])
			}
			return nil
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Bool("updated", false, "wait until the pool is Succeeded, which is the default")
	flags.BoolVar(&created, "created", false, "the same, but the pool need not exist yet")
	flags.BoolVar(&exists, "exists", false, "wait only until the pool exists")
	flags.BoolVar(&deleted, "deleted", false, "wait until the pool does not exist")
	parsedFlag(flags, &timeout, ops.DurationFrom(time.Second), "timeout", "give up after this `DURATION` (default 1h)")
	return command
}
