package snapshot

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"akspool/ops"
	"akspool/ops/capture"
	"akspool/ops/engine"
	"akspool/ops/facts"
	"akspool/ops/props"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/simtest"
	"akspool/test/operator"
)

// recorded has what only a real cluster has: an injected sidecar, labels and reservations that the simulator does not make,
// a virtual node with a pod that cannot finish terminating, a missing replica, and a pod that is about to be Ready.
func recorded() *sim.Scenario {
	pod := func(name, extra, ready string) string {
		return fmt.Sprintf(`
---
{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {app: web}, %s ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: "1", controller: true}]},
 spec: {nodeName: aks-apps-87654321-vmss00000z, priority: 7, nodeSelector: {beta.kubernetes.io/os: linux}, containers: [{name: web}, {name: proxy, resources: {requests: {cpu: 700m}}}]},
 status: {phase: Running, conditions: [{type: PodScheduled, status: "True", lastTransitionTime: "1999-12-31T00:00:00Z"}, {type: Ready, status: %q, lastTransitionTime: "1999-12-31T00:02:30Z"}]}}`, name, extra, ready)
	}
	objects := m.Deployment("web", 3) + pod("web-a", "", "True") + pod("web-b", `annotations: {sim.akspool/starting: "true"},`, "False") + `
---
{apiVersion: v1, kind: Pod, metadata: {name: held, finalizers: [backup], deletionTimestamp: "1999-12-31T00:00:00Z"}, spec: {nodeName: virtual-node, containers: [{name: held}]}}
---
{apiVersion: v1, kind: Node, metadata: {name: virtual-node}}
---
{apiVersion: v1, kind: Node, metadata: {name: aks-apps-87654321-vmss00000z, labels: {kubernetes.azure.com/agentpool: apps, beta.kubernetes.io/os: linux}},
 status: {allocatable: {cpu: 3500m, memory: 11Gi, pods: "110"}}}`
	return must(sim.LoadFS(fstest.MapFS{
		"clusters.json": {Data: estate.Scenario(sim.Settings{}, estate.Of("", estate.Pool("apps", "D4s_v5", 1))).Clusters},
		"aks-main.yaml": {Data: []byte(objects)},
		"scenario.yaml": {Data: []byte(`
exact: [{cluster: aks-main, pools: [{name: apps, latestImage: AKSUbuntu-2204gen2containerd-209901.01.0, machines: [{name: aks-apps-87654321-vmss00000z}]}]}]
catalogue: [{name: Standard_D4s_v5, family: standardDSv5Family, vcpus: 4, usableVCPUs: 2, memoryGiB: 16, tempGiB: 400, ephemeralGiB: 200, zones: [1, 4], generation2: true, noSpot: true}]
quotas: [{unlisted: true, limit: 100}, {name: STANDARDDSV5FAMILY, label: DSv5, limit: 50, used: 30}]`)},
	}, "recorded"))
}

func TestNewPodsAndNodesOfACopyAreLikeTheRecordedOnes(t *testing.T) {
	story(t, "recorded", recorded(), func(t *testing.T, _ *simtest.World, o *operator.Operator) {
		time.Sleep(time.Minute)
		twin := Take(t, o.Engine, o.Cluster().ID, capture.Options{})
		if !strings.Contains(textOf(twin.Copy), `"sim.akspool/startup":"2m30s"`) {
			t.Error("the copy lacks the observed start-up time")
		}
		sameFact(t, facts.Sizes, o, twin)
		sameFact(t, facts.Quotas, o, twin)
		size := must(engine.Read(t.Context(), twin.Engine, facts.Sizes, twin.Operator.Cluster(), "").Result())
		quota, _ := must(engine.Read(t.Context(), twin.Engine, facts.Quotas, twin.Operator.Cluster(), "").Result()).Find("standardDSv5Family")
		if len(size) != 1 || size[0].EphemeralGiB != 200 || size[0].LocalGiB != 400 || size[0].UsableVCPUs != 2 || quota.Used != 30 {
			t.Errorf("the copy has the sizes %+v and the quota %+v", size, quota)
		}

		twin.Does(consenting(twin.Operator, ops.Change{Kind: ops.Rotate, Pool: "apps", NewName: "next", Edits: props.Edits{props.Set(props.EncryptionAtHost, true)}}))
		twin.World.AssertNoHarm()
		kube := must(twin.Kube(t.Context(), twin.Operator.Cluster()))
		if virtual := kube.NodesOf(""); len(virtual) != 1 || len(virtual[0].Pods) != 1 || !virtual[0].Pods[0].Terminating {
			t.Errorf("the virtual node is %+v", virtual)
		}
		n := kube.NodesOf("next")[0]
		if len(n.Pods) != 2 || n.Requested.MilliCPU != 1400 || n.Pods[0].Priority != 7 || n.Allocatable.MilliCPU != 3500 || !strings.HasSuffix(n.Image, "209901.01.0") {
			t.Errorf("the new node is %+v", n)
		}
	})
}

func BenchmarkAHundredNodes(b *testing.B) {
	var objects strings.Builder
	for i := range 400 {
		name := fmt.Sprintf("team-%d/service-%d", i%20, i)
		objects.WriteString(m.Deployment(name, 5, m.SpreadOverZones(), m.EmptyDirAt("tmp", "/tmp")) + m.MaxUnavailable(name, 1))
	}
	o := operator.New(b, simtest.Run(b, estate.Scenario(sim.Settings{Settings: arm.Settings{Unlimited: true}}, estate.Of(objects.String(), estate.Pool("apps", "D8s_v5", 97, estate.Zonal)))))
	id := o.Cluster().ID
	for name, anonymize := range map[string]bool{"capture": false, "anonymize": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(textOf(must(o.Capture(b.Context(), id, capture.Options{Anonymize: anonymize})))))/1e6, "MB")
			}
		})
	}
	taken := must(o.Capture(b.Context(), id, capture.Options{}))
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			must(sim.NewWorld(Load(b, taken), sim.Options{}, "", nil)).Close()
		}
	})
}
