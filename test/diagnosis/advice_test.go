package diagnosis

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func offered(d diagnose.Diagnosis) (kinds []ops.ChangeKind) {
	for _, c := range d.Causes {
		kinds = append(kinds, seq.Map(c.Offers, func(o ops.Offer) ops.ChangeKind { return o.Change.Kind })...)
	}
	return kinds
}

func TestAdviceNamesTheRealObstacle(t *testing.T) {
	only := func(size string, vCPUs int) arm.Settings {
		return arm.Settings{Quotas: []arm.Quota{{Limit: 0}, {Name: "Standard_" + size, Limit: vCPUs}}}
	}
	for name, c := range map[string]struct {
		azure       arm.Settings
		cluster     estate.Cluster
		cause, says string
		never       ops.ChangeKind
	}{
		"pinned by name": {only("D4as_v5", 500), estate.Of(web(12, manifest.Selects("kubernetes.azure.com/agentpool", "apps")), apps(2, roomToGrow)),
			diagnose.NoQuota, "would not run the pods of Deployment default/web", ops.Add},
		"quota for some":  {only("D4as_v5", 8), estate.Of(web(30), apps(2, roomToGrow)), diagnose.NoQuota, "Standard_D4as_v5 would run some: it has quota for 2 nodes", ops.Add},
		"fixed, no quota": {only("D4as_v5", 0), estate.Of(web(12), apps(2)), diagnose.NoQuota, "No comparable size has quota", ops.SetAutoscaler},
		"arm":             {arm.Settings{}, estate.Of(web(1, manifest.Selects("kubernetes.io/arch", "arm64")), apps(2)), diagnose.NoMatch, "architecture arm64", ops.Add},
		"gone":            {arm.Settings{}, estate.Of(web(1, manifest.Selects("agentpool", "gone")), apps(2)), diagnose.NoMatch, "be named gone", ops.Add},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tell(t, scenario(c.azure, c.cluster), func(s *story) {
				time.Sleep(5 * time.Minute)
				d := s.why("")
				if cause := s.leadsWith(d, c.cause, c.says); slices.Contains(offered(d), c.never) || strings.Contains(cause.Fix, "reserved") {
					s.Errorf("got %+v", d.Causes)
				}
			})
		})
	}
}

func TestASickNodeIsNeverOfferedToBeUncordoned(t *testing.T) {
	for _, sickness := range []string{scheduled("apps/1", "Reboot"), manifest.NodeCondition("apps/1", "KernelDeadlock", "True", "", "")} {
		tell(t, scenario(arm.Settings{}, estate.Of(web(12), apps(2))), func(s *story) {
			s.cluster.Apply(sickness)
			time.Sleep(2 * time.Minute)
			sick, _ := seq.Find(s.why("").Causes, func(c diagnose.Cause) bool { return len(c.Nodes) == 1 })
			s.oncall.Does(ops.Change{Kind: ops.Cordon, Nodes: sick.Nodes})
			if d := s.why(""); slices.Contains(offered(d), ops.Uncordon) {
				s.Errorf("got %+v", d.Causes)
			}
		})
	}
}

func TestADeadNodeCanBeRemovedWhenThereIsNoQuotaToReplaceIt(t *testing.T) {
	tell(t, scenario(arm.Settings{Quotas: []arm.Quota{{Limit: 0}}}, estate.Of(silent("apps/1"), apps(3))), func(s *story) {
		time.Sleep(20 * time.Minute)
		cause := s.leadsWith(s.why(""), diagnose.NotReady, "without a replacement, and scale back to 3")
		s.oncall.Does(cause.Offers[0].Change)
		s.AssertNoHarm()
	})
}

func TestNoGrowthIsOfferedForPodsThatCouldNotBeRead(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of("", apps(2))), func(s *story) {
		s.Inject(sim.Fault{API: sim.Kube, Status: http.StatusForbidden})
		if d := s.why("apps"); len(offered(d)) > 0 || s.leadsWith(d, diagnose.AutoscalerOff, "only if pods are Pending").Severity != ops.HealthUnknown {
			s.Errorf("got %+v", d.Causes)
		}
	})
}

func TestARotationIsACauseOfBothItsPools(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of(web(2), apps(2))), func(s *story) {
		run := s.oncall.Start(ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}}).Reaches("Cordon")
		s.oncall.Pause(run.Now().ID)
		run.Ends(ops.RunPaused)
		d := s.why("appstmp")
		if s.leadsWith(d, diagnose.Unfinished); !slices.Contains(offered(d), ops.Resume) || len(d.Elsewhere) > 0 {
			s.Errorf("got %+v", d)
		}
	})
}
