package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"akspool/config"
	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/plan"
	"akspool/ops/txt"
	"akspool/ui"
	"akspool/ui/impact"
)

func init() {
	cobra.EnableCommandSorting = false
	cobra.MousetrapHelpText = "" // a double click on Windows opens the UI
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "akspool [CLUSTER]",
		Short: "Manage the node pools of Azure Kubernetes Service",
		Long: `akspool scales, adds, rotates and diagnoses AKS node pools. Without a command it opens
the terminal UI. Every change shows its plan first.

CLUSTER is a name, GROUP/NAME or a resource ID, in any letter case.`,
		Example: `  akspool demo
  akspool
  akspool rg-shop-prod/shop-prod-weu`,
		Version:           a.Version,
		Args:              a.commandOrCluster,
		ValidArgsFunction: a.completeArgs(nil),
		RunE:              action(a.browse),
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetVersionTemplate("akspool {{.Version}}\n")
	a.globalFlags(root)

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Look", a.clusters(), a.pools(), a.nodes(), a.why(), a.audit(), a.quota(), a.sizes(), a.cost(), a.rightsize(), a.upgrades(), a.snapshots(), a.history(), a.timeline(), a.wait())
	for i, title := range plan.GroupTitles {
		group(title, a.changes(plan.Group(i))...)
	}
	group("Saved plans and rollouts", a.rollout(), a.apply(), a.status())
	group("Try and set up", a.demo(), a.sim(), a.snapshot(), a.doctor(), a.config(), a.version())
	root.AddCommand(a.manual())
	a.completeSizeFlags(root)
	describeCompletion(root)
	return root
}

func (a *app) globalFlags(root *cobra.Command) {
	a.global = root.PersistentFlags()
	a.global.StringArray("subscription", nil, "look only in the subscription with this `ID`; repeatable (default: all)")
	a.global.Bool("read-only", false, "refuse every write")
	choiceFlag(root, a.global, &a.format, "output", "o", "print in this `FORMAT`: table or json", "table", "json")
	a.global.String("kubeconfig", "", "connect to Kubernetes with this kubeconfig `FILE`, not with credentials from Azure")
	a.global.String("context", "", "connect to Kubernetes with the kubeconfig context of this `NAME`")
	a.global.String("config", "", "read the configuration from this `FILE`")
}

func (a *app) browse(ctx context.Context, args []string) error {
	if err := a.needTerminal(); err != nil {
		return err
	}
	e, cfg, err := a.open()
	if err != nil {
		return err
	}
	defer e.Close()
	options := a.uiOptions(cfg)
	options.Cluster = optional(args, 0)
	err = ui.Run(ctx, e, options)
	paused := a.pauseAll(e)
	if err != nil && paused != nil { // as when the terminal has closed
		a.warn(err.Error())
	}
	return cmp.Or(paused, err)
}

// pauseAll pauses the runs that are active when the UI exits, and prints how to resume each rotation.
func (a *app) pauseAll(e *engine.Engine) error {
	runs := e.Runs()
	for _, run := range runs {
		e.Pause(run.ID)
	}
	paused := 0
	for _, before := range runs {
		run := e.Follow(before.ID, nil)
		for _, row := range impact.Observed(run).Worse() {
			a.warn(run.Plan.Title + ": " + fullStop(impact.Surprise(row)))
		}
		if run.State == ops.RunDone || before.State != ops.RunActive {
			continue
		}
		failure := stopped(run)
		failure.Message = run.Plan.Title + ": " + failure.Message
		a.report(failure)
		if run.State == ops.RunPaused && run.Plan.Intent != nil {
			paused++
		}
	}
	if paused > 0 {
		return errs.Errorf(errs.Paused, "%s paused", txt.Plural(paused, "rotation"))
	}
	return nil
}

func (a *app) needTerminal() error {
	if a.Interactive && a.out.terminal {
		return nil
	}
	return errs.Errorf(errs.Invalid, "the terminal UI needs a terminal").
		WithFix("In a script, use a command such as `akspool clusters`; `akspool --help` lists them.")
}

func (a *app) uiOptions(cfg config.Config) ui.Options {
	return ui.Options{
		Presets: cfg.Presets, Theme: cfg.Theme, Keys: cfg.Keys, Drain: cfg.Drain, NoMouse: !cfg.Mouse,
		Log: a.log.in(cfg.StateDir), LogPath: a.log.path, Rehearsals: a.Simulator.Rehearsals,
	}
}

func optional(args []string, at int) string {
	if at < len(args) {
		return args[at]
	}
	return ""
}
