package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/planfile"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// applying holds the flags that decide how a saved plan or a rollout is carried out.
type applying struct {
	consent
	rollout.Options
	// file is empty for a rollout that has just been planned, until it is kept.
	file, report string
}

func (h *applying) addFlags(command *cobra.Command) {
	reportFlag(command, &h.report)
	singleFlag(command.Flags(), "max-wait", "pause rather than wait longer than this `DURATION` for a window or for somebody else's work", func(text string) error {
		wait, err := ops.DurationFrom(time.Second)(text)
		h.MaxWait = time.Duration(wait)
		return err
	})
	h.addAnswerFlags(command)
}

func (a *app) apply() *cobra.Command {
	var how applying
	command := &cobra.Command{
		Use: "apply FILE", Short: "Carry out a saved plan or rollout, or go on with it",
		Long: `Carry out a saved plan or rollout, or go on with it.

Every pool is planned again from fresh reads, and only what the file shows is written. A pool
that has changed since is stale, and refuses the whole plan unless --exclude names it.

What is done is read from Azure, so the same command goes on from any machine, even after a
crash. Ctrl+C pauses at a safe step.`,
		Example: `  akspool apply plan.json
  akspool apply plan.json --yes --confirm shop-prod-weu --report report.md
  akspool apply plan.json --only shop-prod-weu --approve 2 --yes`,
		Args: asInUse,
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			p, err := planfile.Read(args[0])
			if err != nil {
				return err
			}
			if how.file = args[0]; how.Approved > p.Waves() && len(p.Members) > 0 {
				return errs.Errorf(errs.Invalid, "--approve: the plan has no wave %d", how.Approved).WithFix("Its last wave is %d.", p.Waves())
			}
			return a.applyPlan(ctx, e, p, how)
		}),
	}
	flags := command.Flags()
	flags.SortFlags = false
	parsedFlag(flags, &how.Only, ops.ParseName, "only", "change only this `CLUSTER`; earlier waves must be done")
	excludeFlag(flags, &how.Exclude)
	parsedFlag(flags, &how.Approved, parsePositive, "approve", "let every wave up to this `WAVE` start without asking")
	flags.Func("accept", "pass the health gate although a workload lacks pods, as `health-gate=NAMESPACE/NAME`; repeatable", func(text string) error {
		consents, err := parseConsents(text)
		if slices.ContainsFunc(consents, func(c ops.Consent) bool { return !ops.Consents{c}.Mentions(ops.CheckHealthGate) }) {
			return errors.New("apply takes only health-gate, because every other consent is part of the reviewed file; plan again with it")
		}
		how.Accept = how.Accept.With(consents...)
		return err
	})
	how.addFlags(command)
	a.rehearsalFlags(command)
	completeFromFile(command, "only", func(all rollout.Targets, t rollout.Target) string { return all.ClusterName(t.Cluster) })
	completeFromFile(command, "exclude", rollout.Targets.Name)
	completeFromFile(command, "confirm", func(_ rollout.Targets, t rollout.Target) string { return t.Cluster.Name })
	return command
}

func completeFromFile(command *cobra.Command, flag string, name func(rollout.Targets, rollout.Target) string) {
	_ = command.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		p, _ := planfile.Read(optional(args, 0)) // a shell cannot show the error
		all := p.Targets()
		return starting(typed, seq.Distinct(seq.Map(all, func(t rollout.Target) string { return name(all, t) }))), cobra.ShellCompDirectiveNoFileComp
	})
}

// applyPlan shows a plan, and saves it or gets consent and carries it out. However that ends, it writes the report.
func (a *app) applyPlan(ctx context.Context, e *engine.Engine, p rollout.Plan, how applying) error {
	if a.rehearsing.on() {
		return a.rehearsePlan(ctx, e, p, how)
	}
	board, err := preflight(ctx, e, p, how)
	if errs.Is(err, errs.Invalid) {
		return err
	}
	if how.dryRun || how.out != "" {
		if how.report != "" {
			a.warn("no report is written, because nothing is applied.")
		}
		if a.previewRollout(board); err != nil || how.out == "" {
			return err
		}
		return a.save(how.out, p)
	}
	a.announceRollout(board, err == nil && !how.yes && a.Interactive)
	var id string
	if err == nil {
		id, err = a.start(ctx, e, board, &how)
	}
	if err == nil {
		board, err = a.followRollout(ctx, e, id, p, how)
	} else {
		if ctx.Err() != nil {
			err = errInterrupted
		}
		board.State, board.Ended, board.Err = ops.RunFailed, time.Now(), errs.From(err)
		a.refusalJSON(board)
	}
	return a.writeReport(e, board, how.report, err)
}

// preflight reads where each pool of a file stands, and refuses all that needs no question.
func preflight(ctx context.Context, e *engine.Engine, p rollout.Plan, how applying) (rollout.Board, error) {
	b := boardOf(p, how)
	if how.file == "" { // it has just been planned
		return b, p.Refusal()
	}
	how.Confirmed = clusterNamesOf(b.Rows) // they are asked for afterwards
	rows, err := e.CheckRollout(ctx, p, how.Options)
	if rows != nil {
		b.Rows = rows
	}
	return b, err
}

// boardOf has every pool of a plan, in no state.
func boardOf(p rollout.Plan, how applying) rollout.Board {
	return rollout.Board{Plan: &p, Options: how.Options, Started: time.Now(), Rows: seq.Map(p.Members, func(m rollout.Member) rollout.Row {
		return rollout.Row{Standing: rollout.Standing{Target: m.Target(), Wave: m.Wave}}
	})}
}

func clusterNamesOf(rows []rollout.Row) []string {
	return seq.Distinct(seq.Map(rows, func(r rollout.Row) string { return r.Cluster.Name }))
}

// start asks, unless nothing is left to do, and returns the ID of the board.
func (a *app) start(ctx context.Context, e *engine.Engine, b rollout.Board, how *applying) (string, error) {
	if err := a.printed(); err != nil {
		return "", err
	}
	if left := seq.Filter(b.Rows, func(r rollout.Row) bool { return !r.LeftOut && r.State != rollout.Done }); len(left) > 0 {
		how.Confirmed = clusterNamesOf(seq.Filter(left, func(r rollout.Row) bool { return e.Access(r.Cluster) == engine.Protected }))
		q := question{protected: how.Confirmed, toType: without(how.Confirmed, how.confirm)}
		q.clusters = seq.Distinct(seq.Map(b.Plan.Targets(), func(t rollout.Target) string { return t.Cluster.Name }))
		if b.Plan.Strategy == nil && a.Interactive && !how.yes {
			// A deletion is confirmed with a name, which the file does not have. Without a plan, the engine refuses later.
			if fresh, _ := e.Plan(ctx, b.Plan.Members[0].Shown.Change, nil); fresh.TypeToConfirm != "" {
				q.toType = []string{fresh.TypeToConfirm}
			}
		}
		if err := a.confirm(ctx, q, how.consent); err != nil {
			return "", err
		}
		if how.file == "" {
			how.file = a.keep(e, *b.Plan)
		}
	}
	how.Attended = a.Interactive
	return e.StartRollout(ctx, *b.Plan, how.Options)
}

// keep returns the path of the file, or nothing if it could not be written.
func (a *app) keep(e *engine.Engine, p rollout.Plan) string {
	path, err := e.KeepRollout(p)
	if err != nil {
		a.warn("if the rollout stops, it has to be planned again, because its plan could not be kept: " + fullStop(err.Error()))
		return ""
	}
	a.err.line("")
	a.err.command("", "If the rollout stops, repeat this command on this computer, or go on with its plan", planfile.ApplyCommand(path))
	_ = a.err.flush() // the end of the rollout says it again
	return path
}

// goOn is the command line that continues a rollout which has stopped.
func goOn(b rollout.Board, how applying) (label, line string) {
	if how.file == "" {
		return "To plan what is left", b.Plan.Command
	}
	label, line = "To go on", planfile.ApplyCommand(how.file)
	add := func(flag string, values ...string) {
		for _, value := range seq.Filter(values, func(v string) bool { return v != "" }) {
			line += " --" + flag + " " + shellescape.Quote(value)
		}
	}
	add("only", how.Only)
	add("exclude", how.Exclude...)
	approved := b.Options.Approved
	begun := slices.ContainsFunc(b.Rows, func(r rollout.Row) bool { return r.Wave == b.Wave && r.State != rollout.Waiting })
	if b.Plan.Strategy.Approve && b.Wave > max(approved, 1) && !begun && len(b.Unhealthy) == 0 {
		label, approved = fmt.Sprintf("To approve wave %d and go on", b.Wave), b.Wave
	}
	if approved > 0 {
		add("approve", strconv.Itoa(approved))
	}
	add("accept", seq.Map(how.Accept, func(c ops.Consent) string { return string(c) })...)
	if how.MaxWait > 0 {
		add("max-wait", ops.Duration(how.MaxWait).Short())
	}
	add("report", how.report)
	return label, line
}
