package engine_test

import (
	"testing"

	"akspool/ops"
	"akspool/ops/approval"
	"akspool/ops/azure"
	"akspool/ops/engine"
	"akspool/ops/errs"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/simtest"
	"akspool/test/wiretest"
)

func TestPatternsMatchEverySpellingOfACluster(t *testing.T) {
	for pattern, want := range map[string]engine.Access{
		"AKS-*": engine.Protected, "rg-main/*": engine.Protected, mainCluster.Subscription + "/*/*": engine.Protected,
		mainCluster.String(): engine.Protected, "malformed[": engine.Protected, "main": engine.Writable, "rg-prod/*": engine.Writable,
	} {
		if got := engine.New(engine.Options{Azure: &azure.Client{}, ProtectedClusters: []string{pattern}}).Access(mainCluster); got != want {
			t.Errorf("%q gives %d, want %d", pattern, got, want)
		}
	}
}

func TestReadOnlyModeLooksAtEverythingAndWritesNothing(t *testing.T) {
	for _, opts := range []engine.Options{{ReadOnly: true}, {ReadOnlyClusters: []string{"aks-*"}, ProtectedClusters: []string{"*"}}} {
		inWorld(t, sim.Settings{}, oneCluster("", threeApps), func(t *testing.T, w *simtest.World, _ *engine.Engine) {
			e := wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine = opts })
			e.Watch(t.Context())
			e.Focus(mainCluster)
			cordon := ops.Change{Kind: ops.Cordon, Cluster: mainCluster, Nodes: []string{w.Main().Kube().Nodes()[0].Name}}
			for _, change := range []ops.Change{toFive, toLarger, cordon, {Kind: ops.Delete, Cluster: mainCluster, Pool: "apps"}} {
				_, err := e.Apply(t.Context(), approval.Of(planned(t, e, change), ""))
				wantError(t, err, errs.Refused, "read-only")
			}
			if _, err := e.Diagnose(t.Context(), mainCluster, "", nil); err != nil {
				t.Error(err)
			}
			if _, err := e.Doctor(t.Context(), ""); err != nil {
				t.Error(err)
			}
			w.AssertNoWrites()
		})
	}
}

func TestAnApprovalOfAnotherVersionIsRefused(t *testing.T) {
	inWorld(t, sim.Settings{}, oneCluster("", threeApps), func(t *testing.T, w *simtest.World, e *engine.Engine) {
		approved := approval.Of(planned(t, e, toFive), "")
		approved.Version++
		_, err := e.Apply(t.Context(), approved)
		wantError(t, err, errs.Refused, "the approval has version 2")
		w.AssertNoWrites()
	})
}

func TestAProtectedClustersNameIsTypedForEveryWrite(t *testing.T) {
	inWorld(t, sim.Settings{}, oneCluster("", threeApps), func(t *testing.T, w *simtest.World, open *engine.Engine) {
		e := wiretest.Engine(t, w, func(s *wire.Settings) { s.Engine.ProtectedClusters = []string{"aks-main"} })
		for want, plan := range map[string]ops.Plan{
			"": planned(t, open, toFive), "aks-main": planned(t, e, toFive), "aks-main/apps": planned(t, e, toLarger),
		} {
			if plan.TypeToConfirm != want {
				t.Errorf("%s asks for %q, want %q", plan.Title, plan.TypeToConfirm, want)
			}
		}
	})
}
