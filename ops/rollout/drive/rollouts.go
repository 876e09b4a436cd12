// Package drive carries out a rollout. It reads where the members stand, asks rollout.Schedule what may start, and starts
// that through the engine. Only the engine uses it.
package drive

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"akspool/ops"
	"akspool/ops/background"
	"akspool/ops/connect"
	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// Runs are the engine's runs, which a rollout follows and pauses, but cannot start by itself.
type Runs interface {
	Get(id string) (ops.Run, bool)
	Follow(id string, each func(ops.Event)) ops.Run
	Pause(id string)
}

// Options are what a rollout needs of the engine.
type Options struct {
	Status      func(context.Context, []rollout.Member) ([]rollout.Standing, error)
	CheckAccess func([]ops.ClusterID, rollout.Options) error
	// Replan reports why a member that has not begun would be refused now.
	Replan func(context.Context, rollout.Member) error
	// CheckOwnPod reports a member of one cluster that would end the pod of this process.
	CheckOwnPod func(context.Context, []rollout.Member) error
	// CarryOn starts a member's run, and returns its ID.
	CarryOn     func(ctx context.Context, m rollout.Member, typedName string) (string, error)
	Cluster     func(context.Context, ops.ClusterID) (ops.Cluster, error)
	NextOpening func(context.Context, rollout.Strategy, ops.ClusterID) (time.Time, error)
	Runs        Runs
	Connections *connect.Connections
	Limits      *pace.Limits
	Operator    func() string
	Poll        time.Duration // 0 for the default
	Log         *slog.Logger
	// Changed is called when any board changes.
	Changed func()
	// Completed is called when a rollout ends well and leaves nothing to others.
	Completed func(*rollout.Plan)
}

// polls is the unit of every wait, so that all of them shrink with the configured interval.
func (o *Options) polls(n int) time.Duration { return time.Duration(n) * cmp.Or(o.Poll, 5*time.Second) }

// Rollouts are the rollouts of this process. They are safe for concurrent use.
type Rollouts struct {
	Options

	jobs background.Jobs[*board]
}

// keptBoards bounds the ended rollouts that stay on screen.
const keptBoards = 10

// Check is what Start does before it starts.
func (rs *Rollouts) Check(ctx context.Context, p rollout.Plan, o rollout.Options) ([]rollout.Row, error) {
	s, err := rs.preflight(ctx, &p, o)
	if s == nil {
		return nil, err
	}
	return seq.Map(s.Turns, rowOf), err
}

// Start checks a plan and starts it. It returns the ID of its board.
func (rs *Rollouts) Start(ctx context.Context, p rollout.Plan, o rollout.Options) (string, error) {
	s, err := rs.preflight(ctx, &p, o)
	if err != nil {
		return "", err
	}
	d := newDriver(&rs.Options, s, rollout.Board{
		ID: background.NewID(), By: rs.Operator(), Plan: s.Plan, Options: o,
		State: ops.RunActive, Started: time.Now(), Rows: seq.Map(s.Turns, rowOf), Wave: s.Wave(),
	})
	if err := rs.jobs.Start(d.board, keptBoards, d.run); err != nil {
		return "", err
	}
	return d.id, nil
}

// Close pauses the rollouts and waits for them. None starts afterwards.
func (rs *Rollouts) Close() { rs.jobs.Close() }

// List gives the boards, oldest first.
func (rs *Rollouts) List() []rollout.Board { return seq.Map(rs.jobs.All(), (*board).snapshot) }

// Follow calls each with the events of a rollout, in order, and returns its board once it has ended.
func (rs *Rollouts) Follow(id string, each func(rollout.Event)) rollout.Board {
	b, found := rs.jobs.Find(id)
	if !found {
		return rollout.Board{ID: id, State: ops.RunFailed, Err: errs.Errorf(errs.Invalid, "there is no rollout %s", id)}
	}
	b.feed.Follow(each, b.ended, func(gap ops.Event) rollout.Event { return rollout.Event{Event: gap} })
	return b.snapshot()
}

// Approve lets the waves up to this one start.
func (rs *Rollouts) Approve(id string, wave int) {
	if b, found := rs.jobs.Find(id); found {
		b.approve(wave)
	}
}

// Pause starts nothing new, and asks the runs to stop at a safe step.
func (rs *Rollouts) Pause(id string) { rs.jobs.Pause(id) }
