package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func TestGPUPodsNeedGPUs(t *testing.T) {
	cluster := estate.Of(manifest.Deployment("ml/train", 2, manifest.GPUs(1)),
		estate.Pool("gpu", "NC24ads_A100_v4", 2, estate.Props{"gpuInstanceProfile": "MIG1g", "gpuProfile": estate.Props{"driver": "None"}}))

	withWorkloads(t, "the profile is kept and the GPUs are awaited", cluster, func(r workloadRig) {
		p := r.plan(r.renaming("NC48ads_A100_v4", props.Set(props.Count, 1)))
		r.passes(p, ops.CheckPodFit)
		r.succeeds(p)
		if pool := r.world.Main().Pool("next"); pool.Get("gpuInstanceProfile").Str != "MIG1g" || pool.Get("gpuProfile.driver").Str != "None" {
			r.Errorf("the new pool is %s", pool)
		}
		advertised := r.world.Main().Machines("next")[0].GPUsAt
		moves := r.world.Main().Kube().Moves()
		at := slices.IndexFunc(moves, func(m kubeapi.Move) bool { return m.Workload == "ml/train" && m.Action == kubeapi.Evicted })
		if at < 0 || moves[at].Time.Before(advertised) {
			r.Errorf("GPUs came at %s, and the moves were %+v", advertised.Format(time.TimeOnly), moves)
		}
	})
	withWorkloads(t, "a size without GPUs", cluster, func(r workloadRig) {
		r.finds(r.plan(r.rotation("D32s_v5")), ops.CheckPodFit, ops.Blocker, "2 pods of Deployment ml/train", "1 nvidia.com/gpu", "has none")
		r.strands(r.rotation("D32s_v5", props.Unset(props.GPUInstance), props.Unset(props.GPUDriver)), "train")
	})
}

// New nodes lack the labels and taints that were set with kubectl, which affects where pods can run.
func TestLabelsAndTaintsSetByHand(t *testing.T) {
	const byHand = `{"apiVersion":"v1","kind":"Node","metadata":{"name":"apps/0","labels":{"license":"cad"}},` +
		`"spec":{"taints":[{"key":"dongle","value":"usb","effect":"NoSchedule"},{"key":"akspool/drain","effect":"PreferNoSchedule"}]}}`
	cluster := estate.Of(byHand+manifest.Deployment("cad", 1, manifest.Selects("license", "cad"), manifest.Tolerates("dongle")), estate.Pool("apps", "D4s_v5", 3))

	withWorkloads(t, "are listed, and block", cluster, func(r workloadRig) {
		p := r.plan(r.rotation("D8s_v5"))
		r.finds(p, "set-by-hand", ops.Warning, "label license=cad", "1 of 3 nodes only")
		r.finds(p, "set-by-hand", ops.Warning, "taint dongle=usb:NoSchedule", "1 of 3 nodes only")
		r.finds(p, ops.CheckPodFit, ops.Blocker, "Deployment default/cad", "license=cad")
		if listed := slices.DeleteFunc(slices.Clone(p.Findings), func(f ops.Finding) bool { return f.Check != "set-by-hand" }); len(listed) != 2 {
			r.Errorf("what AKS sets is listed too: %+v", listed)
		}
		r.strands(r.rotation("D8s_v5"), "cad")
	})
	withWorkloads(t, "the offered label mends it", cluster, func(r workloadRig) {
		r.succeeds(r.plan(r.finds(r.plan(r.rotation("D8s_v5")), "set-by-hand", ops.Warning, "license=cad").Offers[0].Change))
	})
}

// A pod with a zonal disk needs a new node in the zone of that disk.
func TestZonalDisks(t *testing.T) {
	data := estate.Pool("data", "E4s_v5", 3, estate.Zonal)
	lrs := estate.Of(manifest.StatefulSet("db", []string{"westeurope-1", "westeurope-2", "westeurope-3"}), data)
	zrs := estate.Of(manifest.StatefulSet("db", []string{"", "", ""}), data)
	twoZones, twoNodes := props.Set(props.Zones, []string{"1", "2"}), props.Set(props.Count, 2)

	withWorkloads(t, "a zone is dropped", lrs, func(r workloadRig) {
		r.finds(r.plan(r.rotation("E4s_v5", twoZones)), ops.CheckPodFit, ops.Blocker, "db-2", "zone 3")
		r.strands(r.rotation("E4s_v5", twoZones), "db-2")
	})
	withWorkloads(t, "too few nodes", lrs, func(r workloadRig) {
		r.finds(r.plan(r.rotation("E8s_v5", twoNodes)), ops.CheckPodFit, ops.Blocker, "2 nodes cannot cover 3 zones", "--node-count 3")
		r.strands(r.rotation("E8s_v5", twoNodes), "db-")
	})
	withWorkloads(t, "a node in each zone", lrs, func(r workloadRig) {
		r.succeeds(r.plan(r.finds(r.plan(r.rotation("E8s_v5", twoNodes)), ops.CheckPodFit, ops.Blocker).Offers[0].Change))
	})
	withWorkloads(t, "ZRS without a zone", zrs, func(r workloadRig) { r.succeeds(r.plan(r.rotation("E4s_v5", twoZones))) })
	withWorkloads(t, "ZRS on two nodes", zrs, func(r workloadRig) { r.succeeds(r.plan(r.rotation("E8s_v5", twoNodes))) })
}

// A pod that selects the pool by its name cannot move to a pool of another name.
func TestSelectorsOnThePool(t *testing.T) {
	nightly := manifest.CronJob("report", func(t *corev1.PodTemplateSpec) {
		in := corev1.NodeSelectorRequirement{Key: link.PoolLabel, Operator: corev1.NodeSelectorOpIn, Values: []string{"apps"}}
		t.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{in}}},
		}}}
	})
	apps := estate.Pool("apps", "D4s_v5", 3, estate.Labelled("workload", "web"))
	selecting := func(label, value string) estate.Cluster {
		return estate.Of(manifest.Deployment("api", 2, manifest.Selects(label, value))+nightly, apps)
	}

	withWorkloads(t, "the name is kept", selecting("agentpool", "apps"), func(r workloadRig) {
		p := r.plan(r.rotation("D8s_v5"))
		r.finds(p, ops.CheckPodFit, ops.Blocker, "Deployment default/api", "temporary pool", "agentpool=apps", "label of your own")
		r.passes(p, "idle-selector")
		r.strands(r.rotation("D8s_v5"), "api")
	})
	withWorkloads(t, "a new name", selecting("agentpool", "apps"), func(r workloadRig) {
		p := r.plan(r.renaming("D8s_v5"))
		r.finds(p, ops.CheckPodFit, ops.Blocker, "Deployment default/api", "agentpool=apps", "label of your own")
		r.finds(p, "idle-selector", ops.Warning, "CronJob default/report", link.PoolLabel+" in (apps)")
		r.strands(r.renaming("D8s_v5"), "api")
	})
	withWorkloads(t, "the size", selecting(corev1.LabelInstanceTypeStable, "Standard_D4s_v5"), func(r workloadRig) {
		r.finds(r.plan(r.rotation("D8s_v5")), ops.CheckPodFit, ops.Blocker, "instance-type=Standard_D4s_v5", "label of your own")
	})
	withWorkloads(t, "a label of one's own", selecting("workload", "web"), func(r workloadRig) { r.succeeds(r.plan(r.rotation("D8s_v5"))) })
	withWorkloads(t, "CronJobs cannot be read", selecting("workload", "web"), func(r workloadRig) {
		r.world.Main().Kube().Deny("*", "cronjobs")
		r.finds(r.plan(r.renaming("D8s_v5")), "idle-selector", ops.Unknown, "CronJobs")
	})
}

func TestRoomOnTheNewPool(t *testing.T) {
	objects := manifest.Deployment("web", 6, manifest.Requests("1200m", "1Gi")) + manifest.DaemonSet("kube-system/logs", manifest.Requests("200m", "128Mi"))
	manual := estate.Of(objects, estate.Pool("apps", "D4s_v5", 2))

	withWorkloads(t, "the pods size the pool", manual, func(r workloadRig) {
		p := r.plan(r.renaming("D2s_v5"))
		if p.To.Count != 6 {
			r.Errorf("6 pods that need a node each get %d", p.To.Count)
		}
		r.succeeds(p)
	})
	withWorkloads(t, "the sum of the vCPUs is not enough", manual, func(r workloadRig) {
		change := r.renaming("D2s_v5", props.Set(props.Count, 4))
		r.finds(r.plan(change), ops.CheckPodFit, ops.Blocker, "2 pods of Deployment default/web", "requests 1200m cpu", "500m left of 1900m", "--node-count 6")
		r.strands(change, "web")
	})
	withWorkloads(t, "an autoscaled pool grows", estate.Of(objects, estate.Pool("apps", "D4s_v5", 2, estate.Autoscaled(1, 8))), func(r workloadRig) {
		p := r.plan(r.renaming("D2s_v5", props.Set(props.Count, 4)))
		r.finds(p, ops.CheckPodFit, ops.Warning, "up to 6 nodes")
		r.succeeds(p)
	})
	withWorkloads(t, "the sizes cannot be read", manual, func(r workloadRig) {
		r.world.Inject(sim.Fault{Path: "/skus", Status: 403})
		r.finds(r.plan(r.renaming("D2s_v5")), ops.CheckPodFit, ops.Unknown, "Standard_D2s_v5")
	})
	withWorkloads(t, "a deletion", manual, func(r workloadRig) {
		r.finds(r.plan(ops.Change{Kind: ops.Delete}), ops.CheckPodFit, ops.Blocker, "without pool apps", "taint CriticalAddonsOnly")
	})
	withWorkloads(t, "one node", manual, func(r workloadRig) {
		drain := ops.Change{Kind: ops.DrainNodes, Nodes: []string{r.nodes()[0].Name}}
		r.finds(r.plan(drain), ops.CheckPodFit, ops.Blocker, "3 pods of Deployment default/web", "without "+drain.Nodes[0])
	})
	withWorkloads(t, "the way back from a forced rotation", manual, func(r workloadRig) {
		r.strands(r.renaming("D2s_v5", props.Set(props.Count, 4)), "web")
		back := r.plan(ops.Change{Kind: ops.Rollback})
		r.passes(back, ops.CheckPodFit)
		if run := r.run(back); run.State != ops.RunDone || len(r.pending()) > 0 {
			r.Errorf("the rollback is %s: %s", run.State, run.Outcome)
		}
	})
}

func TestPodsThatCannotBeJudged(t *testing.T) {
	objects := manifest.Deployment("batch", 1, func(t *corev1.PodTemplateSpec) { t.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "fpga"}} }) +
		manifest.Deployment("anywhere", 3, manifest.Tolerates(""), manifest.Selects(link.ModeLabel, "user"))
	withWorkloads(t, "are unknown or warned of", estate.Of(objects, estate.Pool("apps", "D4s_v5", 3)), func(r workloadRig) {
		p := r.plan(r.rotation("D8s_v5"))
		r.finds(p, ops.CheckPodFit, ops.Unknown, "Deployment default/batch", "a resource claim")
		r.finds(p, ops.CheckReturningPod, ops.Warning, "Deployment default/anywhere", "drained node")
		if slices.Contains(p.Passed, ops.CheckPodFit) || len(p.Blockers()) > 0 {
			r.Errorf("passed %v, found %+v", p.Passed, p.Findings)
		}
	})
}

func TestScaleInThatStrandsPods(t *testing.T) {
	const cordoned = `{"apiVersion":"v1","kind":"Node","metadata":{"name":"apps/0"},"spec":{"unschedulable":true}}`
	asking := func(cpu string) estate.Cluster {
		return estate.Of(cordoned+manifest.Deployment("web", 4, manifest.Requests(cpu, "1Gi")), estate.Pool("apps", "D4s_v5", 3))
	}
	toTwo := ops.Change{Kind: ops.Scale, Edits: props.Edits{props.Set(props.Count, 2)}}

	withWorkloads(t, "Azure picks", asking("1540m"), func(r workloadRig) {
		p := r.plan(toTwo)
		r.finds(p, "stranded-pods", ops.Warning, "Azure picks", "Deployment default/web", "may be left Pending", "1540m cpu")
		r.run(p)
		r.leavesPending("web")
	})
	withWorkloads(t, "the cordoned node is offered", asking("1540m"), func(r workloadRig) {
		idle := r.nodes()[0].Name
		r.succeeds(r.plan(r.finds(r.plan(toTwo), "stranded-pods", ops.Warning).Offers[0].Change))
		if left := r.nodes(); len(left) != 2 || slices.ContainsFunc(left, func(n *corev1.Node) bool { return n.Name == idle }) {
			r.Errorf("%d nodes are left, and %s should not be one", len(left), idle)
		}
	})
	withWorkloads(t, "no choice leaves room", asking("1540m"), func(r workloadRig) {
		change := scaleTo(1)
		r.asks(r.finds(r.plan(change), "stranded-pods", ops.Blocker, "no choice of 2 nodes", "2 pods of Deployment default/web"), "stranded-pods=default/web")
		change.Accept = ops.Consents{"stranded-pods=default/web"}
		r.run(r.plan(change))
		r.leavesPending("web")
	})
	withWorkloads(t, "there is room", asking("500m"), func(r workloadRig) {
		p := r.plan(toTwo)
		r.passes(p, "stranded-pods")
		r.succeeds(p)
	})
}

func TestATemplateThatNamesItsNode(t *testing.T) {
	withWorkloads(t, "has nowhere to go", estate.Of("", threeApps), func(r workloadRig) {
		nodes := r.nodes()
		r.world.Main().Apply(manifest.Deployment("licence", 1, manifest.OnNode(nodes[0].Name)) + manifest.CronJob("backup", manifest.OnNode(nodes[0].Name)))
		for _, change := range []ops.Change{r.rotation("D8s_v5"), {Kind: ops.DrainNodes, Nodes: []string{nodes[0].Name}}} {
			r.asks(r.finds(r.plan(change), ops.CheckPodFit, ops.Blocker, "nodeName"), "pod-fit=default/licence")
		}
		r.names(r.finds(r.plan(r.rotation("D8s_v5")), "idle-selector", ops.Warning, "nodeName"), "default/backup")
		r.names(r.finds(r.plan(scaleTo(2)), "stranded-pods", ops.Warning, "nodeName"), "default/licence")
		r.passes(r.plan(ops.Change{Kind: ops.RemoveNodes, Nodes: []string{nodes[1].Name}}), ops.CheckPodFit)
		r.passes(r.plan(drainingTo(1)), ops.CheckPodFit)
	})
}

func TestDaemonSetsThatDoNotFollow(t *testing.T) {
	objects := manifest.DaemonSet("logs", manifest.Selects(link.PoolLabel, "apps")) +
		manifest.DaemonSet("agent", func(t *corev1.PodTemplateSpec) { t.Spec.Tolerations = nil }) +
		manifest.DaemonSet("elsewhere", manifest.Selects(link.PoolLabel, "spare")) + manifest.Deployment("web", 4, manifest.Tolerates("dedicated"))
	withWorkloads(t, "are named, and no other", estate.Of(objects, estate.Pool("spare", "D4s_v5", 1), threeApps), func(r workloadRig) {
		for _, c := range []struct {
			change ops.Change
			words  string
			want   []string
		}{
			{r.rotation("D8s_v5"), "on the temporary pool appstmp, so", []string{"default/logs"}},
			{r.renaming("D8s_v5"), "on pool next", []string{"default/logs"}},
			{r.rotation("D8s_v5", props.Set(props.Taints, []string{"dedicated=web:NoSchedule"})), "or the new pool apps", []string{"default/agent", "default/logs"}},
			{ops.Change{Kind: ops.Delete}, "on pool spare", []string{"default/logs"}},
		} {
			p := r.plan(c.change)
			r.finds(p, "daemonset", ops.Warning, c.words)
			r.passes(p, "idle-selector")
			if got := objectsOf(p, "daemonset"); !slices.Equal(got, c.want) {
				r.Errorf("%s names %v, want %v", p.Change.Command(), got, c.want)
			}
		}
		r.passes(r.plan(ops.Change{Kind: ops.DrainNodes, Nodes: []string{r.nodes()[0].Name}}), "daemonset")
	})
}

func TestACheckThatLackedAnInputIsUnknown(t *testing.T) {
	objects := manifest.StatefulSet("db", []string{""}) + manifest.DaemonSet("agent", manifest.Selects(corev1.LabelArchStable, "amd64"))
	withWorkloads(t, "the rights", estate.Of("", threeApps), func(r workloadRig) {
		r.world.Inject(sim.Fault{API: sim.Kube, Path: "selfsubjectaccessreviews", Status: 403})
		if p := r.plan(r.rotation("D8s_v5")); slices.Contains(p.Passed, "kubernetes") || len(p.Blockers()) > 0 || objectsOf(p, "kubernetes") == nil {
			r.Errorf("passed %v, found %+v", p.Passed, p.Findings)
		}
	})
	withWorkloads(t, "the sizes", estate.Of(objects, threeApps), func(r workloadRig) {
		r.world.Inject(sim.Fault{Path: "/skus", Status: 403})
		r.names(r.finds(r.plan(scaleTo(2)), "stranded-pods", ops.Unknown, "data disks"), "default/db")
		r.names(r.finds(r.plan(r.rotation("D4s_v5", props.Set(props.MaxPods, 50))), ops.CheckPodFit, ops.Unknown, "data disks"), "default/db")
		r.names(r.finds(r.plan(r.rotation("D4pds_v5")), "daemonset", ops.Unknown, "architecture"), "default/agent")
	})
}

func TestUpdatesThatStrandPods(t *testing.T) {
	cluster := estate.Of(manifest.Deployment("web", 2, manifest.Selects("tier", "web"), manifest.Tolerates("known"))+manifest.CronJob("report", manifest.Selects("tier", "web")),
		estate.Pool("apps", "D4s_v5", 2, estate.Labelled("tier", "web")))
	tainting := func(taint string) ops.Change {
		return ops.Change{Kind: ops.Update, Edits: props.Edits{props.Set(props.Taints, []string{taint})}}
	}

	withWorkloads(t, "warnings", cluster, func(r workloadRig) {
		r.passes(r.plan(tainting("known=yes:NoExecute")), "stranded-pods", "idle-selector")
		r.finds(r.plan(tainting("sku=gpu:NoSchedule")), "stranded-pods", ops.Warning, "when next restarted", "2 pods of Deployment default/web", "sku=gpu:NoSchedule")

		p := r.plan(ops.Change{Kind: ops.Update, Edits: props.Edits{props.Set(props.Labels, map[string]string{"tier": "batch"})}})
		r.finds(p, "stranded-pods", ops.Warning, "Deployment default/web", "tier=web")
		r.finds(p, "idle-selector", ops.Warning, "CronJob default/report", "tier=web")

		p = r.plan(tainting("sku=gpu:NoExecute"))
		if f := r.finds(p, "stranded-pods", ops.Warning, "evicts 2 pods"); !strings.Contains(f.Message, "at once") {
			r.Errorf("the finding is %q", f.Message)
		}
		r.run(p)
		r.leavesPending("web")
	})
}

func TestPendingPodsTakeRoomOnTheNewNodesFirst(t *testing.T) {
	full := estate.Of(manifest.Deployment("big", 6, manifest.Requests("3", "1Gi")), estate.Pool("apps", "D4s_v5", 2, estate.Autoscaled(1, 2)))
	withWorkloads(t, "the finding says so, and its fix lifts the maximum", full, func(r workloadRig) {
		f := r.finds(r.plan(r.rotation("D8s_v5")), ops.CheckPodFit, ops.Blocker, "4 Pending pods would be scheduled first")
		if !strings.Contains(f.Fix, "--node-count 3 --max-count 3") {
			r.Errorf("the fix is %q", f.Fix)
		}
		r.passes(r.plan(f.Offers[0].Change), ops.CheckPodFit)
	})
}

// A D2s_v5 takes four data disks.
func TestDataDiskSlots(t *testing.T) {
	for disks, fits := range map[int]bool{4: true, 5: false} {
		db := manifest.StatefulSet("db", make([]string, disks), manifest.Requests("10m", "10Mi"), manifest.Selects(link.ModeLabel, "user"))
		withWorkloads(t, fmt.Sprint(disks, " disks"), estate.Of(db, estate.Pool("apps", "D2s_v5", 2)), func(r workloadRig) {
			node := []string{r.nodes()[0].Name}
			for _, change := range []ops.Change{
				r.renaming("D2ds_v5", props.Set(props.Count, 1)), {Kind: ops.DrainNodes, Nodes: node}, {Kind: ops.RemoveNodes, Nodes: node}, scaleTo(1), drainingTo(1),
			} {
				blockers := r.plan(change).Blockers()
				if fits != (len(blockers) == 0) || !fits && !strings.Contains(blockers[0].Message, "disk") {
					r.Errorf("%s has the blockers %+v", change.Command(), blockers)
				}
			}
			if fits {
				r.succeeds(r.plan(drainingTo(1)))
			} else {
				r.strands(ops.Change{Kind: ops.RemoveNodes, Nodes: node}, "db")
			}
		})
	}
}
