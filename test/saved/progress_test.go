package saved

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/rollout"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestARotationRunsWhileItsLeaseIsLive(t *testing.T) {
	saving{change: rotate}.tell(t, func(s *story, file rollout.Plan) {
		doomed := s.operator()
		doomed.Machine.DieAt(2, true)
		_, _ = doomed.TryRollout(file, rollout.Options{}) // a machine that has died reports to nobody
		doomed.Close()
		s.stands(file, rollout.Running, "akspool is running it")
		time.Sleep(ops.LeaseDuration)
		s.stands(file, rollout.Paused, "was killed")
		s.applies(file)
		s.isFinished(file)
	})
}

func TestAColleaguesPausedRotationIsResumed(t *testing.T) {
	saving{change: rotate}.tell(t, func(s *story, file rollout.Plan) {
		rotating(s)
		s.stands(file, rollout.Paused, "paused on request")
		s.applies(file)
		s.shows("apps", "vmSize", newSize)
		s.AssertNoHarm()
	})
}

func TestAConsentThatOnlyTheTagsHaveIsNotUsed(t *testing.T) {
	saving{change: rotate}.tell(t, func(s *story, file rollout.Plan) {
		s.pauses(with(rotate, func(c *ops.Change) { c.Accept = ops.Consents{ops.CheckLocalData.ForAll()} }), "evicted")
		s.refuses(file, "a consent that the plan lacks")
	})
}

func TestNoApplyPassesTheHoldBeforeADeletion(t *testing.T) {
	for name, begin := range map[string]func(*story){"its own rotation": func(*story) {}, "one that was begun without a hold": rotating} {
		t.Run(name, func(t *testing.T) {
			saving{change: holding}.tell(t, func(s *story, file rollout.Plan) {
				begin(s)
				s.stops(file, errs.Paused, "--hold-before-delete", rollout.PastTheHold)
				s.stands(file, rollout.Paused, "rotation resume")
				s.ForgetRequests()
				s.stops(file, errs.Paused, "rotation resume", rollout.PastTheHold)
				s.AssertNoWrites()
				s.shows("apps", "vmSize", "Standard_D4s_v5")

				s.pauses(of(ops.Resume), "Drain appstmp")
				s.applies(file)
				s.isFinished(file)
			})
		})
	}
}

func TestASavedResumePassesOnlyTheHoldThatItWasMadeAt(t *testing.T) {
	saving{before: pausing(holding, "evicted"), change: of(ops.Resume)}.tell(t, func(s *story, early rollout.Plan) {
		s.stops(early, errs.Paused, "--hold-before-delete")
		s.stops(early, errs.Paused, "held before the deletion")
		s.applies(s.save(of(ops.Resume)))
		s.isFinished(early)
	})
}

func TestAFailedChangeIsTriedAgain(t *testing.T) {
	for _, c := range []struct {
		saving
		work     arm.Work
		readings arm.Readings
	}{
		{saving: saving{name: "scale", change: scale}, work: arm.Scale},
		{saving{name: "a scale that shows the count that it reached", change: scale}, arm.Scale, arm.Readings{CountIsReached: true}},
		{saving{name: "without ETags", change: scale}, arm.Scale, arm.Readings{NoETags: true}},
		{saving: saving{name: "update", change: of(ops.Update, label)}, work: arm.Update},
		{saving: saving{name: "add", change: add}, work: arm.Create},
		{saving: saving{name: "upgrade", pool: apps(outdated), change: upgrade}, work: arm.Upgrade},
		{saving: saving{name: "image", pool: apps(outdated), change: of(ops.Upgrade)}, work: arm.Upgrade},
		{saving: saving{name: "reimage", change: of(ops.Update, props.Set(props.OSSKU, "AzureLinux"))}, work: arm.Upgrade},
		{saving: saving{name: "delete", change: with(of(ops.Delete), noDrain)}, work: arm.Delete},
		{saving: saving{name: "reconcile", before: func(s *story) { s.breaks(estate.Props{"count": 5}) }, change: of(ops.Reconcile)}, work: arm.Scale},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.tell(t, func(s *story, file rollout.Plan) {
				s.Azure.Set(func(a *arm.Settings) { a.Readings = c.readings })
				s.failsOnce(c.work)
				s.stops(file, errs.Remote, "It went wrong")
				s.stands(file, rollout.Failed, "It went wrong")
				s.applies(file)
				s.isFinished(file)
			})
		})
	}
}

func TestABusyPoolRunsOnlyIfItIsHeadedForTheTarget(t *testing.T) {
	saving{change: scale}.tell(t, func(s *story, file rollout.Plan) {
		s.cluster.Change("apps", estate.Props{"count": 4})
		s.stands(file, rollout.Running, "Scaling")
		s.applies(file)
		s.AssertNoWrites()
	})
	saving{change: scale}.tell(t, func(s *story, file rollout.Plan) {
		s.cluster.Change("apps", nil)
		s.stands(file, rollout.Waiting, "another operation")
		s.applies(file)
		s.shows("apps", "count", "4")
	})
}

func TestPodsThatAnEarlierPoolSentKeepTheirConsent(t *testing.T) {
	cache := manifest.Deployment("cache", 1, manifest.EmptyDirAt("data", "/data"), manifest.Selects("tier", "web"))
	tier := estate.Labelled("tier", "web")
	tell(t, estate.Of(cache, apps(tier), spare), func(s *story) {
		s.cluster.Change("spare", tier)
		time.Sleep(time.Hour)
		// The first pool's successor is no place for the pod, so it moves to the second.
		first := with(of(ops.Rotate, props.Set(props.Taints, []string{"only=batch:NoSchedule"})), func(c *ops.Change) {
			c.Accept = ops.Consents{ops.CheckLocalData.For("default/cache")}
		})
		file, second := s.save(first), s.save(with(rotate, func(c *ops.Change) { c.Pool = "spare" }))
		s.applies(file)
		s.refuses(second, "local-data=default/cache")
		file.Members = append(file.Members, second.Members...)
		s.applies(file)
		s.shows("spare", "vmSize", newSize)
	})
}

func TestTheAppliersDefaultsDoNotAlterASavedChange(t *testing.T) {
	saving{change: rotate}.tell(t, func(s *story, file rollout.Plan) {
		began := time.Now()
		s.applies(file, func(w *wire.Settings) {
			w.Engine.Drain = ops.DrainOptions{Surge: 1, Soak: ops.Duration(10 * time.Hour)}
		})
		if len(s.Calls(http.MethodPost, "/deleteMachines")) > 0 || time.Since(began) > 10*time.Hour {
			s.Error("the rotation took the applier's surge or soak")
		}
	})
}

// The reader of files refuses most of these too. The engine does not rely on that.
func TestARequestThatIsNotAsShownIsRefused(t *testing.T) {
	request := func(edit func(*ops.Change)) func(*rollout.Member) {
		return func(m *rollout.Member) { edit(&m.Shown.Change) }
	}
	count := request(func(c *ops.Change) { c.Edits = props.Edits{props.Set(props.Count, 7)} })
	for _, c := range []struct {
		saving
		edit func(*rollout.Member)
		says string
	}{
		{saving{name: "another count", change: scale}, count, `count "7" instead of "4"`},
		{saving{name: "another count of an autoscaled pool", pool: apps(scaling), change: with(scale, autoscalerOff)}, count, `count "7" instead of "4"`},
		{saving{name: "another count for a failed pool", change: scale, pool: apps(estate.InState("Failed"))},
			func(m *rollout.Member) {
				count(m)
				m.Basis.ETag = "old"
			}, `count "7" instead of "4"`},
		{saving{name: "one more field", change: rotate}, request(func(c *ops.Change) { c.Edits = append(c.Edits, label) }), "nodeLabels"},
		{saving{name: "no drain", change: rotate}, request(noDrain), "different steps"},
		{saving{name: "no drain, in the keys too", change: rotate}, func(m *rollout.Member) {
			noDrain(&m.Shown.Change)
			for i := range m.Steps {
				m.Steps[i].Disrupts = true
			}
		}, "different steps"},
		{saving{name: "no soak", change: with(rotate, func(c *ops.Change) { c.Drain.Soak = ops.Duration(time.Hour) })}, request(func(c *ops.Change) { c.Drain.Soak = 0 }), "different steps"},
		{saving{name: "other nodes", change: of(ops.RemoveNodes), nodes: 1}, request(func(c *ops.Change) { c.Nodes = []string{strings.TrimSuffix(c.Nodes[0], "0") + "1"} }), "different"},
		{saving{name: "a drain for a cordon", change: of(ops.Cordon), nodes: 1}, request(func(c *ops.Change) { c.Kind = ops.DrainNodes }), "different steps"},
		{saving{name: "an image that is no longer the latest", pool: apps(outdated), change: of(ops.Upgrade)},
			func(m *rollout.Member) { m.Shown.Diffs[0].To = "AKSUbuntu-2204gen2containerd-202502.05.0" }, "instead of \"AKSUbuntu-2204gen2containerd-202502.05.0\""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.tell(t, func(s *story, file rollout.Plan) {
				c.edit(&file.Members[0])
				s.refuses(file, c.says)
			})
		})
	}
}

func TestANameInTheFileConfirmsNoProtectedCluster(t *testing.T) {
	saving{change: scale}.tell(t, func(s *story, file rollout.Plan) {
		file.Members[0].TypedName = estate.Name
		o := s.operator(func(w *wire.Settings) { w.Engine.ProtectedClusters = []string{"*"} })
		if _, err := o.TryRollout(file, rollout.Options{}); !errs.Is(err, errs.Refused) {
			s.Errorf("the error is %v", err)
		}
		s.AssertNoWrites()
	})
}

func TestTheStatusOfAFleetReadsOnlyItsClusters(t *testing.T) {
	var clusters []estate.Cluster
	for n := range 100 {
		clusters = append(clusters, estate.Of("", apps(scaling)).Named(estate.Group, fmt.Sprint("c", n)))
	}
	tellOf(t, clusters, func(s *story) {
		member := s.save(rotate).Members[0]
		var members []rollout.Member
		for n, c := range clusters {
			member.Shown.Change.Cluster.Name = c.Name
			members = append(members, member)
			if n%2 == 1 {
				s.Cluster(c.Name).Change("apps", estate.Labelled("tier", "web"))
			}
		}
		s.ForgetRequests()
		found, err := s.operator().Status(s.Context(), members)
		if err != nil || found[98].State != rollout.Waiting || found[99].State != rollout.Stale {
			s.Fatalf("the last two are %v, with the error %v", found[98:], err)
		}
		reads := 0
		for _, r := range s.Requests() {
			if strings.Contains(r.Path, "/managedClusters") {
				reads++
			}
			if r.Status >= 300 || r.API == sim.Kube {
				s.Errorf("%s %s got %d", r.Method, r.Path, r.Status)
			}
		}
		if reads != len(clusters) {
			s.Errorf("%d clusters took %d requests", len(clusters), reads)
		}
	})
}
