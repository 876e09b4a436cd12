package ui_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
	"akspool/sim/simtest"
	"akspool/ui/uitest"
)

func TestNodesOutsideThePoolsHaveAListOfTheirOwn(t *testing.T) {
	objects := manifest.AutoProvisionedNode("aks-default-x7k2p", "default") + manifest.HostedNode("aks-hostedpool-16652789-vms1") + manifest.Deployment("web", 2)
	inMain(estate.Of(objects)).run(t, func(_ *testing.T, _ *simtest.World, op *uitest.Operator) {
		op.Sees("2 other nodes").Press("K").Sees("2/2 Ready").SeesRow("aks-default-x7k2p", " default ", "Ready").SeesRow("vms1", " hostedpool ").FitsAnySize()
		op.Press("D").Sees("belongs to no pool").Press("down", "c").Sees("Azure lists no pool hostedpool")
		op.Press("up", "c").Sees("Cordon aks-default-x7k2p")
	})
}

func TestNodesThatDoNoWorkSayWhy(t *testing.T) {
	objects := manifest.NodeOffering("gpu/0", map[corev1.ResourceName]int64{link.GPU: 0})
	inMain(estate.Of(objects, estate.Pool("gpu", "NC4as_T4_v3", 3, estate.Props{"scaleDownMode": "Deallocate"}))).run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		w.Main().Change("gpu", estate.Props{"count": 2})
		op.Wait(2*time.Minute).Select("gpu").Sees("No GPU is offered on aks-gpu-", "1 deallocated node.")
		op.Press("enter").Sees("2/2 Ready · 1 deallocated").SeesRow("vmss000000", "no GPU").SeesRow("vmss000002", "Deallocated").Lacks("NotReady")
	})
}

func TestAColleaguesUpgradeShowsWhatHoldsItUp(t *testing.T) {
	objects := manifest.Deployment("web", 2, manifest.OnePerNode()) + manifest.MaxUnavailable("web", 0)
	inMain(estate.Of(objects, estate.Pool("apps", "D4s_v5", 2, estate.Props{"orchestratorVersion": "1.32.4"}))).run(t, func(_ *testing.T, w *simtest.World, op *uitest.Operator) {
		w.Main().Change("apps", estate.Props{"orchestratorVersion": "1.33.5"})
		op.Wait(5*time.Minute).Select("apps").Sees("The upgrade is at node aks-apps-", "default/web holds pod")
		op.Press("enter").Sees("The upgrade is at node aks-apps-", "default/web holds pod").FitsAnySize()
		op.Press("esc").Wait(time.Hour).Sees("2 of 3 nodes still on 1.32.4", "1.32.4->1.33.5")
	})
}
