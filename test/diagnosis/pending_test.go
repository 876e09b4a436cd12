package diagnosis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
	"akspool/ops/diagnose"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func mounts(claim string) manifest.Option {
	return func(t *corev1.PodTemplateSpec) {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
		t.Spec.Volumes = append(t.Spec.Volumes, corev1.Volume{Name: claim, VolumeSource: source})
	}
}

func pendingClaim(name, class string) string {
	return fmt.Sprintf("\n---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s}, spec: {storageClassName: %s}, status: {phase: Pending}}\n", name, class)
}

func gate(t *corev1.PodTemplateSpec) {
	t.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/queue"}}
}

func waits(reason string) manifest.Option { return manifest.Annotated(manifest.Waits, reason) }

// hungAutoscaler does nothing, and leaves this status.
func hungAutoscaler(status string) string {
	return fmt.Sprintf("\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: cluster-autoscaler-status, annotations: {%s: 'true'}}, data: {status: %q}}\n", manifest.Hangs, status)
}

// statusAt takes the time from the start, at which a test's clock reads midnight on 1 January 2000.
func statusAt(at time.Duration, cluster, pool string) string {
	return fmt.Sprintf(`{time: "%s", autoscalerStatus: Running, clusterWide: {health: {status: %s}}, nodeGroups: [
{name: aks-apps-1-vmss, health: {status: %s}, scaleUp: {status: NoActivity}, scaleDown: {status: NoCandidates}}]}`, time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(at), cluster, pool)
}

func TestEachKindOfPendingPodIsListedWithItsReason(t *testing.T) {
	for name, c := range map[string]struct {
		objects, cause string
		severity       ops.Level
		says           []string
	}{
		"missing claim": {web(1, mounts("data")), diagnose.UnboundClaim, ops.Failing, []string{"does not exist: default/data", `"data" not found`}},
		"unbound claim": {
			web(1, mounts("data")) + pendingClaim("data", "fast") + manifest.Warning("PersistentVolumeClaim", "data", "ProvisioningFailed", `storageclass "fast" not found`),
			diagnose.UnboundClaim, ops.Failing, []string{"not bound: default/data", "StorageClass fast", "ProvisioningFailed"},
		},
		"a claim that waits for its pod": {web(1, mounts("data"), manifest.Selects("tier", "gold")) + pendingClaim("data", "managed-csi"), diagnose.NoMatch, ops.Failing, []string{"didn't match"}},
		"gate":                           {web(2, gate), diagnose.Gated, ops.Healthy, []string{"example.com/queue", "2 Pending pods"}},
		"no scheduler": {
			web(1, waits(manifest.NoScheduler), func(t *corev1.PodTemplateSpec) { t.Spec.SchedulerName = "volcano" }), diagnose.NotScheduled, ops.Failing, []string{"volcano"},
		},
		"DaemonSet": {manifest.DaemonSet("agent", manifest.Requests("9", "1Gi"), manifest.Selects("agentpool", "apps")), diagnose.Unschedulable, ops.Failing, []string{"DaemonSet default/agent", "Insufficient cpu", "for node aks-apps"}},
		"image":     {web(1, waits("ImagePullBackOff")), diagnose.NotStarting, ops.Failing, []string{"Back-off pulling image"}},
		"volume": {
			manifest.Pod("db", waits("ContainerCreating")) + manifest.Warning("Pod", "db", "FailedAttachVolume", "Multi-Attach error"), diagnose.NotStarting, ops.Failing, []string{"Multi-Attach"},
		},
		"scale-up":           {web(12), diagnose.ScalingUp, ops.Healthy, []string{"pool apps", "Insufficient cpu"}},
		"no rule":            {web(12) + hungAutoscaler(statusAt(0, "Healthy", "Healthy")), diagnose.Unschedulable, ops.Failing, []string{"2 Insufficient cpu"}},
		"stale status":       {web(12) + hungAutoscaler(statusAt(-time.Hour, "Healthy", "Healthy")), diagnose.AutoscalerStuck, ops.Failing, []string{"last written 1h ago"}},
		"no status":          {web(12) + hungAutoscaler(""), diagnose.AutoscalerStuck, ops.Failing, []string{"has none"}},
		"never initialised":  {web(12) + hungAutoscaler("autoscalerStatus: Initializing"), diagnose.AutoscalerStuck, ops.Failing, []string{"is Initializing"}},
		"cluster unhealthy":  {web(12) + hungAutoscaler(statusAt(0, "Unhealthy", "Healthy")), diagnose.AutoscalerUnhealthy, ops.Failing, []string{"the cluster unhealthy"}},
		"one pool unhealthy": {web(12) + hungAutoscaler(statusAt(0, "Healthy", "Unhealthy")), diagnose.AutoscalerUnhealthy, ops.Failing, []string{"pool apps unhealthy"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tell(t, scenario(arm.Settings{}, estate.Of(c.objects, apps(2, roomToGrow))), func(s *story) {
				time.Sleep(20 * time.Second)
				s.leadsWith(s.why("apps"), c.cause, c.says...)
				d := s.findsOnly("", c.cause)
				cause := s.leadsWith(d, c.cause, c.says...)
				if cause.Severity != c.severity || len(d.Gaps) > 0 {
					t.Errorf("%+v", d)
				}
				if strings.HasPrefix(c.cause, "autoscaler") {
					s.repairs(cause)
				}
			})
		})
	}
}

func TestAPodThatStartsSlowlyIsFirstUnmentionedThenInProgressThenStuck(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of("", apps(2))), func(s *story) {
		s.cluster.Apply(web(2, manifest.StartsIn(time.Hour)))
		time.Sleep(20 * time.Second)
		s.findsOnly("")
		time.Sleep(2 * time.Minute)
		s.findsOnly("", diagnose.Starting)
		time.Sleep(5 * time.Minute)
		s.findsOnly("", diagnose.NotStarting)
	})
}

func TestAStaleStatusIsNoCauseWhileNoPodWaits(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of(web(3)+hungAutoscaler(statusAt(-time.Hour, "Healthy", "Healthy")), apps(2, roomToGrow))), func(s *story) {
		if d := s.findsOnly(""); len(d.Gaps) != 1 {
			t.Errorf("the gaps are %+v", d.Gaps)
		}
	})
}

var autoProvisioning = estate.Props{"nodeProvisioningProfile": estate.Props{"mode": "Auto"}}

func TestNodePoolsSayWhyAutoProvisioningMakesNoNode(t *testing.T) {
	pods := web(5, manifest.Selects(link.NodePoolLabel, "batch")) + manifest.AutoProvisionedNode("aks-batch-x7k2p", "batch")
	for name, c := range map[string]struct{ objects, cause, says string }{
		"at its limit":    {pods + manifest.NodePool("batch", 4) + manifest.NodePool("other", 100), diagnose.NodePoolLimit, "NodePool batch uses 4 of its cpu limit of 4"},
		"below its limit": {pods + manifest.NodePool("batch", 8), diagnose.AutoProvisioning, "has not yet"},
		"Karpenter's word": {
			manifest.Pod("big", manifest.Requests("5", "1Gi")) + manifest.NodePool("default", 6) + manifest.Warning("Pod", "big", "FailedScheduling", "all available instance types exceed limits for nodepool"),
			diagnose.NodePoolLimit, "exceed limits",
		},
		"no such NodePool": {web(1, manifest.Selects(link.NodePoolLabel, "gpu")), diagnose.AutoProvisioning, "NodePool gpu, which does not exist"},
		"no such label":    {web(1, manifest.Selects("tier", "gold")), diagnose.AutoProvisioning, "lack the label tier=gold"},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, scenario(arm.Settings{}, estate.Of(c.objects, apps(1)).With(autoProvisioning)), func(s *story) {
				s.leadsWith(s.findsOnly("", c.cause), c.cause, c.says)
			})
		})
	}
	t.Run("unreadable", func(t *testing.T) {
		tell(t, scenario(arm.Settings{}, estate.Of(pods+manifest.NodePool("batch", 4), apps(1)).With(autoProvisioning)), func(s *story) {
			s.cluster.Kube().Deny("list", "nodepools")
			if d := s.findsOnly("", diagnose.AutoProvisioning); len(d.Gaps) != 1 || !strings.Contains(d.Gaps[0].Reason, `cannot list resource "nodepools"`) {
				t.Errorf("the gaps are %+v", d.Gaps)
			}
		})
	})
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomPool(r *rand.Rand, name string) estate.Props {
	return estate.Pool(name, "D4s_v5", 3, estate.Labelled("tier", name), oneOf(r, nil, estate.Autoscaled(1, 3), roomToGrow),
		oneOf(r, nil, nil, nil, estate.Spot, estate.InState("Upgrading"), estate.InState("Scaling"), estate.FailedWith("InternalOperationError", "Try again."), estate.Props{"scaleDownMode": "Deallocate"}))
}

func randomTrouble(r *rand.Rand, name string) string {
	node := oneOf(r, "apps/0", "apps/1", "more/0", "system/0", "aks-batch-x7k2p")
	options := []manifest.Option{
		manifest.Requests(oneOf(r, "100m", "1", "3", "9"), "1Gi"),
		oneOf(r, manifest.Selects("tier", oneOf(r, "apps", "more", "gold")), manifest.Selects(link.NodePoolLabel, "batch"), manifest.Tolerates(""), manifest.OnePerNode(), manifest.GPUs(1)),
		oneOf(r, manifest.EmptyDir(), manifest.EmptyDir(), gate, mounts("lost"), mounts("unbound"), waits("ImagePullBackOff"), waits(manifest.NoScheduler), manifest.StartsIn(time.Hour)),
	}
	return oneOf(r,
		manifest.Deployment(name, 1+r.IntN(12), options...), manifest.Deployment(name, 1+r.IntN(12), options[:2]...), manifest.DaemonSet(name, options...), manifest.Pod(name, options...),
		oneOf(r, silent(node), manifest.EvictedNode(node), manifest.NodeCondition(node, "Ready", "False", "", "")),
		oneOf(r, scheduled(node, oneOf(r, "Preempt", "Freeze", "Reboot")), manifest.NodeCondition(node, oneOf(r, "DiskPressure", "KubeletProblem"), "True", "", "")),
	)
}

// The simulator's own objects are the judge of what is Pending or sick.
func TestEveryPendingPodAndEverySickNodeIsInSomeCause(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r := rand.New(rand.NewPCG(seed, 14))
			objects := pendingClaim("unbound", "fast") + manifest.AutoProvisionedNode("aks-batch-x7k2p", "batch") + manifest.NodePool("batch", oneOf(r, 4, 40)) + oneOf(r, "", "", "", hungAutoscaler(""))
			for i := range 2 + r.IntN(6) {
				objects += randomTrouble(r, fmt.Sprint("w", i))
			}
			cluster := estate.Of(objects, randomPool(r, "apps"), randomPool(r, "more")).With(oneOf(r, nil, nil, autoProvisioning))
			tell(t, scenario(oneOf(r, arm.Settings{}, arm.Settings{}, outOfStock, outOfQuota), cluster), func(s *story) {
				for _, pause := range []time.Duration{1500 * time.Millisecond, 100 * time.Second, 6 * time.Minute, 20 * time.Minute} {
					time.Sleep(pause)
					s.accountsForAll(s.why(""))
				}
			})
		})
	}
}

func (s *story) accountsForAll(d diagnose.Diagnosis) {
	s.Helper()
	var named []string
	for _, c := range d.Causes {
		if named = slices.Concat(named, c.Pods, c.Nodes); c.Brief == "" || c.Fix == "" || len(c.Evidence) == 0 {
			s.Errorf("a cause is incomplete: %+v", c)
		}
	}
	var wanted []string
	parked := map[string]bool{}
	for _, n := range s.cluster.Kube().Nodes() {
		// The pool's count does not show which of its deallocated nodes a scale-in has left.
		pool := n.Labels[link.PoolLabel]
		parked[n.Name] = slices.Contains(n.Spec.Taints, link.ShutdownTaint) && pool != "" && s.cluster.Pool(pool).Get("scaleDownMode").Str == "Deallocate"
		if !parked[n.Name] && slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
			return (c.Status == corev1.ConditionTrue) != (c.Type == corev1.NodeReady) && time.Since(c.LastTransitionTime.Time) > time.Minute
		}) {
			wanted = append(wanted, n.Name)
		}
	}
	for _, p := range s.cluster.Kube().Pods() {
		young := time.Since(p.CreationTimestamp.Time) <= time.Minute || p.Status.StartTime != nil && time.Since(p.Status.StartTime.Time) <= time.Minute
		agentOfParked := len(p.OwnerReferences) > 0 && p.OwnerReferences[0].Kind == "DaemonSet" &&
			parked[p.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields[0].Values[0]]
		if p.Status.Phase == corev1.PodPending && p.DeletionTimestamp == nil && !young && !agentOfParked {
			wanted = append(wanted, p.Namespace+"/"+p.Name)
		}
	}
	if missed := slices.DeleteFunc(wanted, func(name string) bool { return slices.Contains(named, name) }); len(missed) > 0 {
		s.Fatalf("no cause accounts for %v:\n%s", missed, d.Markdown())
	}
}

func TestPodsThatAnotherPoolIsGrowingForAreNoAlarm(t *testing.T) {
	tell(t, scenario(arm.Settings{}, estate.Of(web(15), apps(2, roomToGrow), estate.Pool("more", "D4s_v5", 2, roomToGrow))), func(s *story) {
		time.Sleep(20 * time.Second)
		s.findsOnly("apps", diagnose.ScalingUp)
		s.findsOnly("more", diagnose.ScalingUp)
	})
}

func TestMachinesJustAddedAreNotBlamedForAStaleStatus(t *testing.T) {
	stale := strings.Replace(hungAutoscaler(statusAt(-time.Hour, "Healthy", "Healthy")), "'true'", "'false'", 1)
	tell(t, scenario(arm.Settings{}, estate.Of(web(12)+stale, apps(2, roomToGrow))), func(s *story) {
		time.Sleep(10 * time.Second)
		if cause := s.leadsWith(s.findsOnly("", diagnose.AutoscalerStuck), diagnose.AutoscalerStuck, "the pool has 4 nodes"); len(cause.Offers) > 0 {
			t.Errorf("it offers %+v", cause.Offers)
		}
	})
}
