package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/props"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func TestBudgetsThatAllowNoEviction(t *testing.T) {
	apps := estate.Pool("apps", "D4s_v5", 3)
	ledger := func(replicas int, budgets string) estate.Cluster {
		return estate.Of(manifest.Deployment("shop/ledger", replicas)+budgets, apps)
	}
	keepOne := manifest.MinAvailable("shop/ledger", 1)
	stalls := func(r workloadRig) {
		if run := r.run(r.plan(r.rotation("D8s_v5"), ops.CheckBudget)); run.State != ops.RunPaused {
			r.Errorf("the forced run is %s: %s", run.State, run.Outcome)
		}
		r.world.AssertNoHarm()
	}

	withWorkloads(t, "one replica", ledger(1, keepOne), func(r workloadRig) {
		r.finds(r.plan(r.rotation("D8s_v5")), ops.CheckBudget, ops.Blocker, "shop/ledger (minAvailable 1)", "1 healthy of 1 pod", "covers shop/ledger-", "Add a replica")
		r.finds(r.plan(ops.Change{Kind: ops.Scale, Edits: props.Edits{props.Set(props.Count, 2)}}), ops.CheckBudget, ops.Warning, "if Azure picks")
		if f := r.finds(r.plan(r.rotation("D8s_v5"), ops.CheckBypassBudget), ops.CheckBudget, ops.Warning, "deleted without an eviction"); !f.Accepted {
			r.Error("the bypass is not shown as accepted")
		}
		stalls(r)
	})
	withWorkloads(t, "maxUnavailable 0", ledger(3, manifest.MaxUnavailable("shop/ledger", 0)), func(r workloadRig) {
		r.finds(r.plan(r.rotation("D8s_v5")), ops.CheckBudget, ops.Blocker, "maxUnavailable 0", "3 healthy of 3 pods")
	})
	withWorkloads(t, "two replicas", ledger(2, keepOne), func(r workloadRig) {
		p := r.plan(r.rotation("D8s_v5"))
		r.passes(p, ops.CheckBudget, ops.CheckBarePod, ops.CheckLocalData, ops.CheckPodFit)
		r.succeeds(p)
	})
	withWorkloads(t, "two budgets", ledger(3, keepOne+strings.Replace(keepOne, `"name":"ledger"`, `"name":"second"`, 1)), func(r workloadRig) {
		r.finds(r.plan(r.rotation("D8s_v5")), ops.CheckBudget, ops.Blocker, "shop/ledger and shop/second", "3 pods of Deployment shop/ledger")
		stalls(r)
	})
	withWorkloads(t, "spent for now", estate.Of(manifest.Deployment("shop/ledger", 4, manifest.OnePerNode())+manifest.MaxUnavailable("shop/ledger", 1), apps), func(r workloadRig) {
		r.finds(r.plan(r.rotation("D8s_v5")), ops.CheckBudget, ops.Warning, "no eviction now", "3 of 4 pods healthy")
	})
}

func TestLossesNeedConsent(t *testing.T) {
	apps := estate.Pool("apps", "D4s_v5", 2)
	withWorkloads(t, "each its own", estate.Of(manifest.Pod("debug")+manifest.Deployment("cache", 2, manifest.EmptyDir()), apps), func(r workloadRig) {
		p := r.plan(r.renaming("D8s_v5"))
		r.finds(p, ops.CheckBarePod, ops.Blocker, "default/debug")
		r.finds(p, ops.CheckLocalData, ops.Blocker, "2 pods of Deployment default/cache", "emptyDir scratch")
		r.finds(r.plan(r.renaming("D8s_v5"), ops.CheckBarePod), ops.CheckLocalData, ops.Blocker)
		r.finds(r.plan(ops.Change{Kind: ops.Stop}), ops.CheckBarePod, ops.Warning, "default/debug")

		// What the plan accepts, the drain does not ask for again.
		if run := r.run(r.plan(r.renaming("D8s_v5"), ops.CheckBarePod, ops.CheckLocalData)); run.State != ops.RunDone || len(r.world.Harms()) != 3 {
			r.Errorf("the run is %s (%s), with %+v", run.State, run.Outcome, r.world.Harms())
		}
	})

	ephemeral := strings.Replace(manifest.Deployment("build", 1, manifest.EmptyDir()), `"emptyDir":{}`, `"ephemeral":{}`, 1)
	withWorkloads(t, "ephemeral volumes and Jobs", estate.Of(ephemeral+manifest.Job("import"), apps), func(r workloadRig) {
		p := r.plan(r.renaming("D8s_v5"))
		r.finds(p, ops.CheckLocalData, ops.Blocker, "Deployment default/build", "ephemeral volume scratch")
		r.finds(p, "running-job", ops.Warning, "Job default/import")
	})

	many := ""
	for i := range 20 {
		many += manifest.Pod(fmt.Sprint("debug", i))
	}
	withWorkloads(t, "a long list is complete", estate.Of(many, apps), func(r workloadRig) {
		p := r.plan(r.renaming("D8s_v5"))
		if missing := p.MissingConsents(); len(missing) != 20 || !slices.Contains(missing, "bare-pod=default/debug19") {
			r.Errorf("the plan asks for %v", missing)
		}
	})
}

// owned is a pod of an operator's kind.
func owned(name, kind, owner string, options ...manifest.Option) string {
	reference := fmt.Sprintf(`"ownerReferences":[{"apiVersion":"example.com/v1","kind":%q,"name":%q,"uid":"1","controller":true}],"name":%q`, kind, owner, name)
	return strings.Replace(manifest.Pod(name, options...), fmt.Sprintf(`"name":%q`, name), reference, 1)
}

func runsOnce(t *corev1.PodTemplateSpec) { t.Spec.RestartPolicy = corev1.RestartPolicyNever }

func emptyDirAt(path string) manifest.Option {
	return func(t *corev1.PodTemplateSpec) {
		t.Spec.Volumes = []corev1.Volume{{Name: "files", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
		t.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "files", MountPath: path}}
	}
}

func TestEveryRemovalNamesTheSamePods(t *testing.T) {
	objects := manifest.Deployment("dns", 2, emptyDirAt("/tmp")) + manifest.Deployment("uploads", 1, emptyDirAt("/data")) +
		manifest.Deployment("trainer", 1, manifest.Annotated("karpenter.sh/do-not-disrupt", "true")) +
		owned("extract", "Workflow", "nightly", runsOnce) + owned("manager", "InstanceManager", "manager", runsOnce)
	withWorkloads(t, "by workload", estate.Of(objects, estate.Pool("spare", "D4s_v5", 0), estate.Pool("apps", "D4s_v5", 1)), func(r workloadRig) {
		node := []string{r.nodes()[0].Name}
		for _, c := range []struct {
			change ops.Change
			loss   ops.Severity
		}{
			{r.rotation("D8s_v5"), ops.Blocker}, {ops.Change{Kind: ops.Delete}, ops.Blocker},
			{ops.Change{Kind: ops.DrainNodes, Nodes: node}, ops.Blocker}, {ops.Change{Kind: ops.RemoveNodes, Nodes: node}, ops.Blocker},
			{ops.Change{Kind: ops.RemoveNodes, Nodes: node, Replace: true}, ops.Blocker}, {drainingTo(0), ops.Blocker},
			{ops.Change{Kind: ops.Stop}, ops.Warning}, {scaleTo(0), ops.Warning},
		} {
			p := r.plan(c.change)
			if worst := p.Impact[0]; len(p.Impact) != 5 || worst.Workload != "default/uploads" || worst.Effect != ops.DataLost {
				r.Errorf("%s: the impact is %+v", c.change.Command(), p.Impact)
			}
			if c.loss == ops.Blocker {
				r.asks(r.finds(p, ops.CheckLocalData, c.loss), "local-data=default/uploads")
			}
			r.names(r.finds(p, ops.CheckLocalData, c.loss, "emptyDir files"), "default/uploads")
			r.names(r.finds(p, ops.CheckDoNotEvict, c.loss, "karpenter.sh/do-not-disrupt=true"), "default/trainer")
			r.names(r.finds(p, ops.CheckScratch, ops.Warning, "default/dns (files)"), "default/dns")
			r.names(r.finds(p, "running-job", ops.Warning), "default/nightly")
			if named := objectsOf(p, "running-job"); len(named) != 1 {
				r.Errorf("%s: the pods that run once are %v", c.change.Kind, named)
			}
		}
	})
}

func TestAnOperatorsBudgetIsLeftAlone(t *testing.T) {
	budget := strings.Replace(manifest.MaxUnavailable("orders", 0), `"name":"orders"`,
		`"name":"primary","ownerReferences":[{"apiVersion":"example.com/v1","kind":"Cluster","name":"orders","uid":"1"}]`, 1)
	withWorkloads(t, "and explained", estate.Of(manifest.Deployment("orders", 3)+budget, threeApps), func(r workloadRig) {
		f := r.finds(r.plan(r.rotation("D8s_v5")), ops.CheckBudget, ops.Blocker, "default/primary", "signals the operator", "waits")
		r.asks(f, "budget=default/orders")
		if text := f.Message + f.Fix; strings.Contains(text, "relax") || strings.Contains(text, "bypass") {
			r.Errorf("the advice is %q", text)
		}
	})
}

func TestPodsThatMayComeBack(t *testing.T) {
	objects := manifest.Deployment("steered", 1, manifest.Tolerates("node.kubernetes.io/unschedulable")) +
		manifest.Deployment("anywhere", 2, manifest.Tolerates(""), manifest.Selects(link.ModeLabel, "user"))
	withWorkloads(t, "tolerate the soft taint too", estate.Of(objects, threeApps), func(r workloadRig) {
		p := r.plan(r.renaming("D8s_v5"))
		r.asks(r.finds(p, ops.CheckReturningPod, ops.Warning, "may come back"), "returning-pod=default/anywhere")
		if named := objectsOf(p, ops.CheckReturningPod); len(named) != 1 || len(p.Blockers()) > 0 {
			r.Errorf("the findings are %+v", p.Findings)
		}
	})
}

func TestABrokenWorkloadsLastReadyPod(t *testing.T) {
	objects := manifest.Deployment("reports", 3, manifest.OnePerNode()) + manifest.Deployment("single", 1)
	withWorkloads(t, "is warned of", estate.Of(objects, estate.Pool("apps", "D4s_v5", 1)), func(r workloadRig) {
		change := r.renaming("D8s_v5")
		p := r.plan(change)
		r.asks(r.finds(p, ops.CheckHealthGate, ops.Warning, "1 of 3 pods Ready"), "health-gate=default/reports")
		if named := objectsOf(p, ops.CheckHealthGate); len(named) != 1 {
			r.Errorf("the gate is asked for %v", named)
		}
		change.Accept = ops.Consents{"health-gate=default/reports"}
		r.asks(r.finds(r.plan(change), ops.CheckHealthGate, ops.Warning))
	})
}
