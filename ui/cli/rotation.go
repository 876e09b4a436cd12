package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/follow"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

type rotationRow struct {
	Cluster      string        `json:"cluster"`
	Group        string        `json:"resourceGroup"`
	Subscription string        `json:"subscription"`
	Pool         string        `json:"pool"`
	ID           string        `json:"id"`
	Goal         ops.Goal      `json:"goal"`
	Direction    ops.Direction `json:"direction"`
	Via          string        `json:"via"`
	Pools        []string      `json:"pools"`
	Started      time.Time     `json:"started"`
	CanRollBack  bool          `json:"canRollBack"`
	Resume       string        `json:"resume"`
	// Running is null if it is unknown, and Runner is empty unless it is true.
	Running *bool  `json:"running"`
	Runner  string `json:"runner"`

	State    follow.State `json:"state"`
	Owner    string       `json:"owner"` // who began it; empty if that is unknown
	Changes  []props.Diff `json:"changes"`
	Step     string       `json:"step"`
	Advanced time.Time    `json:"advanced,omitzero"`
	Status   string       `json:"status"` // who is running it, or why it stopped
	Obstacle string       `json:"obstacle,omitempty"`
	Next     []string     `json:"next"` // commands
}

func newRotationRow(work follow.Progress) rotationRow {
	id, r := work.Plan.Change.Cluster, work.Rotation
	row := rotationRow{
		Cluster: id.Name, Group: id.Group, Subscription: id.Subscription, Pool: r.Pool, ID: r.ID, Goal: r.Goal,
		Direction: r.Direction, Via: r.Via, Started: r.Started, CanRollBack: r.CanRollBack(),
		Resume: ops.Change{Kind: ops.Resume, Cluster: id, Pool: r.Pool}.Command(),
		Runner: work.Runner.Holder, State: work.Activity, Owner: work.By, Changes: array(work.Plan.Diffs), Step: work.Step(),
		Status: work.Account, Obstacle: work.Obstacle, Next: seq.Map(work.Offers, func(o ops.Offer) string { return o.Change.Command() }),
	}
	if work.Activity == follow.Running {
		row.Next = []string{watchCommand(id, r.Pool)}
	}
	if work.Activity != follow.Unknown {
		row.Running = new(work.Activity == follow.Running)
	}
	if report := work.Runner.Report; report != nil {
		row.Advanced = report.Advanced
	}
	for _, p := range []*ops.Pool{r.OriginalPool, r.TemporaryPool, r.FinalPool} {
		if p != nil {
			row.Pools = append(row.Pools, p.Name)
		}
	}
	return row
}

func watchCommand(id ops.ClusterID, pool string) string {
	return shellescape.QuoteCommand([]string{"akspool", "rotation", "watch", id.Short(), pool})
}

var rotationColumns = []column[rotationRow]{
	{"CLUSTER", func(r rotationRow) string { return r.Group + "/" + r.Cluster }},
	{"POOL", func(r rotationRow) string { return r.Pool }},
	{"GOAL", func(r rotationRow) string { return string(r.Goal) }},
	{"DIRECTION", func(r rotationRow) string { return string(r.Direction) }},
	{"POOLS", func(r rotationRow) string { return strings.Join(r.Pools, ",") }},
	{"AGE", func(r rotationRow) string { return txt.Brief(time.Since(r.Started)) }},
	{"ROLLBACK", func(r rotationRow) string {
		if r.CanRollBack {
			return "possible"
		}
		return "no"
	}},
	{"RUNNER", func(r rotationRow) string {
		if r.Running == nil {
			return "unknown"
		}
		return cmp.Or(r.Runner, "none")
	}},
	{"STATE", func(r rotationRow) string { return string(r.State) }},
}

func (a *app) rotation() *cobra.Command {
	command := &cobra.Command{
		Use: "rotation", Short: "List, follow, resume or roll back unfinished rotations",
		Long: `List, follow, resume or roll back unfinished rotations.

A rotation's state is in Azure and in the cluster, so these commands work from any machine.
POOL is the pool's original name.`,
		Example: `  akspool rotation list
  akspool rotation resume shop-prod-weu apps`,
		RunE: needSubcommand,
	}
	command.AddCommand(&cobra.Command{
		Use: "list [CLUSTER]", Short: "List unfinished rotations",
		Long: `List unfinished rotations.

Below the table, on standard error, each has who began it, its change, its step, who is running it or why it stopped,
and the next command. With -o json these are fields of each entry.`,
		Example: `  akspool rotation list
  akspool rotation list shop-prod-weu -o json`,
		Args: asInUse, ValidArgsFunction: a.completeArgs(nil),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			return a.eachCluster(ctx, e, optional(args, 0), func(clusters []*ops.Cluster, _ bool) { a.listRotations(ctx, e, clusters) })
		}),
	}, a.rotationWatch())
	return command
}

func (a *app) listRotations(ctx context.Context, e *engine.Engine, clusters []*ops.Cluster) {
	var answers []chan follow.Progress
	for _, c := range clusters {
		for _, r := range c.Rotations() {
			answer := make(chan follow.Progress, 1)
			go func() { answer <- e.Progress(ctx, *c, r.Pool, follow.Progress{}) }()
			answers = append(answers, answer)
		}
		for _, p := range c.Pools {
			if _, err := p.Intent(); err != nil {
				a.warn(c.ID.Short() + ": " + err.Error())
			}
		}
	}
	all := seq.Map(answers, func(answer chan follow.Progress) follow.Progress { return <-answer })
	all = seq.Filter(all, func(work follow.Progress) bool { return work.Rotation != nil }) // the others have just finished
	for _, work := range all {
		if work.Activity == follow.Unknown {
			a.warn(work.Plan.Change.Cluster.Short() + ": whether anybody is working on pool " + work.Rotation.Pool + " is unknown: " + fullStop(work.Err.Error()))
		}
	}
	if list(a, seq.Map(all, newRotationRow), "No unfinished rotations.", rotationColumns); a.json() {
		return
	}
	// The table stays alone on standard output, for the scripts that read it.
	_ = a.out.flush() // Run reports the error
	for _, work := range all {
		a.err.line("")
		a.err.progress(work)
		if a.err.offers("  ", work.Offers); work.Activity == follow.Running {
			a.err.write("  Follow it:\n    ", a.err.paint(strong, watchCommand(work.Plan.Change.Cluster, work.Rotation.Pool)+a.err.scope), "\n")
		}
	}
	_ = a.err.flush() // the details are optional
}
