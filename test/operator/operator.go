// Package operator is a person at a machine with akspool, for tests that tell a story on the simulator.
package operator

import (
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/engine"
	"akspool/ops/wire"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

// Operator works from a machine that has no local state. A single change goes to the world's first cluster.
type Operator struct {
	*engine.Engine
	Machine *Machine

	t       testing.TB
	cluster ops.ClusterID
}

// New sits an operator down.
func New(t testing.TB, w *simtest.World, tweaks ...func(*wire.Settings)) *Operator {
	t.Helper()
	cluster, err := ops.ParseClusterID(w.Main().ID())
	if err != nil {
		t.Fatal(err)
	}
	o := &Operator{t: t, cluster: cluster, Machine: &Machine{network: w.Transport()}}
	o.Engine = wiretest.Engine(t, w, append(tweaks, func(s *wire.Settings) { s.Transport, s.KubeTransport = o.Machine, o.Machine })...)
	// A goroutine cannot be killed, so it is cut off and then told to stop.
	o.Machine.onDeath = func() {
		for _, board := range o.Rollouts() {
			o.PauseRollout(board.ID)
		}
		for _, run := range o.Runs() {
			o.Pause(run.ID)
		}
	}
	return o
}

func (o *Operator) Cluster() ops.Cluster {
	o.t.Helper()
	cluster, err := o.Find(o.t.Context(), o.cluster.String())
	if err != nil {
		o.t.Fatal(err)
	}
	return cluster
}

// TryPlan plans a change of the cluster.
func (o *Operator) TryPlan(change ops.Change) (ops.Plan, error) {
	change.Cluster = o.cluster
	return o.Engine.Plan(o.t.Context(), change, nil)
}

// Plan is TryPlan for a change that can be planned.
func (o *Operator) Plan(change ops.Change) ops.Plan {
	o.t.Helper()
	plan, err := o.TryPlan(change)
	if err != nil {
		o.t.Fatalf("planning %s: %v", change.Kind, err)
	}
	return plan
}

// Try plans a change, applies it and waits for its end.
func (o *Operator) Try(change ops.Change) (ops.Run, error) {
	plan, err := o.TryPlan(change)
	if err != nil {
		return ops.Run{}, err
	}
	id, err := o.Apply(o.t.Context(), approval.Of(plan, ""))
	if err != nil {
		return ops.Run{}, err
	}
	return o.Follow(id, nil), nil
}

func (o *Operator) Start(change ops.Change) Running {
	o.t.Helper()
	id, err := o.Apply(o.t.Context(), approval.Of(o.Plan(change), ""))
	if err != nil {
		o.t.Fatalf("applying %s: %v", change.Kind, err)
	}
	return Running{o, id}
}

// Does makes a change, which must succeed.
func (o *Operator) Does(change ops.Change) ops.Run {
	o.t.Helper()
	return o.Start(change).Ends(ops.RunDone)
}

// Running is a run that has been started.
type Running struct {
	o  *Operator
	ID string
}

// Now is the run as it stands.
func (r Running) Now() ops.Run {
	for _, run := range r.o.Runs() {
		if run.ID == r.ID {
			return run
		}
	}
	return ops.Run{}
}

// Reaches lets time pass until the run's log holds a text.
func (r Running) Reaches(text string) Running {
	r.o.t.Helper()
	for run := r.Now(); !strings.Contains(Log(run), text); run = r.Now() {
		if run.State != ops.RunActive {
			r.o.t.Fatalf("the run ended before %q:\n%s", text, Log(run))
		}
		time.Sleep(time.Second)
	}
	return r
}

// Ends waits for the run's end, which must be in this state and have all these texts in its last event.
func (r Running) Ends(state ops.RunState, texts ...string) ops.Run {
	r.o.t.Helper()
	run := r.o.Follow(r.ID, nil)
	if run.State != state {
		r.o.t.Fatalf("the run is %s, not %s:\n%s", run.State, state, Log(run))
	}
	for _, text := range texts {
		if last := run.Events[len(run.Events)-1].Message; !strings.Contains(last, text) {
			r.o.t.Errorf("the run's last words lack %q: %s", text, last)
		}
	}
	return run
}

func Log(run ops.Run) string {
	var log strings.Builder
	for _, e := range run.Events {
		log.WriteString(e.Time.Format(time.TimeOnly) + " " + string(e.Kind) + ": " + e.Message + "\n")
	}
	return log.String()
}
