package rotate

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"akspool/ops"
)

func TestALargerPoolWouldReachAllItsZones(t *testing.T) {
	const diskZone = "topology.disk.csi.azure.com/zone"
	only := &ops.Node{Name: "n0", Zone: "westeurope-2", Labels: map[string]string{corev1.LabelTopologyZone: "westeurope-2", diskZone: "westeurope-2"}}
	var zones []string
	for _, n := range emptyCopies([]*ops.Node{only}, []string{"1", "2", "3"}) {
		if zones = append(zones, n.Zone); n.Labels[diskZone] != n.Zone || n.Labels[corev1.LabelTopologyZone] != n.Zone {
			t.Errorf("a node of zone %s has the labels %v", n.Zone, n.Labels)
		}
	}
	if want := []string{"westeurope-2", "westeurope-1", "westeurope-3"}; !slices.Equal(zones, want) {
		t.Errorf("the zones are %v, not %v", zones, want)
	}
}
