package kubeapi_test

import (
	"testing"

	m "akspool/sim/kubeapi/manifest"
	"akspool/sim/link"
)

func TestDumpedNodesOutsideThePoolsStayWithTheirPods(t *testing.T) {
	const made, hosted = "aks-default-x7k2p", "aks-hostedpool-16652789-vms1"
	objects := dumpedNode(made, link.NodePoolLabel+": default") + dumpedNode(hosted, link.PoolLabel+": hostedpool") + m.Pod("a", m.OnNode(made))
	story(t, objects, []link.Pool{pool("apps", 1)}, func(r *rig) {
		r.Sync([]link.Pool{pool("apps", 2)})
		same(r, "nodes", r.formerNames(), []string{made, hosted, "", ""})
		same(r, "pods", r.nodesOf("a"), []string{made})
		same(r, "notes", len(r.notes), 0)
	})
}
