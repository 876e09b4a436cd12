//go:build conformance && unix

package cluster

import (
	"fmt"
	"slices"
	"testing"

	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func TestRotationNeedsThePublishedRolesAndNoMore(t *testing.T) {
	s := newStage(t, []string{"akspool-look"}, apps.With(estate.Autoscaled(3, 6)))
	s.start("nodes aks-main apps").exits(0, s.nodes()[0].Name)
	s.start(rotate).exits(3, "patch nodes")

	s.grant(allRoles...)
	s.start(rotate).exits(0)
	s.endsWith("apps D8s_v5 3")
	same(t, "each pod moves twice", s.observer.evictions(), map[string]int{"web": 8, "db": 6, "api": 4})
}

func TestBlockingBudgetPausesAndRollsBack(t *testing.T) {
	s := newStage(t, allRoles, apps)
	s.Apply(manifest.MinAvailable("shop/web", 4))
	s.Await("the plan to see the budget", func() error {
		if plan := s.start(rotate + " --dry-run"); plan.cmd.Wait() == nil {
			return fmt.Errorf("it said:\n%s", plan.output())
		}
		return nil
	})
	s.start(rotate).exits(3, "shop/web", "--accept budget")
	s.start(rotate+" --accept budget --drain-timeout 15s").exits(4, "disruption budget shop/web", "rotation resume")
	same(t, "evictions of web", s.observer.evictions()["web"], 0)

	s.start("rotation rollback aks-main apps --yes").exits(0)
	s.endsWith("apps D4s_v5 3")
}

func TestKilledRotationIsResumed(t *testing.T) {
	s := newStage(t, allRoles, apps)
	first := s.start(rotate + " --new-name next --surge 3")
	s.reaches(first, "evicted pod")
	s.must(first.cmd.Process.Kill())
	first.exits(-1)

	s.start("rotation resume aks-main apps --yes").exits(0, "Lease")
	s.endsWith("next D8s_v5 3")
	same(t, "each pod moves once", s.observer.evictions(), map[string]int{"web": 4, "db": 3, "api": 2})
}

func TestRotationRidesOutACrashOfTheAPIServer(t *testing.T) {
	s := newStage(t, allRoles, apps)
	rotation := s.start(rotate + " --new-name next --kubeconfig " + s.KubeconfigFor(s.OperatorToken))
	s.reaches(rotation, "evicted pod")
	s.CrashAPIServer()
	rotation.exits(0)
	s.endsWith("next D8s_v5 3")
}

func TestNodeAndPoolAreDrainedBeforeTheyGo(t *testing.T) {
	s := newStage(t, allRoles, apps, estate.Pool("spare", "D4s_v5", 3, estate.Zonal))
	s.start("remove-node aks-main --yes " + s.azure.Machines("apps")[0].Name).exits(0)
	s.endsWith("apps D4s_v5 2", "spare D4s_v5 3")

	s.start("delete aks-main apps --yes").exits(0)
	s.endsWith("spare D4s_v5 3")
	last := s.azure.Machines("spare")[0].Name
	s.start("remove-node aks-main --yes "+last).exits(3, "shop/db")

	// What akspool has just refused, done behind its back, shows that the observer can fail.
	s.RemoveNodes(last)
	s.Await("the observer to see it", func() error {
		if harm := s.observer.harm(); !slices.Contains(harm, "db had nowhere to go") || !slices.Contains(harm, "db lost a pod without an eviction") {
			return fmt.Errorf("it saw %q", harm)
		}
		return nil
	})
}
