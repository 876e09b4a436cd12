package drive

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// driver carries out one rollout. Only the goroutine of run touches what is below schedule.
type driver struct {
	*board
	plan    *rollout.Plan
	options rollout.Options
	// ctx ends when the operator pauses the rollout, and starting as soon as nothing new may start.
	ctx, starting context.Context
	stopStarting  context.CancelFunc
	results       chan *attempt

	schedule *rollout.Schedule
	attempts int // that have not reported yet
	wave     int
	refused  map[int]bool // the members that have been refused once
	readAt   time.Time
	unread   time.Time // since when the standings cannot be read
	idle     time.Time // since when the rollout has waited for a window or for others
	warned   map[string]bool

	halts []*errs.Error // the reasons to start nothing more
	wrote bool
	// lookedLast means that the look after the last wave has come to its end.
	lookedLast bool
}

func newDriver(opts *Options, s *rollout.Schedule, state rollout.Board) *driver {
	d := &driver{
		board: &board{id: state.ID, opts: opts, approved: make(chan struct{}, 1), state: state},
		plan:  s.Plan, options: s.Options, results: make(chan *attempt, len(s.Turns)),
		schedule: s, refused: map[int]bool{}, readAt: time.Now(), warned: map[string]bool{},
	}
	d.ctx, d.stop = context.WithCancel(context.Background())
	d.starting, d.stopStarting = context.WithCancel(d.ctx)
	return d
}

func (d *driver) run() {
	defer d.stop()
	if err := d.steer(); err != nil && d.ctx.Err() == nil {
		d.halt(errs.From(err))
	}
	for d.stopStarting(); d.attempts > 0; {
		if bug := d.awaitAttempt(); bug != nil {
			d.halt(errs.From(bug))
		}
	}
	d.end()
}

func (d *driver) awaitAttempt() (bug error) {
	defer errs.Recover(d.opts.Log, &bug)
	if len(d.results) == 0 && d.ctx.Err() == nil {
		d.update(func(b *rollout.Board) {
			d.showWaiting(b, ops.Waiting{For: "the running work to finish, because " + d.halts[0].Message})
		})
	}
	d.settle(<-d.results)
	return nil
}

func (d *driver) halt(reason *errs.Error) {
	d.halts = append(d.halts, reason)
	d.stopStarting()
}

// steer starts members until all are done, or nothing new may start.
func (d *driver) steer() (err error) {
	defer errs.Recover(d.opts.Log, &err)
	for d.takeNews(); d.starting.Err() == nil && err == nil; d.takeNews() {
		switch next := d.schedule.Next(time.Now()); {
		case next.Done:
			return d.lastLook()
		case next.Halt != nil:
			return next.Halt
		case next.Look:
			d.show(next)
			began := time.Now()
			err = d.look(d.schedule.Earlier())
			d.schedule.Looked = began
		case len(next.Start) > 0:
			d.start(next.Start)
		default:
			err = d.wait(next)
		}
	}
	return err
}

// takeNews brings the schedule up to date with what has happened in this process.
func (d *driver) takeNews() {
	for len(d.results) > 0 {
		d.settle(<-d.results)
	}
	s := d.schedule
	d.feed.Lock()
	approved := d.state.Options.Approved
	d.feed.Unlock()
	if approved > s.Options.Approved {
		s.Options.Approved, s.ApprovedAt = approved, time.Now()
	}
	if wave := s.Wave(); wave != d.wave {
		d.wave, s.Reached, s.Looked = wave, time.Now(), time.Time{}
		s.LookEvery = d.opts.polls(max(6, len(s.Earlier())/2))
		d.show(rollout.Decision{})
		if d.plan.Strategy != nil && slices.ContainsFunc(s.Turns, rollout.Turn.InScope) {
			pools := seq.Count(s.Turns, func(t rollout.Turn) bool { return t.Wave == wave && t.InScope() })
			d.sayf(ops.EventStep, "wave %d of %d: %s", wave, d.plan.Waves(), txt.Plural(pools, "pool"))
		}
	}
}

func (d *driver) start(members []int) {
	for _, i := range members {
		turn := &d.schedule.Turns[i]
		a := &attempt{member: i, lane: d.schedule.Where(func(t rollout.Turn) bool {
			return t.Cluster.Is(turn.Cluster) && t.State != rollout.Done && (!t.Excluded || t.State == rollout.Running)
		})}
		a.standings = seq.Map(a.lane, func(i int) rollout.Standing { return d.schedule.Turns[i].Standing })
		turn.Own = true
		d.attempts++
		go func() {
			a.err = d.try(a)
			d.results <- a
		}()
	}
}

// settle takes in the result of an attempt.
func (d *driver) settle(a *attempt) {
	d.attempts--
	for at, i := range a.lane {
		note(&d.schedule.Turns[i], a.standings[at])
	}
	turn := &d.schedule.Turns[a.member]
	turn.Own, turn.Delay = false, ops.Waiting{}
	soon := time.Now().Add(d.opts.polls(2))
	switch ran := a.run.ID != "" && !errs.Is(a.err, errs.Refused); {
	case a.overtaken:
		d.readAt = time.Now()
	case ran:
		d.settleRun(turn, a.run)
	case a.busy != "":
		turn.Delay = ops.Waiting{For: a.busy, Until: soon}
		delete(d.refused, a.member)
	case a.err == nil && !a.opens.IsZero():
		turn.Opens = a.opens
		turn.Delay = ops.Waiting{For: fmt.Sprintf("the window of %s, which opens at %s", turn.Cluster.Name, a.opens.Format("Mon 2 Jan 15:04 MST")), Until: a.opens}
	case a.err == nil || d.starting.Err() != nil:
	case errs.Is(a.err, errs.Refused) && !d.refused[a.member]: // an operation may have ended just before the look at the cluster
		d.refused[a.member] = true
	default:
		turn.Detail = errs.From(a.err).Summary()
		d.halt(cannotStart(d.plan, turn.Target, a.err))
	}
	d.update(func(b *rollout.Board) {
		if a.run.ID != "" {
			b.Rows[a.member].Run = a.run
		}
		if a.cameToNothing() {
			b.Rows[a.member].Run = ops.Run{}
		}
		d.showRows(b)
	})
}

func (d *driver) settleRun(turn *rollout.Turn, run ops.Run) {
	d.wrote, d.idle = true, time.Time{}
	turn.Retry, turn.Abandoned, turn.Detail = false, false, run.Outcome
	switch run.State {
	case ops.RunDone:
		turn.State = rollout.Done
	case ops.RunPaused:
		turn.State = rollout.Paused
	default:
		turn.State = rollout.Failed
	}
	if run.Err != nil {
		d.halt(stoppedAt(d.plan, turn.Target, run))
	} else if run.WorseThanPlanned() {
		turn.Worse = run.Outcome
	}
}

// wait lasts until something may have changed.
func (d *driver) wait(next rollout.Decision) error {
	// A large wave is read less often, so that it takes the same share of Azure's request limits.
	wake := d.readAt.Add(d.opts.polls(max(2, len(d.watched())/10)))
	if !time.Now().Before(wake) {
		return d.readAgain()
	}
	wakes := []time.Time{wake, cmp.Or(next.Wake, wake)}
	if !next.Limited && d.attempts == 0 {
		d.idle = time.Time{}
	} else if next.Limited {
		d.idle = cmp.Or(d.idle, time.Now())
		next.Waiting.Since = d.idle
		if limit := d.idle.Add(d.options.MaxWait); d.options.MaxWait > 0 {
			if !time.Now().Before(limit) || next.Waiting.Until.After(limit) {
				return errs.Errorf(errs.Paused, "--max-wait %s is too short to wait for %s", txt.Brief(d.options.MaxWait), next.Waiting.For).WithFix("Apply the plan again later.")
			}
			wakes = append(wakes, limit)
		}
	}
	d.show(next)
	select {
	case a := <-d.results:
		d.settle(a)
	case <-d.approved:
	case <-d.ctx.Done():
	case <-time.After(time.Until(slices.MinFunc(wakes, time.Time.Compare))):
	}
	return nil
}

// watched are the members that somebody else may have changed, and that matter now.
func (d *driver) watched() []int {
	own := d.schedule.ClustersOf(func(t rollout.Turn) bool { return t.Own })
	return d.schedule.Where(func(t rollout.Turn) bool {
		matters := t.State == rollout.Running || t.Wave == d.wave && t.State != rollout.Done && !t.Excluded
		return matters && !slices.ContainsFunc(own, t.Cluster.Is)
	})
}

func (d *driver) readAgain() error {
	turns, watched := d.schedule.Turns, d.watched()
	d.opts.glance(d.ctx, d.schedule, seq.Filter(watched, func(i int) bool { return !turns[i].InScope() }))
	err := d.opts.read(d.ctx, d.schedule, seq.Filter(watched, func(i int) bool { return turns[i].InScope() }))
	for _, i := range watched {
		turns[i].Retry = turns[i].Retry && (err != nil || turns[i].State != rollout.Running) // somebody else has tried it again
	}
	if d.readAt = time.Now(); !errs.Is(err, errs.Transient) || d.ctx.Err() != nil {
		d.unread = time.Time{}
		return err
	}
	if d.unread.IsZero() {
		d.unread = time.Now()
		d.sayf(ops.EventWarning, "the pools cannot be read, and akspool keeps trying: %s", errs.From(err).Summary())
	}
	if time.Since(d.unread) < d.opts.polls(outagePolls) {
		return nil
	}
	return err
}

func (d *driver) show(next rollout.Decision) {
	d.update(func(b *rollout.Board) {
		b.Wave = d.schedule.Wave()
		b.AwaitsApproval = next.AwaitsApproval && b.Options.Approved < b.Wave
		d.showWaiting(b, next.Waiting)
		d.showRows(b)
	})
}

func (d *driver) showWaiting(b *rollout.Board, w ops.Waiting) {
	if w.For != "" && w.For != b.Waiting.For {
		d.say(ops.EventWaiting, "waiting for "+w.For)
	}
	b.Waiting = w
}

// showRows leaves the rows of this process's attempts to them.
func (d *driver) showRows(b *rollout.Board) {
	for i, t := range d.schedule.Turns {
		if !t.Own {
			b.Rows[i].Standing = rowOf(t).Standing
		}
	}
}
