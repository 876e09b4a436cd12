package plan_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

// operator plans and applies changes through the engine, on the simulator.
type operator struct {
	*testing.T
	world   *simtest.World
	cluster simtest.Cluster
	engine  *engine.Engine
}

func story(t *testing.T, name string, azure arm.Settings, cluster estate.Cluster, tell func(operator)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			world := simtest.Run(t, estate.Scenario(sim.Settings{Settings: azure}, cluster))
			tell(operator{t, world, world.Main(), wiretest.Engine(t, world)})
		})
	})
}

var (
	ample     = arm.Settings{}
	mainID    = ops.ClusterID{Subscription: estate.Subscription, Group: estate.Group, Name: estate.Name}
	threeApps = estate.Pool("apps", "D4s_v5", 3)
)

func pools(all ...estate.Props) estate.Cluster { return estate.Of("", all...) }

// ask writes a change as its command line does, with each field as flag=value.
func ask(kind ops.ChangeKind, pool string, flags ...string) ops.Change {
	change := ops.Change{Kind: kind, Cluster: mainID, Pool: pool}
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		switch name {
		case "like":
			change.Like = value
		case "new-name":
			change.NewName = value
		case "temp-name":
			change.TempName = value
		case "accept":
			change.Accept = change.Accept.With(ops.Consent(value))
		case "node":
			change.Nodes = append(change.Nodes, value)
		case "no-drain":
			change.Drain.None = true
		default:
			others := append(ops.AmendParameters(props.Fields...), ops.SnapshotFlag, ops.ImageOnlyFlag, ops.NoWaitFlag, ops.IgnoreBudgetsFlag)
			if at := slices.IndexFunc(others, func(p ops.Parameter) bool { return p.Flag == name }); at >= 0 {
				if err := others[at].Set(&change, cmp.Or(value, "true")); err != nil {
					panic(err)
				}
				continue
			}
			edit, err := props.Fields[slices.IndexFunc(props.Fields, func(f *props.Field) bool { return f.Flag == name })].Parse(value)
			if err != nil {
				panic(err)
			}
			change.Edits = append(change.Edits, edit)
		}
	}
	return change
}

func (o operator) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (o operator) plan(change ops.Change) ops.Plan {
	o.Helper()
	o.wait(time.Second)
	p, err := o.engine.Plan(o.Context(), change, nil)
	if err != nil || len(p.Pending) > 0 {
		o.Fatalf("%s: %v, pending %v", change.Command(), err, p.Pending)
	}
	wellFormed(o.T, p)
	return p
}

func (o operator) start(p ops.Plan) string {
	o.Helper()
	id, err := o.engine.Apply(o.Context(), approval.Of(p, ""))
	if err != nil {
		o.Fatalf("%s: %v", p.Change.Command(), err)
	}
	return id
}

func (o operator) follow(id string) ops.Run { return o.engine.Follow(id, func(ops.Event) {}) }

func (o operator) apply(p ops.Plan) ops.Run {
	o.Helper()
	run := o.follow(o.start(p))
	if run.State != ops.RunDone {
		o.Fatalf("%s is %s: %v", p.Change.Command(), run.State, run.Err)
	}
	return run
}

func (o operator) do(change ops.Change) ops.Run {
	o.Helper()
	return o.apply(o.plan(change))
}

func (o operator) says(text string, words ...string) {
	o.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			o.Errorf("%q is missing from: %s", word, text)
		}
	}
}

func (o operator) notes(p ops.Plan, words ...string) {
	o.Helper()
	o.says(strings.Join(p.Notes, " "), words...)
}

func (o operator) finding(p ops.Plan, check ops.Check, severity ops.Severity, words ...string) ops.Finding {
	o.Helper()
	at := slices.IndexFunc(p.Findings, func(f ops.Finding) bool { return f.Check == check && f.Severity == severity })
	if at < 0 || slices.Contains(p.Passed, check) {
		o.Fatalf("%s: no %s from %s in %+v", p.Change.Command(), severity, check, p.Findings)
	}
	o.says(p.Findings[at].Message+" "+p.Findings[at].Fix, words...)
	return p.Findings[at]
}

// blocked also proves that the plan cannot be applied, and that nothing is written.
func (o operator) blocked(change ops.Change, check ops.Check, words ...string) ops.Finding {
	o.Helper()
	o.world.ForgetRequests()
	p := o.plan(change)
	f := o.finding(p, check, ops.Blocker, words...)
	if _, err := o.engine.Apply(o.Context(), approval.Of(p, "")); !errs.Is(err, errs.Refused) {
		o.Errorf("applying a blocked plan gave %v", err)
	}
	o.world.AssertNoWrites()
	return f
}

// invalid wants the values refused before there is a plan.
func (o operator) invalid(change ops.Change, words ...string) {
	o.Helper()
	_, err := o.engine.Plan(o.Context(), change, nil)
	if !errs.Is(err, errs.Invalid) {
		o.Fatalf("%s gave %v", change.Command(), err)
	}
	o.says(err.Error(), words...)
}

// forced overrides a blocker, and expects Azure to prove it right.
func (o operator) forced(change ops.Change, check ops.Check, words ...string) ops.Run {
	o.Helper()
	change.Accept = change.Accept.With(check.ForAll())
	p := o.plan(change)
	if !o.finding(p, check, ops.Warning).Accepted {
		o.Errorf("the finding is not marked as accepted")
	}
	run := o.follow(o.start(p))
	if run.Err == nil {
		o.Fatalf("%s is blocked for nothing: %s", change.Command(), run.Outcome)
	}
	o.says(run.Err.Error(), words...)
	return run
}

func (o operator) offer(offers []ops.Offer, words string) ops.Change {
	o.Helper()
	at := slices.IndexFunc(offers, func(offer ops.Offer) bool { return strings.Contains(offer.Label, words) })
	if at < 0 {
		o.Fatalf("%q is not among the offers %+v", words, offers)
	}
	return offers[at].Change
}

// has compares properties of a pool in Azure, each given as path=value.
func (o operator) has(pool string, properties ...string) {
	o.Helper()
	o.holds(o.cluster.Pool(pool), properties...)
}

func (o operator) holds(pool gjson.Result, properties ...string) {
	o.Helper()
	for _, property := range properties {
		if path, want, _ := strings.Cut(property, "="); !pool.Exists() || pool.Get(path).String() != want {
			o.Errorf("%s is %q, want %q", path, pool.Get(path).String(), want)
		}
	}
}

// sent are the properties of each PUT whose path holds a text.
func (o operator) sent(path string) (bodies []gjson.Result) {
	for _, r := range o.world.Calls("PUT", "/agentPools/"+path) {
		bodies = append(bodies, gjson.GetBytes(r.Body, "properties"))
	}
	if len(bodies) == 0 {
		o.Fatalf("nothing was sent for %s", path)
	}
	return bodies
}

func (o operator) machines(pool string) (names []string) {
	for _, m := range o.cluster.Machines(pool) {
		names = append(names, m.Name)
	}
	return names
}

func (o operator) onlyPools(names ...string) {
	o.Helper()
	if got := o.cluster.Pools(); !slices.Equal(got, names) {
		o.Errorf("the pools are %v, want %v", got, names)
	}
}

func (o operator) nothingToDo(change ops.Change) {
	o.Helper()
	o.world.ForgetRequests()
	p := o.plan(change)
	o.notes(p, "Nothing to do")
	o.apply(p)
	o.world.AssertNoWrites()
}
