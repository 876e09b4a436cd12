package diagnosis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/ops/errs"
	"akspool/ops/props"
	"akspool/ops/txt"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

func silent(node string) string { return manifest.NodeCondition(node, "Ready", "Unknown", "", "") }

func scheduled(node, kind string) string {
	return manifest.NodeCondition(node, "VMEventScheduled", "True", "VMEventScheduled", kind+" Scheduled: Sat, 01 Jan 2000 00:10:00 GMT.")
}

func (s *story) whyNode(name string) diagnose.Diagnosis {
	s.Helper()
	d, err := s.oncall.DiagnoseNode(s.Context(), s.oncall.Cluster().ID, name, nil)
	if err != nil {
		s.Fatal(err)
	}
	return d
}

func TestASickNodeIsExplainedAndItsFixKeepsThePoolsCount(t *testing.T) {
	for name, c := range map[string]struct {
		objects, cause, brief string
		says                  []string
	}{
		"silent": {silent("apps/1"), diagnose.NotReady, "1 node not Ready", []string{"has not been Ready for 12m", "Ready=Unknown", "Kubelet stopped posting"}},
		"runtime down": {
			manifest.NodeCondition("apps/1", "Ready", "False", "KubeletNotReady", "PLEG is not healthy") + manifest.Warning("Node", "apps/1", "ContainerRuntimeIsDown", "containerd hangs"),
			diagnose.NotReady, "1 node not Ready", []string{"PLEG is not healthy", "containerd hangs"},
		},
		"switched off": {manifest.EvictedNode("apps/1"), diagnose.NotReady, "1 node not Ready", []string{"az vmss start"}},
		"memory":       {manifest.NodeCondition("apps/1", "MemoryPressure", "True", "", ""), diagnose.Pressure, "1 node with MemoryPressure", []string{"kubectl top", "for 12m"}},
		"disk":         {manifest.NodeCondition("apps/1", "DiskPressure", "True", "", ""), diagnose.Pressure, "1 node with DiskPressure", []string{"OS disk"}},
		"network":      {manifest.NodeCondition("apps/1", "NetworkUnavailable", "True", "NoRouteCreated", ""), diagnose.Pressure, "1 node with NetworkUnavailable", []string{"NoRouteCreated"}},
		"kernel":       {manifest.NodeCondition("apps/1", "KernelDeadlock", "True", "DockerHung", "task blocked"), diagnose.Pressure, "1 node with KernelDeadlock", []string{"task blocked"}},
		"full pool":    {scheduled("apps/1", "Reboot") + web(9), diagnose.Maintenance, "maintenance scheduled", []string{"Reboot", "00:10:00 GMT", "no room"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tell(t, scenario(arm.Settings{}, estate.Of(c.objects, apps(3))), func(s *story) {
				node := s.cluster.Machines("apps")[1].Name
				s.leadsWith(s.findsOnly("apps", c.cause), c.cause, c.says...)
				s.leadsWith(s.whyNode(node), c.cause, c.says...)
				cause := s.leadsWith(s.findsOnly("", c.cause), c.cause, "leaves the pool at 3 nodes")
				if cause.Brief != c.brief || cause.Severity != ops.Degraded || cause.Pool != "apps" || !slices.Equal(cause.Nodes, []string{node}) {
					t.Errorf("%+v", cause)
				}
				s.repairs(cause)
				s.findsOnly("")
				s.AssertNoHarm()
				if count := s.cluster.Pool("apps").Get("count").Int(); count != 3 {
					t.Errorf("the pool ends with %d nodes", count)
				}
			})
		})
	}
}

func TestTheFixForANodeFitsItsPool(t *testing.T) {
	for name, c := range map[string]struct {
		cluster      estate.Cluster
		says, offers string
		severity     ops.Level
	}{
		"at its maximum":   {estate.Of(silent("apps/1"), apps(3, estate.Autoscaled(1, 3))), "only if pods need one", "Remove", ops.Degraded},
		"all of them":      {estate.Of(silent("apps/0")+silent("apps/1"), apps(2)), "firewall", "", ops.Failing},
		"a busy pool":      {estate.Of(silent("apps/1"), apps(3, estate.InState("Upgrading"))), "has ended", "", ops.Degraded},
		"auto-provisioned": {estate.Of(manifest.AutoProvisionedNode("aks-gpu-x7k2p", "gpu")+silent("aks-gpu-x7k2p"), apps(1)), "NodePool gpu", "", ops.Degraded},
		"hosted":           {estate.Of(manifest.HostedNode("aks-hostedpool-0")+silent("aks-hostedpool-0"), apps(1)), "Azure support", "", ops.Degraded},
		"pods are Pending": {estate.Of(silent("apps/1")+web(9), apps(3)), "web has 3 Pending pods", "Replace", ops.Failing},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, scenario(arm.Settings{}, c.cluster), func(s *story) {
				cause, offers := s.leadsWith(s.why(""), diagnose.NotReady, c.says), ""
				if len(cause.Offers) > 0 {
					offers, _, _ = strings.Cut(cause.Offers[0].Label, " ")
				}
				if offers != c.offers || cause.Severity != c.severity {
					t.Errorf("%+v", cause)
				}
			})
		})
	}
}

func TestAScheduledEventIsJudgedByItsKind(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of(web(3)+scheduled("apps/0", "Freeze"), apps(3))), func(s *story) {
		if cause := s.leadsWith(s.why(""), diagnose.Maintenance, "few seconds"); cause.Severity != ops.Healthy || len(cause.Offers) > 0 {
			t.Errorf("a Freeze is an alarm: %+v", cause)
		}
		s.cluster.Apply(scheduled("apps/0", "Redeploy"))
		time.Sleep(time.Second)
		s.repairs(s.leadsWith(s.why(""), diagnose.Maintenance, "Redeploy", "Drain aks-apps"))
		s.AssertNoHarm()
		s.cluster.Apply(manifest.NodeCondition("apps/0", "VMEventScheduled", "False", "", "") + manifest.NodeCondition("apps/1", "AgentHealthy", "True", "", ""))
		time.Sleep(time.Second)
		s.findsOnly("")
		s.cluster.Apply(manifest.Warning("Node", "apps/2", "RebootScheduled", "Reboot Scheduled"))
		s.leadsWith(s.why(""), diagnose.Maintenance, "Reboot")
		time.Sleep(20 * time.Minute)
		s.findsOnly("")
	})
}

func TestASpotEvictionIsNamedBeforeAndAfterTheNodeHasGone(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of("", apps(2, estate.Spot))), func(s *story) {
		node := s.cluster.Machines("apps")[1].Name
		s.cluster.Apply(scheduled(node, "Preempt"))
		s.leadsWith(s.findsOnly("", diagnose.SpotEviction), diagnose.SpotEviction, node, "scale the pool back")
		s.cluster.Apply(silent(node))
		s.findsOnly("", diagnose.SpotEviction)
		s.cluster.Change("apps", estate.Props{"count": 1})
		time.Sleep(15 * time.Minute)
		s.leadsWith(s.findsOnly("", diagnose.SpotEviction), diagnose.SpotEviction, "has evicted 1 Spot node", node)
		time.Sleep(time.Hour)
		s.findsOnly("")
	})
}

func TestOneNodeIsDiagnosedAlone(t *testing.T) {
	tell(t, scenario(twoUnjoined, estate.Of(silent("apps/0")+silent("apps/1"), apps(7))), func(s *story) {
		machines := s.cluster.Machines("apps")
		for i, id := range map[int]string{0: diagnose.NotReady, 6: diagnose.NotJoined} {
			d := s.whyNode(strings.ToUpper(machines[i].Name))
			if cause := s.leadsWith(d, id); len(d.Causes) != 1 || len(d.Elsewhere) != 2 || !slices.Equal(cause.Offers[0].Change.Nodes, []string{machines[i].Name}) {
				t.Errorf("%+v", d)
			}
		}
		s.leadsWith(s.whyNode(machines[6].Name), diagnose.NotJoined, "scale it back to 7")
		if d := s.whyNode(machines[2].Name); len(d.Causes) > 0 || len(d.Elsewhere) != 2 {
			t.Errorf("a sound node has %+v", d)
		}
		_, err := s.oncall.DiagnoseNode(s.Context(), s.oncall.Cluster().ID, machines[6].Name+"x", nil)
		if e := errs.From(err); e == nil || e.Kind != errs.Invalid || !strings.Contains(e.Fix, "Did you mean "+machines[6].Name) {
			t.Errorf("a mistyped name gives %v", err)
		}
	})
}

func TestACleanPoolPointsToTroubleElsewhere(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of(web(12), apps(2), estate.Pool("old", "D4s_v5", 1, estate.Tainted("old=true:NoSchedule"), estate.InState("Upgrading")))), func(s *story) {
		if d := s.findsOnly("system"); len(d.Elsewhere) != 1 || d.Elsewhere[0].Pool != "apps" {
			t.Errorf("%+v", d.Elsewhere)
		}
		if d := s.findsOnly("apps", diagnose.AutoscalerOff); len(d.Elsewhere) > 0 {
			t.Errorf("%+v", d.Elsewhere)
		}
		if busy := s.findsOnly("", diagnose.AutoscalerOff, diagnose.Busy).Causes[1]; busy.Pool != "old" || busy.Severity != ops.Healthy {
			t.Errorf("%+v", busy)
		}
	})
}

func TestAHeldUpgradeNamesTheNodeThePodAndTheBudget(t *testing.T) {
	old := apps(2, estate.Props{"orchestratorVersion": "1.32.7"})
	tell(t, scenario(arm.Settings{}, estate.Of(web(2)+manifest.MinAvailable("web", 2), old)), func(s *story) {
		s.oncall.Start(ops.Change{Kind: ops.Upgrade, Pool: "apps", Edits: props.Edits{props.Set(props.Version, "1.33.5")}, Accept: ops.Consents{"budget"}})
		time.Sleep(10 * time.Minute)
		node := s.cluster.Machines("apps")[0].Name
		for _, d := range []diagnose.Diagnosis{s.findsOnly("", diagnose.BudgetBlocks), s.why("apps"), s.whyNode(node)} {
			cause := s.leadsWith(d, diagnose.BudgetBlocks, "budget default/web blocks", "pod default/web-", "cannot be evicted from "+node, "still on 1.32.7")
			if strings.Contains(fmt.Sprint(cause.Offers), "Add") {
				t.Errorf("it offers %+v", cause.Offers)
			}
		}
	})
}

func TestAnUpgradeThatGoesWellIsNoAlarm(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of(web(3)+manifest.DaemonSet("agent"), apps(3, estate.Props{"orchestratorVersion": "1.32.7"}))), func(s *story) {
		running := s.oncall.Start(ops.Change{Kind: ops.Upgrade, Pool: "apps", Edits: props.Edits{props.Set(props.Version, "1.33.5")}})
		for range 80 {
			time.Sleep(20 * time.Second)
			if d := s.why(""); alarms(d) {
				t.Fatal(d.Markdown())
			}
		}
		running.Ends(ops.RunDone)
	})
}

func TestABusyPoolIsListedWithItsDurationAndProgress(t *testing.T) {
	for ago, severity := range map[time.Duration]ops.Level{10 * time.Minute: ops.Healthy, 2 * time.Hour: ops.Degraded} {
		began := arm.Settings{Activity: []arm.Activity{{Pool: "apps", Caller: "ana@example.com", Ago: ago, Running: true}}}
		tell(t, scenario(began, estate.Of(web(3), apps(3, estate.InState("Upgrading")))), func(s *story) {
			if cause := s.leadsWith(s.why(""), diagnose.Busy, "began "+txt.Brief(ago)+" ago, by ana@example.com", "3 nodes Ready"); cause.Severity != severity {
				t.Errorf("after %v it is %s", ago, cause.Severity)
			}
		})
	}
}

func TestADeadNodeThatStillHasPodsIsReplaced(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of(web(3), apps(3))), func(s *story) {
		s.cluster.Apply(silent("apps/1"))
		time.Sleep(3 * 24 * time.Hour)
		s.repairs(s.leadsWith(s.findsOnly("", diagnose.NotReady), diagnose.NotReady, "not been Ready for 3d", "unlikely to help", "1 pod there"))
		s.findsOnly("")
		if count := s.cluster.Pool("apps").Get("count").Int(); count != 3 {
			t.Errorf("the pool ends with %d nodes", count)
		}
	})
}
