//go:build conformance && unix

package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"akspool/config"
	"akspool/ops"
	"akspool/ops/seq"
	"akspool/ops/wire"
	"akspool/sim"
	"akspool/sim/arm"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/test/controlplane"
	"akspool/test/snapshot"
)

// troubles are states that only real controllers get into, or that the simulator's would put right.
var troubles = manifest.Deployment("trouble/crashing", 2, manifest.CrashesOn("")) + manifest.MinAvailable("trouble/crashing", 1) +
	manifest.Deployment("trouble/huge", 1, manifest.Requests("90", "1Gi")) + manifest.Pod("trouble/bare") +
	manifest.Deployment("trouble/classless", 2, func(t *corev1.PodTemplateSpec) { t.Spec.PriorityClassName = "missing" }) +
	manifest.Deployment("trouble/unscheduled", 1, func(t *corev1.PodTemplateSpec) { t.Spec.SchedulerName = "absent" }) +
	manifest.StatefulSet("trouble/stuck", []string{"westeurope-1", "westeurope-2"}, manifest.CrashesOn("")) +
	manifest.Operated("trouble/orders", manifest.Absent, []string{"", ""}) + manifest.MaxUnavailable("trouble/orders", 1) + `
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: late, namespace: trouble}, spec: {replicas: 2, ordinals: {start: 500},
  selector: {matchLabels: {app: late}}, template: {metadata: {labels: {app: late}}, spec: {containers: [{name: late, image: late}]}}}}
`

var (
	documentStart = regexp.MustCompile(`(?m)^---.*$`)
	workloadKind  = regexp.MustCompile(`(?m)^kind: (Deployment|StatefulSet|DaemonSet|Job|PodDisruptionBudget|Service)\s*$`)
)

func TestEachPlanIsTheSameOnASnapshotOfARealControlPlane(t *testing.T) {
	addOns := seq.Filter(documentStart.Split(snapshot.PublicManifests(t, "../../../../shared/workloads"), -1), workloadKind.MatchString)
	s := &stage{Plane: controlplane.Start(t), t: t}
	s.publishRoles("akspool-look")
	cluster := estate.Of(shop+troubles+"\n---\n"+strings.Join(addOns, "\n---\n"), estate.Pool("apps", "D8s_v5", 4, estate.Zonal), estate.Pool("batch", "D4s_v5", 2))
	server, err := sim.Start(estate.Scenario(sim.Settings{Settings: arm.Settings{Unlimited: true}}, cluster), sim.Options{Speed: speed, Kubernetes: s.Factory(s.OperatorToken)})
	s.must(err)
	t.Cleanup(server.Close)
	s.awaitQuiet()

	e, err := wire.New(wire.Settings{
		ARMEndpoint: server.URL, Transport: server.Transport(), Prices: config.Prices{Endpoint: server.URL},
		Login: &wire.Login{Authority: server.URL, Tenant: sim.Tenant, ClientID: sim.ClientID, Secret: sim.Secret},
	})
	s.must(err)
	t.Cleanup(e.Close)
	id, err := ops.ParseClusterID(cluster.ID())
	s.must(err)
	plain, _ := snapshot.Compare(t, e, id)
	if t.Logf("the snapshot has %v", plain.Counts); plain.Workloads < 50 || len(plain.Gaps) > 0 {
		t.Errorf("that is too little, or it has gaps: %v", plain.Gaps)
	}
}

// awaitQuiet is Settle for a cluster in which some pods never become Ready.
func (s *stage) awaitQuiet() {
	var last string
	var since time.Time
	s.Await("the pods to stop changing", func() error {
		pods, err := s.Core.Pods("").List(s.t.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		if now := fmt.Sprint(seq.Map(pods.Items, func(p corev1.Pod) string { return p.ResourceVersion })); now != last {
			last, since = now, time.Now()
		}
		if time.Since(since) < 4*time.Second {
			return errors.New("they have just changed")
		}
		return nil
	})
}
