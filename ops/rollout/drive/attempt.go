package drive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/pace"
	"akspool/ops/rollout"
	"akspool/ops/seq"
)

// attempt is one try at a member, in a goroutine of its own. It ends with a run, with a reason to wait, with an error, or with
// the news that the member's cluster is not as the schedule thought.
type attempt struct {
	member int
	// lane are the unfinished members of the cluster, and standings where they stand: as known at first, and then as read.
	lane      []int
	standings []rollout.Standing

	run   ops.Run
	err   error
	busy  string    // what has to end first
	opens time.Time // of a window that is closed
	// overtaken means that the run came to nothing because somebody else has done the member, or is doing it.
	overtaken bool
}

func (a *attempt) cameToNothing() bool { return a.overtaken || a.busy != "" }

// outagePolls is how long a rollout outlasts reads that fail for a passing reason: ten minutes by default, like a run.
const outagePolls = 120

func (d *driver) try(a *attempt) (err error) {
	defer errs.Recover(d.opts.Log, &err)
	m, known := d.plan.Members[a.member], a.standings
	at, cluster := slices.Index(a.lane, a.member), m.Target().Cluster
	var id string
	err = d.opts.retry(d.starting, outagePolls, func() (err error) {
		if err = d.readLane(d.starting, a); err != nil || !slices.EqualFunc(known, a.standings, sameState) {
			return err
		}
		if d.plan.Strategy != nil && !known[at].Abandoned {
			if a.busy, a.opens, err = d.obstacle(cluster); err != nil || a.busy != "" || !a.opens.IsZero() {
				return err
			}
		}
		id, err = d.opts.CarryOn(d.starting, d.plan.Agreed(m), d.typedName(cluster))
		return err
	})
	if id != "" {
		var end ops.Event
		if a.run, end = d.follow(a.member, id); a.run.Err != nil {
			err = a.run.Err
		}
		defer func() {
			if a.cameToNothing() { // the pool has not failed
				end.Kind, end.Message = ops.EventProgress, "this run gives way: "+a.run.Err.Message
			}
			d.passOn(m, end)
		}()
	}
	if err == nil || d.ctx.Err() != nil || d.readLane(d.ctx, a) != nil {
		return err
	}
	now := &a.standings[at]
	unwritten := id == "" || errs.Is(err, errs.Refused)
	// Nothing keeps two runners of a rotation apart if it takes no Lease, and the slower one finds its work gone.
	outrun := a.run.State == ops.RunFailed && a.run.Plan.Intent != nil && !a.run.Plan.Intent.UsesLease()
	switch {
	case unwritten && now.State != known[at].State, outrun && (now.State == rollout.Running || now.State == rollout.Done):
		a.overtaken = true
	case errors.Is(err, ops.ErrTaken), unwritten && errs.Is(err, errs.Conflict): // the pool may not show it yet
		a.overtaken, now.State, now.Detail = true, rollout.Running, errs.From(err).Message
	case unwritten:
		a.busy, _ = d.opts.busyWith(d.ctx, cluster) // if that cannot be read, the refusal stands
	}
	return err
}

// obstacle is the operation that has to end, or the window that has to open, before a change of the cluster starts.
func (d *driver) obstacle(id ops.ClusterID) (busy string, opens time.Time, err error) {
	if busy, err = d.opts.busyWith(d.starting, id); busy == "" && err == nil && d.plan.Strategy.Maintenance != "" {
		err = d.opts.Limits.Wait(d.starting, id, pace.Requests{AKS: 2, ARM: 2})
	}
	if busy != "" || err != nil {
		return busy, opens, err
	}
	if opens, err = d.opts.NextOpening(d.starting, *d.plan.Strategy, id); !opens.After(time.Now()) {
		opens = time.Time{}
	}
	return "", opens, err
}

func sameState(a, b rollout.Standing) bool { return a.State == b.State && a.Abandoned == b.Abandoned }

func (d *driver) readLane(ctx context.Context, a *attempt) error {
	standings, err := d.opts.status(ctx, d.plan, a.lane)
	if err == nil {
		a.standings = standings
	}
	return err
}

func (d *driver) typedName(id ops.ClusterID) string {
	if d.options.Confirms(id) {
		return id.Name
	}
	return ""
}

// follow shows a run on the board until it ends. It passes on all its events but the last, which it returns.
func (d *driver) follow(member int, id string) (_ ops.Run, end ops.Event) {
	defer context.AfterFunc(d.ctx, func() { d.opts.Runs.Pause(id) })()
	begun, _ := d.opts.Runs.Get(id)
	d.update(func(b *rollout.Board) {
		row := &b.Rows[member]
		row.Run, row.State, row.Detail = summary(begun), rollout.Running, ""
	})
	run := d.opts.Runs.Follow(id, func(event ops.Event) {
		if event.Ends() {
			end = event
		} else {
			d.passOn(d.plan.Members[member], event)
		}
	})
	return summary(run), end
}

func (d *driver) passOn(m rollout.Member, event ops.Event) {
	d.update(func(*rollout.Board) {
		d.log(rollout.Event{Event: event, Wave: m.Wave, Cluster: m.Target().Cluster.Name, Pool: m.Target().Pool, ClusterID: m.Target().Cluster})
	})
}

// busyWith names the operation that is running in a cluster, if any.
func (o *Options) busyWith(ctx context.Context, id ops.ClusterID) (string, error) {
	cluster, err := o.Cluster(ctx, id)
	if pool, busy := seq.Find(cluster.Pools, func(p ops.Pool) bool { return p.State.Busy() }); busy {
		return fmt.Sprintf("another operation on %s/%s to end: it is %s", id.Name, pool.Name, pool.State), err
	}
	if cluster.State.Busy() {
		return fmt.Sprintf("another operation on cluster %s to end: it is %s", id.Name, cluster.State), err
	}
	return "", err
}
