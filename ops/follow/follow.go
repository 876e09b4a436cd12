// Package follow works out how far someone else's work on a pool has come, from what anyone can read. It does no I/O.
package follow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/seq"
	"akspool/ops/txt"
)

// State says whether the work goes on.
type State string

const (
	Running   State = "running"
	Paused    State = "paused"    // its runner has ended
	Abandoned State = "abandoned" // its runner let the Lease expire
	Unknown   State = "unknown"   // the Lease or the cluster could not be read
	Idle      State = "idle"      // there is no work, or none any more
)

// Progress is an unfinished rotation, or an operation that Azure is running on a pool.
type Progress struct {
	// Run is the work as if it were a run of this process. Started is zero and By is empty where they cannot be known.
	ops.Run
	Activity State
	Rotation *ops.Rotation // nil for Azure's operation
	Runner   ops.Runner
	Account  string    // who is working on it, or why nobody is
	Obstacle string    // what holds it up now
	Measured bool      // Fraction means something
	Logged   time.Time // when the activity log was last asked who began it
}

// Step is the step that the work is at, such as "step 3 of 9: Drain apps".
func (p Progress) Step() string {
	at := p.Current()
	if at < 0 {
		return ""
	}
	step := strings.TrimSuffix(p.Steps[at].Title+" ("+ops.InWords(p.Steps[at].Detail)+")", " ()")
	if len(p.Steps) == 1 {
		return step
	}
	return fmt.Sprintf("step %d of %d: %s", at+1, len(p.Steps), step)
}

// Began says when the work began and who began it, as far as that is known.
func (p Progress) Began(now time.Time) string {
	if p.Started.IsZero() {
		return "at a time that Azure's activity log does not show"
	}
	return txt.Brief(now.Sub(p.Started)) + " ago, by " + cmp.Or(p.By, "someone unknown")
}

// Reported says how old the steps and the wait are, if they come from a live runner's report and so lag behind the nodes.
func (p Progress) Reported(now time.Time) string {
	if !p.Runner.Live() || p.Runner.Report == nil {
		return ""
	}
	return txt.Brief(now.Sub(p.Runner.Renewed)) + " ago"
}

// Wait is what the work waits for, with a label for it. The text is empty if it does not wait.
func (p Progress) Wait(now time.Time) (label, text string) {
	if ago := p.Reported(now); ago != "" && p.Waiting.For != "" {
		return "Reported", ago + ": waiting for " + p.Waiting.For
	}
	return "Waits for", p.Waiting.For
}

// Aged is the same answer, with the ages in its Account counted up to now.
func (p Progress) Aged(now time.Time) Progress {
	if p.Rotation != nil && p.Activity != Unknown {
		p.Account = p.Runner.Describe(now)
	}
	return p
}

// Unread is what is left of an answer about a pool when Azure cannot confirm it.
func (p Progress) Unread(pool string, err error) Progress {
	p.Activity, p.Err, p.Outcome, p.Offers = Unknown, errs.From(err), "", nil
	p.Plan.Title, p.Account = cmp.Or(p.Plan.Title, "Pool "+pool), "its state is unknown until Azure can be read again: "+p.Err.Summary()
	return p
}

// NewlyStopped reports whether nobody holds the rotation's Lease, and the earlier answer did not find the Lease the same.
func (p Progress) NewlyStopped(earlier Progress) bool {
	same := p.ID == earlier.ID && p.Activity == earlier.Activity && p.Runner.Renewed.Equal(earlier.Runner.Renewed)
	return (p.Activity == Paused || p.Activity == Abandoned) && !same
}

// Moves reports whether the step has changed, or Azure is working on one of the rotation's pools.
func (p Progress) Moves(earlier Progress) bool {
	r := p.Rotation
	return r == nil || p.Step() != earlier.Step() ||
		slices.ContainsFunc([]*ops.Pool{r.OriginalPool, r.TemporaryPool, r.FinalPool}, func(pool *ops.Pool) bool { return pool != nil && pool.State.Busy() })
}

// Of is the work on a pool. earlier is the last answer about that pool, which saves reading the activity log again.
func Of(set *facts.Set, pool string, earlier Progress) Progress {
	c, pool := set.Cluster, strings.ToLower(pool)
	r, rotating := c.RotationOf(pool)
	if earlier.Rotation != nil && !rotating { // the pool may have been the temporary one
		pool = earlier.Rotation.Pool
		r, rotating = c.RotationOf(pool)
	}
	switch now, exists := c.Pool(pool); {
	case rotating:
		return ofRotation(set, r, earlier)
	case exists && now.State.Busy() && earlier.Rotation != nil && earlier.Activity == Running: // the last write removes the tags before it has ended
		return earlier
	case exists && now.State.Busy():
		return ofOperation(set, now, earlier)
	}
	return ended(c, pool, earlier)
}

func ended(c ops.Cluster, name string, earlier Progress) Progress {
	p := Progress{Activity: Idle}
	p.Plan, p.Started, p.By, p.From, p.To = earlier.Plan, earlier.Started, earlier.By, earlier.From, earlier.To
	p.State, p.Outcome = ops.RunDone, "pool "+name+" does not exist"
	pool, exists := c.Pool(name)
	if in := earlier.Plan.Intent; in != nil {
		if via, stays := c.Pool(in.Via); stays && exists {
			p.State, p.Outcome = ops.RunFailed, fmt.Sprintf("the rotation's tags are gone, but pools %s and %s both exist", name, in.Via)
			return p
		} else if stays {
			pool, exists = via, true
		}
	}
	if exists {
		p.Outcome = fmt.Sprintf("pool %s is %s, with %d x %s at version %s", pool.Name, pool.State, pool.Count, pool.Size, pool.Version)
	}
	if err := pool.LastError(); pool.State.Broken() && err != nil {
		p.Outcome += ": " + err.Summary()
	}
	if pool.State.Broken() {
		p.State = ops.RunFailed
	}
	return p
}

const (
	// logAgain spaces the reads of the activity log, in which a write takes minutes to appear.
	logAgain = time.Minute
	// logPeriod is far above the time that one operation takes.
	logPeriod = 24 * time.Hour
)

// findBeginning asks the activity log when the work began and who began it, unless that is known.
func (p *Progress) findBeginning(set *facts.Set, earlier Progress, find func([]ops.LoggedOperation) (ops.LoggedOperation, bool)) {
	if earlier.ID == p.ID && earlier.Plan.Title == p.Plan.Title && earlier.Activity != Idle && (earlier.By != "" || set.Now.Sub(earlier.Logged) < logAgain) {
		p.By, p.Started, p.Logged = earlier.By, cmp.Or(p.Started, earlier.Started), earlier.Logged
		return
	}
	log := facts.Operations.At(set, facts.LogKey(set.Cluster.ID.Group, logPeriod))
	if !log.Loading() {
		p.Logged = set.Now
	}
	if op, found := find(log.Value); found {
		p.By, p.Started = op.Caller, cmp.Or(p.Started, op.Began)
	}
}

func on(resource string, log []ops.LoggedOperation) []ops.LoggedOperation {
	return seq.Filter(log, func(op ops.LoggedOperation) bool { return strings.EqualFold(op.Resource, resource) })
}

// News are the lines that a log of the work gains since an earlier answer.
func (p Progress) News(earlier Progress, now time.Time) (events []ops.Event) {
	add := func(kind ops.EventKind, text, before string) {
		if text != "" && text != before {
			events = append(events, ops.Event{Time: now, Kind: kind, Step: p.Current() + 1, Message: text})
		}
	}
	if p.Activity == Idle {
		add(ops.EventKind(p.State), p.Outcome, earlier.Outcome)
		return events
	}
	step := func(p Progress) (step ops.StepProgress) {
		if at := p.Current(); at >= 0 {
			step = p.Steps[at]
		}
		return step
	}
	add(ops.EventStep, step(p).Title, step(earlier).Title)
	add(ops.EventProgress, step(p).Detail, step(earlier).Detail)
	if p.Waiting.For != "" {
		add(ops.EventWaiting, "waiting for "+p.Waiting.For, "waiting for "+earlier.Waiting.For)
	}
	add(ops.EventWarning, p.Obstacle, earlier.Obstacle)
	otherError := p.Err != nil && earlier.Err != nil && p.Err.Kind != earlier.Err.Kind
	if p.Activity != earlier.Activity || p.Runner.Holder != earlier.Runner.Holder || otherError {
		add(map[State]ops.EventKind{Running: ops.EventProgress, Paused: ops.EventPaused, Abandoned: ops.EventPaused, Unknown: ops.EventWarning}[p.Activity], p.Account, "")
	}
	return events
}
