package diagnosis

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"akspool/ops/diagnose"
	"akspool/ops/seq"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func (s *story) findsOnly(pool string, causes ...string) diagnose.Diagnosis {
	s.Helper()
	d := s.why(pool)
	if got := seq.Map(d.Causes, func(c diagnose.Cause) string { return c.ID }); !slices.Equal(got, causes) {
		s.Errorf("the causes are %v, not %v:\n%s", got, causes, d.Markdown())
	}
	return d
}

func train(gpu corev1.ResourceName, replicas int) string {
	return manifest.Deployment("train", replicas, func(t *corev1.PodTemplateSpec) {
		t.Spec.Containers[0].Resources.Limits = corev1.ResourceList{gpu: resource.MustParse("1")}
	})
}

const partition = "nvidia.com/mig-1g.10gb"

func TestAYoungNodeWithoutItsGPUIsTheFirstCause(t *testing.T) {
	settings := arm.Settings{GPUsReady: 1000 * time.Hour, Sizes: []arm.Size{{Name: "Standard_ND96isr_MI300X_v5", GPUs: 8}}}
	for name, c := range map[string]struct {
		size   string
		gpu    corev1.ResourceName
		scaler estate.Props
	}{
		"fixed":      {"NC4as_T4_v3", link.GPU, nil},
		"autoscaled": {"NC4as_T4_v3", link.GPU, estate.Autoscaled(0, 3)},
		"at maximum": {"NC4as_T4_v3", link.GPU, estate.Autoscaled(0, 1)},
		"partitions": {"NC24ads_A100_v4", partition, nil},
		"AMD":        {"ND96isr_MI300X_v5", "amd.com/gpu", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tell(t, scenario(settings, estate.Of(train(c.gpu, 1), apps(1), estate.Pool("gpu", c.size, 0, c.scaler))), func(s *story) {
				if c.scaler == nil {
					s.cluster.Change("gpu", estate.Props{"count": 1})
				}
				time.Sleep(4 * time.Minute)
				for _, pool := range []string{"", "gpu"} {
					cause := s.leadsWith(s.findsOnly(pool, diagnose.NoGPU), diagnose.NoGPU, s.cluster.Machines("gpu")[0].Name, "driver", "device plugin", "train has 1 Pending pod")
					if len(cause.Offers) > 0 {
						t.Errorf("it offers %+v", cause.Offers)
					}
				}
			})
		})
	}
}

func TestAGPUThatNobodyMissesIsNoCause(t *testing.T) {
	offering := func(node string, partitions int64) string {
		return manifest.NodeOffering(node, map[corev1.ResourceName]int64{link.GPU: 0, partition: partitions})
	}
	for name, c := range map[string]struct {
		objects string
		causes  []string
	}{
		"no device plugin":          {offering("gpu/0", 0) + offering("gpu/1", 0), nil},
		"all partitions are in use": {offering("gpu/0", 1) + offering("gpu/1", 1) + train(partition, 3), []string{diagnose.AutoscalerOff}},
		"the pods need no GPU":      {offering("gpu/0", 0) + web(60), []string{diagnose.AutoscalerOff, diagnose.NoGPU}},
	} {
		t.Run(name, func(t *testing.T) {
			tell(t, scenario(arm.Settings{}, estate.Of(c.objects, estate.Pool("gpu", "NC24ads_A100_v4", 2))), func(s *story) { s.findsOnly("gpu", c.causes...) })
		})
	}
}

func TestDeallocatedNodesAreNeverOfferedForRemoval(t *testing.T) {
	t.Run("one that is starting again", func(t *testing.T) {
		tell(t, scenario(arm.Settings{}, estate.Of("", apps(3, estate.Autoscaled(1, 3), estate.Props{"scaleDownMode": "Deallocate"}))), func(s *story) {
			time.Sleep(time.Hour)
			s.findsOnly("apps")
			s.cluster.Apply(web(6))
			time.Sleep(time.Minute)
			if d := s.why("apps"); alarms(d) {
				t.Error(d.Markdown())
			}
		})
	})
	t.Run("an evicted spot node", func(t *testing.T) {
		pool := apps(2, estate.Spot, estate.Props{"scaleSetEvictionPolicy": "Deallocate"})
		tell(t, scenario(arm.Settings{}, estate.Of(web(6, manifest.Tolerates("kubernetes.azure.com/scalesetpriority"))+manifest.EvictedNode("apps/1"), pool)), func(s *story) {
			if cause := s.leadsWith(s.findsOnly("", diagnose.Deallocated, diagnose.AutoscalerOff), diagnose.Deallocated, "runs 1 of its 2 nodes", "spot"); len(cause.Offers) > 0 {
				t.Errorf("it offers %+v", cause.Offers)
			}
		})
	})
	t.Run("but a VM that is off in any other pool is a fault", func(t *testing.T) {
		tell(t, scenario(arm.Settings{}, estate.Of(web(6)+manifest.EvictedNode("apps/1"), apps(2))), func(s *story) { s.leadsWith(s.why(""), diagnose.NotReady) })
	})
}

func TestABudgetThatHoldsAzureComesBeforeEverythingElse(t *testing.T) {
	cordoned := "\n---\n{apiVersion: v1, kind: Node, metadata: {name: apps/0}, spec: {unschedulable: true}}"
	for _, state := range []string{"Upgrading", "UpgradingNodeImageVersion", "Scaling"} {
		t.Run(state, func(t *testing.T) {
			objects := web(6) + manifest.MaxUnavailable("web", 0) + manifest.Deployment("lost", 1, manifest.Selects("tier", "gold"))
			tell(t, scenario(arm.Settings{}, estate.Of(objects, apps(2, estate.InState(state))).With(estate.InState("Upgrading"))), func(s *story) {
				s.cluster.Apply(cordoned)
				time.Sleep(time.Second)
				if state == "Scaling" { // it is not scaling in, so the cordon is not Azure's
					s.findsOnly("apps", diagnose.NoMatch, diagnose.Busy, diagnose.Busy)
					return
				}
				s.leadsWith(s.why(""), diagnose.BudgetBlocks, "default/web blocks the upgrade")
			})
		})
	}
}

func TestPodsThatWaitForAutoProvisioningAreNamed(t *testing.T) {
	for i, c := range []struct {
		objects string
		causes  []string
	}{
		{web(2, manifest.Requests("64", "1Gi")), []string{diagnose.AutoProvisioning}},
		{web(2, manifest.Selects(link.NodePoolLabel, "gpu")), []string{diagnose.AutoProvisioning}},
		{web(5), []string{diagnose.AutoProvisioning, diagnose.AutoscalerOff}},
		{web(5, manifest.Selects("agentpool", "apps")), []string{diagnose.AutoscalerOff}},
		{web(5) + manifest.AutoProvisionedNode("aks-default-x7k2p", "default"), nil},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			tell(t, scenario(arm.Settings{}, estate.Of(c.objects, apps(1)).With(autoProvisioning)), func(s *story) {
				if d := s.findsOnly("", c.causes...); slices.Contains(c.causes, diagnose.AutoProvisioning) {
					s.leadsWith(d, diagnose.AutoProvisioning, "Deployment default/web has 2 Pending pods", "kubectl get nodeclaims")
				}
			})
		})
	}
}

func TestAutoscaleProfilesAreAnAutoscaler(t *testing.T) {
	profiles := estate.Props{"scale": estate.Props{"autoscale": []estate.Props{{"size": "Standard_D4s_v5", "minCount": 1, "maxCount": 1}}}}
	tell(t, scenario(arm.Settings{}, estate.Of(web(5), estate.MixedPool("apps", estate.Props{"virtualMachinesProfile": profiles}))), func(s *story) {
		if cause := s.leadsWith(s.why(""), diagnose.AtMaximum, "scale-profiles"); len(cause.Offers) > 0 {
			t.Errorf("it offers %+v", cause.Offers)
		}
	})
}
