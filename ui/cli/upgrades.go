package cli

import (
	"context"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/facts"
)

// upgradesJSON has Azure's names for Azure's properties.
type upgradesJSON struct {
	Version     string            `json:"kubernetesVersion"`
	Image       string            `json:"nodeImageVersion"`
	Upgrades    []string          `json:"upgrades"`
	LatestImage string            `json:"latestNodeImageVersion"`
	Earlier     []ops.UsedVersion `json:"recentlyUsedVersions"`
}

func (a *app) upgrades() *cobra.Command {
	return &cobra.Command{
		Use: "upgrades CLUSTER POOL", Aliases: []string{"get-upgrades", "get-rollback-versions"},
		Short:   "List the versions and the node image that a pool can be upgraded or rolled back to",
		Example: "  akspool upgrades shop-prod-weu apps",
		Args:    asInUse, ValidArgsFunction: a.completeArgs(completePools),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			cluster, pool, err := findPool(ctx, e, args)
			if err != nil {
				return err
			}
			offered, err := engine.Read(ctx, e, facts.Upgrades, cluster, pool.Name).Result()
			if err != nil {
				return err
			}
			if a.json() {
				a.out.json(upgradesJSON{pool.Version, pool.NodeImage(), array(offered.Versions), offered.LatestImage, array(offered.Earlier)})
				return nil
			}
			rows := [][3]string{{"current", pool.Version, pool.NodeImage()}}
			if offered.LatestImage != "" && offered.LatestImage != pool.NodeImage() {
				rows = append(rows, [3]string{"upgrade", pool.Version, offered.LatestImage})
			}
			for _, version := range offered.Versions {
				rows = append(rows, [3]string{"upgrade", version, "latest"})
			}
			for _, used := range offered.Earlier {
				rows = append(rows, [3]string{"rollback", used.Version, used.Image})
			}
			cell := func(i int) func([3]string) string { return func(row [3]string) string { return row[i] } }
			table(a.out, "", []column[[3]string]{{"KIND", cell(0)}, {"VERSION", cell(1)}, {"NODE IMAGE", cell(2)}}, rows)
			return nil
		}),
	}
}
