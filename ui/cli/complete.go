package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// completionWait limits how long a tab completion may block the shell.
const completionWait = 5 * time.Second

// completer offers the arguments that follow CLUSTER; earlier are those typed since.
type completer func(ctx context.Context, e *engine.Engine, c ops.Cluster, earlier []string) []string

// completions are the candidates that start as typed. There are none on failure, because a shell cannot show errors.
func (a *app) completions(command *cobra.Command, typed string, candidates func(context.Context, *engine.Engine) []string) []string {
	e, _, err := a.open()
	if err != nil {
		return nil
	}
	defer e.Close()
	ctx, cancel := context.WithTimeout(command.Context(), completionWait)
	defer cancel()
	return starting(typed, candidates(ctx, e))
}

func starting(typed string, candidates []string) []string {
	return seq.Filter(candidates, func(name string) bool { return startsWith(name, typed) && name == txt.Clean(name) })
}

func startsWith(name, typed string) bool {
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(typed))
}

// completeArgs completes CLUSTER, and then what follows it.
func (a *app) completeArgs(following completer) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return a.completions(command, typed, func(ctx context.Context, e *engine.Engine) []string {
			if len(args) == 0 {
				return clusterNames(ctx, e, strings.Contains(typed, "/"))
			}
			if following != nil {
				if cluster, err := e.FindToLook(ctx, args[0]); err == nil {
					return following(ctx, e, cluster, args[1:])
				}
			}
			return nil
		}), cobra.ShellCompDirectiveNoFileComp
	}
}

// clusterNames gives GROUP/NAME where the name alone would be ambiguous.
func clusterNames(ctx context.Context, e *engine.Engine, withGroup bool) []string {
	fleet, err := e.Fleet(ctx)
	if err != nil {
		return nil
	}
	uses := map[string]int{}
	for _, c := range fleet.Clusters {
		uses[strings.ToLower(c.ID.Name)]++
	}
	names := make([]string, len(fleet.Clusters))
	for i, c := range fleet.Clusters {
		if names[i] = c.ID.Name; withGroup || uses[strings.ToLower(c.ID.Name)] > 1 {
			names[i] = c.ID.Short()
		}
	}
	return names
}

func completePools(_ context.Context, _ *engine.Engine, c ops.Cluster, earlier []string) (names []string) {
	if len(earlier) == 0 {
		names = seq.Map(c.Pools, func(p ops.Pool) string { return p.Name })
	}
	return names
}

func completeRotations(_ context.Context, _ *engine.Engine, c ops.Cluster, earlier []string) (names []string) {
	if len(earlier) == 0 {
		names = seq.Map(c.Rotations(), func(r ops.Rotation) string { return r.Pool })
	}
	return names
}

func completeNodes(ctx context.Context, e *engine.Engine, c ops.Cluster, earlier []string) (names []string) {
	if kube, err := e.Kube(ctx, c); err == nil {
		names = seq.Map(kube.Nodes, func(n *ops.Node) string { return n.Name })
	}
	return seq.Filter(names, func(name string) bool { return !slices.Contains(earlier, name) })
}

func (a *app) completeLike(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeArgs(completePools)(command, args[:1], typed)
}

func completeFlag(command *cobra.Command, name string, words []string) {
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // fails only for an unknown flag
}

// describeCompletion gives cobra's own command the examples that all others have.
func describeCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // just added
	completion.Short = "Print a shell script that completes commands, clusters, pools and VM sizes"
	examples := map[string]string{
		"bash":       "  source <(akspool completion bash)",
		"zsh":        "  source <(akspool completion zsh)",
		"fish":       "  akspool completion fish | source",
		"powershell": "  akspool completion powershell | Out-String | Invoke-Expression",
	}
	completion.Example = examples["bash"]
	completion.Args, completion.RunE = nil, needSubcommand
	for _, shell := range completion.Commands() {
		shell.Example = examples[shell.Name()]
	}
}
