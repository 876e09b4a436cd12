// Package rollout_test holds the proofs of docs/rollouts.md: the engine, through the real SDK and client-go, against the
// simulator's own account of requests and harm.
package rollout_test

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

// goal is a change, with the property in which the simulator shows it.
type goal struct {
	change          ops.Change
	property, value string
}

var (
	growing   = goal{ops.Change{Kind: ops.Scale, Edits: props.Edits{props.Set(props.Count, 4)}}, "count", "4"}
	labelling = goal{ops.Change{Kind: ops.Update, Edits: props.Edits{props.Set(props.Labels, map[string]string{"tier": "web"})}}, "nodeLabels.tier", "web"}
	bounding  = goal{ops.Change{Kind: ops.SetAutoscaler, Edits: props.Edits{props.Set(props.Autoscale, true), props.Set(props.MinCount, 3), props.Set(props.MaxCount, 6)}}, "maxCount", "6"}
	shrinking = goal{ops.Change{Kind: ops.Scale, DrainFirst: true, Edits: props.Edits{props.Set(props.Count, 1)}}, "count", "1"}
	rotating  = goal{ops.Change{Kind: ops.Rotate, Edits: props.Edits{props.Set(props.VMSize, "Standard_D4s_v5")}}, "vmSize", "Standard_D4s_v5"}
)

// site is a cluster with a workload and these pools, by default apps. Its name begins with its wave: a, b or c.
func site(name string, pools ...string) estate.Cluster {
	if pools == nil {
		pools = []string{"apps"}
	}
	objects := manifest.Deployment("web", 2) + manifest.MaxUnavailable("web", 1)
	return estate.Of(objects, seq.Map(pools, func(pool string) estate.Props { return estate.Pool(pool, "D4s_v3", 2) })...).Named("rg-"+name, name)
}

func sites(names ...string) []estate.Cluster {
	return seq.Map(names, func(name string) estate.Cluster { return site(name) })
}

type story struct {
	*testing.T
	*simtest.World
	goal  goal
	plan  rollout.Plan
	poll  time.Duration // of its operators; zero for the default
	cache string        // of VM sizes, which they share to save time
	// spared are the members that an invocation has excluded.
	spared []string
}

// tell plans a change of every user pool, with a wave for each first letter of a cluster's name.
func tell(t *testing.T, clusters []estate.Cluster, g goal, strategy rollout.Strategy, told func(*story)) {
	t.Helper()
	tellUnder(t, sim.Settings{}, clusters, g, strategy, told)
}

func tellUnder(t *testing.T, settings sim.Settings, clusters []estate.Cluster, g goal, strategy rollout.Strategy, told func(*story)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := &story{T: t, World: simtest.Run(t, estate.Scenario(settings, clusters...)), goal: g, cache: t.TempDir()}
		strategy.MaxParallel = cmp.Or(strategy.MaxParallel, 4)
		s.plans(strategy)
		told(s)
	})
}

func (s *story) plans(strategy rollout.Strategy) {
	s.Helper()
	author := s.operator()
	defer author.Close()
	request := rollout.Request{Change: s.goal.change, Select: "mode:user", Strategy: strategy}
	fleet, err := author.Fleet(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	request.Waves = seq.Distinct(seq.Map(fleet.Clusters, func(c *ops.Cluster) string { return c.ID.Name[:1] + "*" }))
	if s.plan, err = author.PlanRollout(s.Context(), request, nil); err != nil {
		s.Fatal(err)
	}
	s.ForgetRequests()
}

// operator is on a machine of their own. Each of their writes to a pool is judged by what the simulator holds at that moment.
func (s *story) operator(tweaks ...func(*wire.Settings)) *operator.Operator {
	o := operator.New(s.T, s.World, append(tweaks, func(w *wire.Settings) { w.Engine.Poll, w.Engine.CacheDir = s.poll, s.cache })...)
	o.Machine.Witness = func(r *http.Request) {
		if m, found := s.memberAt(r.URL.Path); found {
			s.mayBeWritten(m)
		}
	}
	return o
}

func (s *story) apply(options rollout.Options) operator.Rollout {
	s.Helper()
	return s.operator().Rolls(s.plan, options)
}

var poolPath = regexp.MustCompile(`(?i)/managedClusters/([^/]+)/agentPools/([^/]+?)(tmp)?(/|$)`)

// memberAt is the member that a request's path belongs to. A rotation's temporary pool counts as the pool itself.
func (s *story) memberAt(path string) (rollout.Member, bool) {
	parts := poolPath.FindStringSubmatch(path)
	return seq.Find(s.plan.Members, func(m rollout.Member) bool { return parts != nil && m.Target().String() == parts[1]+"/"+parts[2] })
}

// progress is how far a member has come, by the simulator's own state.
func (s *story) progress(t rollout.Target) (underway, done bool) {
	cluster := s.Cluster(t.Cluster.Name)
	pool := cluster.Pool(t.Pool)
	state := ops.State(pool.Get("provisioningState").Str)
	underway = !pool.Exists() || cluster.Pool(t.Pool+"tmp").Exists() || state.Busy() || strings.Contains(pool.Get("tags").Raw, "akspool")
	return underway, !underway && pool.Get(s.goal.property).String() == s.goal.value && state == ops.Succeeded
}

func (s *story) mayBeWritten(m rollout.Member) {
	if _, done := s.progress(m.Target()); done {
		return // a write that comes too late is refused, or else finished finds it
	}
	for _, other := range s.plan.Members {
		if other.Wave > m.Wave || other.Wave == m.Wave && !other.Target().Cluster.Is(m.Target().Cluster) || slices.Contains(s.spared, other.Target().String()) {
			continue
		}
		switch underway, done := s.progress(other.Target()); {
		case other.Wave < m.Wave && !done:
			s.Errorf("%s of wave %d is written before %s of wave %d is done", m.Target(), m.Wave, other.Target(), other.Wave)
		case other.Wave == m.Wave && other.Target() != m.Target() && underway:
			s.Errorf("%s is written while %s is changing", m.Target(), other.Target())
		}
	}
}

// accepted are the writes to a member's pools that Azure took. The dice's gateway timeout hides Azure's answer, and such a
// write was taken unless another of its kind came first.
func (s *story) accepted(target string) (taken []sim.Request) {
	for _, r := range s.Writes() {
		first := !slices.ContainsFunc(taken, func(earlier sim.Request) bool { return earlier.Method == r.Method && earlier.Path == r.Path })
		if m, found := s.memberAt(r.Path); found && m.Target().String() == target && (r.Status < 300 || r.Status == http.StatusGatewayTimeout && first) {
			taken = append(taken, r)
		}
	}
	return taken
}

func (s *story) began(target string) time.Time {
	s.Helper()
	writes := s.accepted(target)
	if len(writes) == 0 {
		s.Fatalf("%s was never written", target)
	}
	return writes[0].Time
}

// touched fails unless exactly these members have been written.
func (s *story) touched(want ...string) {
	s.Helper()
	got := seq.Filter(seq.Map(s.plan.Members, func(m rollout.Member) string { return m.Target().String() }), func(t string) bool { return len(s.accepted(t)) > 0 })
	if !slices.Equal(got, want) {
		s.Errorf("the pools that were written are %v, not %v", got, want)
	}
}

// finished is the end of a rollout: each pool is as wanted, was changed once, and no harm was done. An operation that the
// simulator made fail may have been sent again.
func (s *story) finished(failedOperations int) {
	s.Helper()
	for _, m := range s.plan.Members {
		name := m.Target().String()
		if slices.Contains(s.spared, name) {
			continue
		}
		if _, done := s.progress(m.Target()); !done {
			s.Errorf("%s is not as wanted: %s", name, s.Cluster(m.Target().Cluster.Name).Properties(m.Target().Pool))
		}
		writes := s.accepted(name)
		if s.goal.change.Kind == ops.Rotate {
			writes = seq.Filter(writes, func(r sim.Request) bool { return r.Method == http.MethodDelete && !strings.HasSuffix(r.Path, "tmp") })
		}
		if failedOperations -= len(writes) - 1; len(writes) == 0 || failedOperations < 0 {
			s.Errorf("%s was changed %d times", name, len(writes))
		}
	}
	s.AssertNoHarm()
}

// refuses has a rollout refused before any write.
func (s *story) refuses(o *operator.Operator, options rollout.Options, kind errs.Kind, texts ...string) {
	s.Helper()
	s.ForgetRequests()
	_, checked := o.CheckRollout(s.Context(), s.plan, options)
	_, err := o.StartRollout(s.Context(), s.plan, options)
	if !errs.Is(err, kind) || fmt.Sprint(checked) != err.Error() {
		s.Fatalf("the start fails with %v, and the check with %v", err, checked)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			s.Errorf("%q is missing from: %v", text, err)
		}
	}
	s.AssertNoWrites()
}

func (s *story) shows(board rollout.Board, want ...rollout.State) {
	s.Helper()
	if got := seq.Map(board.Rows, func(r rollout.Row) rollout.State { return r.State }); !slices.Equal(got, want) {
		s.Errorf("the rows are %v, not %v", got, want)
	}
}

func (s *story) fails(failures ...arm.Failure) {
	s.Azure.Set(func(a *arm.Settings) { a.Failures = failures })
}

func running(row int) func(rollout.Board) bool {
	return func(b rollout.Board) bool { return b.Rows[row].State == rollout.Running }
}
