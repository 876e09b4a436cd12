package rotation

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

// Stories of the workloads that clusters really run.

var (
	inTier   = manifest.Selects("tier", "apps")
	tier     = estate.Labelled("tier", "apps")
	eachNode = []string{"apps/0", "apps/1", "apps/2"}
)

func agreeing(change ops.Change, consents ...ops.Consent) ops.Change {
	change.Accept = change.Accept.With(consents...)
	return change
}

func inBatches(change ops.Change, batch ops.Batch) ops.Change {
	change.Drain.Batch = batch
	return change
}

var auto = ops.Batch{Auto: true}

// atEachPace tells a story one node at a time, all nodes together and with --batch auto.
func atEachPace(t *testing.T, cluster estate.Cluster, told func(*story, ops.Change)) {
	for _, batch := range []ops.Batch{{Nodes: 1}, {Percent: 100}, auto} {
		t.Run(batch.String(), func(t *testing.T) {
			tell(t, cluster, func(s *story) { told(s, inBatches(rotate, batch)) })
		})
	}
}

func (s *story) harmedOnly(kind link.HarmKind, objects ...string) {
	s.Helper()
	for _, h := range s.Harms() {
		if h.Kind != kind || !slices.ContainsFunc(objects, func(object string) bool { return strings.HasPrefix(h.Object, object) }) {
			s.Errorf("harm that nobody agreed to: %+v", h)
		}
	}
}

func (s *story) fared(run ops.Run, workload string) ops.ObservedImpact {
	s.Helper()
	at := slices.IndexFunc(run.Impact, func(i ops.ObservedImpact) bool { return i.Workload == workload })
	if at < 0 {
		s.Fatalf("the run says nothing of %s: %+v", workload, run.Impact)
	}
	return run.Impact[at]
}

func TestScratchVolumesNeedNoConsent(t *testing.T) {
	tell(t, estate.Of(manifest.Deployment("dns", 2, manifest.EmptyDirAt("tmp", "/tmp")), apps(2)), func(s *story) {
		s.operator().Does(rotate)
		s.rotated()
	})
}

func TestAConsentCoversNoWorkloadThatTurnsUpLater(t *testing.T) {
	data := manifest.EmptyDirAt("data", "/data")
	for check, late := range map[ops.Check]string{
		ops.CheckLocalData:  manifest.Deployment("late", 1, data),
		ops.CheckDoNotEvict: manifest.Deployment("late", 1, manifest.Annotated("karpenter.sh/do-not-disrupt", "true")),
		ops.CheckBarePod:    manifest.Pod("late"),
	} {
		t.Run(string(check), func(t *testing.T) {
			atEachPace(t, estate.Of(web(3)+manifest.Deployment("carts", 2, data), apps(3)), func(s *story, change ops.Change) {
				running := s.operator().Start(agreeing(change, ops.CheckLocalData.For("default/carts"), check.For("default/carts"))).Reaches("Create")
				s.cluster.Apply(late)
				run := running.Ends(ops.RunPaused, "--accept "+string(check)+"=default/late")
				if evictions := s.Calls(http.MethodPost, "/pods/late"); len(evictions) > 0 {
					s.Errorf("%s was sent without consent", evictions[0].Path)
				}
				s.harmedOnly(link.LocalDataLost, "default/carts")
				s.operator().Does(run.Offers[1].Change)
				s.isLike("apps", "apps", newSize)
			})
		})
	}
}

func TestAConsentForACronJobCoversItsLaterJobs(t *testing.T) {
	data := manifest.EmptyDirAt("data", "/data")
	tell(t, estate.Of(manifest.CronJob("report", data)+manifest.Job("report-29000001", inTier, data), apps(2, tier)), func(s *story) {
		o := s.operator()
		asked := o.Plan(rotate).MissingConsents()
		if !slices.Equal(asked, ops.Consents{"local-data=default/report"}) {
			s.Fatalf("the plan asks for %v", asked)
		}
		running := o.Start(agreeing(rotate, asked...)).Reaches("Create")
		s.cluster.Apply(manifest.Job("report-29000002", inTier, data))
		if report := s.fared(running.Ends(ops.RunDone), "default/report"); report.Kind != "CronJob" || report.Moves != 4 || report.Worse != "" {
			s.Errorf("report fared so: %+v", report)
		}
	})
}

func TestAnOwnersNameIsNeverReadAsMoreConsents(t *testing.T) {
	tell(t, estate.Of(manifest.Pod("notes", manifest.OwnedBy("Notebook", "a,bare-pod"), manifest.EmptyDirAt("data", "/data")), apps(2)), func(s *story) {
		asked := s.operator().Plan(rotate).MissingConsents()
		if len(asked) != 1 || strings.Contains(asked.Flags(), ",") {
			s.Fatalf("the plan asks for %v", asked)
		}
		findings := slices.DeleteFunc(s.operator().Plan(agreeing(rotate, asked...)).Findings, func(f ops.Finding) bool { return len(f.Accept) == 0 && !f.Accepted })
		if len(findings) != 1 || !findings[0].Accepted {
			s.Errorf("with that consent the findings are %+v", findings)
		}
	})
}

func TestADaemonSetBehindALoadBalancerEndsOnlyByConsent(t *testing.T) {
	ingress := manifest.DaemonSet("ingress", manifest.Selects("agentpool", "apps")) + manifest.LoadBalancer("ingress", corev1.ServiceExternalTrafficPolicyLocal)
	for name, change := range map[string]ops.Change{"rotation": rotate, "new name": toNext, "deletion": {Kind: ops.Delete, Pool: "apps"}, "scale-in": drainingTo(0)} {
		t.Run(name, func(t *testing.T) {
			tell(t, estate.Of(ingress+manifest.DaemonSet("agent"), apps(2)), func(s *story) {
				p := s.operator().Plan(change)
				want := ops.Impact{Workload: "default/ingress", Kind: "DaemonSet", Replicas: 2, ReadyBefore: 2, Effect: ops.Down}
				if !slices.Equal(p.MissingConsents(), ops.Consents{"daemonset=default/ingress"}) || !slices.Equal(p.Impact, []ops.Impact{want}) {
					s.Fatalf("the plan asks for %v, and its impact is %+v", p.MissingConsents(), p.Impact)
				}
				if run := s.operator().Does(agreeing(change, p.MissingConsents()...)); len(run.Impact) != 1 || run.Impact[0].Impact != want || run.WorseThanPlanned() {
					s.Errorf("the run's impact is %+v", run.Impact)
				}
			})
		})
	}
	tell(t, estate.Of(ingress, apps(2)), func(s *story) {
		if run := s.operator().Does(drainingTo(1)); !slices.Contains(run.Plan.Passed, "daemonset") || len(run.Plan.Impact)+len(run.Impact) > 0 {
			s.Errorf("a node is left, and yet the plan has %+v and %+v, and the run %+v", run.Plan.Findings, run.Plan.Impact, run.Impact)
		}
	})
}

func TestReplicasThatAreLabelledWithTheirNodesAreStillReplicas(t *testing.T) {
	tell(t, estate.Of("", apps(3, tier)), func(s *story) {
		for i, node := range s.machineNames() {
			s.cluster.Apply(manifest.Pod(fmt.Sprint("db-", i), inTier, manifest.OnNode(node), manifest.OwnedBy("Database", "db"), manifest.Labelled("node", node),
				manifest.Annotated(manifest.Operator, string(manifest.Recreate))))
		}
		time.Sleep(time.Minute)
		s.operator().Does(rotate)
		s.rotated()
	})
}

func TestAPodThatEndsWithItsMachineIsReported(t *testing.T) {
	tell(t, estate.Of(web(3), apps(3)), func(s *story) {
		change, node := s.removalOfFirstNode()
		running := s.operator().Start(change).Reaches("step: Delete the machine").Reaches("InProgress")
		s.cluster.Apply(manifest.Pod("latecomer", manifest.OnNode(node)))
		running.Ends(ops.RunDone, "worse than planned: default/latecomer was down")
	})
}

func TestABrokenWorkloadWeakensTheGateForNoOther(t *testing.T) {
	licensed := "\n---\n{apiVersion: v1, kind: Node, metadata: {name: apps/0, labels: {licensed: \"true\"}}}\n"
	objects := licensed + manifest.Deployment("reports", 3, manifest.CrashesOn("!licensed"), manifest.OnePerNode()) +
		manifest.Deployment("slow", 3, manifest.StartsIn(6*time.Minute))
	for _, consent := range []ops.Consent{ops.CheckHealthGate.For("default/reports"), ops.CheckHealthGate.ForAll()} {
		t.Run(string(consent), func(t *testing.T) {
			atEachPace(t, estate.Of(objects, apps(3)), func(s *story, change ops.Change) {
				s.operator().Start(change).Ends(ops.RunPaused, "--accept health-gate=default/reports")
				s.AssertNoHarm()
				run := s.operator().Does(agreeing(resume, consent))
				s.harmedOnly(link.NoReadyPod, "default/reports")
				if lowest := s.cluster.Kube().LowestReady("default/slow"); lowest == 0 {
					s.Error("slow lost its last Ready pod")
				}
				if !strings.HasPrefix(run.Outcome, "worse than planned: default/reports has not recovered") {
					s.Errorf("the outcome is %q", run.Outcome)
				}
			})
		})
	}
}

func TestAWorkloadThatNeverRanHoldsNothingUp(t *testing.T) {
	atEachPace(t, estate.Of(web(3)+manifest.Deployment("wreck", 3, manifest.CrashesOn("kubernetes.io/os=linux")), apps(3)), func(s *story, change ops.Change) {
		if run := s.operator().Does(change); run.WorseThanPlanned() {
			s.Errorf("the outcome is %q", run.Outcome)
		}
		s.rotated()
	})
}

func TestTheGateWaitsForNoPodThatIsNotMadeAgain(t *testing.T) {
	objects := web(3) +
		manifest.Pod("step", manifest.OnNode("apps/0"), manifest.OwnedBy("Workflow", "nightly"), manifest.Restarts(corev1.RestartPolicyNever)) +
		manifest.Pod("manager", manifest.OnNode("apps/1"), manifest.OwnedBy("InstanceManager", "manager-1"))
	atEachPace(t, estate.Of(objects, apps(3)), func(s *story, change ops.Change) {
		s.operator().Does(change)
		s.rotated()
	})
}

func TestOperatorsGetTheirSignalAndMoveTheirPods(t *testing.T) {
	for name, objects := range map[string]string{
		"switchover":    manifest.Operated("db", manifest.Switchover, eachNode, inTier) + manifest.RoleBudgets("db", 3),
		"eviction hook": manifest.Operated("db", manifest.OnEviction, eachNode, inTier) + manifest.OperatorBudget("db", 3),
		"webhook":       manifest.Operated("db", manifest.DenyEviction, eachNode, inTier),
	} {
		t.Run(name, func(t *testing.T) {
			atEachPace(t, estate.Of(web(3)+objects, apps(3, tier)), func(s *story, change ops.Change) {
				run := s.operator().Does(agreeing(change, ops.CheckBudget.For("default/db")))
				s.rotated()
				if deleted := s.Calls(http.MethodDelete, "/pods/"); len(deleted) > 0 {
					s.Errorf("akspool deleted %s", deleted[0].Path)
				}
				if db := s.fared(run, "default/db"); db.Moves != 6 || db.ReadyBefore != 3 || db.LowestReady == 0 || db.ReadyAfter != 3 {
					s.Errorf("db fared so: %+v", db)
				}
			})
		})
	}
}

func TestAReplicaGoesAheadWhenASurgeHasNoRoomForItsNode(t *testing.T) {
	objects := manifest.Deployment("web", 3, inTier, manifest.OnePerNode()) +
		manifest.Operated("db", manifest.Switchover, eachNode, inTier) + manifest.RoleBudgets("db", 3)
	tell(t, estate.Of(objects, apps(3, tier)), func(s *story) {
		s.operator().Does(agreeing(surging, ops.CheckBudget.For("default/db")))
		s.rotated()
	})
}

func TestABudgetThatNoOperatorOpensIsAskedAtAModestPace(t *testing.T) {
	objects := web(6) + manifest.Operated("db", manifest.Recreate, eachNode, inTier) + manifest.RoleBudgets("db", 3)
	atEachPace(t, estate.Of(objects, apps(3, tier)), func(s *story, change ops.Change) {
		run := s.operator().Start(agreeing(change, ops.CheckBudget.For("default/db"))).Ends(ops.RunPaused, "disruption budget default/db-primary")
		if strings.Contains(run.Err.Fix, "relax") || strings.Contains(run.Err.Fix, "bypass") {
			s.Errorf("the advice on an operator's budget is: %s", run.Err.Fix)
		}
		for _, p := range s.cluster.Kube().Pods() {
			if p.Namespace == "default" && p.Name != "db-0" && !strings.Contains(p.Spec.NodeName, "appstmp") {
				s.Errorf("pod %s is still on %s", p.Name, p.Spec.NodeName)
			}
		}
		asked, most := len(s.Calls(http.MethodPost, "/pods/db-0/eviction")), int(run.Ended.Sub(run.Started)/(5*time.Second))
		if asked < 10 || asked > most {
			s.Errorf("the primary's eviction was asked for %d times", asked)
		}
		s.AssertNoHarm()
	})
}

func TestALocalServiceAlwaysHasANodeInTheLoadBalancer(t *testing.T) {
	slow, service := manifest.StartsIn(2*time.Minute), manifest.LoadBalancer("ingress", corev1.ServiceExternalTrafficPolicyLocal)
	for name, ingress := range map[string]string{
		"with a budget":    manifest.Deployment("ingress", 2, slow) + manifest.MinAvailable("ingress", 1),
		"without a budget": manifest.Deployment("ingress", 3, slow),
		"a DaemonSet":      manifest.DaemonSet("ingress", inTier),
		"a StatefulSet":    manifest.StatefulSet("ingress", []string{"", ""}, slow),
	} {
		t.Run(name, func(t *testing.T) {
			atEachPace(t, estate.Of(web(3)+ingress+service, apps(3, tier)), func(s *story, change ops.Change) {
				change.Drain.Hold = true
				s.operator().Start(change).Ends(ops.RunPaused, "--hold-before-delete")
				for _, n := range s.cluster.Kube().Nodes() {
					if _, excluded := n.Labels[ops.ExcludeLabel]; excluded != n.Spec.Unschedulable {
						s.Errorf("node %s: cordoned %t, out of the load balancer %t", n.Name, n.Spec.Unschedulable, excluded)
					}
				}
				s.operator().Does(resume)
				s.rotated()
			})
		})
	}
}

func tolerates(effects ...corev1.TaintEffect) manifest.Option {
	return func(t *corev1.PodTemplateSpec) {
		for _, effect := range effects {
			t.Spec.Tolerations = append(t.Spec.Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
}

func TestPodsThatTolerateTheCordonAreSteeredAway(t *testing.T) {
	typha := manifest.Deployment("typha", 2, inTier, manifest.HostPort(5473), tolerates(corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute))
	cluster := estate.Of(web(6)+typha+manifest.MaxUnavailable("typha", 1), apps(3, tier))
	atEachPace(t, cluster, func(s *story, change ops.Change) {
		s.operator().Does(change)
		s.rotated()
	})
	tell(t, cluster, func(s *story) {
		s.operator().Start(held).Ends(ops.RunPaused)
		s.operator().Does(rollback)
		s.rolledBack()
	})
}

func TestMachinesWithReturningPodsGoOneAtATime(t *testing.T) {
	for name, options := range map[string][]manifest.Option{
		"with a host port": {inTier, manifest.Tolerates(""), manifest.HostPort(5473)},
		"without":          {inTier, manifest.Tolerates("")},
	} {
		t.Run(name, func(t *testing.T) {
			typha := manifest.Deployment("typha", 2, options...) + manifest.MaxUnavailable("typha", 1)
			// This takes a greater share of the new nodes, so the scheduler prefers the old ones.
			typha += manifest.DaemonSet("ballast", inTier, manifest.Requests("3", "12Gi"))
			large := apps(3, tier, estate.Props{"vmSize": "Standard_D32s_v5"})
			atEachPace(t, estate.Of(web(6)+typha, large), func(s *story, change ops.Change) {
				run := s.operator().Start(change).Ends(ops.RunPaused, "--accept returning-pod=default/typha")
				s.AssertNoHarm()
				s.operator().Does(run.Offers[1].Change)
				s.isLike("apps", "apps", newSize)
				s.harmedOnly(link.PodKilled, "default/typha")
				if s.cluster.Kube().LowestReady("default/typha") == 0 {
					s.Error("typha lost its last Ready pod")
				}
			})
		})
	}
}

func TestTheDrainCountsDataDiskSlots(t *testing.T) {
	// A D2s_v5 attaches four disks, and the plan sees only those.
	small := with(toNext, func(c *ops.Change) {
		c.Edits = props.Edits{props.Set(props.VMSize, "Standard_D2s_v5"), props.Set(props.Count, 1)}
	})
	tell(t, estate.Of(manifest.StatefulSet("db", make([]string, 4)), apps(1)), func(s *story) {
		running := s.operator().Start(small).Reaches("Create")
		s.cluster.Apply(manifest.StatefulSet("queue", make([]string, 2)))
		running.Ends(ops.RunPaused, "data disk slots")
		s.AssertNoHarm()
	})
}

func TestARunSaysFirstWhatWasWorseThanPlanned(t *testing.T) {
	tell(t, estate.Of(web(6), apps(3)), func(s *story) {
		running := s.operator().Start(rotate).Reaches("Create")
		s.cluster.Apply(manifest.Deployment("zeta", 1))
		run := running.Ends(ops.RunDone, "worse than planned: default/zeta was down")
		want := ops.ObservedImpact{
			Impact:  ops.Impact{Workload: "default/web", Kind: "Deployment", Replicas: 6, ReadyBefore: 6, Moves: 12, Effect: ops.Reduced},
			Planned: ops.Reduced, LowestReady: 5, ReadyAfter: 6,
		}
		if len(run.Impact) != 2 || run.Impact[0].Workload != "default/zeta" || run.Impact[1] != want {
			s.Errorf("the impact is %+v", run.Impact)
		}
	})
}
