package rotation

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

// Stories of scale --drain and remove-node --replace.

func drainingTo(count int) ops.Change {
	return with(scaleAppsTo(count), func(c *ops.Change) { c.DrainFirst = true })
}

func (s *story) machineNames() (names []string) {
	for _, m := range s.cluster.Machines("apps") {
		names = append(names, m.Name)
	}
	return names
}

func (s *story) replacementOf(nodes int) ops.Change {
	return ops.Change{Kind: ops.RemoveNodes, Nodes: s.machineNames()[:nodes], Replace: true}
}

// endsWithout is the end of a change that leaves apps so many machines, and none of those named.
func (s *story) endsWithout(gone []string, count int) {
	s.Helper()
	left := s.machineNames()
	if len(left) != count || slices.ContainsFunc(gone, func(name string) bool { return slices.Contains(left, name) }) {
		s.Errorf("apps has %v, and should have %d machines and none of %v", left, count, gone)
	}
	s.has("apps", "count", fmt.Sprint(count))
	s.isTidy()
	s.AssertNoHarm()
}

func (s *story) took(times int, method, suffix string) {
	s.Helper()
	if got := len(s.accepted(method, suffix)); got != times {
		s.Errorf("%s %s was accepted %d times, not %d", method, suffix, got, times)
	}
}

// resizing is one of the two commands, on a pool of four nodes.
type resizing struct {
	name   string
	pool   estate.Props
	change func(*story) ops.Change
	// At the end the pool has count nodes, after so many PUTs, and differs from what it was only in these properties.
	count, puts int
	changed     []string
}

var resizings = []resizing{
	{name: "scale-in", pool: apps(4, tier), change: func(*story) ops.Change { return drainingTo(3) }, count: 3},
	{
		name: "scale-in of an autoscaled pool", pool: apps(4, tier, estate.Autoscaled(4, 8)), count: 2, puts: 1,
		change: func(*story) ops.Change {
			return with(drainingTo(2), func(c *ops.Change) { c.Route = ops.AutoscalerOff })
		},
		changed: []string{"enableAutoScaling", "minCount", "maxCount"},
	},
	{name: "replacement", pool: apps(4, tier), change: func(s *story) ops.Change { return s.replacementOf(2) }, count: 4, puts: 1},
	{name: "replacement in an autoscaled pool", pool: apps(4, tier, estate.Autoscaled(2, 8)), change: func(s *story) ops.Change { return s.replacementOf(1) }, count: 4, puts: 2},
}

// tell has a pod on each node, which keeps the autoscaler from removing it.
func (r resizing) tell(t *testing.T, told func(*story)) {
	t.Helper()
	objects := manifest.Deployment("web", 4, inTier, manifest.Requests("1500m", "7Gi")) + manifest.MaxUnavailable("web", 1) + manifest.DaemonSet("kube-system/agent")
	if r.count < 4 {
		objects = manifest.Deployment("web", 4, inTier, manifest.Requests("1", "1Gi")) + manifest.MaxUnavailable("web", 1)
	}
	tell(t, estate.Of(objects, r.pool), told)
}

func (r resizing) ended(s *story, gone []string) {
	s.Helper()
	s.endsWithout(gone, r.count)
	s.isLike("apps", "apps", oldSize, r.changed...)
	s.took(r.puts, http.MethodPut, "/agentPools/apps")
	s.took(1, http.MethodPost, "/deleteMachines")
}

func TestAResizingDrainsAndDeletesTheNodesOfItsPlan(t *testing.T) {
	for _, r := range resizings {
		t.Run(r.name, func(t *testing.T) {
			r.tell(t, func(s *story) {
				o := s.operator()
				shown := o.Plan(r.change(s))
				run := o.Start(shown.Change).Ends(ops.RunDone, shown.Change.Nodes[0], fmt.Sprintf("pool apps has %d nodes", r.count))
				r.ended(s, shown.Change.Nodes)
				if web := s.fared(run, "default/web"); web.Worse != "" || len(shown.Impact) != 1 || shown.Impact[0].Moves != len(shown.Change.Nodes) {
					s.Errorf("the plan said %+v, and the run %+v", shown.Impact, web)
				}
				if len(run.Steps) != len(shown.Steps) {
					s.Errorf("the run took steps that its plan did not show:\n%s", operator.Log(run))
				}
			})
		})
	}
}

func TestAResizingGoesOnAfterACrashAtAnyWrite(t *testing.T) {
	for _, r := range resizings {
		for _, m := range []mishap{diesBefore, diesAfter, sleepsAfter} {
			t.Run(r.name+"/"+string(m), func(t *testing.T) {
				write := 1
				for r.crash(t, write, m) && !t.Failed() {
					write++
				}
				if t.Failed() || write < 4 {
					t.Errorf("it ended at write %d", write)
				}
			})
		}
	}
}

// crash reports whether the run had so many writes. A colleague then types the same command.
func (r resizing) crash(t *testing.T, write int, m mishap) (crashed bool) {
	r.tell(t, func(s *story) {
		s.poll = leisurely
		doomed, change := s.operator(), r.change(s)
		if m == sleepsAfter {
			doomed.Machine.SuspendAt(write, true, time.Hour)
		} else {
			doomed.Machine.DieAt(write, m == diesAfter)
		}
		running := doomed.Start(change)
		for running.Now().State == ops.RunActive && !doomed.Machine.Suspended() {
			time.Sleep(leisurely)
		}
		crashed = doomed.Machine.Dead() || doomed.Machine.Suspended()
		for s.cluster.Pool("apps").Get("provisioningState").Str != string(ops.Succeeded) {
			time.Sleep(leisurely)
		}
		picked := running.Now().Plan.Change.Nodes
		if crashed && (!change.Replace || slices.Contains(s.machineNames(), picked[0])) {
			s.operator().Does(change)
		}
		doomed.Follow(running.ID, nil)
		doomed.Close()
		time.Sleep(time.Minute)
		r.ended(s, picked)
	})
	return crashed
}

func TestAResizingProvesItsNodesEmptyAtEachTry(t *testing.T) {
	for _, r := range resizings {
		for name, fault := range map[string]sim.Fault{"unavailable": {Status: http.StatusServiceUnavailable}, "dropped": {Drop: true}} {
			t.Run(r.name+"/"+name, func(t *testing.T) {
				r.tell(t, func(s *story) {
					fault.Path, fault.Times, fault.Delay = "/deleteMachines", 1, 20*time.Second
					s.Inject(fault)
					running := s.operator().Start(r.change(s)).Reaches("step: Delete the machine")
					time.Sleep(time.Second)
					s.landsOn(running.Now().Plan.Change.Nodes[0])
					s.sparedTheLatecomer(running.Ends(ops.RunPaused, "bare-pod=default/latecomer"))
					s.took(0, http.MethodPost, "/deleteMachines")
				})
			})
		}
	}
}

func TestAResizingRepeatsNoWriteWhoseReplyWasLost(t *testing.T) {
	for _, r := range resizings {
		t.Run(r.name, func(t *testing.T) {
			r.tell(t, func(s *story) {
				s.Inject(sim.Fault{Method: http.MethodPut, Path: "/agentPools/apps", Drop: true, CarriedOut: true, Times: max(1, r.puts)})
				s.Inject(sim.Fault{Path: "/deleteMachines", Drop: true, CarriedOut: true, Times: 1})
				run := s.operator().Does(r.change(s))
				s.endsWithout(run.Plan.Change.Nodes, r.count)
				// Only requests that were answered are listed.
				if again := slices.Concat(s.Calls(http.MethodPut, "/agentPools/apps"), s.Calls(http.MethodPost, "/deleteMachines")); len(again) > 0 {
					s.Errorf("sent again: %+v", again)
				}
			})
		})
	}
}

func TestAPausedResizingSaysWhatItLeavesAndGoesOn(t *testing.T) {
	for i, left := range []string{"Still cordoned: 1 node", "autoscaler of apps is off", "has grown from 4 to 6 nodes", "has grown from 4 to 5 nodes"} {
		r := resizings[i]
		t.Run(r.name, func(t *testing.T) {
			r.tell(t, func(s *story) {
				o := s.operator()
				running := o.Start(r.change(s)).Reaches("evicted")
				o.Pause(running.ID)
				run := running.Ends(ops.RunPaused, left, "Continue with: akspool "+string(r.change(s).Kind))
				s.offers(run, run.Plan.Change.Kind, ops.Uncordon)
				s.operator().Does(run.Offers[0].Change)
				r.ended(s, run.Plan.Change.Nodes)
			})
		})
	}
}

func TestAScaleInSparesTheNodesWhosePodsWouldSuffer(t *testing.T) {
	objects := manifest.Pod("debug", manifest.OnNode("apps/0")) +
		manifest.Pod("notes", manifest.OnNode("apps/1"), manifest.OwnedBy("Notebook", "notes"), manifest.EmptyDirAt("data", "/data")) + web(3)
	tell(t, estate.Of(objects, apps(3)), func(s *story) {
		o, nodes := s.operator(), s.machineNames()
		if asked := o.Plan(drainingTo(1)).MissingConsents(); len(asked) != 1 {
			s.Errorf("one node with a loss has to go, and the plan asks for %v", asked)
		}
		o.Does(drainingTo(2))
		s.endsWithout(nodes[2:], 2)
	})
}

func TestAScaleInWithoutDrainLeavesThePickToAzure(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		run := s.operator().Does(scaleAppsTo(2))
		if writes := s.Writes(); len(writes) != 1 || writes[0].Method != http.MethodPut {
			s.Errorf("the writes are %+v", writes)
		}
		if offers := run.Plan.Offers; len(offers) != 1 || !strings.HasSuffix(offers[0].Change.Command(), " --drain") {
			s.Errorf("the offers are %+v", offers)
		}
	})
}

func TestAScaleInNeverEndsBelowItsCount(t *testing.T) {
	tell(t, estate.Of(web(4), apps(4)), func(s *story) {
		lift := s.Inject(sim.Fault{API: sim.Kube, Path: "/eviction", Status: http.StatusServiceUnavailable})
		o := s.operator()
		others := s.machineNames()
		running := o.Start(drainingTo(3)).Reaches("cannot evict")
		picked := running.Now().Plan.Change.Nodes[0]
		others = slices.DeleteFunc(others, func(name string) bool { return name == picked })
		s.operator().Does(ops.Change{Kind: ops.RemoveNodes, Nodes: others[:1], Drain: ops.DrainOptions{None: true}})
		lift()
		running.Ends(ops.RunDone, "kept "+picked)
		s.has("apps", "count", "3")
		s.isTidy()
	})
}

func TestAReplacementThatCannotGrowEvictsNothing(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{Quotas: []arm.Quota{{Name: arm.RegionalQuota, Limit: (3 + 3) * 4}}}}
	tellUnder(t, settings, []estate.Cluster{estate.Of(web(3), apps(3))}, func(s *story) {
		o := s.operator()
		blockers := o.Plan(s.replacementOf(1)).Blockers()
		if len(blockers) != 1 || blockers[0].Check != "quota" || blockers[0].Offers[0].Change.Replace {
			s.Fatalf("the blockers are %+v", blockers)
		}
		o.Start(agreeing(s.replacementOf(1), blockers[0].Accept...)).Ends(ops.RunPaused, "quota")
		s.took(0, http.MethodPost, "/eviction")
		s.took(0, http.MethodPost, "/deleteMachines")
	})
}

func TestAReplacementMakesRoomThatThePoolLacks(t *testing.T) {
	full := manifest.Deployment("web", 2, inTier, manifest.Requests("3", "1Gi"))
	tell(t, estate.Of(full, apps(2, tier)), func(s *story) {
		o := s.operator()
		plain, node := s.removalOfFirstNode()
		p := o.Plan(plain)
		if !slices.Equal(p.MissingConsents(), ops.Consents{"pod-fit=default/web"}) || len(p.Offers) != 1 {
			s.Fatalf("the plan asks for %v and offers %+v", p.MissingConsents(), p.Offers)
		}
		o.Does(p.Offers[0].Change)
		s.endsWithout([]string{node}, 2)
	})
}

func TestAReplacementStaysWithinTheAutoscalersMaximum(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3, estate.Autoscaled(3, 3))), func(s *story) {
		o, change := s.operator(), s.replacementOf(1)
		blockers := o.Plan(change).Blockers()
		if len(blockers) != 1 || blockers[0].Overridable {
			s.Fatalf("the blockers are %+v", blockers)
		}
		o.Does(blockers[0].Offers[0].Change)
		o.Does(change)
		s.endsWithout(change.Nodes, 3)
		s.has("apps", "minCount", "3")
	})
}

func TestAReplacementReportsANodeThatSomeoneElseRemoved(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		o, change := s.operator(), s.replacementOf(1)
		o.Machine.SuspendAt(1, true, time.Hour)
		running := o.Start(change)
		time.Sleep(time.Minute)
		s.operator().Does(with(change, func(c *ops.Change) { c.Replace = false }))
		running.Ends(ops.RunPaused, "someone else has removed "+change.Nodes[0], "has 2 nodes")
		s.took(0, http.MethodPut, "/agentPools/apps")
	})
}

func TestADeadNodeGoesFirstAndOnlyWithConsent(t *testing.T) {
	for name, count := range map[string]int{"scale-in": 2, "replacement": 3} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(manifest.Deployment("web", 6, inTier), apps(3, tier)), func(s *story) {
				o, dead := s.operator(), s.machineNames()[1]
				if err := s.cluster.Kube().KillNode(dead); err != nil {
					s.Fatal(err)
				}
				time.Sleep(time.Minute)
				change := drainingTo(2)
				if count == 3 {
					change = ops.Change{Kind: ops.RemoveNodes, Nodes: []string{dead}, Replace: true}
				}
				run := o.Start(change).Ends(ops.RunPaused, "--accept dead-node="+dead)
				if !slices.ContainsFunc(run.Plan.Findings, func(f ops.Finding) bool { return slices.Contains(f.Accept, ops.CheckDeadNode.For(dead)) }) {
					s.Errorf("the plan did not say so: %+v", run.Plan.Findings)
				}
				s.took(0, http.MethodPost, "/deleteMachines")
				o.Does(run.Offers[1].Change)
				if left := s.machineNames(); len(left) != count || slices.Contains(left, dead) {
					s.Errorf("apps has %v", left)
				}
			})
		})
	}
}

func TestAScaleInTakesAMachineThatNeverJoinedFirst(t *testing.T) {
	settings := sim.Settings{Settings: arm.Settings{Unjoined: []arm.Unjoined{{Pool: "apps", Machines: 1}}}}
	tellUnder(t, settings, []estate.Cluster{estate.Of(web(3), apps(4))}, func(s *story) {
		o := s.operator()
		p := o.Plan(drainingTo(3))
		asked := p.MissingConsents()
		if !slices.Equal(asked, ops.Consents{ops.CheckUnjoined.For(p.Change.Nodes[0])}) {
			s.Fatalf("the plan asks for %v", asked)
		}
		o.Does(agreeing(drainingTo(3), asked...))
		s.endsWithout(p.Change.Nodes, 3)
		s.took(0, http.MethodPost, "/eviction")
	})
}

func TestAScaleInPicksOnlyWhatLowersTheCount(t *testing.T) {
	t.Run("the size that is scaled", func(t *testing.T) {
		tell(t, estate.Of(web(2), estate.MixedPool("apps")), func(s *story) {
			s.operator().Does(with(drainingTo(0), func(c *ops.Change) { c.Edits = append(c.Edits, props.Set(props.VMSize, "Standard_D2s_v5")) }))
			if left := s.cluster.Machines("apps"); len(left) != 1 || left[0].Size.Name != oldSize {
				s.Errorf("apps has %+v", left)
			}
			s.AssertNoHarm()
		})
	})
	t.Run("no deallocated machine", func(t *testing.T) {
		tell(t, estate.Of(web(2), apps(4, estate.Props{"scaleDownMode": "Deallocate"})), func(s *story) {
			o := s.operator()
			o.Does(scaleAppsTo(3))
			time.Sleep(2 * time.Minute)
			run := o.Does(drainingTo(2))
			if notes := strings.Join(run.Plan.Notes, " "); !strings.Contains(notes, "deletes the machines") {
				s.Errorf("the notes are %q", notes)
			}
			s.has("apps", "count", "2")
			if left := s.cluster.Machines("apps"); len(left) != 3 {
				s.Errorf("apps has %+v", left)
			}
			s.AssertNoHarm()
		})
	})
}

func TestAReplacementOfTheOnlySystemNode(t *testing.T) {
	dns := manifest.Deployment("kube-system/dns", 2) + manifest.MinAvailable("kube-system/dns", 1) + manifest.DaemonSet("kube-system/agent")
	tell(t, estate.Of(dns, apps(1, estate.System)), func(s *story) {
		change := s.replacementOf(1)
		run := s.operator().Does(change)
		if len(run.Plan.Findings) > 0 {
			s.Errorf("the findings are %+v", run.Plan.Findings)
		}
		s.endsWithout(change.Nodes, 1)
	})
}

func TestTheWayOnFromAPauseNamesWhatABareConsentCovered(t *testing.T) {
	tell(t, estate.Of(manifest.Deployment("web", 3, inTier, manifest.OnePerNode())+manifest.MaxUnavailable("web", 0), apps(3, tier)), func(s *story) {
		change := agreeing(s.replacementOf(1), ops.CheckBudget.ForAll())
		run := s.operator().Start(change).Ends(ops.RunPaused, "--accept budget=default/web")
		if offered := run.Offers[0].Change.Accept; !slices.Equal(offered, ops.Consents{ops.CheckBudget.For("default/web")}) {
			s.Errorf("the way on has the consents %v", offered)
		}
	})
}
