package cli

import (
	"context"

	"github.com/spf13/cobra"

	"akspool/ops/engine"
)

func (a *app) why() *cobra.Command {
	return &cobra.Command{
		Use: "why CLUSTER [POOL]", Short: "Explain why a pool does not grow, and how to fix it",
		Long: `Explain why a pool does not grow, and how to fix it.

The report is Markdown, with the root cause first. The exit code is 0 whatever it finds.
Sources that could not be read are listed on standard error.`,
		Example: `  akspool why shop-prod-weu
  akspool why shop-prod-weu apps -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(completePools),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			cluster, pool, err := findPool(ctx, e, args)
			if err != nil {
				return err
			}
			diagnosis, err := e.Diagnose(ctx, cluster.ID, pool.Name, nil)
			if err != nil {
				return err
			}
			for _, gap := range diagnosis.Gaps {
				a.warn("could not read " + gap.Source + ": " + gap.Reason)
			}
			if a.json() {
				a.out.json(array(diagnosis.Causes))
				return nil
			}
			// A saved report lists the unread sources. On a terminal, the warnings above already do.
			if a.out.terminal && a.err.terminal {
				diagnosis.Gaps = nil
			}
			a.out.text(diagnosis.Markdown())
			return nil
		}),
	}
}
