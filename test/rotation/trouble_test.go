package rotation

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/operator"
)

var longRotation = with(rotate, func(c *ops.Change) { c.Drain.Soak = ops.Duration(40 * time.Minute) })

func TestTokensAreRenewedUnattended(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)).With(estate.EntraID), func(s *story) {
		if run := s.operator().Does(longRotation); run.Ended.Sub(run.Started) < 90*time.Minute {
			s.Fatalf("the rotation took only %v", run.Ended.Sub(run.Started))
		}
		s.rotated()
	})
}

func TestASignInThatCannotBeRenewedPauses(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)).With(estate.EntraID), func(s *story) {
		running := s.operator().Start(with(rotate, func(c *ops.Change) { c.Drain.Soak = ops.Duration(70 * time.Minute) }))
		signIn := s.Inject(sim.Fault{API: sim.Login, Path: "/token", Status: http.StatusBadRequest, Message: "AADSTS70043: The refresh token has expired."})
		run := running.Ends(ops.RunPaused, "az login", "Azure may still be working", "akspool rotation resume")
		if deleted := s.Calls(http.MethodDelete, "/agentPools/"); len(deleted) > 0 {
			s.Errorf("%s was deleted", deleted[0].Path)
		}
		if log := operator.Log(run); strings.Contains(log, "eyJ") {
			s.Errorf("the log holds a token:\n%s", log)
		}
		signIn()
		if resumed := s.operator().Does(resume); resumed.Steps[0].Kind != ops.Soak {
			s.Errorf("the rotation resumed at %q, not at the soak", resumed.Steps[0].Title)
		}
		s.rotated()
	})
}

func TestAnOutageIsRiddenOutAndALongOnePauses(t *testing.T) {
	for name, fault := range map[string]sim.Fault{
		"throttled":       {Status: http.StatusTooManyRequests, RetryAfter: 90},
		"bad gateway":     {Status: http.StatusBadGateway},
		"Azure cut off":   {Drop: true},
		"answers lost":    {Method: http.MethodPut, Status: http.StatusGatewayTimeout, CarriedOut: true},
		"evictions break": {API: sim.Kube, Path: "/eviction", Status: http.StatusServiceUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(web(6), apps(3)), func(s *story) {
				running := s.operator().Start(rotate).Reaches("Cordon apps")
				lift := s.Inject(fault)
				s.cluster.Kube().ExpireWatches()
				time.Sleep(5 * time.Minute)
				lift()
				running.Ends(ops.RunDone)
				s.rotated()
			})
		})
	}
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		running := s.operator().Start(rotate).Reaches("Create")
		lift := s.Inject(sim.Fault{Status: http.StatusServiceUnavailable})
		running.Ends(ops.RunPaused, "akspool rotation resume")
		lift()
		s.operator().Does(resume)
		s.rotated()
	})
}

func TestOfTwoOperatorsOneRuns(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		rival := s.operator()
		stale := rival.Plan(rotate)
		running := s.operator().Start(rotate).Reaches("Create")
		if _, err := rival.Apply(s.Context(), approval.Of(stale, "")); !errs.Is(err, errs.Refused) {
			s.Errorf("a second rotation gave %v", err)
		}
		if _, err := rival.Try(ops.Change{Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 1)}}); !errs.Is(err, errs.Refused) {
			s.Errorf("scaling a claimed pool gave %v", err)
		}
		if run := rival.Start(rollback).Ends(ops.RunFailed); run.Err.Kind != errs.Refused {
			s.Errorf("a rollback under a live runner gave %v", run.Err)
		}
		running.Ends(ops.RunDone)
		s.rotated()
	})
}

func TestLosingTheTagsStopsTheRunner(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		running := s.operator().Start(longRotation).Reaches("the soak to end")
		for _, pool := range []string{"apps", "appstmp"} {
			s.cluster.Change(pool, estate.Props{"tags": estate.Props{}})
		}
		running.Ends(ops.RunFailed, "tags are no longer")
		s.hasPools("apps", "appstmp", "system")
	})
}

func TestWithoutKubernetesARotationIsRefused(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)).With(estate.Private), func(s *story) {
		for _, change := range []ops.Change{rotate, remove} {
			if _, err := s.operator().Try(change); !errs.Is(err, errs.Refused) || !strings.Contains(err.Error(), "--no-drain") {
				s.Errorf("%s gave %v", change.Kind, err)
			}
		}
		s.AssertNoWrites()
	})
}

func TestANamesakeGetsNoWrite(t *testing.T) {
	cluster := estate.Of(web(6), apps(3))
	tellUnder(t, sim.Settings{}, []estate.Cluster{cluster.Named("rg-test", "aks-main"), cluster.Named("rg-prod", "aks-main")}, func(s *story) {
		s.operator().Does(rotate)
		s.rotated()
		for _, r := range s.Writes() {
			if !strings.Contains(r.Path, "/rg-test/") {
				s.Errorf("%s %s went to another cluster", r.Method, r.Path)
			}
		}
	})
}

func TestStoppingAChangeThatAzureRefusesDoesNotSayThatItGoesOn(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		s.Inject(sim.Fault{Method: http.MethodPut, Status: http.StatusConflict, Message: "Another operation is in progress."})
		o := s.operator()
		running := o.Start(ops.Change{Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 4)}}).Reaches("a retry")
		o.Pause(running.ID)
		running.Ends(ops.RunFailed, "rejecting the change", "Another operation")
	})
}

func TestARollbackWhoseRegrowthFailsIsTriedAgainByAResume(t *testing.T) {
	objects := manifest.Deployment("web", 4, manifest.Requests("3", "1Gi"))
	tell(t, estate.Of(objects, apps(4)), func(s *story) {
		o := s.operator()
		running := o.Start(with(rotate, func(c *ops.Change) { c.Drain.Surge = 1 })).Reaches("0 of 2 nodes drained")
		o.Pause(running.ID)
		running.Ends(ops.RunPaused)
		time.Sleep(5 * time.Minute)

		s.Azure.Set(func(a *arm.Settings) {
			a.Failures = []arm.Failure{{Pool: "apps", Work: arm.Scale, Code: "AllocationFailed", Times: 1}}
		})
		o.Start(rollback).Ends(ops.RunPaused, "AllocationFailed")
		o.Does(resume)
		s.rolledBack()
	})
}
