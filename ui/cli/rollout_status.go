package cli

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/planfile"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// poolJSON is a pool of a saved plan or a rollout.
type poolJSON struct {
	Cluster   string        `json:"cluster"`
	ClusterID string        `json:"clusterId"`
	Pool      string        `json:"pool"`
	Wave      int           `json:"wave,omitempty"`
	State     rollout.State `json:"state,omitempty"`
	Detail    string        `json:"detail,omitempty"`
	LeftOut   bool          `json:"leftOut,omitempty"`

	// Of a preview.
	Verdict rollout.Verdict `json:"verdict,omitempty"`
	Plan    *ops.Plan       `json:"plan,omitempty"`
	// Of a run of this invocation.
	ID     string               `json:"id,omitempty"`
	Impact []ops.ObservedImpact `json:"impact,omitempty"`
}

func poolsJSON(rows []rollout.Row) []poolJSON {
	return array(seq.Map(rows, func(r rollout.Row) poolJSON {
		return poolJSON{
			Cluster: r.Cluster.Name, ClusterID: r.Cluster.String(), Pool: r.Pool, Wave: r.Wave, State: r.State, Detail: r.Detail, LeftOut: r.LeftOut,
			ID: r.Run.ID, Impact: r.Run.Impact,
		}
	}))
}

func standingColumns(targets rollout.Targets) []column[rollout.Row] {
	return []column[rollout.Row]{
		{"WAVE", func(r rollout.Row) string { return strconv.Itoa(r.Wave) }},
		{"CLUSTER", func(r rollout.Row) string { return targets.ClusterName(r.Cluster) }},
		{"POOL", func(r rollout.Row) string { return r.Pool }},
		{"STATE", rollout.Row.StateWords},
	}
}

func (a *app) status() *cobra.Command {
	return &cobra.Command{
		Use: "status FILE", Short: "Show where each pool of a saved plan or rollout stands",
		Long: `Show where each pool of a saved plan or rollout stands.

A pool is waiting, running, paused, failed, stale or done. The states are read from Azure, so
they are the same on every machine. The exit code is 0 whatever they are, and 1 if a pool could
not be read. That pool is then unknown.`,
		Example: "  akspool status plan.json\n  akspool status plan.json -o json",
		Args:    asInUse,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			p, err := planfile.Read(args[0])
			if err != nil {
				return err
			}
			standings, err := e.Status(ctx, p.Members)
			if err != nil && !slices.ContainsFunc(standings, func(s rollout.Standing) bool { return s.State != rollout.Unknown }) {
				return err
			}
			rows := seq.Map(standings, func(s rollout.Standing) rollout.Row { return rollout.Row{Standing: s} })
			if a.json() || len(rows) == 0 {
				list(a, poolsJSON(rows), "The plan changes no pool.", nil)
			} else {
				foldedTable(a.out, append(standingColumns(p.Targets()), column[rollout.Row]{"DETAIL", func(r rollout.Row) string { return r.Detail }}), rows)
			}
			return err
		}),
	}
}
