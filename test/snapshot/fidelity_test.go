package snapshot

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/engine"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

var (
	mainID    = estate.Cluster{}.ID()
	nodeGroup = "/subscriptions/" + estate.Subscription + "/resourceGroups/MC_" + estate.Group + "_" + estate.Name + "_" + estate.Region
	zones     = []string{"westeurope-1", "westeurope-2", "westeurope-3"}
	bigger    = ops.Change{Kind: ops.Rotate, Pool: "apps", Edits: props.Edits{props.Set(props.VMSize, "Standard_D8s_v5")}}
)

func generationAbove(n string) m.Option {
	return func(t *corev1.PodTemplateSpec) {
		above := corev1.NodeSelectorRequirement{Key: "acme.io/generation", Operator: corev1.NodeSelectorOpGt, Values: []string{n}}
		t.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{above}}},
		}}}
	}
}

// odd has one of everything that a plain dump would lose.
func odd() *sim.Scenario {
	objects := m.Deployment("shop/web", 5, m.SpreadOverZones(), m.StartsIn(time.Minute)) + m.MinAvailable("shop/web", 4) + m.LoadBalancer("shop/web", "Local") +
		m.StatefulSet("shop/db", zones, m.OnePerNode()) + m.MaxUnavailable("shop/db", 1) + m.DaemonSet("kube-system/agent", m.HostPort(9100)) +
		m.Deployment("kube-system/coredns", 2, m.Tolerates("CriticalAddonsOnly")) + m.MinAvailable("kube-system/coredns", 2) +
		m.Deployment("shop/crashing", 2, m.CrashesOn("")) + m.Deployment("shop/unpulled", 1, m.Annotated(m.Waits, "ImagePullBackOff")) +
		m.Deployment("shop/huge", 1, m.Requests("90", "1Gi")) + m.Deployment("shop/modern", 2, generationAbove("2023")) +
		m.Deployment("shop/uploads", 1, m.EmptyDirAt("files", "/srv/files"), m.EmptyDirAt("cache", "/srv/thumbnails")) +
		m.Deployment("shop/pinned", 1, m.OnNode("apps/3")) + m.Deployment("shop/iis", 2, m.Selects("kubernetes.io/os", "windows")) +
		m.Deployment("shop/delicate", 1, m.Annotated("karpenter.sh/do-not-disrupt", "true")) + m.Deployment("shop/idle", 0, m.Selects("agentpool", "apps")) +
		m.Pod("shop/debug") + m.Job("shop/nightly-29000123") + m.CronJob("shop/nightly", m.Selects("tier", "apps")) +
		m.Operated("shop/orders", m.Switchover, []string{"apps/0", "apps/2"}) + m.RoleBudgets("shop/orders", 2) +
		m.NodeCondition("apps/2", "DiskPressure", "True", "KubeletHasDiskPressure", "") + m.NodeCondition("mixed/0", "Ready", "Unknown", "", "") +
		m.EvictedNode("cheap/1") + m.NodeOffering("apps/0", map[corev1.ResourceName]int64{"acme.io/dongle": 2}) +
		"\n---\n{apiVersion: v1, kind: Node, metadata: {name: apps/4, labels: {licence: cad}}, spec: {unschedulable: true, taints: [{key: repair, effect: NoSchedule}]}}\n"
	subnet := estate.InSubnet("nodes")
	cluster := estate.Of(objects,
		estate.Pool("system", "D4s_v5", 2, estate.System, estate.AddOnsOnly, subnet),
		estate.Pool("apps", "D4s_v5", 5, estate.Zonal, subnet, estate.Props{"nodeLabels": estate.Props{"tier": "apps", "acme.io/generation": "2024"}}),
		estate.Pool("appstmp", "D4s_v5", 1, subnet, estate.Tainted("parked:NoSchedule"), estate.Props{"currentOrchestratorVersion": "1.32.4", "orchestratorVersion": "1.32.4"}),
		estate.Pool("winapp", "D4s_v5", 2, estate.Windows, subnet), estate.MixedPool("mixed", subnet, estate.Tainted("only=mixed:NoSchedule")),
		estate.Pool("parking", "D2s_v5", 2, subnet, estate.Tainted("parked:NoSchedule"), estate.Props{"scaleDownMode": "Deallocate"}),
		estate.Pool("cheap", "D4s_v5", 2, estate.Spot, subnet, estate.Props{"scaleSetEvictionPolicy": "Deallocate"}),
	).With(estate.FlatNetwork).Maintained(arm.NodeOSSchedule, "Sunday", "01:00", 4)
	return estate.Scenario(sim.Settings{Settings: arm.Settings{
		Quotas:       []arm.Quota{{Name: "Standard_D4s_v5", Limit: 120, UsedElsewhere: 10}, {Name: arm.SpotQuota, Limit: 12}},
		Sizes:        []arm.Size{{Name: "Standard_D8s_v9", MemoryGiB: 20, TempGiB: 300, Generation1: true}},
		Restrictions: []arm.Restriction{{Size: "Standard_D8ps_v5"}, {Size: "Standard_D16s_v5", Zones: []string{"3"}}},
		Subnets:      []arm.Subnet{{Name: "nodes", Addresses: 2043, UsedElsewhere: 100}},
		Unjoined:     []arm.Unjoined{{Pool: "winapp", Machines: 1}},
		Locks:        []arm.Lock{{Name: "keep", Scope: mainID + "/agentPools/mixed", Level: arm.CanNotDelete}},
		NotActions:   []string{"*/upgradeNodeImageVersion/action"},
		Versions:     arm.Versions{RemovedVersions: []string{"1.32.4"}},
	}}, cluster)
}

func TestACopyHasTheSameNodesAndPods(t *testing.T) {
	story(t, "odd", odd(), func(t *testing.T, w *simtest.World, o *operator.Operator) {
		second := w.Main().Machines("apps")[1].Name
		o.Does(ops.Change{Kind: ops.RemoveNodes, Pool: "apps", Nodes: []string{second}, Drain: ops.DrainOptions{None: true}})
		w.Main().Change("parking", estate.Props{"count": 1})
		time.Sleep(10 * time.Minute)
		w.Main().Kube().Deny("delete", "leases")
		plain, _ := Compare(t, o.Engine, o.Cluster().ID)

		want, got := must(o.Kube(t.Context(), o.Cluster())), must(plain.Kube(t.Context(), plain.Operator.Cluster()))
		unkept := cmp.Options{
			cmpopts.IgnoreFields(ops.Node{}, "ResourceVersion"), cmpopts.IgnoreFields(ops.Condition{}, "Message", "Since"),
			cmpopts.IgnoreFields(ops.Wait{}, "Message"), cmpopts.IgnoreFields(ops.Pod{}, "Unschedulable"), cmpopts.EquateEmpty(),
		}
		if diff := cmp.Diff([]any{want.Nodes, want.Unbound, want.Claims}, []any{got.Nodes, got.Unbound, got.Claims}, unkept); diff != "" {
			t.Errorf("-cluster +copy:\n%s", diff)
		}
		sameFact(t, facts.Sizes, o, plain)
		sameFact(t, facts.Quotas, o, plain)
		sameFact(t, facts.Maintenance, o, plain)

		plain.Does(ops.Change{Kind: ops.Scale, Pool: "apps", Edits: props.Edits{props.Set(props.Count, 5)}, Accept: ops.Consents{"subnet"}})
		plain.Does(ops.Change{Kind: ops.Scale, Pool: "parking", Edits: props.Edits{props.Set(props.Count, 2)}})
		if awake := ops.Running(must(plain.Kube(t.Context(), plain.Operator.Cluster())).NodesOf("parking")); len(awake) != 2 || len(plain.World.Main().Machines("parking")) != 2 {
			t.Errorf("scaling out did not start the deallocated machine: %v", ops.NodeNames(awake))
		}
		if last := plain.World.Main().Machines("apps")[4].Name; last != strings.TrimSuffix(second, "1")+"5" {
			t.Errorf("after %s was removed, a new machine is %s", second, last)
		}
	})
}

func sameFact[V any](t *testing.T, source *facts.Source[V], o *operator.Operator, twin Twin) {
	read := func(o *operator.Operator) V {
		return must(engine.Read(t.Context(), o.Engine, source, o.Cluster(), "").Result())
	}
	if diff := cmp.Diff(read(o), read(twin.Operator)); diff != "" {
		t.Errorf("%s (-cluster +copy):\n%s", source.Name, diff)
	}
}

func shop() estate.Cluster {
	objects := m.Deployment("shop/web", 4, m.StartsIn(90*time.Second)) + m.MinAvailable("shop/web", 3) + m.StatefulSet("shop/db", zones) +
		m.Deployment("shop/uploads", 1, m.EmptyDir()) + m.Pod("shop/debug") + m.DaemonSet("kube-system/agent")
	return estate.Of(objects, estate.Pool("apps", "D4s_v5", 3, estate.Zonal, estate.Labelled("tier", "apps"),
		estate.Props{"tags": estate.Props{"owner": "payments"}, "messageOfTheDay": "aGVsbG8="}))
}

// consenting is the change with every consent that it asks for.
func consenting(o *operator.Operator, change ops.Change) ops.Change {
	change.Accept = o.Plan(change).MissingConsents()
	return change
}

func harmKinds(w *simtest.World) []link.HarmKind {
	return slices.Sorted(slices.Values(seq.Map(w.Harms(), func(h link.Harm) link.HarmKind { return h.Kind })))
}

func TestARunTakesAsLongAndDoesTheSameHarmOnACopy(t *testing.T) {
	story(t, "rotation", estate.Scenario(sim.Settings{}, shop()), func(t *testing.T, w *simtest.World, o *operator.Operator) {
		timed := func(o *operator.Operator, pool string) time.Duration {
			began, change := time.Now(), bigger
			change.Pool = pool
			o.Does(consenting(o, change))
			return time.Since(began)
		}
		twins := seq.Map([]bool{false, true}, func(on bool) Twin { return Take(t, o.Engine, o.Cluster().ID, capture.Options{Anonymize: on}) })
		want := timed(o, "apps")
		for _, twin := range twins {
			if took := timed(twin.Operator, twin.Copy.Pools[1].Copy); (took - want).Abs() > want/10 {
				t.Errorf("the rotation takes %s of simulated time on a copy, and %s on the cluster", took, want)
			}
			if got := harmKinds(twin.World); len(got) == 0 || !slices.Equal(got, harmKinds(w)) {
				t.Errorf("the harm is %v on a copy, and %v on the cluster", got, harmKinds(w))
			}
		}
	})
}

func TestAPausedRotationCanBeResumedOrRolledBackOnACopy(t *testing.T) {
	story(t, "paused", estate.Scenario(sim.Settings{}, shop()), func(t *testing.T, w *simtest.World, o *operator.Operator) {
		run := o.Start(consenting(o, bigger)).Reaches("Drain")
		time.Sleep(20 * time.Second)
		o.Pause(run.ID)
		run.Ends(ops.RunPaused)
		w.Main().Change("apps", estate.Props{"nodeLabels": estate.Props{"tier": "changed"}}) // which a resume must notice, and carry over
		time.Sleep(5 * time.Minute)
		Compare(t, o.Engine, o.Cluster().ID)
		for _, anonymize := range []bool{false, true} {
			for kind, size := range map[ops.ChangeKind]string{ops.Resume: "Standard_D8s_v5", ops.Rollback: "Standard_D4s_v5"} {
				twin := Take(t, o.Engine, o.Cluster().ID, capture.Options{Anonymize: anonymize})
				pool := twin.Copy.Pools[1].Copy
				twin.Does(ops.Change{Kind: kind, Pool: pool}) // with the consents that the tags hold
				if pools := twin.Operator.Cluster().Pools; len(pools) != 2 || twin.World.Main().Pool(pool).Get("vmSize").Str != size {
					t.Errorf("after a %s, the copy has %v", kind, pools)
				}
			}
		}
	})
}

func TestWhatCannotBeReadIsUnknownOnTheCopyToo(t *testing.T) {
	forbidden := func(api sim.API, end string) sim.Fault {
		return sim.Fault{API: api, PathEnd: end, Status: http.StatusForbidden}
	}
	for source, fault := range map[string]sim.Fault{
		"the quota": forbidden(sim.ARM, "westeurope/usages"), "the VM sizes": forbidden(sim.ARM, "/skus"), "the resource locks": forbidden(sim.ARM, "/locks"),
		"some of the resource locks":    forbidden(sim.ARM, estate.Name+"/providers/Microsoft.Authorization/locks"),
		"the cluster's virtual network": forbidden(sim.ARM, "/virtualNetworks"), "the machines of apps": forbidden(sim.ARM, "apps/machines"),
		"the upgrades of apps": forbidden(sim.ARM, "apps/upgradeProfiles/default"), "the login's rights on cluster": forbidden(sim.ARM, "/permissions"),
		"the persistentvolumes": forbidden(sim.Kube, "/persistentvolumes"), "the persistentvolumeclaims": forbidden(sim.Kube, "/persistentvolumeclaims"),
		"the namespaces": forbidden(sim.Kube, "/namespaces"), "the poddisruptionbudgets": forbidden(sim.Kube, "/poddisruptionbudgets"),
		"everything in Kubernetes, because the login": forbidden(sim.Kube, ""), "everything in Kubernetes, because the server": {API: sim.Kube, Drop: true},
	} {
		story(t, source, estate.Scenario(sim.Settings{Faults: []sim.Fault{fault}}, shop()), func(t *testing.T, _ *simtest.World, o *operator.Operator) {
			plain, anonymized := Compare(t, o.Engine, o.Cluster().ID)
			if notes := Load(t, plain.Copy).Notes; len(notes) == 0 || !strings.Contains(notes[0], source) || notes[0] != plain.Gaps[0].String() {
				t.Errorf("the folder records %q, and the gaps are %v", notes, plain.Gaps)
			}
			if len(anonymized.Gaps) != len(plain.Gaps) {
				t.Errorf("the gaps are %v, and anonymized %v", plain.Gaps, anonymized.Gaps)
			}
		})
	}
}

func TestAReaderCanTakeASnapshotAndItOnlyReads(t *testing.T) {
	reader := arm.Settings{Actions: []string{"*/read", "*/listClusterUserCredential/action"}, Locks: []arm.Lock{{Name: "nodes", Scope: nodeGroup, Level: arm.CanNotDelete}}}
	story(t, "reader", estate.Scenario(sim.Settings{Settings: reader}, shop()), func(t *testing.T, w *simtest.World, _ *operator.Operator) {
		o := operator.New(t, w, func(s *wire.Settings) { s.Engine.ReadOnly = true })
		taken := must(o.Capture(t.Context(), o.Cluster().ID, capture.Options{}))
		if len(taken.Gaps) > 0 || fmt.Sprint(taken.Counts) != "6 nodes, 4 workloads and 15 pods" {
			t.Errorf("the copy has %v, and lacks %v", taken.Counts, taken.Gaps)
		}
		w.AssertNoWrites()
		if slices.ContainsFunc(w.Requests(), func(r sim.Request) bool {
			return r.DryRun || strings.HasSuffix(r.Path, "/secrets") || strings.Contains(r.Path, "/configmaps")
		}) {
			t.Error("a dry run was sent, or Secrets or ConfigMaps were read")
		}
		Compare(t, o.Engine, o.Cluster().ID)
	})
}
