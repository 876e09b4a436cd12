package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"akspool/config"
	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
)

func (a *app) changes(operations []operation) []*cobra.Command {
	commands := make([]*cobra.Command, len(operations))
	for i, op := range operations {
		commands[i] = a.change(op)
	}
	return commands
}

func (a *app) change(op operation) *cobra.Command {
	command := &cobra.Command{
		Use: string(op.kind) + " CLUSTER POOL", Short: op.short, Long: strings.TrimSpace(op.short + ".\n\n" + op.detail),
		Args: asInUse, ValidArgsFunction: a.completeArgs(completePools),
	}
	prefix := "  akspool " + string(op.kind) + " "
	switch {
	case op.kind.OnNodes():
		command.Use, command.ValidArgsFunction = string(op.kind)+" CLUSTER NODE...", a.completeArgs(completeNodes)
	case op.kind.OnRotation():
		prefix, command.ValidArgsFunction = "  akspool rotation "+string(op.kind)+" ", a.completeArgs(completeRotations)
	case op.kind == ops.Add:
		command.ValidArgsFunction = a.completeArgs(nil)
	}
	command.Example = prefix + strings.Join(op.examples, "\n"+prefix)
	command.Flags().SortFlags = false

	r := newRequest(command, op)
	if command.Flag("like") != nil {
		_ = command.RegisterFlagCompletionFunc("like", a.completeLike) // fails only for an unknown flag
	}
	var how consent
	how.addFlags(command)

	command.RunE = action(func(ctx context.Context, args []string) error {
		cfg, err := a.configuration()
		if err != nil {
			return err
		}
		change, err := r.build(args[1:], cfg.Presets)
		if err != nil {
			return err
		}
		if command.Flags().Changed("soak") {
			cfg.Drain.Soak = 0 // or the engine would take --soak 0 for no choice
		}
		e, err := a.Open(cfg, a.log.in(cfg.StateDir))
		if err != nil {
			return err
		}
		defer e.Close()
		cluster, err := e.Find(ctx, args[0])
		if err != nil {
			return err
		}
		change.Cluster = cluster.ID
		return a.carryOut(ctx, e, change, how)
	})
	return command
}

// build completes the change with its targets, and with the field flags laid over the preset.
func (r *request) build(targets []string, presets []config.Preset) (ops.Change, error) {
	change := r.change
	if change.Kind.OnNodes() {
		change.Nodes = targets
	} else {
		change.Pool = targets[0]
	}
	edits, err := r.edits()
	if err != nil {
		return change, err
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

func findPreset(name string, presets []config.Preset) (props.Edits, error) {
	var names []string
	for _, preset := range presets {
		if strings.EqualFold(preset.Name, name) {
			return preset.Edits, nil
		}
		names = append(names, preset.Name)
	}
	return nil, errs.Errorf(errs.Invalid, "the configuration has no preset %q", name).WithFix("%s", txt.Suggest(name, names))
}
