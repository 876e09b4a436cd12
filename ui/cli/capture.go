package cli

import (
	"context"
	"errors"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/capturedir"
	"akspool/ops/engine"
	"akspool/ops/seq"
)

// captured is what snapshot prints as JSON.
type captured struct {
	Dir        string            `json:"dir"`
	Files      []string          `json:"files"`
	Anonymized bool              `json:"anonymized"`
	Cluster    ops.ClusterID     `json:"cluster"` // of the copy
	Pools      []capture.Renamed `json:"pools"`
	capture.Counts
	Gaps []capture.Gap `json:"gaps"`
}

func (a *app) snapshot() *cobra.Command {
	var dir string
	var opts capture.Options
	command := &cobra.Command{
		Use: "snapshot CLUSTER", Short: "Save a copy of a cluster that the simulator can run",
		Long: `Save a copy of a cluster as a scenario's folder, which sim and demo take with --scenario. It only reads.

The copy has the pools, nodes, workloads, budgets, volumes, quota, VM sizes and subnets. It has no Secrets,
environment values, commands, images or credentials. A source that cannot be read is named in a warning,
under "gaps" in JSON and in the folder, and is unknown on the copy too.

This is not one of Azure's pool snapshots, which snapshots lists and create-snapshot makes.`,
		Example: `  akspool snapshot shop-prod-weu --dir shop-copy
  akspool snapshot shop-prod-weu --dir bug-report --anonymize`,
		Args: cobra.MatchAll(asInUse, func(*cobra.Command, []string) error {
			if dir == "" {
				return errors.New("snapshot needs --dir, with a new or an empty folder")
			}
			return nil
		}),
		ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			if err := capturedir.Check(dir); err != nil {
				return err
			}
			cluster, err := e.FindToLook(ctx, args[0])
			if err != nil {
				return err
			}
			taken, err := e.Capture(ctx, cluster.ID, opts)
			if err != nil {
				return err
			}
			if err := capturedir.Write(dir, taken.Files); err != nil {
				return err
			}
			a.printCaptured(dir, taken)
			return nil
		}),
	}
	command.Flags().StringVar(&dir, "dir", "", "write the files to this `FOLDER`, which must be new or empty")
	_ = command.MarkFlagDirname("dir") // just declared
	command.Flags().BoolVar(&opts.Anonymize, "anonymize", false, "replace every name, so that the copy can go into a public bug report")
	return command
}

func (a *app) printCaptured(dir string, taken capture.Copy) {
	for _, gap := range taken.Gaps {
		a.warn(gap.InFull())
	}
	if a.json() {
		files := seq.Map(taken.Files, func(f capture.File) string { return f.Name })
		a.out.json(captured{dir, files, taken.Anonymized, taken.Cluster, append([]capture.Renamed{}, taken.Pools...), taken.Counts, append([]capture.Gap{}, taken.Gaps...)})
		return
	}
	a.out.line("Saved %s to %s.", taken.Counts, dir)
	if taken.Anonymized {
		a.out.line(capture.NamesHeading)
		for _, name := range taken.Names() {
			a.out.line("  %s", name)
		}
	}
	a.out.command("", "To open it", "akspool demo --scenario "+shellescape.Quote(capturedir.AsScenario(dir)))
}
