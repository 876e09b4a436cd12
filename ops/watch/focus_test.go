package watch_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"akspool/ops"
	"akspool/ops/errs"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/simtest"
)

func isComplete(s *ops.Snapshot) bool { return s.Kube.Known() && s.Kube.Value.Complete }

func TestOnlyTheOpenClusterIsWatchedAndTheRestSlowsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{}, fleetOf(1, 2, apps)...)
		s.after(time.Second)
		if len(s.world.Calls(http.MethodGet, "poddisruptionbudgets")) > 0 {
			t.Error("the list of clusters reads more of Kubernetes than its health needs")
		}
		s.Focus(idOf(0, 1))
		if shown := s.after(time.Second); !isComplete(shown) || len(shown.Kube.Value.NodesOf("apps")) != 2 {
			t.Fatalf("got %+v", shown.Kube)
		}
		if len(s.world.Calls(http.MethodGet, "poddisruptionbudgets")) == 0 {
			t.Error("the open cluster is not watched")
		}
		s.world.ForgetRequests()
		s.staysFresh(2*time.Minute, idOf(0, 1))
		if lists := len(s.requests(isList)); lists > 4 {
			t.Errorf("%d list requests in two minutes", lists)
		}

		s.Focus(ops.ClusterID{})
		if shown := s.after(time.Second); shown.Kube.Value != nil {
			t.Error("the list of clusters carries the last cluster's nodes")
		}
		s.staysFresh(time.Minute, idOf(0, 0), idOf(0, 1))
	})
}

func TestOneClusterThatNeedsASignInFreezesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		clusters := fleetOf(1, 3, apps)
		clusters[2] = clusters[2].With(estate.EntraID)
		c := &computer{t: t, world: simtest.Run(t, estate.Scenario(sim.Settings{}, clusters...))}
		// The first token is that for Azure.
		lift := c.world.Inject(sim.Fault{API: sim.Login, Method: http.MethodPost, Skip: 1, Status: http.StatusBadRequest, Message: "AADSTS50076: you must use multi-factor authentication"})
		s := c.start()
		s.showsClusters(time.Second, 3)

		s.Focus(idOf(0, 2))
		if err := s.after(time.Second).Kube.Err; err == nil || err.Kind != errs.SignIn || err.Fix == "" {
			t.Errorf("the third cluster shows %v", err)
		}
		s.staysFresh(time.Minute, idOf(0, 2))
		for i := range 2 {
			if s.Focus(idOf(0, i)); !isComplete(s.after(time.Second)) {
				t.Errorf("cluster %d shows %+v", i, s.last.Kube)
			}
		}

		s.Focus(idOf(0, 2))
		s.after(time.Second)
		if lift(); !isComplete(s.after(2 * time.Minute)) {
			t.Errorf("after signing in: %+v", s.last.Kube)
		}
	})
}

func TestAStoppedClusterIsNotDialled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := open(t, sim.Settings{}, fleetOf(1, 1)[0].With(estate.Stopped))
		s.Focus(idOf(0, 0))
		if shown := s.after(time.Minute); shown.Kube.Err == nil || len(s.world.Calls(http.MethodPost, "Credential")) > 0 {
			t.Errorf("got %+v", shown.Kube)
		}
	})
}
