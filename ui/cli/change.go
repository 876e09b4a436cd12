package cli

import (
	"context"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// changes returns the commands of the operations in one group of the help. Those on a rotation are subcommands of
// "rotation".
func (a *app) changes(group plan.Group) (commands []*cobra.Command) {
	var rotation *cobra.Command
	for _, op := range plan.Operations {
		switch {
		case op.Command.Group != group:
		case op.Target != plan.UnfinishedRotation:
			commands = append(commands, a.change(op))
		case rotation == nil:
			rotation = a.rotation()
			commands = append(commands, rotation)
			fallthrough
		default:
			rotation.AddCommand(a.change(op))
		}
	}
	if group == plan.RecoverGroup {
		commands = append(commands, a.undo())
	}
	return commands
}

func (a *app) change(op *plan.Operation) *cobra.Command {
	name, help := string(op.Kind), op.Command
	command := &cobra.Command{
		Use: name + " CLUSTER POOL", Short: help.Short, Long: strings.TrimSpace(help.Short + ".\n\n" + help.Detail),
		Aliases: help.Aliases, Args: asInUse, ValidArgsFunction: a.completeArgs(completePools),
	}
	switch op.Target {
	case plan.Nodes:
		command.Use, command.ValidArgsFunction = name+" CLUSTER NODE...", a.completeArgs(completeNodes)
	case plan.UnfinishedRotation:
		name, command.ValidArgsFunction = "rotation "+name, a.completeArgs(completeRotations)
	case plan.Snapshot:
		command.Use, command.ValidArgsFunction = name+" CLUSTER SNAPSHOT", a.completeArgs(nil)
	case plan.NewPool:
		command.ValidArgsFunction = a.completeArgs(nil)
	}
	command.Example = strings.Join(seq.Map(help.Examples, func(args string) string { return "  akspool " + name + " " + args }), "\n")
	command.Flags().SortFlags = false

	r := newRequest(command, op)
	if command.Flag("like") != nil {
		_ = command.RegisterFlagCompletionFunc("like", a.completeLike) // fails only for an unknown flag
	}
	var how consent
	how.addFlags(command)
	a.rehearsalFlags(command)

	command.RunE = a.withRequest(r, func(ctx context.Context, e *engine.Engine, change ops.Change, args []string) error {
		cluster, err := e.Find(ctx, args[0])
		if err != nil {
			return err
		}
		change.Cluster = cluster.ID
		return a.carryOut(ctx, e, change, how)
	})
	return command
}

// withRequest is an action that needs the engine, and the change that the flags and the arguments after CLUSTER ask for.
func (a *app) withRequest(r *request, do func(ctx context.Context, e *engine.Engine, change ops.Change, args []string) error) runE {
	return action(func(ctx context.Context, args []string) error {
		cfg, err := a.configuration()
		if err != nil {
			return err
		}
		change, err := r.build(args[min(1, len(args)):], cfg.Presets)
		if err != nil {
			return err
		}
		if r.command.Flags().Changed("soak") {
			cfg.Drain.Soak = 0 // otherwise the engine would treat --soak 0 as not given
		}
		e, err := a.Open(cfg, a.log.in(cfg.StateDir))
		if err != nil {
			return err
		}
		defer e.Close()
		e.Warn = a.warn
		return do(ctx, e, change, args)
	})
}

// build completes the change with its targets, and with the field flags overriding the preset.
func (r *request) build(targets []string, presets []props.Preset) (ops.Change, error) {
	change := r.change
	switch r.op.Target {
	case plan.Nodes:
		change.Nodes = targets
	case plan.Snapshot:
		change.Snapshot = targets[0]
	default:
		change.Pool = optional(targets, 0) // a rollout names none
	}
	edits, err := r.edits()
	if err != nil {
		return change, r.withRemovalFix(err)
	}
	if r.preset != "" {
		preset, err := findPreset(r.preset, presets)
		if err != nil {
			return change, err
		}
		change.Edits = slices.DeleteFunc(slices.Clone(preset), func(e props.Edit) bool { return edits.Has(props.FieldAt(e.Path)) })
	}
	change.Edits = append(change.Edits, edits...)
	return change, nil
}

// withRemovalFix helps someone who tries to remove an entry as kubectl does, with KEY-.
func (r *request) withRemovalFix(err error) error {
	failure := errs.From(err)
	for _, p := range r.op.Parameters {
		if p.Amends == nil || !strings.HasPrefix(failure.Message, "--"+p.Amends.Flag+":") {
			continue
		}
		for item := range strings.SplitSeq(strings.Join(r.typed[p.Amends], ","), ",") {
			if key, removal := strings.CutSuffix(strings.TrimSpace(item), "-"); removal && key != "" && !strings.Contains(key, "=") {
				return failure.WithFix("To remove one entry, use --remove-%s %s.", p.Amends.Flag, shellescape.Quote(key))
			}
		}
	}
	return err
}

func findPreset(name string, presets []props.Preset) (props.Edits, error) {
	var names []string
	for _, preset := range presets {
		if strings.EqualFold(preset.Name, name) {
			return preset.Edits, nil
		}
		names = append(names, preset.Name)
	}
	return nil, errs.Errorf(errs.Invalid, "the configuration has no preset %q", name).WithFix("%s", txt.Suggest(name, names))
}
