package rotation

import (
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/test/operator"
)

// Stories in which someone else changes a pool while it is being rotated.

var held = with(rotate, func(c *ops.Change) { c.Drain.Hold = true })

func (s *story) edit(pool, properties string) {
	s.Helper()
	if err := s.cluster.Force(pool, properties); err != nil {
		s.Fatal(err)
	}
}

func (s *story) has(pool, path, want string) {
	s.Helper()
	if got := s.cluster.Pool(pool).Get(path).String(); got != want {
		s.Errorf("%s of %s is %q, not %q", path, pool, got, want)
	}
}

// tag adds one to the tags that a pool has, the rotation's among them.
func (s *story) tag(pool, key, value string) {
	s.Helper()
	tags := props.Spec(s.cluster.Properties(pool)).Pairs(props.Tags)
	tags[key] = value
	s.edit(pool, string(props.Edits{props.Set(props.Tags, tags)}.Spec()))
}

// relabel adds a label to a pool, and to what the pool that stays must be like.
func (s *story) relabel(pool string) {
	s.Helper()
	labels := map[string]string{"edited": "yes"}
	maps.Copy(labels, props.Spec(s.cluster.Properties(pool)).Pairs(props.Labels))
	edit := props.Set(props.Labels, labels)
	s.edit(pool, string(props.Edits{edit}.Spec()))
	s.before["apps"] = string(props.Spec(s.before["apps"]).With(edit))
}

func (s *story) stripTags(pool string) { s.edit(pool, `{"tags":{"team":"shop"}}`) }

func TestAHeldRotationGoesOnOrBack(t *testing.T) {
	for _, next := range []ops.Change{resume, rollback} {
		tell(t, estate.Of(web(6), apps(3, estate.Autoscaled(3, 6))), func(s *story) {
			s.operator().Start(held).Ends(ops.RunPaused, "pool apps is drained and still there", "akspool rotation resume")
			s.hasPools("apps", "appstmp", "system")
			if s.operator().Does(next); next.Kind == ops.Resume {
				s.rotated()
			} else {
				s.rolledBack()
			}
		})
	}
}

func TestAResumeBeforeTheHoldStillHolds(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		o := s.operator()
		running := o.Start(held).Reaches("evicted")
		o.Pause(running.ID)
		running.Ends(ops.RunPaused)
		s.operator().Start(resume).Ends(ops.RunPaused, "--hold-before-delete")
	})
}

func TestAnEditInPlaceReachesThePoolThatStays(t *testing.T) {
	for _, when := range []struct{ pool, after string }{{"apps", "InProgress"}, {"apps", "evicted"}, {"appstmp", "Drain appstmp"}} {
		t.Run(when.pool+" "+when.after, func(t *testing.T) {
			tell(t, estate.Of(web(6), apps(3, estate.Labelled("old", "yes"))), func(s *story) {
				running := s.operator().Start(rotate).Reaches("Create").Reaches(when.after)
				time.Sleep(10 * time.Second)
				s.edit(when.pool, `{"nodeLabels":{"new":"yes"}}`)
				s.tag(when.pool, "owner", "payments")
				running.Ends(ops.RunPaused, "Labels (new=yes", "owner=payments")
				s.operator().Does(resume)
				s.has("apps", "nodeLabels", `{"new":"yes"}`)
				s.has("apps", "tags", `{"owner":"payments","team":"shop"}`)
				s.has("apps", "vmSize", newSize)
			})
		})
	}
}

func TestAnAutoscalerRangeReachesThePoolThatStays(t *testing.T) {
	for name, c := range map[string]struct {
		pool, after, edit string
		next              ops.Change
		want              string
	}{
		"of the original":         {"apps", "Create", `{"maxCount":20}`, resume, "2-20"},
		"after it was held":       {"apps", "evicted", `{"enableAutoScaling":true,"minCount":3,"maxCount":9}`, resume, "3-9"},
		"switched on as it was":   {"apps", "evicted", `{"enableAutoScaling":true,"minCount":2,"maxCount":6}`, resume, "2-6"},
		"switched off":            {"apps", "Create", `{"enableAutoScaling":false,"minCount":0,"maxCount":0}`, resume, "off"},
		"of the temporary pool":   {"appstmp", "evicted", `{"maxCount":12}`, resume, "2-12"},
		"and survives a turning":  {"apps", "Create", `{"maxCount":20}`, rollback, "2-20"},
		"from the pool that goes": {"appstmp", "evicted", `{"maxCount":12}`, rollback, "2-12"},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(web(6), apps(3, estate.Autoscaled(2, 6))), func(s *story) {
				running := s.operator().Start(held).Reaches(c.after)
				s.edit(c.pool, c.edit)
				running.Ends(ops.RunPaused, "--hold-before-delete")
				s.operator().Does(c.next)
				if pool, _ := s.operator().Cluster().Pool("apps"); pool.Autoscaler.String() != c.want {
					s.Errorf("the autoscaler is %s, not %s", pool.Autoscaler, c.want)
				}
			})
		})
	}
}

func TestAnEditThatCannotBeCarriedNeedsConsent(t *testing.T) {
	relabelling := with(rotate, func(c *ops.Change) { c.Edits = append(c.Edits, props.Set(props.Labels, map[string]string{"gen": "2"})) })
	for name, c := range map[string]struct{ edit, named string }{
		"an unknown property":      {`{"futureSetting":{"kept":false}}`, "futureSetting"},
		"what the rotation edits":  {`{"nodeLabels":{"gen":"1","team":"shop"}}`, "Labels (gen=1,team=shop"},
		"a count that was lowered": {`{"count":3}`, "Node count (3, and 4 on appstmp)"},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(web(3), apps(4)), func(s *story) {
				running := s.operator().Start(relabelling).Reaches("Create")
				s.edit("apps", c.edit)
				run := running.Ends(ops.RunPaused, c.named, "--accept outside-edit=apps")
				if blockers := s.operator().Plan(resume).Blockers(); len(blockers) != 1 || blockers[0].Accept.Flags() != "--accept outside-edit=apps" {
					s.Errorf("a plain resume meets %+v", blockers)
				}
				s.operator().Does(run.Offers[1].Change)
				s.has("apps", "nodeLabels", `{"gen":"2"}`)
			})
		})
	}
}

func TestARollbackNamesTheEditsThatItDeletes(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		s.operator().Start(held).Ends(ops.RunPaused)
		s.tag("appstmp", "owner", "payments")
		if log := operator.Log(s.operator().Does(rollback)); !strings.Contains(log, "with what someone has changed on it: Tags (owner=payments") {
			s.Errorf("the tag goes without a word:\n%s", log)
		}
	})
}

func TestAPoolThatLostItsTagsIsNotTakenForDeleted(t *testing.T) {
	for name, c := range map[string]struct {
		change      ops.Change
		pool, after string
		pods        string
	}{
		"the original, early":   {rotate, "apps", "InProgress", "apps has 6 pods, and appstmp has 0 pods"},
		"the original, drained": {soaking, "apps", "the soak to end", "apps has 0 pods, and appstmp has 6 pods"},
		"the temporary pool":    {soaking, "appstmp", "the soak to end", "apps has 0 pods, and appstmp has 6 pods"},
	} {
		for _, next := range []ops.Change{resume, rollback} {
			t.Run(name+", "+string(next.Kind), func(t *testing.T) {
				tell(t, estate.Of(web(6), apps(3, estate.Autoscaled(3, 6))), func(s *story) {
					running := s.operator().Start(c.change).Reaches("Create").Reaches(c.after)
					time.Sleep(10 * time.Second)
					s.stripTags(c.pool)
					run := running.Ends(ops.RunPaused, "tags have been removed from pool "+c.pool, c.pods)
					if words := strings.ToLower(run.Err.Error()); strings.Contains(words, "delete") || strings.Contains(words, "gone") {
						s.Errorf("the advice is: %s", run.Err)
					}
					if s.operator().Does(next); next.Kind == ops.Resume {
						s.rotated()
					} else {
						s.rolledBack()
					}
				})
			})
		}
	}
}

func TestARotationThatLostAllItsTagsOffersWaysThatWork(t *testing.T) {
	for way, pools := range [][]string{{"apps", "appstmp", "system"}, {"appstmp", "system"}} {
		tell(t, estate.Of(web(6), apps(3)), func(s *story) {
			running := s.operator().Start(rotate).Reaches("evicted")
			s.stripTags("apps")
			s.stripTags("appstmp")
			run := running.Ends(ops.RunFailed, "no longer on any pool")
			s.offers(run, ops.Uncordon, ops.Delete)
			s.operator().Does(run.Offers[way].Change)
			s.hasPools(pools...)
			s.isTidy()
			s.AssertNoHarm()
		})
	}
}

func TestANodeThatKubectlUncordonsIsCordonedAgainWithAWarning(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		running, node := s.operator().Start(rotate).Reaches("evicted"), s.machineNames()[2]
		if err := s.cluster.Kube().Cordon(node, false); err != nil {
			s.Fatal(err)
		}
		running.Reaches("someone has uncordoned " + node).Ends(ops.RunDone)
		s.rotated()
	})
}

func TestARemovalThatWakesOverrulesNoUncordon(t *testing.T) {
	for _, r := range append(resizings, resizing{name: "removal", pool: apps(4, tier), change: func(s *story) ops.Change {
		return with(s.replacementOf(1), func(c *ops.Change) { c.Replace = false })
	}}) {
		t.Run(r.name, func(t *testing.T) {
			r.tell(t, func(s *story) {
				sleeper, change := s.operator(), r.change(s)
				firstCordon := 1
				if change.Route == ops.AutoscalerOff {
					firstCordon = 2
				}
				sleeper.Machine.SuspendAt(firstCordon, true, time.Hour)
				running := sleeper.Start(change)
				time.Sleep(5 * time.Minute)
				s.operator().Does(ops.Change{Kind: ops.Uncordon, Nodes: running.Now().Plan.Change.Nodes})
				running.Ends(ops.RunPaused, "someone has uncordoned")
				s.took(0, http.MethodPost, "/deleteMachines")
			})
		})
	}
}

func TestATemporaryPoolThatLostItsTagsOnTheWayBackIsStillDeleted(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		s.operator().Start(held).Ends(ops.RunPaused)
		running := s.operator().Start(rollback).Reaches("evicted")
		s.stripTags("appstmp")
		running.Ends(ops.RunPaused, "tags have been removed from pool appstmp")
		s.operator().Does(resume)
		s.rolledBack()
	})
}

func TestAFinalPoolThatLostItsTagsGetsThemBack(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		running := s.operator().Start(rotate).Reaches("Drain appstmp")
		s.stripTags("apps")
		running.Ends(ops.RunPaused, "tags have been removed from pool apps")
		s.operator().Does(resume)
		s.rotated()
	})
}

func TestARunnerThatWakesOverrulesNoLaterDecision(t *testing.T) {
	other := with(blind, func(c *ops.Change) { c.Edits = props.Edits{props.Set(props.VMSize, "Standard_E4s_v5")} })
	for name, c := range map[string]struct {
		arrives   bool
		fault     *sim.Fault
		meanwhile ops.Change
		size      string
	}{
		"its claim was accepted":    {true, nil, rollback, oldSize},
		"its claim was not heard":   {true, &sim.Fault{Method: http.MethodPut, Drop: true, CarriedOut: true, Times: 1}, rollback, oldSize},
		"its claim was turned away": {true, &sim.Fault{Method: http.MethodPut, Status: http.StatusConflict, Times: 1}, other, "Standard_E4s_v5"},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of("", apps(3)), func(s *story) {
				if c.fault != nil {
					s.Inject(*c.fault)
				}
				sleeper := s.operator()
				sleeper.Machine.SuspendAt(1, c.arrives, time.Hour)
				running := sleeper.Start(blind)
				time.Sleep(time.Minute)
				s.operator().Does(c.meanwhile)
				s.ForgetRequests()
				running.Ends(ops.RunFailed)
				s.AssertNoWrites()
				s.hasPools("apps", "system")
				s.isLike("apps", "apps", c.size)
			})
		})
	}
}

func TestAResumeThatWakesOverrulesNoRollback(t *testing.T) {
	tell(t, estate.Of("", apps(3)), func(s *story) {
		s.operator().Start(with(blind, func(c *ops.Change) { c.Drain.Hold = true })).Ends(ops.RunPaused)
		s.Inject(sim.Fault{Method: http.MethodPut, Status: http.StatusConflict, Times: 1})
		sleeper := s.operator()
		sleeper.Machine.SuspendAt(1, true, time.Hour)
		running := sleeper.Start(resume)
		time.Sleep(time.Minute)
		o := s.operator()
		back := o.Start(rollback).Reaches("Delete")
		o.Pause(back.ID)
		back.Ends(ops.RunPaused)
		s.ForgetRequests()
		running.Ends(ops.RunPaused, "direction or options")
		s.AssertNoWrites()
	})
}
