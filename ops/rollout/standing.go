package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/facts"
	"akspool/ops/plan"
	"akspool/ops/props"
	"akspool/ops/txt"
)

// State is how far a member has come, as Azure shows it.
type State string

const (
	Waiting State = "waiting"
	Running State = "running"
	Paused  State = "paused"
	Failed  State = "failed"
	Stale   State = "stale"
	Done    State = "done"
	// Unknown is the state of a member that could not be read.
	Unknown State = "unknown"
)

// Standing is where one member stands.
type Standing struct {
	Target
	Wave  int
	State State
	// Detail is a clause that explains the state, such as what has changed in a stale pool, or who is running it.
	Detail string
	// Abandoned is set for a Paused member whose runner was killed or cut off, and did not choose to stop.
	// Without a Lease nothing records a choice, so only a failed pool or a hold counts as one.
	Abandoned bool
	// Held means that it has paused for --hold-before-delete. Only an operator's resume or rollback ends that.
	Held bool
}

// Stands is the member in a state.
func (m Member) Stands(state State, format string, args ...any) Standing {
	return Standing{Target: m.Target(), Wave: m.Wave, State: state, Detail: txt.Clean(fmt.Sprintf(format, args...))}
}

// Obstacle is why no run may start from here, or nil. It is a Conflict if the pool only has to be read again.
func (s Standing) Obstacle() error {
	switch {
	case s.State == Stale:
		return errs.Errorf(errs.Refused, "pool %s has changed since the plan was made: %s", s.Target, s.Detail).WithFix("Plan the change again.")
	case s.Held:
		return errs.Errorf(errs.Paused, "pool %s is %s", s.Target, s.Detail)
	case s.State == Running || s.State == Done:
		return errs.Errorf(errs.Conflict, "pool %s is %s: %s", s.Target, s.State, cmp.Or(s.Detail, "there is nothing to start"))
	}
	return nil
}

// Course is a standing with the change that takes the member from there to its end.
type Course struct {
	Standing
	Next ops.Change
	// NeedsPools means that the pools' copies in the cluster may have said too little: they lack the cause of a failure, a
	// field that looks removed may only be left out, and a property without a field may differ from the pool's own.
	NeedsPools bool
	goal       goal
}

// CourseOf judges a member by its cluster. It asks for other facts only if the pools do not tell, and fails if one of
// those cannot be read. While one is loading, the result means nothing.
func CourseOf(m Member, set *facts.Set) (Course, error) {
	j := judge{goal: goalOf(m), set: set}
	var c Course
	if failed := set.Track(func() { c = j.course() }).Failed(); len(failed) > 0 {
		err := *failed[0].Err
		err.Message = failed[0].Phrase + " could not be read: " + err.Message
		return Course{}, &err
	}
	now, exists := set.Cluster.Pool(j.was.Name)
	doubtful := func(d props.Diff) bool { f := props.FieldAt(d.Field); return f == nil || !now.Spec.Has(f) }
	c.NeedsPools = c.State == Failed || c.State == Stale && exists && slices.ContainsFunc(differences(j.was, now), doubtful)
	if op := plan.OperationOf(c.Next.Kind); op != nil && c.Obstacle() == nil {
		c.Detail = cmp.Or(op.WhyNot(set.Cluster, c.Next.Pool), c.Detail)
	}
	return c, nil
}

type judge struct {
	goal
	set *facts.Set
}

// is makes a course that goes on with the saved change itself.
func (j judge) is(state State, format string, args ...any) Course {
	return Course{Standing: j.Stands(state, format, args...), Next: j.request(), goal: j.goal}
}

// halfDone is a change of several steps that has stopped between two of them.
func (j judge) halfDone(format string, args ...any) Course {
	c := j.is(Paused, format, args...)
	c.Abandoned, c.Next.Undoes = true, nil // an undo would take its own progress for someone else's change
	return c
}

// instead has another operation on the pool go on.
func (c Course) instead(kind ops.ChangeKind, pool string) Course {
	c.Next = ops.Change{Kind: kind, Cluster: c.Cluster, Pool: pool, Accept: c.Next.Accept}
	return c
}

func (j judge) course() Course {
	change := j.Shown.Change
	pool, _ := j.set.Cluster.Pool(change.Pool)
	_, unreadable := pool.Intent()
	rotation, rotating := j.set.Cluster.RotationOf(change.Pool)
	switch {
	case len(j.Shown.Steps) == 0:
		return j.withoutSteps()
	case change.Snapshot != "":
		return j.ofSnapshot()
	case change.Kind == ops.Abort || change.Kind == ops.Start: // a rotation may be waiting for these
	case unreadable != nil:
		return j.is(Stale, "%s", errs.From(unreadable).Message)
	case rotating && change.Pool != "":
		return j.ofIntent(rotation)
	case plan.OperationOf(change.Kind).Effects.KubernetesOnly:
		return j.ofCordon()
	}
	return j.ofPool()
}
