package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/plan"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/sizing"
	"akspool/ops/window"
)

var rolloutExamples = map[ops.ChangeKind]string{
	ops.Scale:         "--select 'mode:user staging' --node-count 2 --autoscaler-off",
	ops.SetAutoscaler: "--select 'shop apps' --min-count 2 --max-count 20 --dry-run",
	ops.Update:        "--select 'mode:user shop' --add-tags owner=platform --max-parallel 8",
	ops.Upgrade:       "--select 'shop apps' --node-image-only --wave '*-staging' --window 'Sat 02:00-08:00 UTC'",
	ops.Rotate:        "--select 'size:Dv3 shop' --to-series Dsv5 --wave '*-staging' --wave-soak 1h --out plan.json",
}

func (a *app) rollout() *cobra.Command {
	command := &cobra.Command{
		Use: "rollout", Short: "Make one change to many pools, in waves",
		Long: `Make one change to many pools, in waves.

The preview is one table of all the pools that --select selects. Pools that are already as
wanted are skipped. A blocked pool stops the whole plan, unless --exclude names it.

Waves run in order. Within a wave, clusters change side by side, and the pools of one cluster
one after another. After a failure, a pause or an unhealthy workload, nothing new starts.`,
		Example: "  akspool rollout rotate " + rolloutExamples[ops.Rotate], RunE: needSubcommand,
	}
	for _, kind := range rollout.Kinds {
		command.AddCommand(a.rolloutOf(*plan.OperationOf(kind)))
	}
	return command
}

// Pools that are rotated in one cluster cannot share a name, and a wave has to see its changes end.
var notInRollouts = []string{ops.NewNameFlag.Flag, ops.TempNameFlag.Flag, ops.NoWaitFlag.Flag}

func (a *app) rolloutOf(op plan.Operation) *cobra.Command {
	op.Parameters = seq.Filter(op.Parameters, func(p ops.Parameter) bool { return !slices.Contains(notInRollouts, p.Flag) })
	name := string(op.Kind)
	command := &cobra.Command{
		Use: name, Short: op.Command.Short, Aliases: op.Command.Aliases, Args: asInUse, ValidArgsFunction: cobra.NoFileCompletions,
		Long:    fmt.Sprintf("Do what `akspool %s` does to every pool that --select selects.\n\n`akspool rollout --help` explains the preview and the waves.", name),
		Example: "  akspool rollout " + name + " " + rolloutExamples[op.Kind],
	}
	command.Flags().SortFlags = false
	asked, how := rollout.Request{}, applying{}
	a.selectionFlags(command, &asked, op.Kind)
	r := newRequest(command, &op)
	strategyFlags(command, &asked.Strategy)
	outFlag(command, &how.out)
	how.addFlags(command)
	a.rehearsalFlags(command)

	command.RunE = a.withRequest(r, func(ctx context.Context, e *engine.Engine, change ops.Change, _ []string) error {
		asked.Change, asked.Saving = change, how.out != "" || a.rehearsing.on()
		return a.rollOut(ctx, e, asked, how)
	})
	return command
}

func (a *app) selectionFlags(command *cobra.Command, into *rollout.Request, kind ops.ChangeKind) {
	flags := command.Flags()
	parsedFlag(flags, &into.Select, ops.ParseName, "select", "change the pools that this `TEXT` selects, as in akspool pools --filter; required")
	command.Args = cobra.MatchAll(command.Args, func(*cobra.Command, []string) error {
		if into.Select == "" {
			return fmt.Errorf("rollout %s needs --select, such as --select 'size:Dv3 prod'", kind)
		}
		return nil
	})
	excludeFlag(flags, &into.Exclude)
	flags.StringArrayVar(&into.Waves, "wave", nil, "the clusters that match this `PATTERN` form the next wave, and those that match none the last; repeatable")
	// To register a completion fails only for an unknown flag.
	if kind == ops.Rotate {
		parsedFlag(flags, &into.ToSeries, ops.ParseName, "to-series", "give each pool the size of this `SERIES`, such as Dsv5, that has the same vCPUs")
		_ = command.RegisterFlagCompletionFunc("to-series", a.completeWith(offeredSeries))
	}
	_ = command.RegisterFlagCompletionFunc("select", cobra.FixedCompletions([]string{"size:", "version:", "mode:", "os:", "state:", "pool:"}, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
	_ = command.RegisterFlagCompletionFunc("wave", a.completeArgs(nil))
	_ = command.RegisterFlagCompletionFunc("exclude", a.completeWith(fleetPools))
}

// excludeFlag keeps an empty value, so that an unset shell variable is refused and does not leave nothing out.
func excludeFlag(flags *pflag.FlagSet, into *[]string) {
	flags.Func("exclude", "leave out this `CLUSTER/POOL`, or a whole cluster; repeatable", func(text string) error {
		*into = append(*into, strings.Split(text, ",")...)
		return nil
	})
}

func (a *app) completeWith(candidates func(context.Context, *engine.Engine) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.completions(command, typed, candidates), cobra.ShellCompDirectiveNoFileComp
	}
}

func fleetPools(ctx context.Context, e *engine.Engine) []string {
	fleet, err := e.Fleet(ctx)
	if err != nil {
		return nil
	}
	var targets rollout.Targets
	for _, c := range fleet.Clusters {
		targets = append(targets, seq.Map(c.Pools, func(p ops.Pool) rollout.Target { return rollout.Target{Cluster: c.ID, Pool: p.Name} })...)
	}
	return seq.Map(targets, targets.Name)
}

// offeredSeries are those of the first cluster's region.
func offeredSeries(ctx context.Context, e *engine.Engine) []string {
	return seq.Distinct(seq.Map(offeredSizes(ctx, e, clusterNames(ctx, e, true)), sizing.SeriesOf))
}

func strategyFlags(command *cobra.Command, into *rollout.Strategy) {
	flags := command.Flags()
	parsedFlag(flags, &into.MaxParallel, parsePositive, "max-parallel", fmt.Sprintf("change at most `N` clusters at a time (default %d)", rollout.DefaultParallel))
	parsedFlag(flags, &into.Soak, ops.DurationFrom(0), "wave-soak", "wait for this `DURATION` between two waves")
	flags.BoolVar(&into.Approve, "approve-waves", false, "start each wave after the first only with an approval")
	parsedFlag(flags, &into.Window, func(text string) (string, error) {
		_, err := window.Parse(text)
		return text, err
	}, "window", "start changes only in these weekly `HOURS`, such as '"+window.Example+"'")
	parsedFlag(flags, &into.Maintenance, window.ParseName, "maintenance-window", "start changes only in each cluster's own maintenance window; =`NAME` picks a configuration")
	flags.Lookup("maintenance-window").NoOptDefVal = window.Auto
}

func (a *app) rollOut(ctx context.Context, e *engine.Engine, asked rollout.Request, how applying) error {
	kept, err := e.KeptRollout(ctx, asked)
	if err != nil {
		return err
	}
	if kept.Notice != "" {
		a.warn(kept.Notice)
	}
	if kept.Plan != nil {
		how.file = kept.Path
		return a.applyPlan(ctx, e, *kept.Plan, how)
	}
	p, err := e.PlanRollout(ctx, asked, a.err.counter)
	a.err.counter(0, 0)
	if ctx.Err() != nil {
		return errInterrupted
	}
	if err != nil {
		return err
	}
	if how.out != "" {
		p = p.ForAnyLogin()
	}
	return a.applyPlan(ctx, e, p, how)
}
