//go:build bench && linux

package bench

import (
	"fmt"
	"testing"

	"akspool/sim"
	"akspool/sim/estate"
	"akspool/sim/kubeapi/manifest"
)

// TestRehearsingARotation has 2,000 pods in 200 Deployments, each with a budget, and three DaemonSets on top.
func TestRehearsingARotation(t *testing.T) {
	var objects string
	for i := range 200 {
		name := fmt.Sprint("shop/web", i)
		objects += manifest.Deployment(name, 10, manifest.Requests("150m", "256Mi")) + manifest.MaxUnavailable(name, 1)
	}
	for i := range 3 {
		objects += manifest.DaemonSet(fmt.Sprint("kube-system/agent", i), manifest.Tolerates(""))
	}
	r := serve(t, sim.Settings{}, sim.Options{}, estate.Of(objects, estate.Pool("apps", "D4s_v3", 100, estate.Zonal)))
	rehearsing := func(flags string) func() sample {
		return r.timed(`"outcome": "done"`, 1, line(akspool, "rotate aks-main apps --node-vm-size D4s_v5 --rehearse -o json "+flags)...)
	}
	got := medians(rehearsing(""), rehearsing("--batch auto"), rehearsing("--soak 5m"))
	results.compare("rehearse a rotation of 100 nodes and 2,000 pods", got[0], "", nil)
	results.compare("the same with --batch auto", got[1], "", nil)
	results.compare("the same with --soak 5m", got[2], "", nil)
}
