package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/sizing"
)

var sizeFields = []*props.Field{props.VMSize, props.VMScale, props.VMAutoscale}

// completeSizeFlags finds the flags that take a VM size, on a command and all below it.
func (a *app) completeSizeFlags(command *cobra.Command) {
	complete := func(flag string, sizes sizeSource, counted bool) {
		if command.Flags().Lookup(flag) != nil {
			_ = command.RegisterFlagCompletionFunc(flag, a.completeSizes(sizes, counted)) // the flag exists, and has no other
		}
	}
	for _, f := range sizeFields {
		complete(f.Flag, offeredSizes, f != props.VMSize)
		complete("add-"+f.Flag, offeredSizes, true)
		complete("remove-"+f.Flag, usedSizes, false)
	}
	complete("size", usedSizes, false)
	for _, below := range command.Commands() {
		a.completeSizeFlags(below)
	}
}

// sizeSource gives the sizes to offer, for the arguments that have been typed.
type sizeSource func(ctx context.Context, e *engine.Engine, args []string) []string

func offeredSizes(ctx context.Context, e *engine.Engine, args []string) []string {
	if len(args) == 0 {
		return nil
	}
	cluster, err := e.FindToLook(ctx, args[0])
	if err != nil {
		return nil
	}
	sizes := seq.Filter(engine.Read(ctx, e, facts.Sizes, cluster, "").Value, func(s ops.Size) bool { return !s.Restricted })
	slices.SortFunc(sizes, sizing.BySeries)
	return seq.Map(sizes, func(s ops.Size) string { return s.Name })
}

// usedSizes are those of the named pool, or else of the named cluster, or else of the fleet.
func usedSizes(ctx context.Context, e *engine.Engine, args []string) (names []string) {
	var pools []ops.Pool
	if len(args) > 0 {
		cluster, _ := e.FindToLook(ctx, args[0]) // no cluster has no pools
		pools = seq.Filter(cluster.Pools, func(p ops.Pool) bool { return len(args) == 1 || strings.EqualFold(p.Name, args[1]) })
	} else if fleet, err := e.Fleet(ctx); err == nil {
		pools = slices.Concat(seq.Map(fleet.Clusters, func(c *ops.Cluster) []ops.Pool { return c.Pools })...)
	}
	for _, p := range pools {
		names = append(names, seq.Map(p.Sizes(), func(part ops.SizeCount) string { return part.Size })...)
	}
	return seq.Distinct(names)
}

// completeSizes completes the last item of a list, with or without "Standard_". In a counted list, "=" follows each size.
func (a *app) completeSizes(sizes sizeSource, counted bool) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier, suffix, directive := typed[:strings.LastIndex(typed, ",")+1], "", cobra.ShellCompDirectiveNoFileComp
		if counted {
			suffix, directive = "=", directive|cobra.ShellCompDirectiveNoSpace
		}
		return a.completions(command, typed, func(ctx context.Context, e *engine.Engine) []string {
			return seq.Map(sizes(ctx, e, args), func(name string) string {
				if !startsWith(earlier+name, typed) {
					name = strings.TrimPrefix(name, "Standard_")
				}
				return earlier + name + suffix
			})
		}), directive
	}
}
