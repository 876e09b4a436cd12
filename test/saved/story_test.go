// Package saved proves that a saved change keeps no state of its own: every step of a story is taken from a new machine, which
// has only the file.
package saved

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/planfile"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

const (
	newSize  = "Standard_D8s_v5"
	oldImage = "AKSUbuntu-2204gen2containerd-202501.05.0"
	poll     = 30 * time.Second
)

var (
	web      = manifest.Deployment("web", 2, manifest.Requests("1", "1Gi")) + manifest.MinAvailable("web", 1)
	spare    = estate.Pool("spare", "D4s_v5", 1)
	outdated = estate.Props{"orchestratorVersion": "1.32.4", "currentOrchestratorVersion": "1.32.4", "nodeImageVersion": oldImage}
	scaling  = estate.Autoscaled(3, 8)

	rotate  = of(ops.Rotate, props.Set(props.VMSize, newSize))
	holding = with(rotate, func(c *ops.Change) { c.Drain.Hold = true })
	scale   = of(ops.Scale, props.Set(props.Count, 4))
)

func of(kind ops.ChangeKind, edits ...props.Edit) ops.Change {
	return ops.Change{Kind: kind, Pool: "apps", Edits: edits}
}

func with(change ops.Change, tweak func(*ops.Change)) ops.Change {
	tweak(&change)
	return change
}

func apps(traits ...estate.Props) estate.Props {
	return estate.Pool("apps", "D4s_v5", 3, estate.Props{"tags": estate.Props{"team": "shop"}}).With(traits...)
}

type story struct {
	*testing.T
	*simtest.World
	cluster simtest.Cluster
	cache   string // of VM sizes, which the machines share to save time
}

func tell(t *testing.T, cluster estate.Cluster, told func(*story)) {
	t.Helper()
	tellOf(t, []estate.Cluster{cluster}, told)
}

func tellOf(t *testing.T, clusters []estate.Cluster, told func(*story)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := simtest.New(t, clusters...)
		told(&story{T: t, World: w, cluster: w.Main(), cache: t.TempDir()})
	})
}

func (s *story) operator(tweaks ...func(*wire.Settings)) *operator.Operator {
	return operator.New(s.T, s.World, append(tweaks, func(w *wire.Settings) { w.Engine.Poll, w.Engine.CacheDir = poll, s.cache })...)
}

// save plans a change, and returns what a reader of its file gets.
func (s *story) save(change ops.Change) rollout.Plan {
	s.Helper()
	o := s.operator()
	defer o.Close()
	shown := o.Plan(change)
	if blockers := shown.Blockers(); len(blockers) > 0 {
		s.Fatalf("the plan is blocked: %s", blockers[0].Message)
	}
	return s.throughFile(rollout.Of(shown))
}

func (s *story) throughFile(p rollout.Plan) rollout.Plan {
	s.Helper()
	path := filepath.Join(s.TempDir(), "plan.json")
	err := planfile.Write(path, p)
	if err == nil {
		p, err = planfile.Read(path)
	}
	if err != nil {
		s.Fatal(err)
	}
	return p
}

func (s *story) status(p rollout.Plan) rollout.Standing {
	s.Helper()
	o := s.operator()
	defer o.Close()
	standings, err := o.Status(s.Context(), p.Members)
	if err != nil {
		s.Fatal(err)
	}
	return standings[0]
}

// stands fails unless the plan's first pool is in a state, with these texts in the detail.
func (s *story) stands(p rollout.Plan, state rollout.State, texts ...string) {
	s.Helper()
	got := s.status(p)
	if got.State != state {
		s.Fatalf("the pool is %s, not %s: %s", got.State, state, got.Detail)
	}
	s.says(got.Detail, texts)
}

func (s *story) says(got string, texts []string) {
	s.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			s.Errorf("%q lacks %q", got, text)
		}
	}
}

func (s *story) applies(p rollout.Plan, tweaks ...func(*wire.Settings)) {
	s.Helper()
	o := s.operator(tweaks...)
	defer o.Close()
	if log, err := o.TryRollout(p, rollout.Options{}); err != nil {
		s.Fatalf("%v\n%s", err, log)
	}
}

// stops applies a plan, which must end with an error of this kind.
func (s *story) stops(p rollout.Plan, kind errs.Kind, texts ...string) {
	s.Helper()
	o := s.operator()
	defer o.Close()
	log, err := o.TryRollout(p, rollout.Options{})
	if !errs.Is(err, kind) {
		s.Fatalf("the error is %v, which is not of kind %d\n%s", err, kind, log)
	}
	s.says(err.Error(), texts)
}

func (s *story) refuses(p rollout.Plan, texts ...string) {
	s.Helper()
	s.ForgetRequests()
	s.stops(p, errs.Refused, texts...)
	s.AssertNoWrites()
}

// isFinished holds if the plan is done, and applying it again writes nothing.
func (s *story) isFinished(p rollout.Plan) {
	s.Helper()
	s.stands(p, rollout.Done)
	s.ForgetRequests()
	s.applies(p)
	s.AssertNoWrites()
}

// does is a colleague who makes a change without a file.
func (s *story) does(change ops.Change) {
	s.Helper()
	o := s.operator()
	defer o.Close()
	o.Does(change)
}

// pauses is a colleague who begins a change, and pauses it once its log has a text.
func (s *story) pauses(change ops.Change, at string) {
	s.Helper()
	o := s.operator()
	defer o.Close()
	running := o.Start(change).Reaches(at)
	o.Pause(running.ID)
	running.Ends(ops.RunPaused)
	time.Sleep(10 * time.Minute)
}

// edits changes apps in Azure, and lets the operation end.
func (s *story) edits(properties estate.Props) {
	s.Helper()
	s.cluster.Change("apps", properties)
	time.Sleep(time.Hour)
}

func (s *story) failsOnce(work arm.Work) {
	s.Azure.Set(func(a *arm.Settings) {
		a.Failures = []arm.Failure{{Work: work, Code: "InternalOperationError", Message: "It went wrong.", Times: 1}}
	})
}

// breaks leaves apps Failed, with a count that Azure has no capacity for until then.
func (s *story) breaks(properties estate.Props) {
	s.failsOnce(arm.Scale)
	s.edits(properties)
}

func (s *story) nodes(n int) (names []string) {
	for _, m := range s.cluster.Machines("apps")[:n] {
		names = append(names, m.Name)
	}
	return names
}

// azureWrites are those that Azure has taken, by method and the end of the path.
func (s *story) azureWrites() map[string]int {
	counts := map[string]int{}
	for _, r := range s.Writes() {
		if r.API == sim.ARM && r.Status < 300 {
			counts[r.Method+" "+filepath.Base(r.Path)]++
		}
	}
	return counts
}

func (s *story) shows(pool, path, want string) {
	s.Helper()
	if got := s.cluster.Pool(pool).Get(path).String(); got != want {
		s.Errorf("%s of pool %s is %q, not %q", path, pool, got, want)
	}
}
