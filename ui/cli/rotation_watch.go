package cli

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"akspool/ops"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/follow"
	"akspool/ops/props"
	"akspool/ops/seq"
)

func (a *app) rotationWatch() *cobra.Command {
	return &cobra.Command{
		Use: "watch CLUSTER POOL", Short: "Follow a rotation, or any operation on a pool, that someone else is running",
		Long: `Follow a rotation, or any operation on a pool, that someone else is running. Nothing is written.

The exit code is 0 when the work has ended or there is none, 1 if the pool ends as Failed or Canceled, and 4 if the
rotation is unfinished and nobody is running it. If it cannot be known whether anybody is, the command fails once the
pools have been idle for three minutes. With -o json, each event is one line.`,
		Example: "  akspool rotation watch shop-prod-weu apps",
		Args:    asInUse, ValidArgsFunction: a.completeArgs(completePools),
		RunE: a.withEngine(func(ctx context.Context, e *engine.Engine, args []string) error {
			cluster, err := e.Find(ctx, args[0])
			if err != nil {
				return err
			}
			if _, rotating := cluster.RotationOf(strings.ToLower(args[1])); !rotating {
				pool, err := cluster.FindPool(args[1])
				if err == nil {
					_, err = pool.Intent()
				}
				if err != nil {
					return err
				}
			}
			return a.watch(ctx, e, cluster, args[1])
		}),
	}
}

func (a *app) watch(ctx context.Context, e *engine.Engine, cluster ops.Cluster, pool string) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	printed, closed := 0, false
	last, err := e.Track(ctx, cluster, pool, func(now, earlier follow.Progress) {
		switch first := earlier.Activity == ""; {
		case first && !a.json() && now.Activity == follow.Idle:
			a.out.line("No operation is running on pool %s.", pool)
		case first && !a.json():
			a.out.progress(now)
			a.out.line("")
			earlier = now
		}
		for _, event := range now.News(earlier, time.Now()) {
			if printed++; a.json() {
				event.Seq = printed
				a.out.jsonLine(event)
			} else {
				a.out.event("", event)
			}
		}
		if closed = a.out.flush() != nil; closed {
			stop() // Run reports the error
		}
	})
	switch {
	case closed:
		return nil
	case err != nil:
		return err
	case last.State == ops.RunFailed:
		return errs.Errorf(errs.Remote, "%s", last.Outcome).WithFix("`akspool why` explains the cause.")
	case last.Activity != follow.Idle:
		last.Err = errs.Errorf(errs.Paused, "nobody is running the %s of %s", last.Rotation.Goal.Noun(), last.Rotation.Pool)
		return stopped(last.Run)
	}
	return nil
}

// progress prints who began some work, what it changes, where it is, and why it has stopped.
func (p *printer) progress(work follow.Progress) {
	p.write(p.paint(strong, work.Plan.Title+" in "+work.Plan.Change.Cluster.Short()+": "+string(work.Activity)), "\n")
	p.fact("Began", work.Began(time.Now()))
	p.fact("Change", seq.Map(work.Plan.Diffs, props.Diff.String)...)
	p.fact("At", work.Step())
	label, wait := work.Wait(time.Now())
	p.fact(label, wait)
	p.fact("Status", work.Account)
	p.fact("Obstacle", work.Obstacle)
}

// fact prints values beside a label, and nothing if they are empty.
func (p *printer) fact(label string, values ...string) {
	const labels = 12
	for _, value := range values {
		if value != "" {
			p.wrapped("  ", styled(label+strings.Repeat(" ", max(labels-len(label), 1))), value)
			label = ""
		}
	}
}
