package rotation

import (
	"net/http"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
)

var (
	upgradeAppsImage = ops.Change{Kind: ops.Upgrade, Pool: "apps"}
	reconcileApps    = ops.Change{Kind: ops.Reconcile, Pool: "apps"}
	labelApps        = ops.Change{Kind: ops.Update, Pool: "apps", Edits: props.Edits{props.Set(props.Labels, map[string]string{"tier": "web"})}}
	addLabelledPool  = ops.Change{Kind: ops.Add, Pool: "extra", Edits: props.Edits{
		props.Set(props.VMSize, "Standard_D4s_v5"), props.Set(props.Count, 1), props.Set(props.Labels, map[string]string{"tier": "web"}),
	}}
	addSpotPool = with(addLabelledPool, func(c *ops.Change) { c.Edits = append(props.Edits{props.Set(props.Priority, "Spot")}, c.Edits...) })
)

// tellOfAnOldPool has a pool with an old image, which is Failed if the change is to reconcile it.
func tellOfAnOldPool(t *testing.T, change ops.Change, told func(*story)) {
	t.Helper()
	tell(t, estate.Of(web(3), apps(3, estate.Props{"nodeImageVersion": "AKSUbuntu-2204gen2containerd-202401.01.0"})), func(s *story) {
		if change.Kind == ops.Reconcile {
			if err := s.cluster.Force("apps", `{"provisioningState":"Failed"}`); err != nil {
				s.Fatal(err)
			}
		}
		told(s)
	})
}

func TestAWriteWhoseReplyIsLostIsDoneAndNotRepeated(t *testing.T) {
	removal := ops.Change{Kind: ops.RemoveNodes}
	for _, change := range []ops.Change{removal, scaleAppsTo(2), labelApps, addLabelledPool, addSpotPool, upgradeAppsImage, reconcileApps} {
		t.Run(string(change.Kind), func(t *testing.T) {
			tellOfAnOldPool(t, change, func(s *story) {
				method := http.MethodPut
				if change.Kind == ops.RemoveNodes {
					change, _ = s.removalOfFirstNode()
				}
				if change.Kind == ops.RemoveNodes || change.Kind == ops.Upgrade {
					method = http.MethodPost
				}
				s.Inject(sim.Fault{Method: method, Path: "/agentPools/", Status: http.StatusGatewayTimeout, CarriedOut: true, Times: 1})
				s.operator().Does(change)
				if sent := s.Calls(method, "/agentPools/"); len(sent) != 1 {
					s.Errorf("the write was sent %d times", len(sent))
				}
			})
		})
	}
}

func TestARemovalWhoseConnectionDropsIsDone(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		change, _ := s.removalOfFirstNode()
		s.Inject(sim.Fault{Path: "/deleteMachines", Drop: true, CarriedOut: true, Times: 1})
		s.operator().Does(change)
		if left := len(s.cluster.Machines("apps")); left != 2 {
			s.Errorf("%d machines are left", left)
		}
		s.AssertNoHarm()
	})
}

func TestAColleaguesChangeIsNotTakenForOnesOwn(t *testing.T) {
	for name, race := range map[string]struct {
		own    ops.Change
		theirs estate.Props
	}{
		"a scale for an image":         {upgradeAppsImage, estate.Props{"count": 5}},
		"a scale for a reconcile":      {reconcileApps, estate.Props{"count": 2}},
		"the autoscaler for a scale":   {scaleAppsTo(5), estate.Autoscaled(1, 9)},
		"a label in other letters":     {labelApps, estate.Props{"nodeLabels": estate.Props{"tier": "WEB"}}},
		"a namesake without the label": {addLabelledPool, estate.Props{"vmSize": "Standard_D4s_v5", "count": 1, "mode": "User"}},
	} {
		for _, status := range []int{http.StatusConflict, http.StatusGatewayTimeout} {
			t.Run(name+"/"+http.StatusText(status), func(t *testing.T) {
				tellOfAnOldPool(t, race.own, func(s *story) {
					for _, method := range []string{http.MethodPut, http.MethodPost} {
						s.Inject(sim.Fault{Method: method, Path: "/agentPools/", Status: status, Delay: 2 * time.Second, Times: 1})
					}
					running := s.operator().Start(race.own)
					time.Sleep(time.Second)
					s.cluster.Change(race.own.Pool, race.theirs)
					running.Ends(ops.RunFailed, "someone else changed pool")
				})
			})
		}
	}
}

func TestAnUpgradeThatFailsAfterItsReplyWasLostHasFailed(t *testing.T) {
	tellOfAnOldPool(t, upgradeAppsImage, func(s *story) {
		s.Azure.Set(func(a *arm.Settings) { a.Failures = []arm.Failure{{Pool: "apps", Code: "AllocationFailed", Times: 1}} })
		s.Inject(sim.Fault{Path: "/upgradeNodeImageVersion", Drop: true, CarriedOut: true, Times: 1})
		s.operator().Start(upgradeAppsImage).Ends(ops.RunFailed, "pool apps is Failed")
	})
}

func TestARetryOfAFailedPoolThatIsTurnedAwayIsSentAgain(t *testing.T) {
	tellOfAnOldPool(t, reconcileApps, func(s *story) {
		s.Inject(sim.Fault{Method: http.MethodPut, Status: http.StatusTooManyRequests, RetryAfter: 5, Times: 1})
		s.operator().Does(ops.Change{Kind: ops.Settle, Pool: "apps"})
	})
}
